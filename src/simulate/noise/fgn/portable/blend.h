/* Amplitudes for a Hurst exponent that varies from path to path.
 *
 * They are singular at H = 0 and 1, but smooth in u = ln(H / (1 - H)). Panel p is u from p to
 * p + 1, and on it each amplitude is a polynomial in 2 (u - p) - 1 that is right to rounding. The
 * panels are fixed, so a path does not depend on the other paths' exponents. */
#ifndef HST_SIMULATE_NOISE_FGN_PORTABLE_BLEND_H
#define HST_SIMULATE_NOISE_FGN_PORTABLE_BLEND_H

typedef struct blend_place {
    lanes panel; /* from the table's first */
    lanes offset;
    lanes scale; /* sigma step^H, which the table leaves out */
} blend_place;

INLINE blend_place blend_locate(lanes parameter, real shift, real log_step, real sigma,
                                int first_panel, int panels)
{
    lanes hurst = parameter + shift;
    lanes u = vlog_finite(hurst / ((1 - shift) - parameter));
    blend_place place;
    place.panel = vmax(vsplat(0), vmin(vfloor(u) - (real)first_panel, vsplat((real)(panels - 1))));
    place.offset = 2 * (u - (place.panel + (real)first_panel)) - 1;
    /* The first factor is 1, or NaN for the NaN that stands for an invalid exponent. */
    place.scale = (0 * hurst + 1) * sigma * vexp(hurst * log_step);
    return place;
}

#endif
