#include "commands/diff/diff.h"

#include "base/error.h"
#include "base/number.h"
#include "base/size.h"
#include "commands/commands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The flags whose values are not yet the library's. */
typedef struct choices {
    const char *order;
    int warmup;
    int missing;
    int method;
    int criterion;
} choices;

static hst_status read_order(diff_command *diff, const char *order, hst_error *error)
{
    if (!order && !diff->fit_path)
        return HST_FAIL(error, HST_INVALID,
                        "diff needs the order: --d 0.4, --d auto or --fit FILE");
    diff->is_auto = order && strcmp(order, "auto") == 0;
    if (order && !diff->is_auto &&
        !(hst_number_parse(order, &diff->order.d) && isfinite(diff->order.d)))
        return HST_FAIL(error, HST_INVALID, "--d must be a finite number or auto, not '%s'", order);
    return HST_OK;
}

static hst_status check_flags(const diff_command *diff, const choices *chosen, hst_error *error)
{
    const hst_fit_order *options = &diff->order;
    int windows = (options->threshold > 0) + (options->window > 0) + options->expanding;
    const struct {
        bool holds;
        const char *message;
    } clashes[] = {
        {windows > 1, "give only one of --threshold, --window and --expanding"},
        {options->expanding && chosen->warmup != UNSET && chosen->warmup != WARMUP_PARTIAL,
         "with --expanding every result is a partial sum; leave out --warmup"},
        {diff->fit_path && (chosen->order || windows > 0 || options->whole_first),
         "--fit has the order and the window; leave out --d, --threshold, --window, --expanding "
         "and --whole-first"},
        {diff->is_auto && (options->threshold > 0 || options->expanding),
         "--d auto tests every d on the same rows, so it takes --window, not --threshold or "
         "--expanding"},
        {diff->is_auto && diff->is_inverse,
         "--inverse needs the order that was found; save it with --save-fit, and give --fit"},
        {!diff->is_auto &&
             (chosen->criterion != UNSET || diff->search.until || diff->search.refit_every),
         "--criterion, --fit-until and --refit-every need --d auto"},
    };
    for (size_t i = 0; i < HST_COUNT(clashes); i++)
        if (clashes[i].holds)
            return HST_FAIL(error, HST_INVALID, "%s", clashes[i].message);
    return HST_OK;
}

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* Only the result may take the input's place. Anything else would lose a file by mistake. */
static hst_status check_paths(const diff_command *diff, const char *file, hst_error *error)
{
    enum { INPUTS = 3 };
    const char *const names[] = {"the input",  "--fit",      "--history",
                                 "the result", "--save-fit", "--plot"};
    const char *const paths[] = {file,
                                 diff->fit_path,
                                 diff->history_path,
                                 diff->where.path ? diff->where.path : "-",
                                 diff->saved_fit_path,
                                 diff->plot_path};
    for (size_t b = 0; b < HST_COUNT(paths); b++) {
        for (size_t a = 0; a < b; a++) {
            if (!paths[a] || !paths[b])
                continue;
            bool are_standard = is_standard(paths[a]) && is_standard(paths[b]);
            if (are_standard && (a < INPUTS) == (b < INPUTS))
                return HST_FAIL(error, HST_INVALID, "%s and %s cannot both be standard %s",
                                names[a], names[b], b < INPUTS ? "input" : "output; give -o FILE");
            if (b >= INPUTS && !(a == 0 && b == INPUTS) && !is_standard(paths[a]) &&
                !is_standard(paths[b]) && output_replaces(paths[b], paths[a]))
                return HST_FAIL(error, HST_INVALID, "%s and %s are both %s; give each its own file",
                                names[a], names[b], paths[b]);
        }
    }
    return HST_OK;
}

/* Opens the history with the reading flags, and gives those for the input, which borrow from them.
 * --column is the history's if it has those columns, and otherwise the input's. */
static hst_status open_history(diff_command *diff, reading *input_how, hst_error *error)
{
    reading how = diff->how;
    /* Our own output and a model's forecasts are plain CSV, with the dates as they were spelt. */
    if (diff->is_inverse)
        *input_how =
            (reading){.date_order = how.date_order, .missing_markers = how.missing_markers};
    hst_status status = source_open(&diff->history, diff->history_path, &how, true, error);
    diff->options.history_chooses = diff->is_inverse && how.columns.count > 0 && status == HST_OK;
    if (status != HST_INVALID || !diff->is_inverse || how.columns.count == 0 ||
        is_standard(diff->history_path))
        return status;
    input_how->columns = how.columns;
    how.columns = (word_list){0};
    source_close(&diff->history);
    return source_open(&diff->history, diff->history_path, &how, true, error);
}

static hst_status run(diff_command *diff, const word_list *operands, const choices *chosen,
                      hst_error *error)
{
    hst_panel_options *options = &diff->options;
    compute_start(&diff->on);
    if (operands->count == 0)
        return HST_FAIL(error, HST_INVALID, "diff needs a file, or - for standard input");
    HST_TRY(read_order(diff, chosen->order, error));
    HST_TRY(check_flags(diff, chosen, error));
    HST_TRY(check_paths(diff, operands->words[0], error));
    diff->search.window = diff->order.window;
    diff->search.has_criterion = chosen->criterion != UNSET;
    if (diff->search.has_criterion)
        diff->search.criterion = (hst_criterion)chosen->criterion;
    options->warmup = chosen->warmup == WARMUP_PARTIAL ? HST_WARMUP_PARTIAL : HST_WARMUP_DEFAULT;
    options->drops_warmup = chosen->warmup == WARMUP_DROP;
    options->method = (hst_diff_method)chosen->method;
    options->missing = (hst_missing)chosen->missing;
    HST_TRY(hst_report_create(&options->report, error));
    if (!diff->is_auto && !diff->fit_path)
        HST_TRY(hst_fit_create(&(hst_fit_contents){sizeof(hst_fit_contents), .orders = &diff->order,
                                                   .log = options->log},
                               &diff->fit, error));

    reading how = diff->how;
    if (diff->history_path)
        HST_TRY(open_history(diff, &how, error));
    /* The input may have too few rows to show what splits them. */
    if (diff->history.panel && hst_panel_describe(diff->history.panel)->is_split)
        how.history_key = diff->history.csv.texts[KEY_COLUMN].name;
    HST_TRY(source_open(&diff->from, operands->words[0], &how, true, error));
    diff->count = npy_series_count(&diff->from.layout);
    /* An array of more axes must keep its shape. */
    options->history_chooses &= diff->from.layout.rank <= 2;
    options->needs_all = how.columns.count > 0 || diff->from.layout.rank > 2;
    bool streams = !diff->from.is_csv && diff->fit && !diff->is_inverse && !diff->saved_fit_path &&
                   !diff->plot_path;
    return (streams ? diff_streamed : diff_in_memory)(diff, error);
}

static const char description[] =
    "Fractionally differences each column of a CSV file, or each series along the last axis of an\n"
    "NPY file, or undoes that. FILE is - for standard input. For example:\n\n"
    "  hurstle diff prices.csv --d 0.4 --log -o features.csv\n"
    "  hurstle diff prices.csv --d auto --log --save-fit fit.json -o features.csv\n"
    "  hurstle diff forecasts.csv --fit fit.json --inverse --history prices.csv";

hst_status command_diff(char **argv, hst_error *error)
{
    diff_command diff = {.search.size = sizeof diff.search, .options.size = sizeof diff.options};
    choices chosen = {.warmup = UNSET, .criterion = UNSET};
    word_list operands = {0};
    const flag flags[] = {
        {"--d", "D|auto", "the order: any real number, or each column's least stationary one",
         .text = &chosen.order},
        {"--fit", "FILE", "take the orders, windows and --log from a saved fit",
         .text = &diff.fit_path},
        {"--threshold", "X", "keep weights while |w| >= X (default 1e-4)",
         .positive = &diff.order.threshold},
        {"--window", "K", "keep K weights (default for auto: a quarter of the rows, up to 500)",
         .count = &diff.order.window, .most = HST_MAX_WINDOW},
        {"--expanding", NULL, "use every earlier value", .given = &diff.order.expanding},
        {"--whole-first", NULL, "take floor(D) ordinary differences; cut only the rest's weights",
         .given = &diff.order.whole_first},
        READING_FLAGS(&diff.how),
        {"--log", NULL, "take natural logarithms first", .given = &diff.options.log},
        {"--warmup", WARMUP_CHOICES, "the results before the window is full (default nan)",
         .choice = &chosen.warmup},
        {"--missing", MISSING_CHOICES, "default: skip for CSV, propagate for NPY",
         .given = &diff.options.has_missing, .choice = &chosen.missing},
        {"--method", "auto|direct|fft", "direct is causal bit for bit (default auto)",
         .choice = &chosen.method},
        {"--criterion", CRITERION_CHOICES, "what --d auto must pass (default adf-memory)",
         .choice = &chosen.criterion},
        {"--fit-until", "DATE|ROW", "--d auto sees no later row", .text = &diff.search.until},
        {"--refit-every", "N",
         "walk forward: search again after each N rows, on earlier rows alone",
         .count = &diff.search.refit_every},
        {"--save-fit", "FILE", "write the orders and windows as JSON",
         .text = &diff.saved_fit_path},
        {"--inverse", NULL, "turn differences back into levels", .given = &diff.is_inverse},
        {"--history", "FILE", "earlier levels, which the warm-up or --inverse starts from",
         .text = &diff.history_path},
        {"--plot", "FILE.svg", "draw each series beside its difference", .text = &diff.plot_path},
        DESTINATION_FLAGS(&diff.where),
        COMPUTE_FLAGS(&diff.on),
    };
    const option_spec spec = {
        .command = "diff",
        .usage = "FILE (--d D|auto | --fit FILE) [FLAGS]",
        .description = description,
        .flags = flags,
        .flag_count = HST_COUNT(flags),
        .max_operands = 1,
    };
    bool helped = false;
    hst_status status = arguments_parse(&spec, argv, &operands, &helped, error);
    if (status == HST_OK && !helped)
        status = run(&diff, &operands, &chosen, error);
    free(diff.kept);
    hst_fit_free(diff.fit);
    hst_report_free(diff.options.report);
    source_close(&diff.history);
    sink_close(&diff.to);
    source_close(&diff.from);
    reading_free(&diff.how);
    word_list_free(&operands);
    return status;
}
