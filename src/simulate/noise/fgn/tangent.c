/* A noise is linear in its amplitudes, so their derivatives in their place give the noise's. They
 * are central differences of the eigenvalues, which stay smooth where an amplitude nears 0. */
#include "base/error.h"
#include "base/memory.h"
#include "simulate/noise/fgn/fgn.h"
#include "simulate/parameters/nudge.h"

#include <math.h>
#include <stdlib.h>

typedef struct spectrum_point {
    const hst_embedded *embedded;
    double hurst;
    int64_t size;
} spectrum_point;

static hst_status find_squares(const void *context, const hst_setup *setup, double **squares,
                               hst_error *error)
{
    const spectrum_point *point = context;
    HST_TRY(hst_fgn_amplitudes(&(hst_fgn){setup, point->embedded, .tangent = 0}, point->hurst, 1,
                               point->size, squares, error));
    for (int64_t k = 0; k <= point->size / 2; k++)
        (*squares)[k] *= (*squares)[k];
    return HST_OK;
}

static hst_status slopes_in_exponent(spectrum_point point, const hst_setup *setup, double *slopes,
                                     hst_error *error)
{
    /* The least step is for an exponent that has few digits left before 1. */
    double room = fmin(point.hurst, 1 - point.hurst);
    double step = fmax(HST_NUDGE * room, fmin(room / 2, 1e-13 * point.hurst));
    const double ends[] = {point.hurst - step, point.hurst + step};
    double *squares[2] = {NULL, NULL};
    hst_status status = HST_OK;
    for (int side = 0; side < 2 && status == HST_OK; side++) {
        point.hurst = ends[side];
        status = find_squares(&point, setup, &squares[side], error);
    }
    for (int64_t k = 0; k <= point.size / 2 && status == HST_OK; k++)
        slopes[k] = (squares[1][k] - squares[0][k]) / (ends[1] - ends[0]);
    free(squares[0]);
    free(squares[1]);
    return status;
}

hst_status hst_fgn_tangents(const hst_fgn *noise, double hurst, double deviation, int64_t size,
                            double **tangents, hst_error *error)
{
    const hst_setup *setup = noise->setup;
    const hst_embedded *embedded = noise->embedded;
    const spectrum_point point = {embedded, hurst, size};
    HST_TRY(find_squares(&point, setup, tangents, error));
    double *slopes = hst_allocate(size / 2 + 1, sizeof *slopes);
    if (!slopes)
        return HST_FAIL_MEMORY(error, "a spectrum");
    hst_status status = HST_OK;
    if (noise->tangent == HST_TANGENT_EXPONENT) {
        status = slopes_in_exponent(point, setup, slopes, error);
    } else {
        int place = (int)(hst_setup_value(setup, embedded->covariance_parameter) - setup->values);
        const hst_nudge nudge = {setup, place, noise->tangent - HST_TANGENT_COVARIANCE,
                                 find_squares, &point};
        status = hst_nudge_slopes(&nudge, size / 2 + 1, slopes, error);
    }
    /* The deviation of fGn is dt^H. */
    double growth = embedded->covariance ? 0 : log(setup->dt);
    for (int64_t k = 0; k <= size / 2 && status == HST_OK; k++) {
        double amplitude = sqrt((*tangents)[k]);
        double slope = amplitude > 0 ? slopes[k] / (2 * amplitude) : 0;
        (*tangents)[k] = deviation * (slope + growth * amplitude);
    }
    free(slopes);
    return status;
}
