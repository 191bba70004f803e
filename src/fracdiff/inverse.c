/* The inverse of differencing: which value stands at each time, a difference or a known level. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/array.h"
#include "device/cpu/pool.h"
#include "fracdiff/missing.h"
#include "fracdiff/options.h"
#include "fracdiff/recursion.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Enough terms to repay waking a thread. */
enum { TERMS_A_WORKER = 1 << 18 };

typedef struct inversion {
    hst_diff_options options;
    int64_t window;
    hst_array in;
    hst_array history; /* with no columns if there is none */
    bool has_history;
    int64_t start;
    hst_array out;
    hst_recursion *recursions; /* one a worker */
} inversion;

/* The level that the history has at a position, on the differences' scale. */
static double known_level(const inversion *job, hst_run history, int64_t position)
{
    double level = position < history.count ? hst_run_get(history, position) : NAN;
    return job->options.log ? log(level) : level;
}

static void invert_row(void *context, int64_t row, int worker)
{
    const inversion *job = context;
    hst_recursion *recursion = &job->recursions[worker];
    hst_run in = hst_run_of_row(&job->in, row);
    hst_run history = hst_run_of_row(&job->history, row);
    hst_run out = hst_run_of_row(&job->out, row);
    double last = NAN;
    hst_recursion_restart(recursion);
    for (int64_t t = -job->start; t < in.count; t++) {
        double difference = t >= 0 ? hst_run_get(in, t) : NAN;
        double level = known_level(job, history, job->start + t);
        bool is_known = !isfinite(difference) && !isnan(level);
        if (is_known || isnan(difference)) {
            if (hst_missing_step(job->options.missing, &level, &last))
                hst_recursion_take_level(recursion, level);
        } else {
            last = level = hst_recursion_take_difference(recursion, difference);
        }
        /* A level that is copied does not go through the log and back. */
        if (t >= 0 && is_known)
            hst_run_set(out, t, hst_run_get(history, job->start + t));
        else if (t >= 0)
            hst_run_set(out, t, job->options.log ? exp(level) : level);
    }
}

static int64_t first_finite(hst_run run)
{
    int64_t first = 0;
    while (first < run.count && !isfinite(hst_run_get(run, first)))
        first++;
    return first;
}

/* A first partial sum is the first level itself, which tells it from a full window's result. */
static hst_status check_beginning(const inversion *job, int64_t row, hst_error *error)
{
    hst_run in = hst_run_of_row(&job->in, row);
    hst_run history = hst_run_of_row(&job->history, row);
    int64_t first = first_finite(in);
    if (first == in.count)
        return HST_OK;
    int64_t levels = 0;
    double last = NAN;
    for (int64_t t = 0; t < job->start + first; t++) {
        double level = t < history.count ? hst_run_get(history, t) : NAN;
        levels += hst_missing_step(job->options.missing, &level, &last) && !isnan(level);
    }
    double level = known_level(job, history, job->start + first);
    bool is_first_sum = levels == 0 && fabs(hst_run_get(in, first) - level) <= 1e-6 * fabs(level);
    if (levels >= job->window - 1 || is_first_sum)
        return HST_OK;
    char name[40] = "";
    if (job->in.shape[0] > 1)
        snprintf(name, sizeof name, "series %" PRId64 ": ", row);
    return HST_FAIL(error, HST_INVALID,
                    "%sthe inverse needs %" PRId64 " levels before the first difference, and the "
                    "history has %" PRId64
                    "; give more, or --warmup partial if these are partial sums",
                    name, job->window - 1, levels);
}

/* One series that starts late may be partial sums, but if all do, the warm-up is gone. */
static hst_status check_warmup_is_there(const inversion *job, hst_error *error)
{
    int64_t length = job->in.shape[1];
    int64_t earliest = length;
    for (int64_t row = 0; row < job->in.shape[0]; row++)
        earliest = hst_min(earliest, first_finite(hst_run_of_row(&job->in, row)));
    if (earliest == 0 || earliest < job->window - 1 || earliest == length || job->window == 1)
        return HST_OK;
    return HST_FAIL(
        error, HST_INVALID,
        "the first %" PRId64 " differences are missing, as a warm-up is, and every "
        "level depends on them; give the original levels as history (--history), or difference "
        "with partial sums (--warmup partial)",
        earliest);
}

static hst_status check_row(const inversion *job, int64_t row, hst_error *error)
{
    hst_run in = hst_run_of_row(&job->in, row);
    hst_run history = hst_run_of_row(&job->history, row);
    const hst_diff_options *options = &job->options;
    for (int64_t t = -job->start; t < in.count; t++) {
        double difference = t >= 0 ? hst_run_get(in, t) : NAN;
        if (isfinite(difference))
            continue;
        int64_t position = job->start + t;
        double level = position < history.count ? hst_run_get(history, position) : NAN;
        hst_run one = {&level, HST_F64, 1, 1};
        if (options->log)
            HST_TRY(hst_run_check_positive(one, "the history", row, position, error));
        if (options->missing == HST_MISSING_ERROR && isnan(difference))
            HST_TRY(hst_run_check_present(one, t < 0 ? "the history" : "the input", row,
                                          t < 0 ? position : t, error));
    }
    bool needs_levels = job->has_history && !hst_diff_is_partial(options);
    return needs_levels ? check_beginning(job, row, error) : HST_OK;
}

static int64_t most_differences(const hst_array *in)
{
    int64_t most = 0;
    for (int64_t row = 0; row < in->shape[0]; row++) {
        hst_run run = hst_run_of_row(in, row);
        most = hst_max(most, run.count - first_finite(run));
    }
    return most;
}

static hst_status run(inversion *job, hst_error *error)
{
    int64_t series = job->in.shape[0];
    double terms = (double)hst_array_count(&job->in) * (double)job->window;
    int workers =
        (int)fmin((double)hst_min(hst_pool_threads(), series), 1 + terms / TERMS_A_WORKER);
    job->recursions = calloc((size_t)workers, sizeof *job->recursions);
    if (!job->recursions)
        return HST_FAIL_MEMORY(error, "the inverse");
    hst_status status = HST_OK;
    for (int i = 0; i < workers && status == HST_OK; i++)
        status = hst_recursion_create(&job->options, job->window, job->start + job->in.shape[1],
                                      &job->recursions[i], error);
    if (status == HST_OK)
        status = hst_recursion_check_growth(job->recursions, &job->options,
                                            most_differences(&job->in), error);
    if (status == HST_OK)
        hst_parallel_for(series, workers, invert_row, job);
    for (int i = 0; i < workers; i++)
        hst_recursion_free(&job->recursions[i]);
    free(job->recursions);
    return status;
}

static hst_status check_on_host(const hst_array *array, const char *role, hst_error *error)
{
    HST_TRY(hst_array_check(array, role, error));
    if (!hst_array_on_host(array))
        return HST_FAIL(error, HST_UNSUPPORTED, "%s is on %s, but the inverse runs on the host",
                        role, hst_device_name(array->device));
    return HST_OK;
}

static hst_status read_arrays(inversion *job, const hst_array *in, const hst_array *history,
                              const hst_array *out, hst_error *error)
{
    hst_dtype dtype = job->options.dtype;
    HST_TRY(check_on_host(in, "the input", error));
    HST_TRY(check_on_host(out, "the output", error));
    HST_TRY(hst_rows_of_input(in, "the input", NULL, dtype, &job->in, error));
    HST_TRY(hst_rows_of_output(out, "the output", NULL, dtype, &job->out, error));
    const int64_t *shape = job->in.shape;
    job->history = hst_array_matrix(NULL, NULL, dtype, shape[0], 0);
    if (history) {
        HST_TRY(check_on_host(history, "the history", error));
        HST_TRY(hst_rows_of_input(history, "the history", NULL, dtype, &job->history, error));
    }
    if (job->out.shape[0] != shape[0] || job->out.shape[1] != shape[1])
        return HST_FAIL(error, HST_INVALID,
                        "the output is %" PRId64 " x %" PRId64 ", but the input is %" PRId64
                        " x %" PRId64,
                        job->out.shape[0], job->out.shape[1], shape[0], shape[1]);
    if (job->history.shape[0] != shape[0])
        return HST_FAIL(error, HST_INVALID,
                        "the history has %" PRId64 " series, but the input has %" PRId64,
                        job->history.shape[0], shape[0]);
    if (job->start < 0 || job->start > job->history.shape[1])
        return HST_FAIL(error, HST_INVALID,
                        "start is %" PRId64 "; it must be from 0 to the history's length, %" PRId64,
                        job->start, job->history.shape[1]);
    if (hst_arrays_overlap(&job->out, &job->in) || hst_arrays_overlap(&job->out, &job->history))
        return HST_FAIL(error, HST_INVALID, "the output overlaps the input or the history");
    return HST_OK;
}

hst_status hst_diff_invert(const hst_diff_options *options, const hst_array *in,
                           const hst_array *history, int64_t start, const hst_array *out,
                           hst_error *error)
{
    inversion job = {.has_history = history, .start = start};
    hst_diff_options given;
    HST_TRY(hst_options_read(options, &given, sizeof given, "hst_diff_options", error));
    HST_TRY(hst_check_real_type(given.dtype, error));
    job.options = given;
    HST_TRY(read_arrays(&job, in, history, out, error));
    given.size = sizeof given;
    given.length = hst_max(1, start + job.in.shape[1]);
    HST_TRY(hst_diff_options_read(&given, &job.options, &job.window, error));
    if (hst_array_count(&job.in) == 0)
        return HST_OK;
    if (!history && !hst_diff_is_partial(&job.options))
        HST_TRY(check_warmup_is_there(&job, error));
    for (int64_t row = 0; row < job.in.shape[0]; row++)
        HST_TRY(check_row(&job, row, error));
    return run(&job, error);
}
