/* The functions of portable code, on dual numbers. After this file `lanes` is a dual number, and
 * `plain_lanes` what it was. Random draws stay plain.
 *
 * On CUDA most of these names are macros for <math.h>, so those are the functions overloaded. One
 * that jumps, such as vfloor, is left out on purpose: a model that uses it does not compile. */
#ifndef HST_NUMERIC_DUAL_FUNCTIONS_HPP
#define HST_NUMERIC_DUAL_FUNCTIONS_HPP

#include "numeric/portable/draws.h"

#include "numeric/dual/number.hpp"

#if defined(__CUDACC__)
#undef vsplat
#undef first_lane

INLINE real vsplat(real value)
{
    return value;
}

INLINE real first_lane(real value)
{
    return value;
}
#endif

/* For an entry of a table. */
INLINE dual vsplat(const dual &a)
{
    return a;
}

/* For a choice or an integer, which has no tangent. */
INLINE real first_lane(const dual &a)
{
    return first_lane(a.value);
}

/* A tie follows the first. */
INLINE dual vmax(const dual &a, const dual &b)
{
    return vselect(a >= b, a, b);
}

INLINE dual vmin(const dual &a, const dual &b)
{
    return vselect(a <= b, a, b);
}

INLINE dual vabs(const dual &a)
{
    return vselect(a < 0, -a, a);
}

INLINE dual vsqrt(const dual &a)
{
    plain_lanes root = vsqrt(a.value);
    return steep_chain(root, a, REAL(0.5) / root);
}

ROUTINE dual vexp(const dual &a)
{
    plain_lanes value = vexp(a.value);
    return chain(value, a, value);
}

ROUTINE dual vexpm1(const dual &a)
{
    return chain(vexpm1(a.value), a, vexp(a.value));
}

INLINE dual vlog(const dual &a)
{
    return steep_chain(vlog(a.value), a, 1 / a.value);
}

INLINE dual vlog1p(const dual &a)
{
    return steep_chain(vlog1p(a.value), a, 1 / (1 + a.value));
}

/* For x > 0. */
INLINE dual vpow(const dual &x, const dual &y)
{
    return vexp(y * vlog(x));
}

/* For x > 0, by the recurrence up to where Stirling's series is right to rounding. */
ROUTINE plain_lanes digamma(plain_lanes x)
{
    plain_lanes sum = vsplat(0);
    for (int i = 0; i < (REAL_BITS == 32 ? 3 : 10); i++, x += 1)
        sum -= 1 / x;
    const real terms[] = {REAL(-691.0) / 32760, REAL(1.0) / 132,  REAL(-1.0) / 240,
                          REAL(1.0) / 252,      REAL(-1.0) / 120, REAL(1.0) / 12};
    plain_lanes inverse = 1 / x;
    plain_lanes series = vsplat(0);
    for (real term : terms)
        series = (series + term) * (inverse * inverse);
    return sum + vlog(x) - inverse / 2 - series;
}

ROUTINE dual vlgamma(const dual &a)
{
    return chain(vlgamma(a.value), a, digamma(a.value));
}

/* The slope is minus the mean of u e^(-x u), whose closed form cancels near 0. */
ROUTINE dual mean_decay(const dual &a)
{
    plain_lanes x = a.value;
    plain_lanes mean = mean_decay(x);
    plain_lanes series = vsplat(0);
    UNROLL
    for (int k = REAL_BITS == 32 ? 7 : 15; k >= 0; k--)
        series = 1 / (real)(k + 2) - series * x * (1 / (real)(k + 1));
    return chain(mean, a, vselect(vabs(x) < REAL(0.5), -series, (vexp(-x) - mean) / x));
}

struct dual_complex {
    dual re;
    dual im;

    dual_complex() = default;

    METHOD dual_complex(const dual &real_part, const dual &imaginary_part)
        : re(real_part), im(imaginary_part)
    {
    }

    METHOD dual_complex(plain_complex z) : re(z.re), im(z.im)
    {
    }
};

INLINE dual_complex vcispi(const dual &half_turns)
{
    plain_complex z = vcispi(half_turns.value);
    return {chain(z.re, half_turns, -PI * z.im), chain(z.im, half_turns, PI * z.re)};
}

#define lanes dual
#define vcomplex dual_complex

#endif
