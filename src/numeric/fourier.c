/* Bluestein's algorithm: with c[j] = exp(-pi i j^2 / n), X[k] = c[k] sum over j of x[j] c[j]
 * conj c[k - j]. That is a convolution, which a power of two from n + count - 1 holds. */
#include "numeric/fourier.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_SIZE = 32 };

static hst_complex conjugate(hst_complex value)
{
    return (hst_complex){value.re, -value.im};
}

static void fill_chirp(hst_complex *chirp, int64_t length)
{
    /* j^2 is reduced in integers, so that the angle's error does not grow with j. */
    int64_t square = 0;
    double mirror = length % 2 ? -1 : 1;
    chirp[0] = (hst_complex){1, 0};
    for (int64_t j = 1; j <= length / 2; j++) {
        square = (square + 2 * j - 1) % (2 * length);
        double angle = M_PI * (double)square / (double)length;
        chirp[j] = (hst_complex){cos(angle), -sin(angle)};
        chirp[length - j] = (hst_complex){mirror * chirp[j].re, mirror * chirp[j].im};
    }
}

static void fill_kernel(const hst_fourier *fourier)
{
    int64_t size = fourier->fft.size;
    memset(fourier->kernel, 0, (size_t)size * sizeof *fourier->kernel);
    for (int64_t j = 1 - fourier->length; j < fourier->count; j++) {
        hst_complex twiddle = fourier->chirp[j < 0 ? -j : j];
        fourier->kernel[j < 0 ? size + j : j] =
            (hst_complex){twiddle.re / (double)size, -twiddle.im / (double)size};
    }
    hst_fft_forward(&fourier->fft, fourier->kernel, fourier->work);
}

static hst_status fail_memory(int64_t length, hst_error *error)
{
    return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a transform of %" PRId64 " values",
                    length);
}

hst_status hst_fourier_create(int64_t length, int64_t count, hst_fourier *fourier, hst_error *error)
{
    *fourier = (hst_fourier){.length = length, .count = count};
    if (length >= MIN_SIZE && (length & (length - 1)) == 0) {
        fourier->terms = hst_allocate(length / 2 + 1, sizeof(hst_complex));
        if (!fourier->terms)
            return fail_memory(length, error);
        return hst_real_plan_create(length, &fourier->real, error);
    }
    int64_t size = hst_power_of_two(hst_log2_up(hst_max(length + count - 1, MIN_SIZE)));
    fourier->terms = hst_allocate(size, sizeof(hst_complex));
    fourier->chirp = hst_allocate(length, sizeof(hst_complex));
    fourier->kernel = hst_allocate(size, sizeof(hst_complex));
    fourier->work = hst_allocate(size, sizeof(hst_complex));
    if (!fourier->terms || !fourier->chirp || !fourier->kernel || !fourier->work)
        return fail_memory(length, error);
    HST_TRY(hst_fft_create(size, HST_F64, &fourier->fft, error));
    fill_chirp(fourier->chirp, length);
    fill_kernel(fourier);
    return HST_OK;
}

void hst_fourier_free(hst_fourier *fourier)
{
    hst_real_plan_free(&fourier->real);
    hst_fft_free(&fourier->fft);
    free(fourier->terms);
    free(fourier->chirp);
    free(fourier->kernel);
    free(fourier->work);
    *fourier = (hst_fourier){0};
}

const hst_complex *hst_fourier_run(const hst_fourier *fourier, const double *values)
{
    hst_complex *terms = fourier->terms;
    const hst_complex *chirp = fourier->chirp;
    if (!chirp) {
        memcpy(terms, values, (size_t)fourier->length * sizeof *values);
        hst_real_plan_forward(&fourier->real, (double *)terms);
        return terms;
    }
    int64_t size = fourier->fft.size;
    for (int64_t j = 0; j < fourier->length; j++)
        terms[j] = (hst_complex){values[j] * chirp[j].re, values[j] * chirp[j].im};
    memset(terms + fourier->length, 0, (size_t)(size - fourier->length) * sizeof *terms);
    hst_fft_forward(&fourier->fft, terms, fourier->work);
    /* A forward transform between two conjugations is the inverse. */
    for (int64_t k = 0; k < size; k++)
        terms[k] = conjugate(hst_complex_multiply(terms[k], fourier->kernel[k]));
    hst_fft_forward(&fourier->fft, terms, fourier->work);
    for (int64_t k = 0; k < fourier->count; k++)
        terms[k] = hst_complex_multiply(conjugate(terms[k]), chirp[k]);
    return terms;
}
