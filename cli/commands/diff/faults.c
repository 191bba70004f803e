#include "commands/diff/faults.h"

#include "support/matrix.h"
#include "support/report.h"

#include <inttypes.h>
#include <math.h>

hst_status check_value(const source *from, int64_t series, int64_t time, double value,
                       const hst_diff_options *options, hst_error *error)
{
    char place[SOURCE_TEXT_SIZE];
    if (options->log)
        HST_TRY(source_check_log(from, series, time, value, error));
    if (options->missing == HST_MISSING_ERROR && isnan(value))
        return HST_FAIL(error, HST_INVALID, "%s, %s: the value is missing, and --missing is error",
                        from->in.name, source_place(from, series, time, place));
    return HST_OK;
}

hst_status place_refusal(const diff_job *job, hst_status status, const hst_array *tile,
                         int64_t first_series, int64_t first_time, hst_error *error)
{
    for (int64_t row = 0; status == HST_INVALID && row < tile->shape[0]; row++)
        for (int64_t time = 0; time < tile->shape[1]; time++)
            HST_TRY(check_value(&job->from, job_source_series(job, first_series + row),
                                first_time + time, value_at(tile, row, time), &job->options,
                                error));
    return status;
}

static bool has_warmup(const diff_job *job, int64_t series)
{
    return job->warmup != WARMUP_PARTIAL && !job_options(job, series)->expanding;
}

hst_status check_length(const diff_job *job, int64_t series, int64_t length, hst_error *error)
{
    int64_t window = 0;
    HST_TRY(job_window(job, series, &window, error));
    if (length >= window || !has_warmup(job, series))
        return HST_OK;
    const char *remedy =
        job->options.window
            ? "a shorter --window, or --warmup partial or --expanding"
            : "a larger --threshold or a --window, or --warmup partial or --expanding";
    if (job->fit_path)
        remedy = "the rows before these too, or --warmup partial";
    return HST_FAIL(error, HST_INVALID,
                    "%s: the window is %" PRId64 " values and the series has only %" PRId64
                    "; give %s",
                    job->from.in.name, window, length, remedy);
}

void yield_count(series_yield *yield, hst_missing rule, const hst_array *values,
                 const hst_array *results, int64_t row)
{
    const void *in = matrix_at(values, row, 0);
    const void *out = matrix_at(results, row, 0);
    for (int64_t time = 0; time < values->shape[1] && !yield->has_result; time++) {
        bool is_filled = rule == HST_MISSING_FFILL && yield->steps > 0;
        bool is_present = !isnan(value_get(in, values->dtype, time));
        yield->has_value |= is_present;
        yield->steps += rule == HST_MISSING_PROPAGATE || is_filled || is_present;
        yield->has_result = !isnan(value_get(out, results->dtype, time));
    }
}

void barren_note(barren_series *barren, const diff_job *job, int64_t series, series_yield yield)
{
    char name[SOURCE_TEXT_SIZE];
    if (yield.has_result)
        return;
    if (!yield.has_value) {
        hst_name_list_add(&barren->empty, job_name(job, series, name));
        return;
    }
    if (barren->names.count == 0 || yield.steps > barren->most_steps) {
        barren->fullest = series;
        barren->most_steps = yield.steps;
    }
    hst_name_list_add(&barren->names, job_name(job, series, name));
}

hst_status barren_report(const barren_series *barren, const diff_job *job, int64_t tried,
                         hst_error *error)
{
    if (barren->names.count > 0 && barren->names.count + barren->empty.count == tried)
        HST_TRY(check_length(job, barren->fullest, barren->most_steps, error));
    HST_TRY(source_report_empty(&job->from, &barren->empty, tried, error));
    if (barren->names.count == 0)
        return HST_OK;
    int64_t window = 0;
    HST_TRY(job_window(job, barren->fullest, &window, error));
    bool all_short = barren->most_steps < (has_warmup(job, barren->fullest) ? window : 1);
    notice("%s: no results for %" PRId64 " series (%s): %s of %" PRId64 "%s", job->from.in.name,
           barren->names.count, barren->names.text,
           all_short ? "too few values for the window" : "a value is missing from every window",
           window, all_short ? "" : "; --missing skip passes over gaps");
    return HST_OK;
}
