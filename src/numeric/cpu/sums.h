/* Sums over runs of doubles, in vectors. The order of each sum depends only on its count and on the
 * vector level. */
#ifndef HST_NUMERIC_CPU_SUMS_H
#define HST_NUMERIC_CPU_SUMS_H

#include "numeric/cpu/variant.h"

typedef struct hst_sums {
    double (*sum)(const double *x, int64_t count);
    double (*dot)(const double *x, const double *y, int64_t count);
    /* products[j] = the sum over i < count of x[i] x[i - j], for j from 0 to `lags`. It reads the
     * `lags` values before x. */
    void (*lagged_products)(const double *x, int64_t count, int64_t lags, double *products);
    /* y += factor x */
    void (*add_multiple)(double *y, double factor, const double *x, int64_t count);
} hst_sums;

typedef const hst_sums *hst_sums_function(void);
hst_sums_function HST_F64_VARIANTS(hst_sums);

/* The static table for the processor's level. */
static inline const hst_sums *hst_sums_pick(void)
{
    return ((hst_sums_function *const[]){HST_F64_VARIANTS(hst_sums)})[hst_cpu_level()]();
}

#endif
