/* One pair of paths. The noise is drawn a block at a time, straight into the first step of the
 * transform. Each step of a long pair is shared with any idle threads. */
#include "simulate/noise/fgn/cpu.h"

#include "base/size.h"
#include "numeric/cpu/elementary.h"
#include "numeric/cpu/fft_lanes.h"
#include "numeric/cpu/ranges.h"
#include "numeric/portable/philox.h"
#include "simulate/noise/fgn/portable/blend.h"

enum {
    CALLS = LANES / 2,
    /* Philox calls in lockstep, which hides the latency of their multiplications. */
    TOGETHER = CALLS < 4 ? CALLS : 4,
    CACHE_LINE = 64,
    /* Longer paths are not prefetched, since they would be evicted before they are written. */
    PREFETCH_BYTES = 1 << 16,
};

/* Frequency k + size / 2 is LANES / 2 vectors after k, and takes the call's last two words. */
INLINE void draw_words(const hst_fgn_pair *pair, uint32_t purpose, words first, word rows,
                       words radii[LANES], words angles[LANES])
{
    for (int call = 0; call < CALLS; call += TOGETHER) {
        philox_block blocks[TOGETHER];
        UNROLL
        for (int i = 0; i < TOGETHER; i++)
            blocks[i] = philox_counter(purpose, first + (word)(call + i) * rows, pair->transform);
        UNROLL
        for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
            UNROLL
            for (int i = 0; i < TOGETHER; i++)
                blocks[i] = philox_round(blocks[i], pair->seed, round);
        }
        UNROLL
        for (int i = 0; i < TOGETHER; i++) {
            radii[call + i] = blocks[i].word[0];
            angles[call + i] = blocks[i].word[1];
            radii[call + i + CALLS] = blocks[i].word[2];
            angles[call + i + CALLS] = blocks[i].word[3];
        }
    }
}

INLINE void draw_block(const hst_fgn_tables *tables, const hst_fgn_pair *pair, int64_t block,
                       const lanes *amplitudes, vcomplex v[LANES])
{
    word rows = (word)tables->fft.rows;
    words first = lane_indices() + (word)block * LANES;
    words radius_words[LANES];
    words angles[LANES];
    lanes radii[LANES];
    draw_words(pair, PURPOSE_SPECTRUM | PURPOSE_COMPONENT(tables->component), first, rows,
               radius_words, angles);
    if (tables->summed) {
        int shift = 31 - hst_log2_up(tables->fft.size);
        for (int i = 0; i < LANES; i++)
            angles[i] += ((first + (word)i * rows) << shift) + 0x40000000U;
    }
    UNROLL
    for (int i = 0; i < LANES; i++)
        radii[i] = normal_radius(radius_words[i]) * amplitudes[i];
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = normal_from_polar(radii[i], angles[i]);
}

/* Fetching the output's lines while the noise is drawn hides the wait for them. */
INLINE void prefetch_share(const hst_fgn_pair *pair, int64_t place)
{
    const int64_t share = (int64_t)LANES * VECTOR_BYTES / 2;
    int64_t bytes = pair->length * (int64_t)sizeof(real);
    if (bytes > PREFETCH_BYTES || (place + 1) * share > bytes)
        return;
    for (int half = 0; half < 2; half++)
        if (pair->paths[half])
            for (int64_t at = 0; at < share; at += CACHE_LINE)
                __builtin_prefetch((char *)pair->paths[half] + place * share + at, 1, 2);
}

/* Vector `row` of a path. `parts` is the real or the imaginary part of the first row. */
INLINE lanes path_vector(const lanes *parts, int64_t row, bool summed, real drift)
{
    if (!summed)
        return parts[2 * row];
    lanes steps = vfrom_int32(lane_indices() + (word)row * LANES);
    return vfma(steps, vsplat(drift), parts[2 * row] - parts[0][0]);
}

typedef struct pair_state {
    const hst_fgn_tables *tables;
    hst_fgn_pair pair;
    vcomplex *rows;
    lanes *amplitudes;
    real drifts[2];
} pair_state;

INLINE void write_path(const pair_state *state, int half, int64_t from, int64_t to, bool summed)
{
    real *path = state->pair.paths[half];
    const lanes *parts = (const lanes *)state->rows + half;
    const real drift = state->drifts[half];
    const int64_t length = state->pair.length;
    const int64_t full_rows = length / LANES;
    for (int64_t row = from; row < hst_min(to, full_rows); row++)
        store_lanes(path + row * LANES, path_vector(parts, row, summed, drift));
    if (to <= full_rows)
        return;
    lanes last = path_vector(parts, full_rows, summed, drift);
    for (int lane = 0; lane < length % LANES; lane++)
        path[full_rows * LANES + lane] = last[lane];
}

static void write_rows(void *context, int64_t from, int64_t to)
{
    const pair_state *state = context;
    for (int half = 0; half < 2; half++) {
        if (state->pair.paths[half] && state->tables->summed)
            write_path(state, half, from, to, true);
        else if (state->pair.paths[half])
            write_path(state, half, from, to, false);
    }
}

static void blend_amplitudes(void *context, int64_t from, int64_t to)
{
    const pair_state *state = context;
    const hst_fgn_tables *tables = state->tables;
    const hst_blend *blend = state->pair.blend;
    blend_place place =
        blend_locate(vsplat(*(const real *)state->pair.exponent), (real)blend->shift,
                     (real)blend->log_step, (real)blend->sigma, blend->first_panel, blend->panels);
    int64_t plane = tables->fft.rows;
    const lanes *terms =
        (const lanes *)state->pair.amplitudes + (int64_t)place.panel[0] * blend->terms * plane;
    lanes *amplitudes = state->amplitudes;
    for (int64_t i = from; i < to; i++) {
        lanes sum = vsplat(0);
        for (int64_t term = blend->terms - 1; term >= 0; term--)
            sum = vfma(sum, place.offset, terms[term * plane + i]);
        amplitudes[i] = sum * place.scale;
    }
}

static void draw_blocks(void *context, int64_t from, int64_t to)
{
    pair_state *state = context;
    /* A local copy, which the compiler knows that no store aliases. */
    const hst_fgn_pair own = state->pair;
    const hst_fgn_tables *tables = state->tables;
    const hst_fft *fft = &tables->fft;
    int block_bits = hst_log2_up(fft->rows / LANES);
    for (int64_t place = from; place < to; place++) {
        int64_t block = hst_reverse_bits(place, block_bits);
        vcomplex v[LANES];
        prefetch_share(&own, place);
        draw_block(tables, &own, block, state->amplitudes + place * LANES, v);
        if (block == 0) {
            /* a[0] Z[0], less the quarter turn that summing added. */
            state->drifts[0] = v[0].im[0];
            state->drifts[1] = -v[0].re[0];
        }
        fft_block_to_rows(fft, block, v);
        fft_store_reversed(fft, place, v, state->rows);
    }
}

void THIS_VARIANT(hst_fgn_make_pair)(const hst_fgn_tables *tables, const hst_fgn_pair *pair,
                                     void *work)
{
    const hst_fft *fft = &tables->fft;
    pair_state state = {tables, *pair, work, .amplitudes = pair->amplitudes};
    if (pair->exponent) {
        state.amplitudes = (lanes *)work + 2 * fft->rows;
        hst_for_ranges(fft->rows, LANES, blend_amplitudes, &state);
    }
    hst_for_ranges(fft->rows / LANES, (int64_t)LANES * LANES, draw_blocks, &state);
    THIS_VARIANT(hst_fft_rows)(fft, work);
    hst_for_ranges(hst_divide_up(pair->length, LANES), LANES, write_rows, &state);
}
