#include "fracdiff/gpu/spectrum.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "numeric/cpu/fft.h"
#include "numeric/gpu/kernel.h"
#include "numeric/twiddle.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    /* Terms are laid out in squares of this side, so that both sides use full cache lines. */
    NEIGHBOURS = 8,
    /* That a thread holds, of which only the first has its twist in the table. */
    MIN_POINTS = 16,
};

static hst_complex conjugate(hst_complex z)
{
    return (hst_complex){z.re, -z.im};
}

/* The inverse transform's 1 / size is folded in here, and a factor 1 - B, if any, is left out. */
static void twist_weights(const hst_filter *filter, int64_t size, const hst_twiddles *twiddles,
                          hst_complex *terms)
{
    long double weight = 0;
    int64_t count = filter->window - filter->holds_difference;
    for (int64_t k = 0; k < hst_max(size, count); k++) {
        weight = k < count ? filter->weights[k] + (filter->holds_difference ? weight : 0) : 0;
        double value = (double)weight / (double)size;
        hst_complex twist = conjugate(hst_twiddles_at(twiddles, k));
        hst_complex *term = &terms[k & (size - 1)];
        hst_complex before = k < size ? (hst_complex){0, 0} : *term;
        *term = (hst_complex){before.re + value * twist.re, before.im + value * twist.im};
    }
}

/* Multiplies by the spectrum of 1 - B. Kept apart like this, the factor leaves the lowest
 * frequencies right to their own small size, and the inverse magnifies those most. */
static void apply_difference(hst_complex *terms, int64_t size)
{
    for (int64_t k = 0; k < size; k++) {
        double half_angle = M_PI * ((double)(k <= size / 2 ? k : k - size) - 0.25) / (double)size;
        double sine = sin(half_angle);
        hst_complex factor = {2 * sine * sine, 2 * sine * cos(half_angle)};
        terms[k] = hst_complex_multiply(terms[k], factor);
    }
}

static hst_status transform(const hst_filter *filter, int64_t size, hst_complex *terms, void *work,
                            hst_error *error)
{
    hst_twiddles twiddles = {0};
    hst_fft fft = {0};
    hst_status status = hst_twiddles_create(4 * size, &twiddles, error);
    if (status == HST_OK)
        status = hst_fft_create(size, HST_F64, &fft, error);
    if (status == HST_OK) {
        twist_weights(filter, size, &twiddles, terms);
        hst_fft_forward(&fft, terms, work);
        if (filter->holds_difference)
            apply_difference(terms, size);
    }
    hst_twiddles_free(&twiddles);
    hst_fft_free(&fft);
    return status;
}

/* Each sweep over columns takes the lowest digit left of a frequency, as the next of its row. */
static int64_t row_of(int64_t frequency, const int *bits, int count)
{
    int64_t row = 0;
    for (int i = 0; i < count - 1; i++) {
        row = row << bits[i] | (frequency & (hst_power_of_two(bits[i]) - 1));
        frequency >>= bits[i];
    }
    return row;
}

static void lay_out(const hst_complex *terms, int64_t size, const int *bits, int count,
                    hst_dtype dtype, void *table)
{
    int64_t length = hst_power_of_two(bits[count - 1]);
    int64_t rows = size / length;
    int64_t width = hst_min(rows, NEIGHBOURS);
    for (int64_t low = 0; low < rows; low += width) {
        int64_t starts[NEIGHBOURS];
        for (int64_t i = 0; i < width; i++)
            starts[i] = row_of(low + i, bits, count) * length;
        for (int64_t left = 0; left < length; left += NEIGHBOURS)
            for (int64_t i = 0; i < width; i++)
                for (int64_t at = left; at < left + NEIGHBOURS; at++)
                    hst_store_complex(table, dtype, starts[i] + at, terms[at * rows + low + i]);
    }
    int64_t points = hst_power_of_two(bits[0]);
    for (int64_t j = 0; j < points / MIN_POINTS; j++)
        hst_store_complex(table, dtype, size + j, conjugate(hst_twiddle(j, 4 * points)));
}

hst_status hst_diff_spectrum_upload(hst_device *device, const hst_filter *filter, const int *bits,
                                    int count, hst_buffer **table, hst_error *error)
{
    int64_t size = 1;
    for (int i = 0; i < count; i++)
        size <<= bits[i];
    int64_t entries = size + hst_power_of_two(bits[0]) / MIN_POINTS;
    hst_complex *terms = hst_allocate(size, sizeof *terms);
    void *work = hst_allocate(entries, sizeof *terms);
    hst_status status = terms && work
                            ? transform(filter, size, terms, work, error)
                            : HST_FAIL(error, HST_OUT_OF_MEMORY,
                                       "no memory for a spectrum of %" PRId64 " values", size);
    if (status == HST_OK) {
        lay_out(terms, size, bits, count, filter->dtype, work);
        int64_t bytes = 2 * entries * (int64_t)hst_dtype_size(filter->dtype);
        status = hst_gpu_upload(device, work, bytes, table, error);
    }
    free(terms);
    free(work);
    return status;
}
