/* Choices and elementary functions on vectors, each good to a few units of the last place. Portable
 * code gets the same names from gpu/elementary.clh. */
#ifndef HST_NUMERIC_CPU_ELEMENTARY_H
#define HST_NUMERIC_CPU_ELEMENTARY_H

#include "numeric/cpu/normal.h"

#include <stdbool.h>

#define GLOBAL
/* A function that is too large to copy into each of its callers. */
#define ROUTINE static __attribute__((noinline, unused))
/* For a loop whose length is a constant on a GPU only. */
#define GPU_UNROLL

/* What a comparison gives. Masks are joined with & and |. */
typedef __typeof__((lanes){0} < (lanes){0}) mask;

#define EVERY_LANE ((lanes){0} == 0)
/* Adding it rounds a smaller number to an integer, which is then in the sum's low bits. */
#define ROUNDER ((real)((word)3 << (MANTISSA_BITS - 1)))
#define LN2_HIGH REAL(0x1.62e4p-1)
#define LN2_LOW REAL(1.42860682030941723212e-6)

enum { EXP_TERMS = REAL_BITS == 32 ? 7 : 13 };

INLINE mask vnot(mask condition)
{
    return ~condition;
}

INLINE bool vany(mask condition)
{
#if defined(X86) && VECTOR_BYTES == 64
    return _mm512_test_epi32_mask((x86_integers)condition, (x86_integers)condition) != 0;
#elif defined(X86)
    return X86(movemask_epi8)((x86_integers)condition) != 0;
#else
    word found = 0;
    for (int i = 0; i < LANES; i++)
        found |= (word)condition[i];
    return found != 0;
#endif
}

INLINE lanes vselect(mask condition, lanes yes, lanes no)
{
#if defined(X86) && VECTOR_BYTES == 32
    return X86_REAL(blendv)(no, yes, (lanes)condition);
#else
    return (lanes)((words)WHERE(condition, yes) | (words)WHERE(~condition, no));
#endif
}

INLINE words one_where(mask condition)
{
    return (words)condition & 1;
}

/* For a value that is the same in every lane. */
INLINE real first_lane(lanes value)
{
    return value[0];
}

/* For values that are not NaN. */
INLINE lanes vmin(lanes a, lanes b)
{
#ifdef X86
    return X86_REAL(min)(a, b);
#else
    return vselect(a < b, a, b);
#endif
}

INLINE lanes vfloor(lanes value)
{
    lanes large = vsplat((real)((word)1 << MANTISSA_BITS));
    lanes shift = (lanes)((words)large | ((words)value & SIGN_BIT));
    lanes nearest = vselect(vabs(value) < large, (value + shift) - shift, value);
    return nearest - WHERE(nearest > value, vsplat(1));
}

/* `index` is an integer, inside the table in every lane. */
INLINE lanes vgather(const real *table, lanes index)
{
    lanes found = vsplat(0);
    for (int i = 0; i < LANES; i++)
        found[i] = table[(int64_t)index[i]];
    return found;
}

/* e^x = 2 half_scale (1 + result). Results under twice the least normal number become 0. */
INLINE lanes vexp_parts(lanes x, lanes *half_scale)
{
    x = vmax(vsplat(REAL((1 - EXPONENT_BIAS) * M_LN2)), x);
    x = vmin(vsplat(REAL((EXPONENT_BIAS + 1.25) * M_LN2)), x);
    lanes shifted = vfma(x, vsplat(REAL(M_LOG2E)), vsplat(ROUNDER));
    lanes exponent = shifted - ROUNDER;
    lanes rest = (x - exponent * LN2_HIGH) - exponent * LN2_LOW;
    *half_scale = (lanes)(((words)shifted + (EXPONENT_BIAS - 1)) << MANTISSA_BITS);
    double coefficients[EXP_TERMS + 1] = {1};
    UNROLL
    for (int term = 1; term <= EXP_TERMS; term++)
        coefficients[term] = coefficients[term - 1] / term;
    lanes sum = vsplat((real)coefficients[EXP_TERMS]);
    UNROLL
    for (int term = EXP_TERMS - 1; term >= 2; term--)
        sum = vfma(sum, rest, vsplat((real)coefficients[term]));
    return vfma(sum, rest * rest, rest);
}

INLINE lanes vexp(lanes x)
{
    lanes half_scale;
    lanes excess = vexp_parts(x, &half_scale);
    return vfma(excess, vsplat(2), vsplat(2)) * half_scale;
}

ROUTINE lanes vexpm1(lanes x)
{
    lanes half_scale;
    lanes excess = vexp_parts(x, &half_scale);
    return 2 * vfma(excess, half_scale, half_scale - REAL(0.5));
}

/* With x = 2^e (1 + f) and s = f / (2 + f), ln x = e ln 2 + 2 (s + s^3 / 3 + ...). This is for
 * finite x from the least normal number up. */
INLINE lanes vlog_finite(lanes x)
{
    words rounding = (words)vsplat(1) - (words)vsplat(REAL(M_SQRT1_2));
    words exponent = (((words)x + rounding) >> MANTISSA_BITS) - EXPONENT_BIAS;
    lanes f = (lanes)((words)x - (exponent << MANTISSA_BITS)) - 1;
    lanes s = f / (2 + f);
    lanes series = vsplat(REAL(2.0 / (2 * LOG_TERMS + 1)));
    UNROLL
    for (int term = LOG_TERMS - 1; term >= 0; term--)
        series = vfma(series, s * s, vsplat(REAL(2.0 / (2 * term + 1))));
    return vfma(vfrom_int32(exponent), vsplat(REAL(M_LN2)), series * s);
}

ROUTINE lanes vlog(lanes x)
{
    mask is_tiny = x < (lanes)vsplat_word((word)1 << MANTISSA_BITS);
    lanes value = vlog_finite(vselect(is_tiny, x * REAL(0x1p64), x));
    value -= WHERE(is_tiny, vsplat(REAL(64 * M_LN2)));
    lanes special = vselect(x == 0, vsplat(-INFINITY), vselect(x > 0, x, vsplat(NAN)));
    return vselect((x > 0) & (x < INFINITY), value, special);
}

ROUTINE lanes vlog1p(lanes x)
{
    lanes sum = 1 + x;
    return vlog(sum) + WHERE((sum > 0) & (sum < 2), (x - (sum - 1)) / sum);
}

/* exp(i pi half_turns), each part within a few units of the last place of 1. The sine keeps its
 * own digits too. */
ROUTINE vcomplex vcispi(lanes half_turns)
{
    lanes shifted = half_turns + ROUNDER;
    lanes sign = (lanes)((words)vsplat(1) ^ (words)shifted << (REAL_BITS - 1));
    lanes angle = (half_turns - (shifted - ROUNDER)) * REAL(M_PI);
    return vcomplex_of(sign * alternating_series(angle * angle, 0, COSINE_TERMS),
                       sign * angle * alternating_series(angle * angle, 1, SINE_TERMS));
}

/* These two go a lane at a time, so they are for a path's start and not for its steps. */
ROUTINE lanes vlgamma(lanes x)
{
    int sign = 0;
    for (int i = 0; i < LANES; i++)
        x[i] = (real)lgamma_r(x[i], &sign);
    return x;
}

ROUTINE lanes vatan2(lanes y, lanes x)
{
    for (int i = 0; i < LANES; i++)
        y[i] = (real)atan2(y[i], x[i]);
    return y;
}

#endif
