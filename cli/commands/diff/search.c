#include "commands/diff/search.h"

#include "base/memory.h"
#include "base/size.h"
#include "commands/diff/faults.h"
#include "support/matrix.h"
#include "support/progress.h"
#include "support/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { VALUES_A_BATCH = 1 << 22 };

/* Whether the file has rows both up to and after the year, or other number, that `row` also is. */
static bool divides_dates(const diff_job *job, uint64_t row, int64_t *rows_until)
{
    char text[24];
    hst_error ignored;
    snprintf(text, sizeof text, "%" PRIu64, row);
    *rows_until = 0;
    return job->from.is_csv && job->from.csv.label_name &&
           table_rows_until(&job->from.csv, text, rows_until, &ignored) == HST_OK &&
           *rows_until > 0 && *rows_until < job->from.csv.row_count;
}

/* A whole number counts rows where it can, since years and epoch times are whole numbers too. */
static hst_status count_rows(diff_job *job, int64_t length, hst_error *error)
{
    const char *until = job->fit_until;
    const char *file = job->from.in.name;
    uint64_t row = (uint64_t)length;
    int64_t as_date = 0;
    bool is_whole = !until || integer_parse(until, &row);
    if (is_whole && row >= 1 && row <= (uint64_t)length) {
        job->found.rows = (int64_t)row;
        if (until && divides_dates(job, row, &as_date) && llabs(as_date - job->found.rows) > 1)
            notice("--fit-until %s is taken as a row; as a date it would be row %" PRId64, until,
                   as_date);
        return HST_OK;
    }
    /* A number past the last date too is more likely a row that the file lacks. */
    bool is_past_all = is_whole && !divides_dates(job, row - 1, &as_date) && as_date == length;
    if (!job->from.is_csv || !job->from.csv.label_name || row == 0 || is_past_all)
        return HST_FAIL(error, HST_INVALID, "--fit-until is '%s', but %s has %srows 1 to %" PRId64,
                        until, file, is_whole ? "" : "no dates, only ", length);
    HST_TRY(table_rows_until(&job->from.csv, until, &job->found.rows, error));
    char first[SOURCE_TEXT_SIZE];
    if (job->found.rows == 0)
        return HST_FAIL(error, HST_INVALID, "--fit-until is %s, but %s starts at %s", until, file,
                        row_text(&job->from, 0, first));
    return HST_OK;
}

/* Differencing by 0 fills the gaps as the job itself will. The search takes the log, since it must
 * know the rounding that the levels had. */
static hst_status prepare(const diff_job *job, const hst_array *levels, const hst_array *prepared,
                          hst_error *error)
{
    const hst_diff_options options = {
        .size = sizeof options, .dtype = levels->dtype, .missing = job->options.missing};
    for (int64_t series = 0; series < job->count; series++)
        for (int64_t row = 0; row < job->found.rows; row++)
            HST_TRY(check_value(&job->from, job_source_series(job, series), row,
                                value_at(levels, series, row), &job->options, error));
    hst_device *cpu = NULL;
    hst_diff *plan = NULL;
    HST_TRY(hst_device_open("cpu", &cpu, error));
    HST_TRY(hst_diff_create(cpu, &options, &plan, error));
    hst_array searched = matrix_block(levels, 0, job->count, 0, job->found.rows);
    hst_status status = hst_diff_run(plan, &searched, prepared, NULL, error);
    hst_diff_free(plan);
    return status;
}

static hst_status find(diff_job *job, const hst_array *prepared, hst_error *error)
{
    const hst_order_options options = {
        .size = sizeof options,
        .criterion = (hst_criterion)job->criterion,
        .window = job->options.window,
        .skip_missing = job->options.missing != HST_MISSING_PROPAGATE,
        .log = job->options.log,
    };
    search *found = &job->found;
    int64_t plotted = job->plot_path ? hst_min(job->count, MAX_PLOTTED) : 0;
    found->results = hst_zeroed(job->count, sizeof *found->results, "the orders", error);
    found->curves = hst_zeroed(plotted, sizeof *found->curves, "the orders", error);
    if (!found->results || !found->curves)
        return HST_OUT_OF_MEMORY;
    progress_start("searching");
    for (int64_t first = 0, count = 0; first < job->count; first += count) {
        count = first < plotted ? plotted : hst_max(256, VALUES_A_BATCH / found->rows);
        count = hst_min(count, job->count - first);
        hst_array batch = matrix_block(prepared, first, count, 0, found->rows);
        HST_TRY(hst_order_find(&options, &batch, found->results + first,
                               first < plotted ? found->curves : NULL, error));
        progress_update((double)(first + count) / (double)job->count);
    }
    progress_clear();
    return HST_OK;
}

hst_status search_orders(diff_job *job, const hst_array *levels, hst_error *error)
{
    HST_TRY(count_rows(job, levels->shape[1], error));
    hst_array prepared = {0};
    hst_status status = matrix_of_nan(levels->dtype, job->count, job->found.rows, &prepared, error);
    if (status == HST_OK)
        status = prepare(job, levels, &prepared, error);
    if (status == HST_OK)
        status = find(job, &prepared, error);
    free(prepared.data);
    HST_TRY(status);
    HST_TRY(job_split_options(job, error));
    bool has_order = false;
    for (int64_t series = 0; series < job->count; series++) {
        const hst_order_result *result = &job->found.results[series];
        job->each[series].d = result->status == HST_SERIES_OK ? result->d : NAN;
        job->each[series].window = result->window;
        job->each[series].whole_first = result->whole_first;
        has_order |= result->status == HST_SERIES_OK;
    }
    return has_order ? HST_OK : search_refuse(job, error);
}
