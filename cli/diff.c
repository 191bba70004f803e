#include "allocate.h"
#include "arguments.h"
#include "commands.h"
#include "compute.h"
#include "filter.h"
#include "report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define WARMUP_CHOICES "nan|partial|drop"
enum { UNSET = -1, WARMUP_NAN, WARMUP_PARTIAL, WARMUP_DROP };

typedef struct job {
    word_list operands;
    reading how;
    hst_diff_options options;
    bool has_d;
    int warmup;
    int missing;
    int method;
    compute on;
    destination where;

    source from;
    sink to;
    filter_job filter;
} job;

static hst_status check_flags(job *j, hst_error *error)
{
    const hst_diff_options *options = &j->options;
    if (j->operands.count == 0)
        return FAIL(error, HST_INVALID, "diff needs a file, or - for standard input");
    if (!j->has_d)
        return FAIL(error, HST_INVALID, "diff needs the order, such as --d 0.4");
    if ((options->threshold > 0) + (options->window > 0) + options->expanding > 1)
        return FAIL(error, HST_INVALID, "give only one of --threshold, --window and --expanding");
    if (j->warmup == UNSET)
        j->warmup = options->expanding ? WARMUP_PARTIAL : WARMUP_NAN;
    if (options->expanding && j->warmup != WARMUP_PARTIAL)
        return FAIL(error, HST_INVALID,
                    "with --expanding every result is a partial sum; leave out --warmup");
    return HST_OK;
}

static hst_status too_short(const job *j, int64_t length, hst_error *error)
{
    return FAIL(error, HST_INVALID,
                "%s: the window is %" PRId64 " values and the series has only %" PRId64
                "; give a %s, or --warmup partial or --expanding",
                j->from.in.name, j->filter.window, length,
                j->options.window ? "shorter --window" : "larger --threshold or a --window");
}

/* The row of a CSV column's first result, or the row count if it has none. */
static int64_t first_full_row(const job *j, int64_t series)
{
    const table *csv = &j->from.csv;
    int64_t seen = 0;
    for (int64_t row = 0; row < csv->row_count; row++) {
        bool is_filled = j->filter.missing == MISSING_FFILL && seen > 0;
        seen += is_filled || !isnan(csv->values[row * csv->series_count + series]);
        if (seen == j->filter.window)
            return row;
    }
    return csv->row_count;
}

/* Gaps lengthen a warm-up, but only in CSV is that known before the writing starts. */
static int64_t rows_to_drop(const job *j)
{
    if (j->warmup != WARMUP_DROP)
        return 0;
    if (!j->from.is_csv || j->filter.missing == MISSING_PROPAGATE)
        return j->filter.window - 1;
    int64_t rows = j->from.csv.row_count;
    for (int64_t series = 0; series < j->from.csv.series_count; series++)
        rows = lesser(rows, first_full_row(j, series));
    return rows;
}

static hst_status plan(job *j, hst_error *error)
{
    static const hst_diff_method methods[] = {HST_DIFF_AUTO, HST_DIFF_DIRECT, HST_DIFF_FFT};
    const npy_header *layout = &j->from.layout;
    filter_job *filter = &j->filter;
    j->options.warmup = HST_WARMUP_PARTIAL;
    j->options.method = methods[j->method];
    j->options.dtype = layout->dtype;
    j->options.length = npy_length(layout);
    /* Weights past the series' length meet no value, and would only cost memory and time. */
    if (j->warmup == WARMUP_PARTIAL)
        j->options.window = lesser(j->options.window, j->options.length);
    TRY(hst_diff_window(&j->options, &filter->window, error));
    filter->warmup = j->warmup == WARMUP_PARTIAL ? 0 : filter->window - 1;
    if (j->options.length <= filter->warmup)
        return too_short(j, j->options.length, error);
    if (j->missing == UNSET)
        j->missing = j->from.is_csv ? MISSING_SKIP : MISSING_PROPAGATE;
    filter->missing = (missing_rule)j->missing;
    filter->dropped = rows_to_drop(j);
    TRY(compute_open(&j->on, npy_series_count(layout), npy_length(layout), layout->dtype, error));
    filter->device = j->on.device;
    return hst_diff_create(j->on.device, &j->options, &filter->plan, error);
}

static void put_label(const void *context, csv_writer *writer, int64_t time)
{
    const job *j = context;
    int64_t row = j->filter.dropped + time;
    if (j->from.is_csv)
        csv_put_text(writer, table_label(&j->from.csv, row));
    else
        csv_put_number(writer, (double)row, HST_F64);
}

static void put_name(const void *context, csv_writer *writer, int64_t series)
{
    const job *j = context;
    char name[SOURCE_TEXT_SIZE];
    csv_put_text(writer, source_series_name(&j->from, series, name));
}

static hst_status open_sink(job *j, hst_error *error)
{
    npy_header layout = j->from.layout;
    layout.shape[layout.rank - 1] -= j->filter.dropped;
    const captions csv = {
        .context = j,
        .label_name = j->from.is_csv ? j->from.csv.label_name : "index",
        .put_label = put_label,
        .put_name = put_name,
        .unbounded = j->from.is_csv,
    };
    return sink_open(&j->to, &j->where, &layout, &csv, error);
}

/* Some series with no result do not stop the others, but nothing is left empty without a word. */
static hst_status report_barren(const job *j, const barren_series *barren, hst_error *error)
{
    if (barren->count == 0)
        return HST_OK;
    bool all_short = barren->most_values <= j->filter.warmup;
    if (all_short && barren->count == npy_series_count(&j->from.layout))
        return barren->most_values > 0
                   ? too_short(j, barren->most_values, error)
                   : FAIL(error, HST_INVALID, "%s has no values", j->from.in.name);
    char names[BARREN_LISTED * 64] = "";
    for (int64_t i = 0; i < lesser(barren->count, BARREN_LISTED); i++) {
        char name[SOURCE_TEXT_SIZE];
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%.60s", i ? ", " : "",
                 source_series_name(&j->from, barren->first[i], name));
    }
    notice("%s: no results for %" PRId64 " series (%s%s): %s of %" PRId64 "%s", j->from.in.name,
           barren->count, names, barren->count > BARREN_LISTED ? ", ..." : "",
           all_short ? "too few values for the window" : "a value is missing from every window",
           j->filter.window, all_short ? "" : "; --missing skip passes over gaps");
    return HST_OK;
}

static hst_status run(job *j, hst_error *error)
{
    compute_start(&j->on);
    TRY(check_flags(j, error));
    TRY(source_open(&j->from, j->operands.words[0], &j->how, error));
    TRY(plan(j, error));
    TRY(open_sink(j, error));
    barren_series barren;
    TRY(filter_run(&j->filter, &barren, error));
    TRY(report_barren(j, &barren, error));
    TRY(sink_commit(&j->to, error));

    const npy_header *layout = &j->from.layout;
    char method[80];
    snprintf(method, sizeof method, "window %" PRId64 ", %s", j->filter.window,
             hst_diff_method_name(j->filter.plan));
    compute_report(&j->on, method, npy_series_count(layout) * npy_length(layout), layout->dtype);
    return HST_OK;
}

hst_status command_diff(char **words, hst_error *error)
{
    job j = {.options.size = sizeof j.options, .warmup = UNSET, .missing = UNSET};
    j.filter = (filter_job){.from = &j.from, .to = &j.to};
    const flag flags[] = {
        {"--d", "D", "the order: any real number", .given = &j.has_d, .number = &j.options.d},
        {"--threshold", "X", "keep weights while |w| >= X (default 1e-4)",
         .positive = &j.options.threshold},
        {"--window", "K", "keep K weights", .count = &j.options.window, .most = HST_MAX_WINDOW},
        {"--expanding", NULL, "use every earlier value", .given = &j.options.expanding},
        {"--whole-first", NULL, "take floor(D) ordinary differences; cut only the rest's weights",
         .given = &j.options.whole_first},
        READING_FLAGS(&j.how),
        {"--log", NULL, "take natural logarithms first", .given = &j.filter.log},
        {"--warmup", WARMUP_CHOICES, "the results before the window is full (default nan)",
         .choice = &j.warmup},
        {"--missing", MISSING_CHOICES, "default: skip for CSV, propagate for NPY",
         .choice = &j.missing},
        {"--method", "auto|direct|fft", "direct is causal bit for bit (default auto)",
         .choice = &j.method},
        DESTINATION_FLAGS(&j.where),
        COMPUTE_FLAGS(&j.on),
    };
    const syntax rules = {
        .command = "diff",
        .usage = "FILE --d D [FLAGS]",
        .description =
            "Fractionally differences each column of a CSV file, or each series along the "
            "last axis of an\nNPY file. FILE is - for standard input. For example:\n\n"
            "  hurstle diff prices.csv --d 0.4 --log -o features.csv",
        .flags = flags,
        .flag_count = COUNT_OF(flags),
        .most_operands = 1,
    };
    bool helped = false;
    hst_status status = arguments_parse(&rules, words, &j.operands, &helped, error);
    if (status == HST_OK && !helped)
        status = run(&j, error);
    hst_diff_free(j.filter.plan);
    sink_close(&j.to);
    source_close(&j.from);
    reading_free(&j.how);
    word_list_free(&j.operands);
    return status;
}
