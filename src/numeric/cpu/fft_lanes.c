/* Radix-4 transforms over rows of vectors. They recurse depth first, so each pass runs in the
 * smallest cache that holds it. */
#include "numeric/cpu/fft_lanes.h"

#include "base/size.h"

/* Joins four transformed quarters, which lie in bit-reversed order. */
static void join_quarters(vcomplex *rows, int64_t quarter, const real *twiddles)
{
    for (int64_t k = 0; k < quarter; k++, twiddles += 6) {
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
static void split_quarters(vcomplex *rows, int64_t quarter, const real *twiddles)
{
    for (int64_t k = 0; k < quarter; k++, twiddles += 6) {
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
        join_quarters(rows, quarter, twiddles);
    }
}

void THIS_VARIANT(hst_fft_rows)(const hst_fft *fft, vcomplex *rows)
{
    transform(rows, fft->rows, fft->pass_twiddles);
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
        split_quarters(rows, quarter, twiddles);
        for (int i = 0; i < 4; i++)
            convolve(rows + i * quarter, spectrum + i * quarter, quarter, twiddles + 6 * quarter);
        join_quarters(rows, quarter, twiddles);
    }
}

void THIS_VARIANT(hst_fft_convolve_rows)(const hst_fft *fft, vcomplex *rows,
                                         const vcomplex *spectrum)
{
    convolve(rows, spectrum, fft->rows, fft->pass_twiddles);
}

void THIS_VARIANT(hst_fft_forward)(const hst_fft *fft, void *values, void *work)
{
    real(*pairs)[2] = values;
    vcomplex *rows = work;
    int64_t blocks = fft->rows / LANES;
    for (int64_t block = 0; block < blocks; block++) {
        vcomplex v[LANES] = {0};
        for (int k1 = 0; k1 < LANES; k1++) {
            for (int lane = 0; lane < LANES; lane++) {
                v[k1].re[lane] = pairs[k1 * fft->rows + block * LANES + lane][0];
                v[k1].im[lane] = pairs[k1 * fft->rows + block * LANES + lane][1];
            }
        }
        fft_block_to_rows(fft, block, v);
        fft_store_reversed(fft, hst_reverse_bits(block, hst_log2_up(blocks)), v, rows);
    }
    transform(rows, fft->rows, fft->pass_twiddles);
    for (int64_t row = 0; row < fft->rows; row++) {
        for (int lane = 0; lane < LANES; lane++) {
            pairs[row * LANES + lane][0] = rows[row].re[lane];
            pairs[row * LANES + lane][1] = rows[row].im[lane];
        }
    }
}
