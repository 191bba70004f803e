/* The polynomials of portable/blend.h, by interpolation at Chebyshev's points. */
#include "base/error.h"
#include "base/size.h"
#include "simulate/noise/fgn/fgn.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TERMS = 24 };

/* Nearer to 0 or 1, an f32 exponent has too few digits to find its place. */
static const double NEAREST_END = 1e-6;
static const int64_t MAX_TABLE_BYTES = INT64_C(2) << 30;

/* A long embedding's amplitudes change faster with the exponent. */
static int terms_for(hst_dtype dtype, int64_t size)
{
    return dtype == HST_F32 ? 8 + 2 * (size > 4096) : 16 + 2 * (size > 4096);
}

static int panel_of(double hurst)
{
    return (int)floor(log(hurst / (1 - hurst)));
}

/* Turns Chebyshev coefficients, `stride` apart, into those of the powers, by Clenshaw's recurrence
 * on polynomials. */
static void to_powers(double *coefficients, int64_t stride, int terms)
{
    double next[MAX_TERMS + 1] = {0};
    double later[MAX_TERMS + 1] = {0};
    for (int term = terms - 1; term >= 0; term--) {
        for (int power = terms - 1 - term; power >= 0; power--) {
            double sum = power ? (term ? 2 : 1) * next[power - 1] : coefficients[term * stride];
            sum -= later[power];
            later[power] = next[power];
            next[power] = sum;
        }
    }
    for (int power = 0; power < terms; power++)
        coefficients[power * stride] = next[power];
}

static hst_status fill_panel(const hst_fgn *noise, int64_t size, int panel, int terms,
                             double *planes, hst_error *error)
{
    int64_t count = size / 2 + 1;
    for (int node = 0; node < terms; node++) {
        double angle = M_PI * (node + 0.5) / terms;
        double hurst = 1 / (1 + exp(-(panel + (1 + cos(angle)) / 2)));
        double *amplitudes = NULL;
        hst_status status =
            hst_fgn_amplitudes(noise, hurst, noise->sigma, size, &amplitudes, error);
        for (int term = 0; status == HST_OK && term < terms; term++) {
            double weight = (term ? 2 : 1) * cos(term * angle) / terms;
            for (int64_t k = 0; k < count; k++)
                planes[term * count + k] += weight * amplitudes[k];
        }
        free(amplitudes);
        HST_TRY(status);
    }
    for (int64_t k = 0; k < count; k++)
        to_powers(planes + k, count, terms);
    return HST_OK;
}

hst_status hst_blend_create(const hst_fgn *noise, int64_t size, hst_blend *blend, double **planes,
                            hst_error *error)
{
    const hst_embedded *embedded = noise->embedded;
    double low = noise->drawn->low + embedded->shift;
    double high = noise->drawn->high + embedded->shift;
    if (low < NEAREST_END || high > 1 - NEAREST_END)
        return HST_FAIL(error, HST_INVALID,
                        "%s runs from %.15g to %.15g; to vary it must stay in [%.15g, %.15g]",
                        embedded->exponent, noise->drawn->low, noise->drawn->high,
                        NEAREST_END - embedded->shift, 1 - NEAREST_END - embedded->shift);
    *blend = (hst_blend){.terms = terms_for(noise->setup->grid.dtype, size),
                         .first_panel = panel_of(low),
                         .panels = panel_of(high) - panel_of(low) + 1,
                         .shift = embedded->shift,
                         .log_step = embedded->covariance ? 0 : log(noise->setup->dt),
                         .drawn = noise->drawn,
                         .paths_per_draw = noise->paths_per_draw};
    int64_t panel_values = blend->terms * (size / 2 + 1);
    int64_t bytes = blend->panels * panel_values * (int64_t)sizeof(double);
    if (bytes > MAX_TABLE_BYTES)
        return HST_FAIL(error, HST_INVALID,
                        "a %s for each path needs a table of %" PRId64
                        " MB, past the most of %" PRId64
                        "; take fewer steps, a narrower range or one value",
                        embedded->exponent, bytes >> 20, MAX_TABLE_BYTES >> 20);
    *planes = calloc(1, (size_t)bytes);
    if (!*planes)
        return HST_FAIL_MEMORY(error, "the spectra");
    for (int panel = 0; panel < blend->panels; panel++)
        HST_TRY(fill_panel(noise, size, blend->first_panel + panel, blend->terms,
                           *planes + panel * panel_values, error));
    return HST_OK;
}

hst_status hst_blend_draw(const hst_blend *blend, const hst_paths *paths, hst_stream *stream,
                          hst_buffer **exponents, hst_error *error)
{
    hst_draws draws = {paths->seed, paths->first_path, (uint64_t)blend->paths_per_draw,
                       paths->rows.shape[0]};
    return hst_drawn_make(blend->drawn, 1, draws, stream, exponents, error);
}
