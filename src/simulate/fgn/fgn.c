/* From a noise's parameters to the amplitudes that both drivers use. */
#include "simulate/fgn/fgn.h"

#include "base/error.h"
#include "numeric/gpu/fft_kernel.h"
#include "numeric/turn.h"
#include "simulate/fgn/spectrum.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The amplitudes and the sums inside the transform stay within this factor of a path's scale. */
static const double HEADROOM = 0x1p24;

static hst_status step_deviation(const hst_fgn *noise, double *deviation, hst_error *error)
{
    const hst_grid *grid = &noise->grid;
    double whole = noise->sigma * pow(grid->horizon, noise->hurst);
    *deviation = whole / pow((double)grid->steps, noise->hurst);
    bool single = grid->dtype == HST_F32;
    double largest = noise->summed ? whole : *deviation;
    if (largest > (single ? FLT_MAX : DBL_MAX) / HEADROOM ||
        (noise->sigma > 0 && *deviation < (single ? FLT_MIN : DBL_MIN) * HEADROOM))
        return HST_FAIL(error, HST_INVALID,
                        "sigma %g and horizon %g give steps of size %g, too near the limits of %s",
                        noise->sigma, grid->horizon, *deviation, hst_dtype_name(grid->dtype));
    return HST_OK;
}

static hst_status divide_by_sines(double *amplitudes, int64_t size, hst_error *error)
{
    hst_turns half_angles;
    HST_TRY(hst_turns_create(2 * size, &half_angles, error));
    for (int64_t k = 1; k <= size / 2; k++)
        amplitudes[k] /= -2 * hst_turns_at(&half_angles, k).im;
    hst_turns_free(&half_angles);
    return HST_OK;
}

hst_status hst_fgn_plan(hst_device *device, const hst_fgn *noise, hst_driver **driver,
                        hst_error *error)
{
    bool on_cpu = hst_device_limits_of(device)->kind == HST_DEVICE_CPU;
    int64_t size = hst_fgn_embedding_size(noise->grid.steps);
    double deviation = 0;
    double *amplitudes = NULL;
    HST_TRY(step_deviation(noise, &deviation, error));
    if (!on_cpu)
        HST_TRY(hst_fft_check_device(device, noise->grid.dtype, error));
    HST_TRY(hst_fgn_eigenvalues(noise->hurst, size, &amplitudes, error));
    for (int64_t k = 0; k <= size / 2; k++)
        amplitudes[k] = deviation * sqrt(amplitudes[k] / (double)size);

    hst_status status = noise->summed ? divide_by_sines(amplitudes, size, error) : HST_OK;
    hst_embedding embedding = {noise->grid.dtype, noise->summed, size, amplitudes};
    if (status == HST_OK)
        status = (on_cpu ? hst_fgn_plan_cpu : hst_fgn_plan_gpu)(device, &embedding, driver, error);
    free(amplitudes);
    return status;
}
