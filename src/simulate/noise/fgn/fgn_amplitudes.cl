/* The amplitudes of one Hurst exponent, in f64, stored as STORED in the order of gpu.c's lay_out.
 */
#include "numeric/gpu/elementary.clh"
#include "simulate/noise/fgn/portable/eigenvalue.h"

KERNEL(THREADS, 1)
void fgn_amplitudes(hst_fgn_series series, real scale, int summed, int row_bits, int column_bits,
                    GLOBAL STORED *out)
{
    int index = (int)(BLOCK * THREADS + THREAD);
    int half_size = 1 << (row_bits + column_bits);
    if (index >= 2 * half_size)
        return;
    int row = (index >> 1) & ((1 << row_bits) - 1);
    int column = index >> (row_bits + 1);
    int k = (row << column_bits) + column;
    k = index & 1 ? half_size - k : k;
    real low_tail = 0;
    /* Indexing the argument by k would copy it to local memory. */
    UNROLL
    for (int i = 0; i < LOW_FREQUENCIES; i++)
        low_tail = k == i ? series.low_tails[i] : low_tail;
    int slot = (column << row_bits) + row;
    out[2 * slot + (index & 1)] =
        (STORED)(scale * vsqrt(fgn_eigenvalue(&series, k, low_tail, summed)));
}
