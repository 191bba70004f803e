/* The circulant's first row is gamma(0), ..., gamma(n), gamma(n - 1), ..., gamma(1), with M = 2n
 * and gamma(k) = ((k + 1)^a - 2 k^a + (k - 1)^a) / 2 for a = 2H. Its eigenvalues are the row's
 * Fourier transform, and are positive for every 0 < H < 1 (Davies and Harte, 1987; Craigmile,
 * 2003).
 *
 * That formula cancels at long lags, and the transform cancels as H nears 0 or 1, so:
 *  - gamma(k) = H (a - 1) k^(a - 2) (1 + tail), from the binomial series, whose terms have one
 * sign;
 *  - near H = 1 the row is gamma - 1, since a constant changes only eigenvalue 0;
 *  - near H = 0 we sum by parts. With g(j) = ((j + 1)^a - j^a) / 2 and t = 2 pi k / M,
 *    eigenvalue k = 4 sin(t / 2) sum over j < n of g(j) sin((j + 1/2) t) + (-1)^k (g(n - 1) +
 * g(n)). */
#include "simulate/noise/fgn/spectrum.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/cpu/pool.h"
#include "numeric/real_fft.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MIN_EMBEDDING = 32, LAGS_PER_TASK = 1 << 14 };

static const double BY_PARTS_BELOW = 0.25;
static const double LESS_ONE_ABOVE = 0.99;

int64_t hst_fgn_embedding_size(int64_t steps)
{
    return hst_max(MIN_EMBEDDING, 2 * hst_power_of_two(hst_log2_up(steps)));
}

static double binomial_tail(double a, double lag)
{
    double tail = 0;
    double term = 1;
    for (int j = 2; term > tail * DBL_EPSILON; j += 2) {
        term *= (a - j) * (a - j - 1) / ((j + 1) * (j + 2) * lag * lag);
        tail += term;
    }
    return tail;
}

static double covariance(double hurst, double lag)
{
    double a = 2 * hurst;
    if (lag < 2)
        return lag == 0 ? 1 : expm1((a - 1) * M_LN2);
    return hurst * (a - 1) * pow(lag, a) / (lag * lag) * (1 + binomial_tail(a, lag));
}

static double covariance_less_one(double hurst, double lag)
{
    double a = 2 * hurst;
    if (lag < 2)
        return lag == 0 ? 0 : 2 * expm1((a - 2) * M_LN2);
    return expm1(log1p(hurst - 1) + log1p(a - 2) + (a - 2) * log(lag) +
                 log1p(binomial_tail(a, lag)));
}

/* g(j) for j >= 1. g(0) is 1/2, far more than the rest, and is added after the transform. */
static double half_difference(double hurst, double j)
{
    return pow(j, 2 * hurst) * expm1(2 * hurst * log1p(1 / j)) / 2;
}

typedef struct covariance_row {
    double hurst;
    int64_t half;
    double *row;
} covariance_row;

static void fill_row(void *context, int64_t task, int worker)
{
    (void)worker;
    const covariance_row *filled = context;
    int64_t end = hst_min((task + 1) * LAGS_PER_TASK, filled->half + 1);
    for (int64_t lag = task * LAGS_PER_TASK; lag < end; lag++) {
        double *mirror = &filled->row[lag ? 2 * filled->half - lag : 0];
        if (filled->hurst < BY_PARTS_BELOW) {
            filled->row[lag] = lag ? half_difference(filled->hurst, (double)lag) : 0;
            *mirror = 0;
        } else if (filled->hurst > LESS_ONE_ABOVE) {
            *mirror = filled->row[lag] = covariance_less_one(filled->hurst, (double)lag);
        } else {
            *mirror = filled->row[lag] = covariance(filled->hurst, (double)lag);
        }
    }
}

static hst_status finish_by_parts(double hurst, int64_t size, double *values, hst_error *error)
{
    hst_twiddles half_angles;
    HST_TRY(hst_twiddles_create(2 * size, &half_angles, error));
    double n = (double)size / 2;
    double ends = half_difference(hurst, n - 1) + half_difference(hurst, n);
    for (int64_t k = 0; k <= size / 2; k++) {
        hst_complex twiddle = hst_twiddles_at(&half_angles, k);
        double sine = -twiddle.im;
        double sum =
            sine / 2 - hst_complex_multiply(twiddle, hst_real_fft_term(values, size, k)).im;
        values[k] = 4 * sine * sum + (k % 2 ? -ends : ends);
    }
    hst_twiddles_free(&half_angles);
    return HST_OK;
}

static hst_status work_out(double hurst, int64_t size, double *values, hst_error *error)
{
    covariance_row filled = {hurst, size / 2, values};
    hst_parallel_for(size / 2 / LAGS_PER_TASK + 1, hst_pool_threads(), fill_row, &filled);
    HST_TRY(hst_real_fft(values, size, error));
    if (hurst < BY_PARTS_BELOW) {
        HST_TRY(finish_by_parts(hurst, size, values, error));
    } else {
        for (int64_t k = 0; k <= size / 2; k++)
            values[k] = values[2 * k];
        values[0] += hurst > LESS_ONE_ABOVE ? (double)size : 0;
    }
    for (int64_t k = 0; k <= size / 2; k++)
        if (!(values[k] >= 0))
            return HST_FAIL(error, HST_UNSUPPORTED,
                            "eigenvalue %" PRId64 " of the embedding for hurst %.17g is %g", k,
                            hurst, values[k]);
    return HST_OK;
}

hst_status hst_fgn_eigenvalues(double hurst, int64_t size, double **eigenvalues, hst_error *error)
{
    *eigenvalues = hst_allocate(size + 2, sizeof(double));
    if (!*eigenvalues)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a spectrum of %" PRId64 " values",
                        size);
    hst_status status = work_out(hurst, size, *eigenvalues, error);
    if (status != HST_OK) {
        free(*eigenvalues);
        *eigenvalues = NULL;
    }
    return status;
}

hst_status hst_circulant_eigenvalues(double *values, int64_t size, hst_error *error)
{
    double rounding = 0;
    for (int64_t lag = 0; lag <= size / 2; lag++) {
        values[lag ? size - lag : 0] = values[lag];
        rounding += 256 * DBL_EPSILON * fabs(values[lag]);
    }
    HST_TRY(hst_real_fft(values, size, error));
    for (int64_t k = 0; k <= size / 2; k++) {
        if (!(values[2 * k] >= -rounding))
            return HST_FAIL(error, HST_INVALID,
                            "the autocovariance up to lag %" PRId64 " cannot be embedded, since "
                            "eigenvalue %" PRId64
                            " of its circulant is %g; more steps may mend that",
                            size / 2, k, values[2 * k]);
        values[k] = fmax(values[2 * k], 0);
    }
    return HST_OK;
}
