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
/* Adding it rounds a smaller number to a whole one, which is then in the sum's low bits. */
#define ROUNDER ((real)((word)3 << (MANTISSA_BITS - 1)))
#define LN2_HIGH REAL(0x1.62e4p-1)
#define LN2_LOW REAL(1.42860682030941723212e-6)

enum { EXP_TERMS = REAL_BITS == 32 ? 7 : 13 };

INLINE mask unless(mask condition)
{
    return ~condition;
}

INLINE bool any_lane(mask condition)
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

INLINE lanes choose(mask condition, lanes yes, lanes no)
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
INLINE lanes smaller(lanes a, lanes b)
{
#ifdef X86
    return X86_REAL(min)(a, b);
#else
    return choose(a < b, a, b);
#endif
}

INLINE lanes round_down(lanes value)
{
    lanes large = spread((real)((word)1 << MANTISSA_BITS));
    lanes shift = (lanes)((words)large | ((words)value & SIGN_BIT));
    lanes nearest = choose(magnitude(value) < large, (value + shift) - shift, value);
    return nearest - WHERE(nearest > value, spread(1));
}

/* `index` is a whole number, inside the table in every lane. */
INLINE lanes look_up(const real *table, lanes index)
{
    lanes found = spread(0);
    for (int i = 0; i < LANES; i++)
        found[i] = table[(int64_t)index[i]];
    return found;
}

/* e^x = 2 half_scale (1 + result). Results under twice the least normal number become 0. */
INLINE lanes exponential_parts(lanes x, lanes *half_scale)
{
    x = larger(spread(REAL((1 - EXPONENT_BIAS) * M_LN2)), x);
    x = smaller(spread(REAL((EXPONENT_BIAS + 1.25) * M_LN2)), x);
    lanes shifted = multiply_add(x, spread(REAL(M_LOG2E)), spread(ROUNDER));
    lanes whole = shifted - ROUNDER;
    lanes rest = (x - whole * LN2_HIGH) - whole * LN2_LOW;
    *half_scale = (lanes)(((words)shifted + (EXPONENT_BIAS - 1)) << MANTISSA_BITS);
    double coefficients[EXP_TERMS + 1] = {1};
    UNROLL
    for (int term = 1; term <= EXP_TERMS; term++)
        coefficients[term] = coefficients[term - 1] / term;
    lanes sum = spread((real)coefficients[EXP_TERMS]);
    UNROLL
    for (int term = EXP_TERMS - 1; term >= 2; term--)
        sum = multiply_add(sum, rest, spread((real)coefficients[term]));
    return multiply_add(sum, rest * rest, rest);
}

INLINE lanes exponential(lanes x)
{
    lanes half_scale;
    lanes excess = exponential_parts(x, &half_scale);
    return multiply_add(excess, spread(2), spread(2)) * half_scale;
}

ROUTINE lanes exp_less_one(lanes x)
{
    lanes half_scale;
    lanes excess = exponential_parts(x, &half_scale);
    return 2 * multiply_add(excess, half_scale, half_scale - REAL(0.5));
}

/* With x = 2^e (1 + f) and s = f / (2 + f), ln x = e ln 2 + 2 (s + s^3 / 3 + ...). This is for
 * finite x from the least normal number up. */
INLINE lanes log_of_normal(lanes x)
{
    words rounding = (words)spread(1) - (words)spread(REAL(M_SQRT1_2));
    words exponent = (((words)x + rounding) >> MANTISSA_BITS) - EXPONENT_BIAS;
    lanes f = (lanes)((words)x - (exponent << MANTISSA_BITS)) - 1;
    lanes s = f / (2 + f);
    lanes series = spread(REAL(2.0 / (2 * LOG_TERMS + 1)));
    UNROLL
    for (int term = LOG_TERMS - 1; term >= 0; term--)
        series = multiply_add(series, s * s, spread(REAL(2.0 / (2 * term + 1))));
    return multiply_add(from_signed(exponent), spread(REAL(M_LN2)), series * s);
}

ROUTINE lanes logarithm(lanes x)
{
    mask is_tiny = x < (lanes)spread_word((word)1 << MANTISSA_BITS);
    lanes value = log_of_normal(choose(is_tiny, x * REAL(0x1p64), x));
    value -= WHERE(is_tiny, spread(REAL(64 * M_LN2)));
    lanes special = choose(x == 0, spread(-INFINITY), choose(x > 0, x, spread(NAN)));
    return choose((x > 0) & (x < INFINITY), value, special);
}

ROUTINE lanes log_one_plus(lanes x)
{
    lanes sum = 1 + x;
    return logarithm(sum) + WHERE((sum > 0) & (sum < 2), (x - (sum - 1)) / sum);
}

/* exp(i pi half_turns), each part within a few units of the last place of 1. The sine keeps its
 * own digits too. */
ROUTINE point point_at_angle(lanes half_turns)
{
    lanes shifted = half_turns + ROUNDER;
    lanes sign = (lanes)((words)spread(1) ^ (words)shifted << (REAL_BITS - 1));
    lanes angle = (half_turns - (shifted - ROUNDER)) * REAL(M_PI);
    return point_of(sign * alternating_series(angle * angle, 0, COSINE_TERMS),
                    sign * angle * alternating_series(angle * angle, 1, SINE_TERMS));
}

/* These two go a lane at a time, so they are for a path's start and not for its steps. */
ROUTINE lanes log_gamma(lanes x)
{
    int sign = 0;
    for (int i = 0; i < LANES; i++)
        x[i] = (real)lgamma_r(x[i], &sign);
    return x;
}

ROUTINE lanes arc_tangent(lanes y, lanes x)
{
    for (int i = 0; i < LANES; i++)
        y[i] = (real)atan2(y[i], x[i]);
    return y;
}

#endif
