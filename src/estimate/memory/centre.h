/* Bringing a series to the form that every estimator takes. */
#ifndef HST_ESTIMATE_MEMORY_CENTRE_H
#define HST_ESTIMATE_MEMORY_CENTRE_H

#include "estimate/memory/method.h"

typedef struct hst_centred {
    hst_series_status status;
    int64_t length;
    double unit; /* a power of two */
} hst_centred;

/* Reads a row into the sample's values. It skips and differences as the options say, divides by
 * the unit, and takes off the mean. */
hst_centred hst_centre(const hst_prepared *sample, const hst_array *rows, int64_t row);

#endif
