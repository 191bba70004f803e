/* The FFT of a real sequence in double precision, for plans' tables and for estimators. */
#ifndef HST_NUMERIC_REAL_FFT_H
#define HST_NUMERIC_REAL_FFT_H

#include "numeric/cpu/fft.h"
#include "numeric/twiddle.h"

/* `values` has room for size + 2 doubles. Its first `size`, a power of two from 32, become the
 * terms 0 to size / 2 of X[k] = sum over j of x[j] exp(-2 pi i j k / size), as pairs. */
hst_status hst_real_fft(double *values, int64_t size, hst_error *error);

/* Term k < size of that result. */
static inline hst_complex hst_real_fft_term(const double *values, int64_t size, int64_t k)
{
    if (k <= size / 2)
        return (hst_complex){values[2 * k], values[2 * k + 1]};
    return (hst_complex){values[2 * (size - k)], -values[2 * (size - k) + 1]};
}

/* Tables and scratch for many transforms of one size, by one thread at a time. */
typedef struct hst_real_plan {
    int64_t size;
    hst_fft fft;
    hst_twiddles twiddles;
    double *work;
} hst_real_plan;

/* After a failure, or when zeroed, `plan` may still be freed. */
hst_status hst_real_plan_create(int64_t size, hst_real_plan *plan, hst_error *error);
void hst_real_plan_free(hst_real_plan *plan);

/* hst_real_fft, and its inverse. */
void hst_real_plan_forward(const hst_real_plan *plan, double *values);
void hst_real_plan_inverse(const hst_real_plan *plan, double *values);

#endif
