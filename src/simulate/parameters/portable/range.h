/* A range's value for one word of Philox. Every operation is rounded once, as IEEE 754 says, so all
 * devices agree. FUSED is the C library's fma in the precision of `real`. */
#ifndef HST_SIMULATE_PARAMETERS_PORTABLE_RANGE_H
#define HST_SIMULATE_PARAMETERS_PORTABLE_RANGE_H

INLINE real range_value(real low, real high, uint32_t bits)
{
    real value = FUSED(((real)bits + REAL(0.5)) * REAL(0x1p-32), high - low, low);
    return value < high ? value : high;
}

#endif
