/* Fixed-window differencing in f64 by overlap-save, on measured real FFTW plans. */
#include "rival.h"

#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_BLOCK = 1024, WINDOWS_PER_BLOCK = 4 };

struct rival_diff {
    int64_t window;
    int64_t size;
    double *block;
    fftw_complex *spectrum;
    fftw_complex *response; /* the weights' transform over `size` */
    fftw_plan forward;
    fftw_plan backward;
};

const char *rival_version(void)
{
    return fftw_version;
}

static void transform_block(rival_diff *diff, const double *values, int64_t count)
{
    memcpy(diff->block, values, (size_t)count * sizeof *values);
    memset(diff->block + count, 0, (size_t)(diff->size - count) * sizeof *values);
    fftw_execute(diff->forward);
}

rival_diff *rival_diff_create(const double *weights, int64_t window)
{
    rival_diff *diff = calloc(1, sizeof *diff);
    if (!diff)
        return NULL;
    diff->window = window;
    diff->size = MIN_BLOCK;
    while (diff->size < WINDOWS_PER_BLOCK * window)
        diff->size *= 2;
    size_t bins = (size_t)diff->size / 2 + 1;
    diff->block = fftw_alloc_real((size_t)diff->size);
    diff->spectrum = fftw_alloc_complex(bins);
    diff->response = fftw_alloc_complex(bins);
    if (diff->block && diff->spectrum && diff->response) {
        unsigned flags = FFTW_MEASURE | FFTW_DESTROY_INPUT;
        diff->forward = fftw_plan_dft_r2c_1d((int)diff->size, diff->block, diff->spectrum, flags);
        diff->backward = fftw_plan_dft_c2r_1d((int)diff->size, diff->spectrum, diff->block, flags);
    }
    if (!diff->forward || !diff->backward) {
        rival_diff_free(diff);
        return NULL;
    }
    transform_block(diff, weights, window);
    for (size_t k = 0; k < bins; k++) {
        diff->response[k][0] = diff->spectrum[k][0] / (double)diff->size;
        diff->response[k][1] = diff->spectrum[k][1] / (double)diff->size;
    }
    return diff;
}

static void multiply(fftw_complex *restrict spectrum, fftw_complex *restrict response, int64_t bins)
{
    for (int64_t k = 0; k < bins; k++) {
        double real = spectrum[k][0];
        double imaginary = spectrum[k][1];
        spectrum[k][0] = real * response[k][0] - imaginary * response[k][1];
        spectrum[k][1] = real * response[k][1] + imaginary * response[k][0];
    }
}

void rival_diff_run(rival_diff *diff, const double *in, double *out, int64_t length)
{
    int64_t history = diff->window - 1;
    for (int64_t start = 0; start + history < length; start += diff->size - history) {
        int64_t count = length - start < diff->size ? length - start : diff->size;
        transform_block(diff, in + start, count);
        multiply(diff->spectrum, diff->response, diff->size / 2 + 1);
        fftw_execute(diff->backward);
        memcpy(out + start + history, diff->block + history,
               (size_t)(count - history) * sizeof *out);
    }
}

void rival_diff_free(rival_diff *diff)
{
    if (!diff)
        return;
    if (diff->forward)
        fftw_destroy_plan(diff->forward);
    if (diff->backward)
        fftw_destroy_plan(diff->backward);
    fftw_free(diff->block);
    fftw_free(diff->spectrum);
    fftw_free(diff->response);
    free(diff);
}
