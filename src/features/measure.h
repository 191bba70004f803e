/* Running a measure of rows, such as an estimator, on a panel's series. */
#ifndef HST_FEATURES_MEASURE_H
#define HST_FEATURES_MEASURE_H

#include "features/call.h"

#define HST_NO_NOISE "like a constant or a straight line, it has no noise to test"

/* Measures the rows of a matrix, which are the series from `first`. */
typedef hst_status hst_measure(void *context, int64_t first, const hst_array *rows,
                               hst_stream *stream, hst_error *error);

/* Gives `measure` every series, up to `steps`, with gaps filled if the options say so. Unless
 * `is_on_calendar`, the columns may leave out the steps that a key lacks. */
hst_status hst_call_measure(hst_call *call, int64_t steps, bool is_on_calendar,
                            hst_measure *measure, void *context);

/* Counts a series as tried, and unless its status is HST_SERIES_OK, says why it failed in its first
 * `steps`. The causes are for one that is too short or degenerate. */
hst_status hst_call_judge(hst_call *call, int64_t series, int64_t steps, hst_series_status status,
                          const char *too_short, const char *degenerate);

#endif
