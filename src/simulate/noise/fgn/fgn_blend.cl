/* The amplitudes of one exponent that lies on the device, as a GIVEN, from its panel's polynomials.
 */
#include "numeric/gpu/elementary.clh"
#include "simulate/noise/fgn/portable/blend.h"
#if defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/* `otherwise` stands in for an exponent that is not from `low` to `high`. */
KERNEL(THREADS, 1)
void fgn_blend(GLOBAL const GIVEN *given, int64_t offset, real low, real high, real otherwise,
               real shift, real log_step, real sigma, int first_panel, int panels, int64_t size,
               GLOBAL const real *RESTRICT table, GLOBAL real *RESTRICT out)
{
    int64_t slot = (int64_t)BLOCK * THREADS + THREAD;
    if (slot >= size)
        return;
    real exponent = (real)given[offset];
    blend_place place = blend_locate(exponent >= low && exponent <= high ? exponent : otherwise,
                                     shift, log_step, sigma, first_panel, panels);
    table += (int)place.panel * TERMS * size + slot;
    real sum = table[(TERMS - 1) * size];
    UNROLL
    for (int term = TERMS - 2; term >= 0; term--)
        sum = vfma(sum, place.offset, table[term * size]);
    out[slot] = sum * place.scale;
}
