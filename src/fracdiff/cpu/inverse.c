/* The inverse on the CPU: which value stands at each time, a difference or a known level. */
#include "fracdiff/inverse.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "fracdiff/options.h"
#include "fracdiff/recursion.h"
#include "fracdiff/steps.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    /* Enough terms to repay waking a thread. */
    TERMS_A_WORKER = 1 << 21,
    CHUNK = 512,
};

typedef struct inverse_workspace {
    hst_recursion recursion;
    int64_t length;     /* of the series that it was made for, or 0 */
    int64_t safe_steps; /* this many differences in a row have passed the check of growth */
} inverse_workspace;

typedef struct inversion {
    const hst_diff_request *request;
    const hst_step_functions *doubles;
    int64_t steps; /* the most differences in a series, from its first */
} inversion;

static int64_t first_finite(hst_run run)
{
    int64_t first = 0;
    while (first < run.count && !isfinite(hst_run_get(run, first)))
        first++;
    return first;
}

/* A first partial sum is the first level itself, which tells it from a full window's result. */
int64_t hst_inverse_levels_before(hst_missing rule, bool takes_log, hst_run in, hst_run history,
                                  int64_t start, int64_t enough)
{
    int64_t first = first_finite(in);
    if (first == in.count)
        return INT64_MAX;
    int64_t levels = 0;
    double last = NAN;
    for (int64_t t = 0; t < start + first && levels <= enough; t++) {
        double level = t < history.count ? hst_run_get(history, t) : NAN;
        levels += hst_missing_step(rule, &level, &last) && !isnan(level);
    }
    double level = start + first < history.count ? hst_run_get(history, start + first) : NAN;
    level = takes_log ? log(level) : level;
    bool is_first_sum = levels == 0 && fabs(hst_run_get(in, first) - level) <= 1e-6 * fabs(level);
    return is_first_sum ? INT64_MAX : levels;
}

static hst_status check_beginning(const hst_diff_request *call, int64_t row, hst_error *error)
{
    int64_t levels = hst_inverse_levels_before(
        call->options.missing, call->options.log, hst_run_of_row(&call->in, row),
        hst_run_of_row(&call->history, row), call->start, call->window - 1);
    if (levels >= call->window - 1)
        return HST_OK;
    char name[40] = "";
    if (call->in.shape[0] > 1 || call->first_series > 0 || call->orders.strides[0] != 0)
        snprintf(name, sizeof name, "series %" PRId64 ": ", call->first_series + row);
    return HST_FAIL(error, HST_INVALID,
                    "%sthe inverse needs %" PRId64 " levels before the first difference, and the "
                    "history has %" PRId64
                    "; give more, or take a partial warm-up if these are partial sums",
                    name, call->window - 1, levels);
}

/* One series that starts late may be partial sums, but if all do, the warm-up is gone. */
static hst_status check_warmup_is_there(const hst_diff_request *call, hst_error *error)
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

static hst_status check_row(const hst_diff_request *call, int64_t row, hst_error *error)
{
    hst_run in = hst_run_of_row(&call->in, row);
    hst_run history = hst_run_of_row(&call->history, row);
    const hst_diff_options *options = &call->options;
    int64_t series = call->first_series + row;
    bool may_refuse = !call->gives_nan && (options->log || options->missing == HST_MISSING_ERROR);
    for (int64_t t = -call->start; may_refuse && t < in.count; t++) {
        double difference = t >= 0 ? hst_run_get(in, t) : NAN;
        if (isfinite(difference))
            continue;
        int64_t position = call->start + t;
        double level = position < history.count ? hst_run_get(history, position) : NAN;
        hst_run one = {&level, HST_F64, 1, 1};
        if (options->log)
            HST_TRY(hst_run_check_positive(one, "the history", series, position, error));
        if (options->missing == HST_MISSING_ERROR && isnan(difference))
            HST_TRY(hst_run_check_present(one, t < 0 ? "the history" : "the input", series,
                                          t < 0 ? position : t, error));
    }
    bool needs_levels = hst_is_given(&call->history) && !hst_diff_is_partial(options);
    return needs_levels ? check_beginning(call, row, error) : HST_OK;
}

static hst_status check_series(const hst_diff_request *call, hst_error *error)
{
    if (!hst_is_given(&call->history) && !hst_diff_is_partial(&call->options))
        HST_TRY(check_warmup_is_there(call, error));
    for (int64_t row = 0; row < call->in.shape[0]; row++)
        HST_TRY(check_row(call, row, error));
    return HST_OK;
}

static int64_t count_differences(const hst_array *in, int64_t row)
{
    hst_run run = hst_run_of_row(in, row);
    return run.count - first_finite(run);
}

static void clear_workspace(void *workspace)
{
    inverse_workspace *own = workspace;
    hst_recursion_free(&own->recursion);
    *own = (inverse_workspace){0};
}

hst_workspaces hst_inverse_workspaces(void)
{
    return (hst_workspaces){sizeof(inverse_workspace), clear_workspace, NULL};
}

/* Every thread checks the growth before its first series, so a refusal leaves nothing written. */
static hst_status prepare(const inversion *job, int64_t row, inverse_workspace *own,
                          hst_error *error)
{
    const hst_diff_request *call = job->request;
    int64_t length = call->start + call->in.shape[1];
    int64_t steps = call->gives_nan ? count_differences(&call->in, row) : job->steps;
    if (own->length != length) {
        clear_workspace(own);
        HST_TRY(hst_recursion_create(&call->options, call->window, length, &own->recursion, error));
        own->length = length;
    }
    if (own->safe_steps < steps) {
        HST_TRY(hst_recursion_check_growth(&own->recursion, &call->options, steps, error));
        own->safe_steps = steps;
    }
    if (!call->gives_nan)
        return HST_OK;
    const hst_diff_request alone = hst_request_slice(call, row, 1);
    return check_series(&alone, error);
}

static double value_or_nan(hst_run run, int64_t index)
{
    return index >= 0 && index < run.count ? hst_run_get(run, index) : NAN;
}

static bool overlaps(hst_run in, hst_run history, int64_t start, int64_t t)
{
    return !isnan(hst_run_get(in, t)) && !isnan(hst_run_get(history, start + t));
}

hst_inverse_survey hst_inverse_survey_of(hst_run in, hst_run history, int64_t start, hst_run levels)
{
    hst_inverse_survey survey = {.first_alone = in.count};
    int64_t shared = hst_min(in.count, history.count - start);
    while (survey.first_present < in.count && isnan(hst_run_get(in, survey.first_present)))
        survey.first_present++;
    for (int64_t t = survey.first_present; t < in.count; t++)
        if (!isfinite(hst_run_get(levels, t)) && !isnan(hst_run_get(in, t)))
            survey.is_lost = true;
    int64_t first = survey.first_present;
    int64_t last = shared - 1;
    while (first < shared && !overlaps(in, history, start, first))
        first++;
    while (last > first && !overlaps(in, history, start, last))
        last--;
    survey.first_overlap = first < shared ? first : in.count;
    survey.last_overlap = first < shared ? last : -1;
    if (first >= shared)
        return survey;
    survey.miss = hst_run_get(levels, first) - hst_run_get(history, start + first);
    for (int64_t at = 0; at <= start + survey.first_present; at++)
        survey.size = fmax(survey.size, fabs(hst_run_get(history, at)));
    for (int64_t t = survey.first_present; t < last && survey.first_alone == in.count; t++)
        if (isnan(hst_run_get(history, start + t)) && !isnan(hst_run_get(in, t)))
            survey.first_alone = t;
    return survey;
}

/* Inverts the finite differences in a row from `t`, up to CHUNK of them, and gives their count. */
static int64_t take_differences(hst_recursion *recursion, bool takes_log, hst_run in, int64_t t,
                                hst_run out, double *last)
{
    double values[CHUNK];
    int64_t count = 0;
    for (int64_t most = hst_min(CHUNK, in.count - t); count < most; count++)
        if (!isfinite(values[count] = hst_run_get(in, t + count)))
            break;
    count = hst_max(count, 1);
    hst_recursion_take_differences(recursion, values, count);
    *last = values[count - 1];
    for (int64_t i = 0; takes_log && i < count; i++)
        values[i] = exp(values[i]);
    for (int64_t i = 0; i < count; i++)
        hst_run_set(out, t + i, values[i]);
    return count;
}

static void invert_series(const inversion *job, int64_t row, hst_recursion *recursion)
{
    const hst_diff_request *call = job->request;
    hst_run in = hst_run_of_row(&call->in, row);
    hst_run history = hst_run_of_row(&call->history, row);
    hst_run out = hst_run_of_row(&call->out, row);
    double last = NAN;
    hst_recursion_restart(recursion);
    /* Of the history, only the last window counts. */
    int64_t from = call->start;
    for (int64_t wanted = call->window; from > 0 && wanted > 0;)
        wanted -= !isnan(hst_run_get(history, --from));
    for (int64_t t = from - call->start; t < in.count;) {
        double difference = value_or_nan(in, t);
        double known = isfinite(difference) ? NAN : value_or_nan(history, call->start + t);
        if (isnan(known) && !isnan(difference)) {
            t += take_differences(recursion, call->options.log, in, t, out, &last);
            continue;
        }
        double level = known;
        /* The filter's own log: the recursion would magnify a difference in the last place. */
        if (call->options.log)
            job->doubles->log(&level, 1, &level);
        if (hst_missing_step(call->options.missing, &level, &last))
            hst_recursion_take_level(recursion, level);
        /* A level that is copied does not go through the log and back. */
        if (t >= 0)
            hst_run_set(out, t, !isnan(known) ? known : call->options.log ? exp(level) : level);
        t++;
    }
}

/* The same recursion from the last step to the first, with the cotangent for the differences, and 0
 * for every other level. What a level then lacks of its own cotangent is its gradient. */
static void pull_back_series(const inversion *job, int64_t row, hst_recursion *recursion)
{
    const hst_diff_request *call = job->request;
    hst_run in = hst_run_of_row(&call->in, row);
    hst_run history = hst_run_of_row(&call->history, row);
    hst_run levels = hst_run_of_row(&call->levels, row);
    hst_run cotangent = hst_run_of_row(&call->cotangent, row);
    hst_run out = hst_run_of_row(&call->out, row);
    hst_run history_out = hst_run_of_row(&call->history_gradient, row);
    hst_missing rule = call->options.missing;
    double carried = 0;
    hst_run_fill(out, 0);
    hst_run_fill(history_out, 0);
    hst_recursion_restart(recursion);
    for (int64_t t = in.count - 1; t >= -call->start; t--) {
        double difference = value_or_nan(in, t);
        double known = isfinite(difference) ? NAN : value_or_nan(history, call->start + t);
        double level = t >= 0 ? hst_run_get(levels, t) : known;
        double scale = call->options.log ? level : 1;
        double given =
            carried + (t >= 0 && isfinite(level) ? hst_run_get(cotangent, t) * scale : 0);
        carried = 0;
        if (isnan(known) && !isnan(difference)) {
            hst_run_set(out, t, hst_recursion_take_difference(recursion, given));
        } else if (!isnan(known) || rule != HST_MISSING_SKIP) {
            double gradient = given - hst_recursion_imply_difference(recursion, 0);
            if (isnan(known))
                carried = rule == HST_MISSING_FFILL ? gradient : 0;
            else if (history_out.count > 0 && isfinite(known) && scale > 0)
                hst_run_set(history_out, call->start + t, gradient / scale);
        }
    }
}

static hst_status run_row(const void *context, int64_t row, void *workspace, hst_error *error)
{
    const inversion *job = context;
    const hst_diff_request *call = job->request;
    inverse_workspace *own = workspace;
    hst_status status = prepare(job, row, own, error);
    if (status == HST_OK) {
        (hst_is_given(&call->cotangent) ? pull_back_series : invert_series)(job, row,
                                                                            &own->recursion);
    } else if (status == HST_INVALID && call->gives_nan) {
        hst_run_fill(hst_run_of_row(&call->out, row), NAN);
        hst_run_fill(hst_run_of_row(&call->history_gradient, row), NAN);
        return HST_OK;
    }
    return status;
}

hst_status hst_inverse_on_cpu(const hst_diff_request *group, hst_error *error)
{
    inversion job = {group, .doubles = hst_step_functions_pick(HST_F64)};
    int64_t series = group->in.shape[0];
    if (!group->gives_nan)
        HST_TRY(check_series(group, error));
    for (int64_t row = 0; row < series; row++)
        job.steps = hst_max(job.steps, count_differences(&group->in, row));
    double terms = (double)hst_array_count(&group->in) * (double)(group->window + 100);
    int workers = hst_workers_for((int64_t)fmin((double)series, 1 + terms / TERMS_A_WORKER), 1);
    hst_workspaces own = hst_inverse_workspaces();
    hst_status status =
        hst_workspaces_run(group->kept ? group->kept : &own, series, workers, run_row, &job, error);
    hst_workspaces_free(&own);
    return status;
}
