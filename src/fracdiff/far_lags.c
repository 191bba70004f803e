/* A convolution whose input arrives a value at a time, in O(log^2 n) a value. The lags are cut into
 * octaves, from s up to 2 s. A block of s values reaches no sum through that octave until the block
 * is complete, and then one FFT gives its share of the next 2 s - 1 sums. */
#include "fracdiff/far_lags.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "numeric/real_fft.h"

#include <stdlib.h>
#include <string.h>

typedef struct octave {
    hst_real_plan plan;
    double *spectrum;
} octave;

struct hst_far_lags {
    int64_t length;
    int64_t taken;
    double *sums; /* for each position, from the blocks that are complete */
    double *block;
    int octave_count;
    octave octaves[];
};

static int64_t first_lag(int index)
{
    return (int64_t)HST_NEAR_LAGS << index;
}

static hst_status plan_octave(const double *weights, int64_t length, int64_t first, octave *self,
                              hst_error *error)
{
    HST_TRY(hst_real_plan_create(2 * first, &self->plan, error));
    self->spectrum = hst_allocate(2 * first + 2, sizeof *self->spectrum);
    if (!self->spectrum)
        return HST_FAIL_MEMORY(error, "the inverse");
    for (int64_t k = 0; k < 2 * first; k++)
        self->spectrum[k] = k < hst_min(first, length - first) ? weights[first + k] : 0;
    hst_real_plan_forward(&self->plan, self->spectrum);
    return HST_OK;
}

hst_status hst_far_lags_create(const double *weights, int64_t length, hst_far_lags **far,
                               hst_error *error)
{
    int count = 0;
    while (first_lag(count) < length)
        count++;
    hst_far_lags *self = calloc(1, sizeof *self + (size_t)count * sizeof(octave));
    if (!self)
        return HST_FAIL_MEMORY(error, "the inverse");
    self->length = length;
    self->octave_count = count;
    self->sums = hst_allocate(length, sizeof *self->sums);
    self->block = hst_allocate(first_lag(count) + 2, sizeof *self->block);
    hst_status status = self->sums && self->block ? HST_OK : HST_FAIL_MEMORY(error, "the inverse");
    for (int i = 0; i < count && status == HST_OK; i++)
        status = plan_octave(weights, length, first_lag(i), &self->octaves[i], error);
    if (status == HST_OK)
        *far = self;
    else
        hst_far_lags_free(self);
    return status;
}

void hst_far_lags_free(hst_far_lags *far)
{
    if (!far)
        return;
    for (int i = 0; i < far->octave_count; i++) {
        hst_real_plan_free(&far->octaves[i].plan);
        free(far->octaves[i].spectrum);
    }
    free(far->sums);
    free(far->block);
    free(far);
}

void hst_far_lags_restart(hst_far_lags *far)
{
    far->taken = 0;
    memset(far->sums, 0, (size_t)far->length * sizeof *far->sums);
}

static void add_block(hst_far_lags *far, const octave *lags, const double *past)
{
    int64_t size = lags->plan.size;
    double *block = far->block;
    for (int64_t i = 0; i < size; i++)
        block[i] = i < size / 2 ? past[size / 2 - 1 - i] : 0;
    hst_real_plan_forward(&lags->plan, block);
    for (int64_t k = 0; k <= size / 2; k++) {
        hst_complex term = hst_complex_multiply(hst_real_fft_term(block, size, k),
                                                hst_real_fft_term(lags->spectrum, size, k));
        block[2 * k] = term.re;
        block[2 * k + 1] = term.im;
    }
    hst_real_plan_inverse(&lags->plan, block);
    int64_t reach = hst_min(size - 1, far->length - far->taken);
    for (int64_t i = 0; i < reach; i++)
        far->sums[far->taken + i] += block[i];
}

void hst_far_lags_take(hst_far_lags *far, const double *past)
{
    far->taken++;
    for (int i = 0; far->taken < far->length && (far->taken & (first_lag(i) - 1)) == 0; i++)
        add_block(far, &far->octaves[i], past);
}

const double *hst_far_lags_sums(const hst_far_lags *far, int64_t *count)
{
    *count = hst_min(*count, HST_NEAR_LAGS - far->taken % HST_NEAR_LAGS);
    return far->sums + far->taken;
}
