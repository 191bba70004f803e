/* Where a GPU's table keeps each amplitude, so that the first kernel's loads coalesce.
 *
 * That kernel transforms `rows` rows. Entry e of row r is frequency k = r + rows e, for k below
 * size / 2. It also needs the amplitude of k + size / 2, which is that of size / 2 - k: entry e
 * from the end of row `rows` - r. So the table has one row more, and takes half the cache of one
 * that held both. A transform of one row has the two side by side instead, for one load. */
#ifndef HST_SIMULATE_NOISE_FGN_PORTABLE_SLOT_H
#define HST_SIMULATE_NOISE_FGN_PORTABLE_SLOT_H

/* As powers of two. */
typedef struct hst_slot_order {
    int row_bits;
    int entry_bits;
    int point_bits; /* of a thread */
} hst_slot_order;

INLINE int slot_of(hst_slot_order order, int row, int entry)
{
    /* The thread that starts with the entry, as fft_source has it. */
    int thread_bits = order.entry_bits + 1 - order.point_bits;
    int group_bits = thread_bits > order.point_bits ? thread_bits - order.point_bits : 0;
    int source = entry & ((1 << thread_bits) - 1);
    int thread = ((source & ((1 << group_bits) - 1)) << order.point_bits) + (source >> group_bits);
    int place = entry - source + thread;
    if (order.row_bits > 0)
        return (row << order.entry_bits) + place;
    return row == 0 ? 2 * place : (2 << order.entry_bits) - 1 - 2 * place;
}

#endif
