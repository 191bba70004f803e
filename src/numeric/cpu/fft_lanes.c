/* Radix-4 transforms over rows of vectors. They recurse depth first, so each pass runs in the
 * smallest cache that holds it. A long one is shared among threads: its widest passes go two to a
 * sweep over memory, and leave parts that each thread takes alone. No arithmetic changes by that.
 */
#include "numeric/cpu/fft_lanes.h"

#include "base/size.h"
#include "numeric/cpu/ranges.h"

enum {
    /* A sweep takes this much of each of its sixteen parts at a time. */
    STRIP_ROWS = 8192 / sizeof(vcomplex),
    MAX_SWEEPS = 2,
};

/* Joins `count` rows of each of four transformed quarters, which lie in bit-reversed order. */
static void join_quarters(vcomplex *rows, int64_t quarter, int64_t count, const real *twiddles)
{
    for (int64_t k = 0; k < count; k++, twiddles += 6) {
        vcomplex v[4] = {
            rows[k],
            vcomplex_mul(rows[k + quarter], splat_twiddle(twiddles + 2)),
            vcomplex_mul(rows[k + 2 * quarter], splat_twiddle(twiddles)),
            vcomplex_mul(rows[k + 3 * quarter], splat_twiddle(twiddles + 4)),
        };
        dft_from_reversed(v, 4);
        UNROLL
        for (int i = 0; i < 4; i++)
            vcomplex_store(rows + k + i * quarter, v[i]);
    }
}

/* Leaves four quarters to be transformed, in bit-reversed order. */
static void split_quarters(vcomplex *rows, int64_t quarter, int64_t count, const real *twiddles)
{
    for (int64_t k = 0; k < count; k++, twiddles += 6) {
        vcomplex v[4] = {rows[k], rows[k + quarter], rows[k + 2 * quarter], rows[k + 3 * quarter]};
        dft(v, 4);
        vcomplex_store(rows + k, v[0]);
        vcomplex_store(rows + k + quarter, vcomplex_mul(v[2], splat_twiddle(twiddles + 2)));
        vcomplex_store(rows + k + 2 * quarter, vcomplex_mul(v[1], splat_twiddle(twiddles)));
        vcomplex_store(rows + k + 3 * quarter, vcomplex_mul(v[3], splat_twiddle(twiddles + 4)));
    }
}

INLINE void transform_leaf(vcomplex *rows, int count)
{
    vcomplex v[HST_FFT_LEAF_ROWS];
    fft_copy_points(v, rows, count);
    dft_from_reversed(v, count);
    fft_copy_points(rows, v, count);
}

static void transform(vcomplex *rows, int64_t count, const real *twiddles)
{
    if (count == HST_FFT_LEAF_ROWS) {
        transform_leaf(rows, HST_FFT_LEAF_ROWS);
    } else if (count == HST_FFT_LEAF_ROWS / 2) {
        transform_leaf(rows, HST_FFT_LEAF_ROWS / 2);
    } else {
        int64_t quarter = count / 4;
        for (int i = 0; i < 4; i++)
            transform(rows + i * quarter, quarter, twiddles + 6 * quarter);
        join_quarters(rows, quarter, quarter, twiddles);
    }
}

INLINE void convolve_leaf(vcomplex *rows, const vcomplex *spectrum, int count)
{
    vcomplex v[HST_FFT_LEAF_ROWS];
    fft_copy_points(v, rows, count);
    dft(v, count);
    UNROLL
    for (int i = 0; i < count; i++)
        v[i] = vcomplex_swap(vcomplex_mul(v[i], spectrum[dft_reverse(i, count)]));
    dft(v, count);
    fft_copy_points(rows, v, count);
}

static void convolve(vcomplex *rows, const vcomplex *spectrum, int64_t count, const real *twiddles)
{
    if (count == HST_FFT_LEAF_ROWS) {
        convolve_leaf(rows, spectrum, HST_FFT_LEAF_ROWS);
    } else if (count == HST_FFT_LEAF_ROWS / 2) {
        convolve_leaf(rows, spectrum, HST_FFT_LEAF_ROWS / 2);
    } else {
        int64_t quarter = count / 4;
        split_quarters(rows, quarter, quarter, twiddles);
        for (int i = 0; i < 4; i++)
            convolve(rows + i * quarter, spectrum + i * quarter, quarter, twiddles + 6 * quarter);
        join_quarters(rows, quarter, quarter, twiddles);
    }
}

/* The rows, as transforms of `count` rows each. */
typedef struct level {
    const hst_fft *fft;
    vcomplex *rows;
    const vcomplex *spectrum; /* NULL unless it is a convolution */
    int64_t count;
} level;

static const real *twiddles_for(const hst_fft *fft, int64_t count)
{
    return (const real *)fft->pass_twiddles + 2 * (fft->rows - count);
}

INLINE void sweep(const level *own, int64_t from, int64_t to, bool joins)
{
    int64_t quarter = own->count / 4;
    int64_t part = quarter / 4;
    const real *wide = twiddles_for(own->fft, own->count);
    const real *narrow = twiddles_for(own->fft, quarter);
    for (int64_t strip = from; strip < to; strip++) {
        int64_t k = strip * STRIP_ROWS % part;
        vcomplex *rows = own->rows + strip * STRIP_ROWS / part * own->count + k;
        for (int i = 0; !joins && i < 4; i++)
            split_quarters(rows + i * part, quarter, STRIP_ROWS, wide + 6 * (k + i * part));
        for (int i = 0; i < 4; i++)
            (joins ? join_quarters : split_quarters)(rows + i * quarter, part, STRIP_ROWS,
                                                     narrow + 6 * k);
        for (int i = 0; joins && i < 4; i++)
            join_quarters(rows + i * part, quarter, STRIP_ROWS, wide + 6 * (k + i * part));
    }
}

static void split_strips(void *context, int64_t from, int64_t to)
{
    sweep(context, from, to, false);
}

static void join_strips(void *context, int64_t from, int64_t to)
{
    sweep(context, from, to, true);
}

static void transform_parts(void *context, int64_t from, int64_t to)
{
    const level *own = context;
    const real *twiddles = twiddles_for(own->fft, own->count);
    for (int64_t first = from * own->count; first < to * own->count; first += own->count) {
        if (own->spectrum)
            convolve(own->rows + first, own->spectrum + first, own->count, twiddles);
        else
            transform(own->rows + first, own->count, twiddles);
    }
}

static void transform_level(level own, int sweeps)
{
    const int64_t strip_points = 16 * (int64_t)STRIP_ROWS * LANES;
    if (sweeps == MAX_SWEEPS || own.count * LANES <= 2 * (int64_t)HST_RANGE_VALUES) {
        hst_for_ranges(sweeps ? own.fft->rows / own.count : 1, own.count * LANES, transform_parts,
                       &own);
        return;
    }
    if (own.spectrum)
        hst_for_ranges(own.fft->size / strip_points, strip_points, split_strips, &own);
    transform_level((level){own.fft, own.rows, own.spectrum, own.count / 16}, sweeps + 1);
    hst_for_ranges(own.fft->size / strip_points, strip_points, join_strips, &own);
}

void THIS_VARIANT(hst_fft_rows)(const hst_fft *fft, vcomplex *rows)
{
    transform_level((level){fft, rows, NULL, fft->rows}, 0);
}

void THIS_VARIANT(hst_fft_convolve_rows)(const hst_fft *fft, vcomplex *rows,
                                         const vcomplex *spectrum)
{
    transform_level((level){fft, rows, spectrum, fft->rows}, 0);
}

typedef struct forward_arrays {
    const hst_fft *fft;
    real (*pairs)[2];
    vcomplex *rows;
} forward_arrays;

/* In the order of their places, so that each thread is the first to touch pages of its own. */
static void load_blocks(void *context, int64_t from, int64_t to)
{
    const forward_arrays own = *(const forward_arrays *)context;
    const hst_fft *fft = own.fft;
    int block_bits = hst_log2_up(fft->rows / LANES);
    for (int64_t place = from; place < to; place++) {
        int64_t block = hst_reverse_bits(place, block_bits);
        vcomplex v[LANES] = {0};
        for (int k1 = 0; k1 < LANES; k1++) {
            for (int lane = 0; lane < LANES; lane++) {
                v[k1].re[lane] = own.pairs[k1 * fft->rows + block * LANES + lane][0];
                v[k1].im[lane] = own.pairs[k1 * fft->rows + block * LANES + lane][1];
            }
        }
        fft_block_to_rows(fft, block, v);
        fft_store_reversed(fft, place, v, own.rows);
    }
}

static void store_rows(void *context, int64_t from, int64_t to)
{
    const forward_arrays own = *(const forward_arrays *)context;
    for (int64_t row = from; row < to; row++) {
        for (int lane = 0; lane < LANES; lane++) {
            own.pairs[row * LANES + lane][0] = own.rows[row].re[lane];
            own.pairs[row * LANES + lane][1] = own.rows[row].im[lane];
        }
    }
}

void THIS_VARIANT(hst_fft_forward)(const hst_fft *fft, void *values, void *work)
{
    forward_arrays arrays = {fft, values, work};
    hst_for_ranges(fft->rows / LANES, (int64_t)LANES * LANES, load_blocks, &arrays);
    THIS_VARIANT(hst_fft_rows)(fft, work);
    hst_for_ranges(fft->rows, LANES, store_rows, &arrays);
}
