/* The amplitudes of one Hurst exponent, in f64, stored as STORED in their slots. */
#include "numeric/gpu/elementary.clh"
#include "simulate/noise/fgn/portable/eigenvalue.h"
#include "simulate/noise/fgn/portable/slot.h"

KERNEL(THREADS, 1)
void fgn_amplitudes(hst_fgn_series series, real scale, int summed, hst_slot_order order,
                    GLOBAL STORED *out)
{
    int index = (int)(BLOCK * THREADS + THREAD);
    int row = index >> order.entry_bits;
    int entry = index - (row << order.entry_bits);
    if (row > 1 << order.row_bits)
        return;
    int k = row + (entry << order.row_bits);
    real v = fgn_frequency(&series, k);
    real low_tail = 0;
    /* Indexing the argument by k would copy it to local memory. */
    UNROLL
    for (int i = 0; i < LOW_FREQUENCIES; i++)
        low_tail = k == i ? series.low_tails[i] : low_tail;
    out[slot_of(order, row, entry)] =
        (STORED)(scale *
                 vsqrt(fgn_eigenvalue(&series, k, vcispi(v).im, fgn_power(&series, vlog_finite(v)),
                                      low_tail, summed)));
}
