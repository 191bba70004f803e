/* A noise's amplitudes, from its eigenvalues. fgn.h has the method. */
#include "base/error.h"
#include "base/memory.h"
#include "numeric/twiddle.h"
#include "simulate/noise/fgn/fgn.h"
#include "simulate/noise/fgn/spectrum.h"

#include <math.h>
#include <stdlib.h>

static hst_status divide_by_sines(double *amplitudes, int64_t size, hst_error *error)
{
    hst_twiddles half_angles;
    HST_TRY(hst_twiddles_create(2 * size, &half_angles, error));
    for (int64_t k = 1; k <= size / 2; k++)
        amplitudes[k] /= -2 * hst_twiddles_at(&half_angles, k).im;
    hst_twiddles_free(&half_angles);
    return HST_OK;
}

static hst_status own_eigenvalues(const hst_fgn *noise, double hurst, int64_t size, double **values,
                                  hst_error *error)
{
    *values = hst_allocate(size + 2, sizeof(double));
    if (!*values)
        return HST_FAIL_MEMORY(error, "a spectrum");
    HST_TRY(noise->embedded->covariance(noise->setup, hurst, size / 2, *values, error));
    return hst_circulant_eigenvalues(*values, size, error);
}

hst_status hst_fgn_amplitudes(const hst_fgn *noise, double hurst, double deviation, int64_t size,
                              double **amplitudes, hst_error *error)
{
    if (noise->tangent)
        return hst_fgn_tangents(noise, hurst, deviation, size, amplitudes, error);
    if (!noise->embedded->covariance)
        return hst_fgn_roots(hurst, size, deviation / sqrt((double)size), noise->embedded->summed,
                             amplitudes, error);
    HST_TRY(own_eigenvalues(noise, hurst, size, amplitudes, error));
    for (int64_t k = 0; k <= size / 2; k++)
        (*amplitudes)[k] = deviation * sqrt((*amplitudes)[k] / (double)size);
    return noise->embedded->summed ? divide_by_sines(*amplitudes, size, error) : HST_OK;
}
