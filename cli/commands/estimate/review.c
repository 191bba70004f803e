#include "commands/estimate/estimate.h"

#include "support/report.h"

#include <inttypes.h>
#include <stdio.h>

/* Noise on a smoother path gives estimates below this. */
#define SUSPECT_HURST 0.05

static hst_series_status status_of(const void *context, int64_t series)
{
    const estimates *found = context;
    return found->results[series].status;
}

static void explain(const void *context, int64_t series, const char *name, hst_error *reason)
{
    const estimates *found = context;
    const hst_estimate_options *options = &found->options;
    const hst_estimate_result *result = &found->results[series];
    const char *noun = options->increments ? "increments" : "values";
    if (result->status == HST_SERIES_TOO_SHORT && result->n < HST_ESTIMATE_MIN_VALUES)
        hst_error_set(reason, HST_INVALID,
                      "'%s' is too short: an estimate needs %d %s, and it has %" PRId64, name,
                      HST_ESTIMATE_MIN_VALUES, noun, result->n);
    else if (result->status == HST_SERIES_TOO_SHORT)
        hst_error_set(reason, HST_INVALID, "'%s' is too short, with %" PRId64 " %s; lower %s", name,
                      result->n, noun, options->bandwidth > 0 ? "--bandwidth" : "--ar or --ma");
    else
        hst_error_set(reason, HST_INVALID,
                      "'%s' is degenerate: its %s do not vary at the scales that %s uses", name,
                      noun, hst_estimator_name(options->method));
}

typedef enum doubt { NO_DOUBT, PATH, PATH_STILL, NOISY, AT_BOUND, DOUBTS } doubt;

static doubt doubt_about(const hst_estimate_options *options, const hst_estimate_result *result)
{
    if (result->path_warning)
        return options->increments ? PATH_STILL : PATH;
    if (options->method == HST_ESTIMATOR_WHITTLE && options->increments &&
        result->hurst < SUSPECT_HURST)
        return NOISY;
    return result->at_bound ? AT_BOUND : NO_DOUBT;
}

static void tell_doubt(const estimates *found, doubt kind)
{
    static const char *const words[DOUBTS] = {
        [PATH] = "it looks like a path or a price, with d near or over 1/2 by local Whittle. To "
                 "estimate its roughness, pass --increments",
        [PATH_STILL] = "local Whittle puts d over 1/2 even for the increments, which may not be "
                       "stationary. --method elw holds there too",
        [NOISY] = "so low a hurst is also what noise on a smoother path gives. Compare --method "
                  "whittle-noise",
        [AT_BOUND] = "the estimate is at an end of the method's range, so the model may not fit "
                     "and se does not hold",
    };
    int64_t first = 0;
    int64_t count = 0;
    for (int64_t series = 0; series < found->data.series_count; series++)
        if (doubt_about(&found->options, &found->results[series]) == kind && count++ == 0)
            first = series;
    if (count == 0)
        return;
    char text[SOURCE_TEXT_SIZE];
    char others[64] = "";
    if (count > 1)
        snprintf(others, sizeof others, " and %" PRId64 " more", count - 1);
    notice("warning on '%s'%s: %s", source_series_name(&found->data.from, first, text), others,
           words[kind]);
}

hst_status estimates_review(const estimates *found, hst_error *error)
{
    HST_TRY(dataset_tell_failures(&found->data,
                                  &(outcomes){found, "an estimate", status_of, explain}, error));
    for (int kind = PATH; kind < DOUBTS; kind++)
        tell_doubt(found, (doubt)kind);
    return HST_OK;
}
