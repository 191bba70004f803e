/* The logarithm of 2^e (1 + f), for 1 + f within a factor of sqrt(2) of 1, to 1 ulp.
 *
 * With s = f / (2 + f), ln(1 + f) = 2s + s R for R = 2 s^2 / 3 + 2 s^4 / 5 + ..., and 2s = f - s f.
 * Taking f out, which is exact, leaves the rounding in a small correction. The high part of ln 2 is
 * short, so that its product with e is exact too. */
#ifndef HST_FRACDIFF_PORTABLE_LOG_H
#define HST_FRACDIFF_PORTABLE_LOG_H

INLINE lanes log_of_parts(lanes e, lanes f, lanes s)
{
    /* R / s^2, as the polynomial in s^2 through it at Chebyshev's nodes on [0, 0.0295]. */
#if REAL_BITS == 32
    const real terms[] = {0.66666685F, 0.39988778F, 0.29580053F};
#else
    const real terms[] = {0.666666666666667,   0.39999999999899444, 0.2857142862600327,
                          0.22222211130259878, 0.18182889455674947, 0.15331710618210773,
                          0.1461658542488862};
#endif
    const real ln2_high = REAL(0x1.62e4p-1);
    const real ln2_low = REAL(1.42860682030941723212e-6);
    const int last = (int)(sizeof terms / sizeof terms[0]) - 1;
    lanes square = s * s;
    lanes series = vsplat(terms[last]);
    UNROLL
    for (int term = last - 1; term >= 0; term--)
        series = vfma(series, square, vsplat(terms[term]));
    lanes small = vfma(s, vfma(series, square, -f), e * ln2_low);
    /* The large terms' sum, and what it rounds away, so that only the last addition rounds. */
    lanes large = vfma(e, vsplat(ln2_high), f);
    lanes lost = vfma(e, vsplat(ln2_high), -large) + f;
    return large + (lost + small);
}

#endif
