/* A drawn parameter's value for one word of Philox. Every operation is rounded once, as IEEE 754
 * says, so all devices agree. FUSED is the C library's fma in the precision of `real`. */
#ifndef HST_SIMULATE_PARAMETERS_PORTABLE_RANGE_H
#define HST_SIMULATE_PARAMETERS_PORTABLE_RANGE_H

#include "simulate/parameters/portable/law.h"

INLINE real uniform_of(uint32_t bits)
{
    return ((real)bits + REAL(0.5)) * REAL(0x1p-32);
}

INLINE real range_value(real low, real high, uint32_t bits)
{
    real value = FUSED(uniform_of(bits), high - low, low);
    return value < high ? value : high;
}

/* low 2^(u octaves), by Taylor's series, since no two devices have the same exp. */
INLINE real log_range_value(real low, real high, real octaves, uint32_t bits)
{
    const real inverse_factorials[] = {
        REAL(1.0),
        REAL(1.0),
        REAL(0.5),
        REAL(0.16666666666666666),
        REAL(0.041666666666666664),
        REAL(0.008333333333333333),
        REAL(0.001388888888888889),
        REAL(1.984126984126984e-4),
        REAL(2.48015873015873e-5),
        REAL(2.7557319223985893e-6),
        REAL(2.755731922398589e-7),
        REAL(2.505210838544172e-8),
        REAL(2.08767569878681e-9),
        REAL(1.6059043836821613e-10),
    };
    int power = (int)FUSED(uniform_of(bits), octaves, REAL(0.5));
    real rest = FUSED(uniform_of(bits), octaves, -(real)power) * REAL(0.6931471805599453);
    real sum = 0;
    UNROLL
    for (int term = 13; term >= 0; term--)
        sum = FUSED(sum, rest, inverse_factorials[term]);
    real value = (real)ldexp(low, power - 1) * sum * 2;
    return value < low ? low : value < high ? value : high;
}

INLINE uint32_t choice_index(uint32_t count, uint32_t bits)
{
    return (uint32_t)((uint64_t)bits * count >> 32);
}

/* For a law other than LAW_CHOICE. */
INLINE real drawn_value(int law, real low, real high, real octaves, uint32_t bits)
{
    return law == LAW_UNIFORM ? range_value(low, high, bits)
                              : log_range_value(low, high, octaves, bits);
}

#endif
