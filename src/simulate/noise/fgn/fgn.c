/* From a noise's parameters to the amplitudes that both drivers use. */
#include "simulate/noise/fgn/fgn.h"

#include "base/error.h"
#include "base/memory.h"
#include "numeric/twiddle.h"
#include "simulate/noise/fgn/spectrum.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The amplitudes and the sums inside the transform stay within this factor of a path's scale. */
static const double HEADROOM = 0x1p24;

static hst_status step_deviation(const hst_fgn *noise, double hurst, double *deviation,
                                 hst_error *error)
{
    const hst_grid *grid = &noise->setup->grid;
    double at_horizon = noise->sigma * pow(grid->horizon, hurst);
    *deviation = at_horizon / pow((double)grid->steps, hurst);
    bool single = grid->dtype == HST_F32;
    double largest = noise->embedded->summed ? at_horizon : *deviation;
    if (largest > (single ? FLT_MAX : DBL_MAX) / HEADROOM ||
        (noise->sigma > 0 && *deviation < (single ? FLT_MIN : DBL_MIN) * HEADROOM))
        return HST_FAIL(error, HST_INVALID,
                        "sigma %g and horizon %g give steps of size %g, too near the limits of %s",
                        noise->sigma, grid->horizon, *deviation, hst_dtype_name(grid->dtype));
    return HST_OK;
}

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
    if (noise->embedded->covariance)
        HST_TRY(own_eigenvalues(noise, hurst, size, amplitudes, error));
    else
        HST_TRY(hst_fgn_eigenvalues(hurst, size, amplitudes, error));
    for (int64_t k = 0; k <= size / 2; k++)
        (*amplitudes)[k] = deviation * sqrt((*amplitudes)[k] / (double)size);
    return noise->embedded->summed ? divide_by_sines(*amplitudes, size, error) : HST_OK;
}

hst_status hst_fgn_plan(hst_device *device, const hst_fgn *noise, hst_driver **driver,
                        hst_error *error)
{
    bool on_cpu = hst_device_limits_of(device)->kind == HST_DEVICE_CPU;
    hst_embedding embedding = {.dtype = noise->setup->grid.dtype,
                               .summed = noise->embedded->summed,
                               .size =
                                   hst_fgn_embedding_size(noise->values + noise->embedded->padding),
                               .component = noise->component};
    double deviation = noise->sigma;
    if (!noise->embedded->covariance && noise->drawn)
        HST_TRY(step_deviation(noise, noise->drawn->high, &deviation, error));
    if (!noise->embedded->covariance)
        HST_TRY(step_deviation(noise, noise->hurst, &deviation, error));

    double *amplitudes = NULL;
    hst_status status =
        noise->drawn ? hst_blend_create(noise, embedding.size, &embedding.blend, &amplitudes, error)
                     : hst_fgn_amplitudes(noise, noise->hurst, deviation, embedding.size,
                                          &amplitudes, error);
    embedding.planes = noise->drawn ? embedding.blend.panels * embedding.blend.terms : 1;
    embedding.amplitudes = amplitudes;
    if (status == HST_OK)
        status = (on_cpu ? hst_fgn_plan_cpu : hst_fgn_plan_gpu)(device, &embedding, driver, error);
    free(amplitudes);
    return status;
}
