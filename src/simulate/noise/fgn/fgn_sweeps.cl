/* The first and the last sweep of transforms of 2^SIZE_BITS points, a tile of each to a block.
 *
 * Block b draws the noise of tile b and transforms its rows. Then it transforms the columns of tile
 * b - lag, and writes their part of a pair of paths. With a lag of all the tiles, two launches do a
 * sweep each. With a short one, a single launch relays the points while they are still in the
 * cache, and `finished` counts each transform's tiles of rows. */
#include "numeric/gpu/fft_sweep.clh"
#include "simulate/noise/fgn/noise.clh"

#define SIZE (1 << SIZE_BITS)
#define TILES (SIZE / FFT_SIZE / FFT_BATCH)
#define LAST_LAYOUT fft_layout_of(LAST_SIZE, FFT_SIZE *FFT_BATCH / LAST_SIZE, true, false)
#define COLUMNS (SIZE / LAST_SIZE)
/* The threads that share F[0] of a running sum, which is the sum of the first column. */
#define SUMMERS 16

INLINE vcomplex sum_of_share(GLOBAL const vcomplex *points)
{
    vcomplex sum = vcomplex_of(0, 0);
    _Pragma("unroll 16") for (int row = 0; row < LAST_SIZE; row += SUMMERS) sum =
        vcomplex_add(sum, points[(row + THREAD) * COLUMNS]);
    return sum;
}

FFT_KERNEL void fgn_sweeps(GLOBAL const vcomplex *RESTRICT twiddles,
                           GLOBAL const vcomplex *RESTRICT last_twiddles,
                           GLOBAL const real *RESTRICT amplitudes, philox_keys keys,
                           uint64_t first_transform, GLOBAL vcomplex *work, GLOBAL vcomplex *drifts,
                           GLOBAL uint32_t *finished, uint32_t first_block, uint32_t tiles,
                           uint32_t lag, GLOBAL path_element *RESTRICT out, int64_t offset,
                           int64_t stride, int64_t first_row, int64_t rows,
                           int length POSITION_PARAMETERS BLEND_PARAMETERS)
{
    FFT_SHARED(cells);
    STATIC_SHARED vcomplex shares[SUMMERS];
    vcomplex v[FFT_POINTS];
    uint32_t tile = first_block + BLOCK;
    uint32_t drawn = tile / TILES;
    if (tile < tiles) {
        uint32_t row = tile % TILES * FFT_BATCH + FFT_MEMBER;
        vcomplex drift = draw_noise(v, amplitudes, BLEND_OF(drawn), MOVED_KEYS,
                                    MOVED_TRANSFORM + PAIR_OF(drawn), row, SIZE_BITS);
        if (SUMMED && row == 0 && FFT_THREAD == 0)
            drifts[drawn] = drift;
        fft_later_passes(FFT_LAYOUT, v, cells, twiddles);
        GLOBAL vcomplex *to = work + (int64_t)drawn * SIZE + row * FFT_SIZE + FFT_THREAD;
        UNROLL
        for (int i = 0; i < FFT_POINTS; i++)
            to[i * FFT_THREADS] = v[i];
    }

    uint32_t index = (tile - lag) / TILES;
    uint32_t column = (tile - lag) % TILES * LAST_LAYOUT.batch + fft_member(LAST_LAYOUT);
    uint32_t first = column + fft_thread(LAST_LAYOUT) * COLUMNS;
    GLOBAL const vcomplex *points = work + (int64_t)index * SIZE;
    if (lag < tiles && tile >= lag && THREAD == BLOCK_THREADS - 1)
        relay_await(finished + index, TILES);
    BARRIER();
    if (tile >= lag) {
        GLOBAL const vcomplex *from = points + first;
        UNROLL
        for (int i = 0; i < FFT_POINTS; i++)
            v[i] = relay_load(from + i * (SIZE / FFT_POINTS));
    }
    /* Here the wait for the stores overlaps that for the loads. */
    if (lag < tiles && tile < tiles && THREAD == BLOCK_THREADS - 1)
        relay_finish(finished + drawn);
    if (tile < lag)
        return;

    if (SUMMED && THREAD < SUMMERS)
        shares[THREAD] = sum_of_share(points);
    vcomplex drift = SUMMED ? drifts[index] : vcomplex_of(0, 0);
    sweep_twiddle_points(v, column * fft_thread(LAST_LAYOUT), column * fft_threads(LAST_LAYOUT),
                         SIZE_BITS);
    dft(v, FFT_POINTS);
    fft_later_passes(LAST_LAYOUT, v, cells, last_twiddles);
    /* An exchange has a barrier of its own. */
    if (SUMMED && LAST_SIZE == FFT_POINTS)
        BARRIER();
    vcomplex origin = vcomplex_of(0, 0);
    UNROLL
    for (int i = 0; SUMMED && i < SUMMERS; i++)
        origin = vcomplex_add(origin, shares[i]);
    write_paths(v, out + offset, stride, MOVED_ROW(first_row), index, rows, length, first,
                SIZE / FFT_POINTS, origin, drift);
}
