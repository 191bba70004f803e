#include "commands/diff/whole.h"

#include "base/error.h"
#include "base/size.h"
#include "commands/diff/faults.h"
#include "commands/diff/fit.h"
#include "commands/diff/history.h"
#include "commands/diff/inverse.h"
#include "commands/diff/plot.h"
#include "commands/diff/search.h"
#include "support/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct whole {
    hst_array values;
    hst_array results;
    output fit;
    output plot;
} whole;

static hst_status read_values(diff_job *job, whole *w, hst_error *error)
{
    HST_TRY(source_read_whole(&job->from, &w->values, error));
    size_t row_bytes = (size_t)w->values.shape[1] * hst_dtype_size(w->values.dtype);
    for (int64_t series = 0; job->picked && series < job->count; series++)
        memmove(matrix_at(&w->values, series, 0), matrix_at(&w->values, job->picked[series], 0),
                row_bytes);
    w->values.shape[0] = job->count;
    return matrix_of_nan(w->values.dtype, job->count, w->values.shape[1], &w->results, error);
}

static hst_status difference_some(const diff_job *job, const whole *w, int64_t first, int64_t count,
                                  hst_error *error)
{
    int64_t length = w->values.shape[1];
    /* A series that is shorter than its window stays empty, and is reported with the others. */
    if (check_length(job, first, length, error) != HST_OK)
        return job->each ? HST_OK : HST_INVALID;
    hst_array in = matrix_block(&w->values, first, count, 0, length);
    hst_array out = matrix_block(&w->results, first, count, 0, length);
    hst_diff *plan = NULL;
    HST_TRY(job_plan(job, first, &plan, error));
    hst_status status = hst_diff_run(plan, &in, &out, NULL, error);
    hst_diff_free(plan);
    return place_refusal(job, status, &in, first, 0, error);
}

static hst_status difference(diff_job *job, const whole *w, hst_error *error)
{
    barren_series barren = {0};
    int64_t tried = 0;
    for (int64_t first = 0, count = 0; first < job->count; first += count) {
        count = job_run_of_like_series(job, first);
        if (isnan(job_options(job, first)->d))
            continue;
        HST_TRY(difference_some(job, w, first, count, error));
        for (int64_t series = first; series < first + count; series++, tried++) {
            series_yield yield = {0};
            yield_count(&yield, job->options.missing, &w->values, &w->results, series);
            barren_note(&barren, job, series, yield);
        }
    }
    if (job->warmup == WARMUP_DROP)
        HST_TRY(job_warmup_rows(job, job->from.is_csv ? &w->values : NULL, &job->dropped, error));
    return barren_report(&barren, job, tried, error);
}

/* All are written before the first is put in place, so that one that fails leaves none. */
static hst_status write_files(diff_job *job, whole *w, hst_error *error)
{
    const hst_array *levels = job->is_inverse ? &w->results : &w->values;
    const hst_array *differences = job->is_inverse ? &w->values : &w->results;
    if (job->saved_fit_path)
        HST_TRY(fit_write(job, &w->fit, error));
    if (job->plot_path)
        HST_TRY(plot_write(job, levels, differences, &w->plot, error));
    HST_TRY(job_open_sink(job, error));
    hst_array kept =
        matrix_block(&w->results, 0, job->count, job->dropped, w->results.shape[1] - job->dropped);
    if (kept.shape[1] > 0)
        HST_TRY(sink_write(&job->to, 0, 0, &kept, error));
    HST_TRY(sink_commit(&job->to, error));
    if (job->saved_fit_path)
        HST_TRY(output_commit(&w->fit, error));
    return job->plot_path ? output_commit(&w->plot, error) : HST_OK;
}

static hst_status open_device(diff_job *job, hst_error *error)
{
    const npy_header *layout = &job->from.layout;
    if (job->is_inverse)
        return compute_open_cpu(&job->on, "diff --inverse", error);
    return compute_open(&job->on, job->count, npy_length(layout), layout->dtype, error);
}

/* What would be refused after the series are read and worked on is refused before. */
static hst_status check_size(const diff_job *job, hst_error *error)
{
    int64_t length = npy_length(&job->from.layout);
    int64_t window = 0;
    for (int64_t series = 0; length > HST_MAX_WINDOW && series < job->count; series++)
        if (job_options(job, series)->expanding)
            HST_TRY(job_window(job, series, &window, error));
    bool drops = job->warmup == WARMUP_DROP;
    if (job->from.is_csv || (drops && job->is_auto))
        return HST_OK;
    int64_t dropped = 0;
    if (drops)
        HST_TRY(job_warmup_rows(job, NULL, &dropped, error));
    return sink_check_size(&job->where, job->count * hst_max(0, length - dropped), error);
}

static hst_status run(diff_job *job, whole *w, hst_error *error)
{
    if (job->fit_path || job->history_path)
        HST_TRY(source_confirm_count(&job->from, error));
    if (job->fit_path)
        HST_TRY(fit_apply(job, error));
    if (job->history_path)
        HST_TRY(history_pair(job, error));
    HST_TRY(check_size(job, error));
    HST_TRY(open_device(job, error));
    if (job->saved_fit_path)
        HST_TRY(output_open(&w->fit, job->saved_fit_path, error));
    if (job->plot_path)
        HST_TRY(output_open(&w->plot, job->plot_path, error));
    HST_TRY(read_values(job, w, error));
    if (job->is_auto)
        HST_TRY(search_orders(job, &w->values, error));
    HST_TRY(job->is_inverse ? inverse_run(job, &w->values, &w->results, error)
                            : difference(job, w, error));
    HST_TRY(write_files(job, w, error));
    /* Last, so that it is not scrolled away when the results go to the terminal. */
    if (job->is_auto)
        search_report(job);
    compute_report(&job->on, job->is_inverse ? "inverse" : "differences",
                   job->count * w->values.shape[1], w->values.dtype);
    return HST_OK;
}

hst_status whole_run(diff_job *job, hst_error *error)
{
    whole w = {0};
    hst_status status = run(job, &w, error);
    output_close(&w.plot);
    output_close(&w.fit);
    free(w.results.data);
    free(w.values.data);
    return status;
}
