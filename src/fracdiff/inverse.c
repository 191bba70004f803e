/* The inverse of differencing: which value stands at each time, a difference or a known level. */
#include "fracdiff/inverse.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "fracdiff/missing.h"
#include "fracdiff/options.h"
#include "fracdiff/recursion.h"
#include "fracdiff/steps.h"
#include "fracdiff/weights.h"
#include "numeric/cpu/workspaces.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Enough terms to repay waking a thread. */
enum { TERMS_A_WORKER = 1 << 18 };

struct hst_inverse {
    hst_device *device;
    hst_diff_options options;
    int64_t window; /* unless it is expanding */
    hst_workspaces workspaces;
};

typedef struct inverse_workspace {
    hst_recursion recursion;
    int64_t length;     /* of the series that it was made for, or 0 */
    int64_t safe_steps; /* this many differences in a row have passed the check of growth */
} inverse_workspace;

/* One run, with its arrays as matrices. */
typedef struct inversion {
    hst_diff_options options;
    int64_t window;
    hst_array in;
    hst_array history; /* with no columns if there is none */
    bool has_history;
    int64_t start;
    hst_array out;
    const hst_step_functions *doubles;
    int64_t steps; /* the most differences in a series, from its first */
} inversion;

/* The level that the history has at a position, on the differences' scale. */
static double known_level(const inversion *call, hst_run history, int64_t position)
{
    double level = position < history.count ? hst_run_get(history, position) : NAN;
    /* The filter's own log: the recursion would magnify a difference in the last place. */
    if (call->options.log)
        call->doubles->log(&level, 1, &level);
    return level;
}

static void clear_workspace(void *workspace)
{
    inverse_workspace *own = workspace;
    hst_recursion_free(&own->recursion);
    *own = (inverse_workspace){0};
}

/* Every thread checks the growth before its first series, so a refusal leaves nothing written. */
static hst_status prepare(const inversion *call, inverse_workspace *own, hst_error *error)
{
    int64_t length = call->start + call->in.shape[1];
    if (own->length != length) {
        clear_workspace(own);
        HST_TRY(hst_recursion_create(&call->options, call->window, length, &own->recursion, error));
        own->length = length;
    }
    if (own->safe_steps < call->steps) {
        HST_TRY(hst_recursion_check_growth(&own->recursion, &call->options, call->steps, error));
        own->safe_steps = call->steps;
    }
    return HST_OK;
}

static hst_status invert_row(const void *context, int64_t row, void *workspace, hst_error *error)
{
    const inversion *call = context;
    HST_TRY(prepare(call, workspace, error));
    hst_recursion *recursion = &((inverse_workspace *)workspace)->recursion;
    hst_run in = hst_run_of_row(&call->in, row);
    hst_run history = hst_run_of_row(&call->history, row);
    hst_run out = hst_run_of_row(&call->out, row);
    double last = NAN;
    hst_recursion_restart(recursion);
    for (int64_t t = -call->start; t < in.count; t++) {
        double difference = t >= 0 ? hst_run_get(in, t) : NAN;
        double level = isfinite(difference) ? NAN : known_level(call, history, call->start + t);
        bool is_known = !isnan(level);
        if (is_known || isnan(difference)) {
            if (hst_missing_step(call->options.missing, &level, &last))
                hst_recursion_take_level(recursion, level);
        } else {
            last = level = hst_recursion_take_difference(recursion, difference);
        }
        /* A level that is copied does not go through the log and back. */
        if (t >= 0 && is_known)
            hst_run_set(out, t, hst_run_get(history, call->start + t));
        else if (t >= 0)
            hst_run_set(out, t, call->options.log ? exp(level) : level);
    }
    return HST_OK;
}

static int64_t first_finite(hst_run run)
{
    int64_t first = 0;
    while (first < run.count && !isfinite(hst_run_get(run, first)))
        first++;
    return first;
}

/* A first partial sum is the first level itself, which tells it from a full window's result. */
int64_t hst_inverse_levels_before(hst_missing rule, bool takes_log, hst_run in, hst_run history,
                                  int64_t start)
{
    int64_t first = first_finite(in);
    if (first == in.count)
        return INT64_MAX;
    int64_t levels = 0;
    double last = NAN;
    for (int64_t t = 0; t < start + first; t++) {
        double level = t < history.count ? hst_run_get(history, t) : NAN;
        levels += hst_missing_step(rule, &level, &last) && !isnan(level);
    }
    double level = start + first < history.count ? hst_run_get(history, start + first) : NAN;
    level = takes_log ? log(level) : level;
    bool is_first_sum = levels == 0 && fabs(hst_run_get(in, first) - level) <= 1e-6 * fabs(level);
    return is_first_sum ? INT64_MAX : levels;
}

static hst_status check_beginning(const inversion *call, int64_t row, hst_error *error)
{
    int64_t levels = hst_inverse_levels_before(call->options.missing, call->options.log,
                                               hst_run_of_row(&call->in, row),
                                               hst_run_of_row(&call->history, row), call->start);
    if (levels >= call->window - 1)
        return HST_OK;
    char name[40] = "";
    if (call->in.shape[0] > 1)
        snprintf(name, sizeof name, "series %" PRId64 ": ", row);
    return HST_FAIL(error, HST_INVALID,
                    "%sthe inverse needs %" PRId64 " levels before the first difference, and the "
                    "history has %" PRId64
                    "; give more, or take a partial warm-up if these are partial sums",
                    name, call->window - 1, levels);
}

/* One series that starts late may be partial sums, but if all do, the warm-up is gone. */
static hst_status check_warmup_is_there(const inversion *call, hst_error *error)
{
    int64_t length = call->in.shape[1];
    int64_t earliest = length;
    for (int64_t row = 0; row < call->in.shape[0]; row++)
        earliest = hst_min(earliest, first_finite(hst_run_of_row(&call->in, row)));
    if (earliest == 0 || earliest < call->window - 1 || earliest == length || call->window == 1)
        return HST_OK;
    return HST_FAIL(
        error, HST_INVALID,
        "the first %" PRId64 " differences are missing, as a warm-up is, and every "
        "level depends on them; give the original levels as history, or difference with a "
        "partial warm-up",
        earliest);
}

static hst_status check_row(const inversion *call, int64_t row, hst_error *error)
{
    hst_run in = hst_run_of_row(&call->in, row);
    hst_run history = hst_run_of_row(&call->history, row);
    const hst_diff_options *options = &call->options;
    for (int64_t t = -call->start; t < in.count; t++) {
        double difference = t >= 0 ? hst_run_get(in, t) : NAN;
        if (isfinite(difference))
            continue;
        int64_t position = call->start + t;
        double level = position < history.count ? hst_run_get(history, position) : NAN;
        hst_run one = {&level, HST_F64, 1, 1};
        if (options->log)
            HST_TRY(hst_run_check_positive(one, "the history", row, position, error));
        if (options->missing == HST_MISSING_ERROR && isnan(difference))
            HST_TRY(hst_run_check_present(one, t < 0 ? "the history" : "the input", row,
                                          t < 0 ? position : t, error));
    }
    bool needs_levels = call->has_history && !hst_diff_is_partial(options);
    return needs_levels ? check_beginning(call, row, error) : HST_OK;
}

static int64_t max_differences(const hst_array *in)
{
    int64_t most = 0;
    for (int64_t row = 0; row < in->shape[0]; row++) {
        hst_run run = hst_run_of_row(in, row);
        most = hst_max(most, run.count - first_finite(run));
    }
    return most;
}

/* With the arrays in host memory. */
static hst_status invert(hst_inverse *plan, inversion *call, hst_error *error)
{
    int64_t series = call->in.shape[0];
    if (!call->has_history && !hst_diff_is_partial(&call->options))
        HST_TRY(check_warmup_is_there(call, error));
    for (int64_t row = 0; row < series; row++)
        HST_TRY(check_row(call, row, error));
    call->steps = max_differences(&call->in);
    double terms = (double)hst_array_count(&call->in) * (double)call->window;
    int workers = hst_workers_for((int64_t)fmin((double)series, 1 + terms / TERMS_A_WORKER), 1);
    return hst_workspaces_run(&plan->workspaces, series, workers, invert_row, call, error);
}

static hst_status invert_on_host(hst_inverse *plan, const inversion *given, hst_stream *stream,
                                 hst_error *error)
{
    inversion call = *given;
    bool out_is_on_host = hst_array_on_host(&given->out);
    hst_status status = hst_rows_fetch(&given->in, stream, &call.in, error);
    if (status == HST_OK)
        status = hst_rows_fetch(&given->history, stream, &call.history, error);
    if (status == HST_OK && !out_is_on_host)
        status = hst_rows_create_like(&given->out, &call.out, error);
    if (status == HST_OK)
        status = invert(plan, &call, error);
    if (status == HST_OK && !out_is_on_host)
        status = hst_rows_copy_now(&given->out, &call.out, stream, error);
    hst_rows_release(&given->in, &call.in);
    hst_rows_release(&given->history, &call.history);
    hst_rows_release(&given->out, &call.out);
    return status;
}

static hst_status read_arrays(inversion *call, const hst_device *device, const hst_array *in,
                              const hst_array *history, const hst_array *out, hst_error *error)
{
    hst_dtype dtype = call->options.dtype;
    HST_TRY(hst_rows_of_input(in, "the input", device, dtype, &call->in, error));
    HST_TRY(hst_rows_of_output(out, "the output", device, dtype, &call->out, error));
    const int64_t *shape = call->in.shape;
    call->history = hst_array_matrix(NULL, NULL, dtype, shape[0], 0);
    if (history)
        HST_TRY(hst_rows_of_input(history, "the history", device, dtype, &call->history, error));
    if (call->out.shape[0] != shape[0] || call->out.shape[1] != shape[1])
        return HST_FAIL(error, HST_INVALID,
                        "the output is %" PRId64 " x %" PRId64 ", but the input is %" PRId64
                        " x %" PRId64,
                        call->out.shape[0], call->out.shape[1], shape[0], shape[1]);
    if (call->history.shape[0] != shape[0])
        return HST_FAIL(error, HST_INVALID,
                        "the history has %" PRId64 " series, but the input has %" PRId64,
                        call->history.shape[0], shape[0]);
    if (call->start < 0 || call->start > call->history.shape[1])
        return HST_FAIL(error, HST_INVALID,
                        "start is %" PRId64 "; it must be from 0 to the history's length, %" PRId64,
                        call->start, call->history.shape[1]);
    if (hst_arrays_overlap(&call->out, &call->in) || hst_arrays_overlap(&call->out, &call->history))
        return HST_FAIL(error, HST_INVALID, "the output overlaps the input or the history");
    return HST_OK;
}

hst_status hst_inverse_create(hst_device *device, const hst_diff_options *options,
                              hst_inverse **inverse, hst_error *error)
{
    if (!inverse)
        return HST_FAIL_NULL(error, "the place for the plan");
    *inverse = NULL;
    if (!device)
        return HST_FAIL_NULL(error, "the device");
    hst_inverse plan = {device, .workspaces = {sizeof(inverse_workspace), clear_workspace, NULL}};
    hst_diff_options given;
    HST_TRY(hst_options_read(options, &given, sizeof given, "hst_diff_options", error));
    given.size = sizeof given;
    given.length = 1;
    HST_TRY(hst_diff_options_read(&given, &plan.options, &plan.window, error));
    *inverse = malloc(sizeof plan);
    if (!*inverse)
        return HST_FAIL_MEMORY(error, "a plan");
    **inverse = plan;
    return HST_OK;
}

hst_status hst_inverse_run(hst_inverse *inverse, const hst_array *in, const hst_array *history,
                           int64_t start, const hst_array *out, hst_stream *stream,
                           hst_error *error)
{
    if (!inverse)
        return HST_FAIL_NULL(error, "the plan");
    inversion call = {inverse->options, inverse->window, .has_history = history, .start = start};
    HST_TRY(hst_stream_resolve(inverse->device, stream, &stream, error));
    HST_TRY(read_arrays(&call, inverse->device, in, history, out, error));
    if (hst_array_count(&call.in) == 0)
        return HST_OK;
    call.doubles = hst_step_functions_pick(HST_F64);
    call.options.length = start + call.in.shape[1];
    if (call.options.expanding)
        HST_TRY(hst_weights_count(&call.options, &call.window, error));
    HST_TRY(hst_stream_wait(stream, error));
    return invert_on_host(inverse, &call, stream, error);
}

void hst_inverse_free(hst_inverse *inverse)
{
    if (inverse)
        hst_workspaces_free(&inverse->workspaces);
    free(inverse);
}

hst_status hst_diff_invert(const hst_diff_options *options, const hst_array *in,
                           const hst_array *history, int64_t start, const hst_array *out,
                           hst_error *error)
{
    hst_device *device = NULL;
    HST_TRY(hst_device_open("cpu", &device, error));
    const hst_array *arrays[] = {in, history, out};
    for (size_t i = 0; i < HST_COUNT(arrays); i++)
        if (arrays[i] && !hst_array_on_host(arrays[i]))
            device = arrays[i]->device;
    hst_inverse *plan = NULL;
    HST_TRY(hst_inverse_create(device, options, &plan, error));
    hst_status status = hst_inverse_run(plan, in, history, start, out, NULL, error);
    hst_inverse_free(plan);
    return status;
}
