/* A caller's series, as every estimator starts from it. */
#ifndef HST_ESTIMATE_MEMORY_SERIES_H
#define HST_ESTIMATE_MEMORY_SERIES_H

#include "numeric/cpu/sums.h"

#include <hurstle/estimate.h>

typedef struct hst_series {
    double *values; /* after skipping and the log, and divided by `unit` */
    int64_t count;
    double unit;     /* a power of two, which keeps every square in range */
    double rounding; /* how far that may have moved a value or a step, in units */
} hst_series;

/* Reads a row into the series' values, which have room for it. */
hst_series_status hst_series_read(const hst_estimate_options *options, const hst_array *rows,
                                  int64_t row, hst_series *series);

/* Writes the values, or their increments, less their mean. There is at least one. False if they
 * vary only by rounding. */
bool hst_series_centre(const hst_series *series, bool increments, double *centred);

#endif
