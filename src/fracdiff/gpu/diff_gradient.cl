/* The gradients by the direct sum, with the weights and with their slopes at once. */
#include "fracdiff/gpu/gradient.clh"

#define FILTERS 2

INLINE real source_step(source from, real value)
{
    return value;
}

#include "fracdiff/gpu/direct.clh"

/* A block a piece, which is one tile. With `first_filter` 1 it gives only the gradient in d. */
KERNEL(THREADS, (RESULTS > 9 ? 512 : REAL_BITS == 32 ? 1024 : 640) / THREADS)
void diff_gradient(GLOBAL const real *RESTRICT weights, GLOBAL const real *RESTRICT in,
                   GLOBAL real *RESTRICT out, hst_diff_layout layout,
                   GLOBAL const int64_t *RESTRICT windows, GLOBAL const int *RESTRICT map,
                   GLOBAL const real *RESTRICT cotangent, hst_view cotangent_view, int missing,
                   int first_filter, GLOBAL double *RESTRICT shares, int64_t first_share)
{
    STATIC_SHARED real values[TILE + CHUNK];
    STATIC_SHARED real staged[FILTERS * CHUNK];
    STATIC_SHARED double parts[8];
    piece own = piece_locate(layout, windows, map, BLOCK);
    source from = source_of(cotangent, cotangent_view, layout, map, own, TILE - 1, missing);
    real inputs[RESULTS];
    UNROLL
    for (int i = 0; i < RESULTS; i++)
        inputs[i] =
            THREAD + i * THREADS < own.high ? piece_read(in, map, own, THREAD + i * THREADS) : 1;
    real sums[FILTERS * RESULTS] = {0};
    weights += FILTERS * own.series * layout.table_stride;
    sum_tile(sums, values, staged, weights, from, 0, TILE, own.high > 0 ? own.window : 0);

    real poison = weights[0] - 1;
    share_sums(values, sums);
    UNROLL
    for (int i = 0; i < RESULTS; i++) {
        int index = THREAD + i * THREADS;
        if (first_filter == 0 && index < own.high)
            (out + own.out)[piece_place(map, own, index)] =
                value_gradient(values[TILE - 1 - index], inputs[i], poison) + poison;
    }
    BARRIER();
    share_sums(values, sums + RESULTS);
    real total = poison;
    UNROLL
    for (int i = 0; i < RESULTS; i++)
        if (THREAD + i * THREADS < own.high)
            total = add_share(total, values[TILE - 1 - THREAD - i * THREADS], inputs[i]);
    double sum = sum_block(staged, parts, total, THREADS);
    if (THREAD == 0)
        shares[first_share + BLOCK] = sum;
}

/* Each value takes the gradients of the gaps that it fills. */
KERNEL(THREADS, 1)
void diff_unfill(GLOBAL const real *RESTRICT in, GLOBAL real *out, hst_diff_layout layout)
{
    uint32_t series = BLOCK / (uint32_t)layout.pieces;
    int64_t first = (BLOCK - series * (uint32_t)layout.pieces) * layout.span;
    in += layout.in_offset + series * layout.in_stride;
    out += layout.out_offset + series * layout.out_stride;
    for (int64_t at = first + THREAD; at < min(first + layout.span, layout.length - 1);
         at += THREADS) {
        if (isnan(in[at]) || !isnan(in[at + 1]))
            continue;
        double sum = out[at];
        for (int64_t gap = at + 1; gap < layout.length && isnan(in[gap]); gap++) {
            sum += out[gap];
            out[gap] = 0;
        }
        out[at] = (real)sum;
    }
}

/* A block adds `count` shares into one element of the gradient in d. */
KERNEL(SUM_THREADS, 1)
void diff_total(GLOBAL const double *RESTRICT shares, int64_t count, double sign,
                GLOBAL double *out, hst_view view)
{
    STATIC_SHARED double sums[SUM_THREADS];
    double chains[16] = {0};
    shares += BLOCK * count;
    for (int64_t at = THREAD; at < count; at += 16 * SUM_THREADS) {
        UNROLL
        for (int i = 0; i < 16; i++)
            chains[i] += at + i * SUM_THREADS < count ? shares[at + i * SUM_THREADS] : 0;
    }
    UNROLL
    for (int i = 1; i < 16; i++)
        chains[0] += chains[i];
    sums[THREAD] = chains[0];
    for (int reach = SUM_THREADS / 2; reach > 0; reach /= 2) {
        BARRIER();
        if (THREAD < reach)
            sums[THREAD] += sums[THREAD + reach];
    }
    int64_t at = view.offset + BLOCK * view.stride;
    if (THREAD == 0 && view.bits == 64)
        out[at] = sign * sums[0];
    else if (THREAD == 0)
        ((GLOBAL float *)out)[at] = (float)(sign * sums[0]);
}
