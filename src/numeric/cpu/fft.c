#include "numeric/cpu/fft.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "numeric/cpu/ranges.h"
#include "numeric/twiddle.h"

#include <inttypes.h>
#include <stdlib.h>

static hst_variant widest_variant(int64_t size, hst_dtype dtype)
{
    hst_variant variant = {hst_cpu_level(), dtype};
    while (variant.level > HST_LEVEL_BASELINE &&
           size / hst_variant_lanes(variant) <
               hst_max(hst_variant_lanes(variant), HST_FFT_LEAF_ROWS / 2))
        variant.level--;
    return variant;
}

static void fill_block_twiddles(hst_fft *fft, int64_t fine_points)
{
    hst_dtype dtype = fft->variant.dtype;
    int64_t lanes = hst_variant_lanes(fft->variant);
    for (int64_t k2 = 0; k2 < fine_points / lanes; k2++) {
        for (int64_t n1 = 0; n1 < lanes; n1++) {
            hst_complex twiddle = hst_twiddle(n1 * k2, fft->size);
            int64_t at = (k2 - k2 % lanes + n1) * 2 * lanes + k2 % lanes;
            hst_store_real(fft->fine_twiddles, dtype, at, twiddle.re);
            hst_store_real(fft->fine_twiddles, dtype, at + lanes, twiddle.im);
        }
    }
    for (int64_t run = 0; run < fft->size / fine_points; run++)
        for (int64_t n1 = 0; n1 < lanes; n1++)
            hst_store_complex(fft->coarse_twiddles, dtype, run * lanes + n1,
                              hst_twiddle(n1 * run * (fine_points / lanes), fft->size));
}

typedef struct pass_table {
    const hst_fft *fft;
    int64_t rows;
} pass_table;

static void fill_pass(void *context, int64_t from, int64_t to)
{
    const pass_table *pass = context;
    const hst_fft *fft = pass->fft;
    /* The wider passes have three quarters of their rows each, which sums to this. */
    int64_t first = fft->rows - pass->rows;
    for (int64_t k = from; k < to; k++)
        for (int64_t power = 1; power <= 3; power++)
            hst_store_complex(fft->pass_twiddles, fft->variant.dtype, first + 3 * k + power - 1,
                              hst_twiddle(power * k, pass->rows));
}

static void fill_pass_twiddles(const hst_fft *fft)
{
    for (pass_table pass = {fft, fft->rows}; pass.rows > HST_FFT_LEAF_ROWS; pass.rows /= 4)
        hst_for_ranges(pass.rows / 4, 4 * fft->size / fft->rows, fill_pass, &pass);
}

hst_status hst_fft_create(int64_t size, hst_dtype dtype, hst_fft *fft, hst_error *error)
{
    hst_variant variant = widest_variant(size, dtype);
    int64_t lanes = hst_variant_lanes(variant);
    int64_t fine_points = hst_min(size, HST_FFT_FINE_POINTS);
    size_t point_bytes = 2 * hst_dtype_size(dtype);
    *fft = (hst_fft){
        .variant = variant,
        .size = size,
        .rows = size / lanes,
        .fine_twiddles = hst_allocate(fine_points, point_bytes),
        .coarse_twiddles = hst_allocate(size / fine_points * lanes, point_bytes),
        .pass_twiddles = hst_allocate(size / lanes, point_bytes),
    };
    if (!fft->fine_twiddles || !fft->coarse_twiddles || !fft->pass_twiddles) {
        hst_fft_free(fft);
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for an FFT of %" PRId64 " points",
                        size);
    }
    fill_block_twiddles(fft, fine_points);
    fill_pass_twiddles(fft);
    return HST_OK;
}

void hst_fft_free(hst_fft *fft)
{
    free(fft->fine_twiddles);
    free(fft->coarse_twiddles);
    free(fft->pass_twiddles);
    *fft = (hst_fft){0};
}

void hst_fft_forward(const hst_fft *fft, void *values, void *work)
{
    HST_PICK_VARIANT(hst_fft_forward_function, hst_fft_forward, fft->variant)(fft, values, work);
}
