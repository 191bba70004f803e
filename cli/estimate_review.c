#include "estimate.h"

#include "report.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_NOTICES = 10 };
/* Noise on a smoother path gives estimates below this. */
#define SUSPECT_HURST 0.05

static void explain(const estimates *found, int64_t series, hst_error *reason)
{
    char text[SOURCE_TEXT_SIZE];
    const char *name = source_series_name(&found->data.from, series, text);
    const hst_estimate_options *options = &found->options;
    const hst_estimate_result *result = &found->results[series];
    const char *noun = options->increments ? "increments" : "values";
    if (result->status == HST_SERIES_TOO_SHORT && result->n < HST_ESTIMATE_FEWEST_VALUES)
        error_set(reason, HST_INVALID,
                  "'%s' is too short: an estimate needs %d %s, and it has %" PRId64, name,
                  HST_ESTIMATE_FEWEST_VALUES, noun, result->n);
    else if (result->status == HST_SERIES_TOO_SHORT)
        error_set(reason, HST_INVALID, "'%s' is too short, with %" PRId64 " %s; lower %s", name,
                  result->n, noun, options->bandwidth > 0 ? "--bandwidth" : "--ar or --ma");
    else if (result->status != HST_SERIES_NOT_FINITE)
        error_set(reason, HST_INVALID,
                  "'%s' has nothing to estimate: its %s do not vary at the scales that %s uses",
                  name, noun, hst_estimator_name(options->method));
    else if (!options->skip_missing && found->data.present[series] < found->data.length)
        error_set(reason, HST_INVALID,
                  "'%s' has a missing value (NaN); --missing skip passes over such values", name);
    else
        error_set(reason, HST_INVALID, "'%s' holds an infinite value", name);
}

static hst_status tell_failures(const estimates *found, hst_error *error)
{
    int64_t estimated = 0;
    for (int64_t series = 0; series < found->data.series_count; series++)
        estimated += found->results[series].status == HST_SERIES_OK;
    int64_t failed = 0;
    for (int64_t series = 0; series < found->data.series_count; series++) {
        /* The reader has named the empty ones. */
        if (found->results[series].status == HST_SERIES_OK || found->data.present[series] == 0 ||
            ++failed > MOST_NOTICES)
            continue;
        explain(found, series, error);
        if (estimated == 0)
            return FAIL(error, HST_INVALID, "%s%s", error->message,
                        found->data.series_count > 1 ? "; nor has any other series an estimate"
                                                     : "");
        notice("%s", error->message);
    }
    if (failed > MOST_NOTICES)
        notice("%" PRId64 " more series have no estimate", failed - MOST_NOTICES);
    return HST_OK;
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
        [PATH] = "local Whittle puts d over 1/2, as for a path or a price. To estimate its "
                 "roughness, pass --increments",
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
    TRY(tell_failures(found, error));
    for (int kind = PATH; kind < DOUBTS; kind++)
        tell_doubt(found, (doubt)kind);
    return HST_OK;
}
