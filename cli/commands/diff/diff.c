#include "base/error.h"
#include "base/number.h"
#include "base/size.h"
#include "commands/commands.h"
#include "commands/diff/filter.h"
#include "commands/diff/history.h"
#include "commands/diff/whole.h"
#include "support/arguments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static hst_status read_order(diff_job *job, const char *order, hst_error *error)
{
    if (!order && !job->fit_path)
        return HST_FAIL(error, HST_INVALID,
                        "diff needs the order: --d 0.4, --d auto or --fit FILE");
    job->is_auto = order && strcmp(order, "auto") == 0;
    if (order && !job->is_auto &&
        !(hst_number_parse(order, &job->options.d) && isfinite(job->options.d)))
        return HST_FAIL(error, HST_INVALID, "--d must be a finite number or auto, not '%s'", order);
    return HST_OK;
}

static hst_status check_flags(const diff_job *job, bool has_order, hst_error *error)
{
    const hst_diff_options *options = &job->options;
    int windows = (options->threshold > 0) + (options->window > 0) + options->expanding;
    const struct {
        bool holds;
        const char *message;
    } clashes[] = {
        {windows > 1, "give only one of --threshold, --window and --expanding"},
        {options->expanding && job->warmup != UNSET && job->warmup != WARMUP_PARTIAL,
         "with --expanding every result is a partial sum; leave out --warmup"},
        {job->fit_path && (has_order || windows > 0 || options->whole_first),
         "--fit has the order and the window; leave out --d, --threshold, --window, --expanding "
         "and --whole-first"},
        {job->is_auto && (options->threshold > 0 || options->expanding),
         "--d auto tests every d on the same rows, so it takes --window, not --threshold or "
         "--expanding"},
        {job->is_auto && job->is_inverse,
         "--inverse needs the order that was found; save it with --save-fit, and give --fit"},
        {!job->is_auto && (job->criterion != UNSET || job->fit_until),
         "--criterion and --fit-until need --d auto"},
        {job->history_path && !job->is_inverse,
         "--history needs --inverse; to difference new rows, put the earlier ones before them"},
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

/* Only the result may take the input's place. Anything else would lose a file by a slip. */
static hst_status check_paths(const diff_job *job, const char *file, hst_error *error)
{
    enum { INPUTS = 3 };
    const char *const names[] = {"the input",  "--fit",      "--history",
                                 "the result", "--save-fit", "--plot"};
    const char *const paths[] = {file,
                                 job->fit_path,
                                 job->history_path,
                                 job->where.path ? job->where.path : "-",
                                 job->saved_fit_path,
                                 job->plot_path};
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

static void settle_options(diff_job *job, int method)
{
    hst_diff_options *options = &job->options;
    const npy_header *layout = &job->from.layout;
    job->count = npy_series_count(layout);
    job->criterion = job->criterion == UNSET ? HST_CRITERION_ADF : job->criterion;
    options->warmup = job->warmup == WARMUP_PARTIAL ? HST_WARMUP_PARTIAL : HST_WARMUP_DEFAULT;
    options->method = (hst_diff_method)method;
    options->dtype = layout->dtype;
    options->length = npy_length(layout);
    options->missing = job->from.is_csv ? HST_MISSING_SKIP : HST_MISSING_PROPAGATE;
    if (job->missing != UNSET)
        options->missing = (hst_missing)job->missing;
}

static hst_status run(diff_job *job, const word_list *operands, const char *order, int method,
                      hst_error *error)
{
    compute_start(&job->on);
    if (operands->count == 0)
        return HST_FAIL(error, HST_INVALID, "diff needs a file, or - for standard input");
    HST_TRY(read_order(job, order, error));
    HST_TRY(check_flags(job, order, error));
    HST_TRY(check_paths(job, operands->words[0], error));
    reading how = job->how;
    if (job->history_path)
        HST_TRY(history_open(job, &how, error));
    HST_TRY(source_open(&job->from, operands->words[0], &how, error));
    settle_options(job, method);
    bool is_whole =
        job->is_auto || job->is_inverse || job->fit_path || job->saved_fit_path || job->plot_path;
    return is_whole ? whole_run(job, error) : filter_run(job, error);
}

static const char description[] =
    "Fractionally differences each column of a CSV file, or each series along the last axis of an\n"
    "NPY file, or undoes that. FILE is - for standard input. For example:\n\n"
    "  hurstle diff prices.csv --d 0.4 --log -o features.csv\n"
    "  hurstle diff prices.csv --d auto --log --save-fit fit.json -o features.csv\n"
    "  hurstle diff forecasts.csv --fit fit.json --inverse --history prices.csv";

hst_status command_diff(char **argv, hst_error *error)
{
    diff_job j = {
        .options.size = sizeof j.options, .warmup = UNSET, .missing = UNSET, .criterion = UNSET};
    word_list operands = {0};
    const char *order = NULL;
    int method = HST_DIFF_AUTO;
    const flag flags[] = {
        {"--d", "D|auto", "the order: any real number, or each column's least stationary one",
         .text = &order},
        {"--fit", "FILE", "take the orders, windows and --log from a saved fit",
         .text = &j.fit_path},
        {"--threshold", "X", "keep weights while |w| >= X (default 1e-4)",
         .positive = &j.options.threshold},
        {"--window", "K", "keep K weights (default for auto: a quarter of the rows, up to 500)",
         .count = &j.options.window, .most = HST_MAX_WINDOW},
        {"--expanding", NULL, "use every earlier value", .given = &j.options.expanding},
        {"--whole-first", NULL, "take floor(D) ordinary differences; cut only the rest's weights",
         .given = &j.options.whole_first},
        READING_FLAGS(&j.how),
        {"--log", NULL, "take natural logarithms first", .given = &j.options.log},
        {"--warmup", WARMUP_CHOICES, "the results before the window is full (default nan)",
         .choice = &j.warmup},
        {"--missing", MISSING_CHOICES, "default: skip for CSV, propagate for NPY",
         .choice = &j.missing},
        {"--method", "auto|direct|fft", "direct is causal bit for bit (default auto)",
         .choice = &method},
        {"--criterion", CRITERION_CHOICES, "what --d auto must pass (default adf)",
         .choice = &j.criterion},
        {"--fit-until", "DATE|ROW", "--d auto sees no later row", .text = &j.fit_until},
        {"--save-fit", "FILE", "write the orders and windows as JSON", .text = &j.saved_fit_path},
        {"--inverse", NULL, "turn differences back into levels", .given = &j.is_inverse},
        {"--history", "FILE", "the original levels, which --inverse starts from",
         .text = &j.history_path},
        {"--plot", "FILE.svg", "draw each series beside its difference", .text = &j.plot_path},
        DESTINATION_FLAGS(&j.where),
        COMPUTE_FLAGS(&j.on),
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
        status = run(&j, &operands, order, method, error);
    free(j.found.curves);
    free(j.found.results);
    for (char **name = j.fitted_names; name && *name; name++)
        free(*name);
    free(j.fitted_names);
    free(j.each);
    free(j.picked);
    free(j.partners);
    source_close(&j.past);
    sink_close(&j.to);
    source_close(&j.from);
    reading_free(&j.how);
    word_list_free(&operands);
    return status;
}
