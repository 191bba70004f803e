/* Finding a series' gaps, for piece.clh to step over. Where they are skipped, the map has the
 * position of each step from the first gap on. Where they are filled, it has at each gap the
 * position of the value before it. */
#include "fracdiff/gpu/piece.clh"

#define ITEMS 8
#define TILE (THREADS * ITEMS)
#define WORDS (TILE / 32)
/* A thread's bit, and the word that has it for each of its items. */
#define LANE ((uint32_t)THREAD % 32)
#define WORD_OF(item) ((uint32_t)THREAD / 32 + (item) * (THREADS / 32))

#if defined(__CUDACC__)
#define popcount __popc
#define clz __clz
#endif

/* The last value at or before index `at` of a tile, whose gaps are set bits; else `earlier`. */
INLINE int last_present(SHARED const uint32_t *gaps, int tile, int at, int earlier)
{
    int word = at / 32;
    uint32_t present = ~gaps[word] & (0xFFFFFFFFU >> (31 - at % 32));
    while (!present && word > 0)
        present = ~gaps[--word];
    return present ? tile + 32 * word + 31 - (int)clz(present) : earlier;
}

/* The first bit that differs from `flip`'s. There is one. */
INLINE int first_bit(SHARED const uint32_t *gaps, uint32_t flip)
{
    int word = 0;
    while (gaps[word] == flip)
        word++;
    uint32_t bits = gaps[word] ^ flip;
    return 32 * word + 31 - (int)clz(bits & (0 - bits));
}

/* Sets the bits of the gaps and of what lies past `end`, and counts the values before each word. */
INLINE void find_gaps(SHARED uint32_t *gaps, SHARED int *counts, GLOBAL const real *in, int tile,
                      int end, int refuses_gaps, GLOBAL int *refused)
{
    real values[ITEMS];
    int left = end - tile - THREAD;
    in += tile + THREAD;
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        values[i] = i * THREADS < left ? in[i * THREADS] : NAN;
    BARRIER();
#if !defined(__CUDACC__)
    if (THREAD < WORDS)
        gaps[THREAD] = 0;
    BARRIER();
#endif
    bool refuses = false;
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        refuses |= LOG && values[i] <= 0;
        refuses |= !GAPS && refuses_gaps && isnan(values[i]) && i * THREADS < left;
#if defined(__CUDACC__)
        uint32_t bits = __ballot_sync(0xFFFFFFFFU, isnan(values[i]));
        if (LANE == 0)
            gaps[WORD_OF(i)] = bits;
#else
        if (isnan(values[i]))
            atomic_or(gaps + WORD_OF(i), 1U << LANE);
#endif
    }
    if (refuses)
        *refused = 1;
    BARRIER();
#if defined(__CUDACC__) && WORDS == 64
    if (THREAD < 32) {
        int second = popcount(~gaps[2 * THREAD + 1]);
        int count = popcount(~gaps[2 * THREAD]) + second;
        UNROLL
        for (int reach = 1; reach < 32; reach *= 2) {
            int before = __shfl_up_sync(0xFFFFFFFFU, count, reach);
            count += THREAD >= reach ? before : 0;
        }
        counts[2 * THREAD + 1] = count - second;
        counts[2 * THREAD + 2] = count;
    }
#else
    if (THREAD < WORDS) {
        int count = 0;
        UNROLL
        for (int word = 0; word < WORDS; word++)
            count += word <= THREAD ? (int)popcount(~gaps[word]) : 0;
        counts[THREAD + 1] = count;
    }
#endif
    if (THREAD == 0)
        counts[0] = 0;
    BARRIER();
}

/* A block a segment, of `layout.span` values. With `counts_only` it leaves in `states` what each
 * holds, for a second launch to start from. `filler` is written where a value is no step. */
KERNEL(THREADS, 2048 / THREADS)
void diff_gaps(GLOBAL const real *RESTRICT in, GLOBAL real *RESTRICT out, hst_diff_layout layout,
               GLOBAL int *map, GLOBAL hst_gap_state *states, int counts_only, real filler,
               int refuses_gaps, GLOBAL int *refused)
{
    STATIC_SHARED uint32_t gaps[WORDS];
    STATIC_SHARED int counts[WORDS + 1];
    uint32_t series = BLOCK / (uint32_t)layout.pieces;
    int segment = (int)(BLOCK - series * (uint32_t)layout.pieces);
    int end = (int)min(layout.length, (segment + 1) * layout.span);
    GLOBAL map_entry *places = (GLOBAL map_entry *)map + map_row(layout, series);
    in += layout.in_offset + series * layout.in_stride;
    int64_t row = layout.out_offset + series * layout.out_stride;
    hst_gap_state state = {0, NO_POSITION, -1, NO_POSITION};
    for (int i = 0; GAPS && !counts_only && i < segment; i++) {
        hst_gap_state earlier = states[BLOCK - segment + i];
        state.present += earlier.present;
        state.first = min(state.first, earlier.first);
        state.last = max(state.last, earlier.last);
        state.first_gap = min(state.first_gap, earlier.first_gap);
    }
    for (int tile = (int)(segment * layout.span); tile < end; tile += TILE) {
        find_gaps(gaps, counts, in, tile, end, refuses_gaps, refused);
        int size = min(TILE, end - tile);
        int present = counts[WORDS];
        if (state.first == NO_POSITION && present > 0)
            state.first = tile + first_bit(gaps, 0xFFFFFFFFU);
        if (state.first_gap == NO_POSITION && present < size)
            state.first_gap = tile + first_bit(gaps, 0);
        bool writes = GAPS && !counts_only && state.first_gap != NO_POSITION;
        UNROLL
        for (int i = 0; i < ITEMS; i++) {
            int at = THREAD + i * THREADS;
            uint32_t values = writes ? ~gaps[WORD_OF(i)] : 0;
            bool is_value = values >> LANE & 1;
            if (SKIPS && is_value)
                places[(uint32_t)(state.present + counts[WORD_OF(i)]) +
                       popcount(values & ((1U << LANE) - 1))] = tile + at;
            if (is_value || !writes || at >= size)
                continue;
            if (FILLS && tile + at > state.first)
                places[tile + at] = last_present(gaps, tile, at, state.last);
            else if (tile + at >= layout.begin)
                out[row + tile + at] = filler;
        }
        state.present += present;
        if (FILLS && present > 0)
            state.last = last_present(gaps, tile, size - 1, state.last);
    }
    if (GAPS && THREAD == 0 && counts_only)
        states[BLOCK] = state;
    else if (GAPS && THREAD == 0 && segment == layout.pieces - 1)
        ((GLOBAL hst_gap_state *)map)[series] = state;
}

/* For the methods that cannot step over gaps. A block packs a piece's steps into a row of `steps`,
 * with the last of them again after the end, since a jump there would add to an FFT's rounding. */
KERNEL(THREADS, 2048 / THREADS)
void diff_gather(GLOBAL const real *RESTRICT in, hst_diff_layout layout,
                 GLOBAL const int *RESTRICT map, GLOBAL real *RESTRICT steps, GLOBAL int *refused)
{
    piece own = piece_locate(layout, 0, map, BLOCK);
    int last = (int)(piece_steps(layout, map, own.series) - 1 - own.base);
    steps += own.series * layout.length + own.base;
    for (int index = THREAD; index < min(layout.span, layout.length - own.base); index += THREADS) {
        real value = own.base + last < 0 ? 1 : piece_read(in, map, own, min(index, last));
        if (LOG && value <= 0)
            *refused = 1;
        steps[index] = step_of(value);
    }
}

/* Moves the results of those steps to their places. */
KERNEL(THREADS, 2048 / THREADS)
void diff_scatter(GLOBAL real *RESTRICT out, hst_diff_layout layout, GLOBAL const int *RESTRICT map,
                  GLOBAL const real *RESTRICT results)
{
    piece own = piece_locate(layout, 0, map, BLOCK);
    results += own.series * layout.length + own.base;
    for (int index = own.from + THREAD; index < own.high; index += THREADS)
        piece_write(out, map, own, index, results[index]);
}
