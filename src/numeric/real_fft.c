/* The even and odd samples share one complex transform Z of half the size. Their own transforms are
 * E = (Z[k] + conj Z[-k]) / 2 and O = (Z[k] - conj Z[-k]) / 2i, and X[k] = E + w^k O. */
#include "numeric/real_fft.h"

#include "base/error.h"
#include "base/memory.h"
#include "numeric/cpu/ranges.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct spectrum {
    double (*terms)[2];
    int64_t half;
    const hst_twiddles *twiddles;
} spectrum;

static void separate(void *context, int64_t from, int64_t to)
{
    const spectrum own = *(const spectrum *)context;
    for (int64_t k = from; k < to; k++) {
        double *low = own.terms[k];
        double *high = own.terms[own.half - k];
        hst_complex even = {(low[0] + high[0]) / 2, (low[1] - high[1]) / 2};
        hst_complex odd = {(low[1] + high[1]) / 2, (high[0] - low[0]) / 2};
        odd = hst_complex_multiply(odd, hst_twiddles_at(own.twiddles, k));
        low[0] = even.re + odd.re;
        low[1] = even.im + odd.im;
        high[0] = even.re - odd.re;
        high[1] = odd.im - even.im;
    }
}

/* Undoes `separate`, and leaves conj Z / half, whose forward transform is the samples' conjugate.
 */
static void join(void *context, int64_t from, int64_t to)
{
    const spectrum own = *(const spectrum *)context;
    double scale = 0.5 / (double)own.half;
    for (int64_t k = from; k < to; k++) {
        double *low = own.terms[k];
        double *high = own.terms[own.half - k];
        hst_complex even = {(low[0] + high[0]) * scale, (high[1] - low[1]) * scale};
        hst_complex odd = {(low[0] - high[0]) * scale, -(low[1] + high[1]) * scale};
        odd = hst_complex_multiply(odd, hst_twiddles_at(own.twiddles, k));
        low[0] = even.re + odd.im;
        low[1] = even.im - odd.re;
        high[0] = even.re - odd.im;
        high[1] = -even.im - odd.re;
    }
}

hst_status hst_real_plan_create(int64_t size, hst_real_plan *plan, hst_error *error)
{
    *plan = (hst_real_plan){.size = size, .work = hst_allocate(size, sizeof(double))};
    if (!plan->work)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for an FFT of %" PRId64 " values",
                        size);
    HST_TRY(hst_fft_create(size / 2, HST_F64, &plan->fft, error));
    return hst_twiddles_create(size, &plan->twiddles, error);
}

void hst_real_plan_free(hst_real_plan *plan)
{
    hst_twiddles_free(&plan->twiddles);
    hst_fft_free(&plan->fft);
    free(plan->work);
    *plan = (hst_real_plan){0};
}

void hst_real_plan_forward(const hst_real_plan *plan, double *values)
{
    hst_fft_forward(&plan->fft, values, plan->work);
    values[plan->size] = values[0];
    values[plan->size + 1] = values[1];
    spectrum terms = {(double(*)[2])values, plan->size / 2, &plan->twiddles};
    hst_for_ranges(plan->size / 4 + 1, 2, separate, &terms);
}

void hst_real_plan_inverse(const hst_real_plan *plan, double *values)
{
    spectrum terms = {(double(*)[2])values, plan->size / 2, &plan->twiddles};
    hst_for_ranges(plan->size / 4 + 1, 2, join, &terms);
    hst_fft_forward(&plan->fft, values, plan->work);
    for (int64_t j = 1; j < plan->size; j += 2)
        values[j] = -values[j];
}

hst_status hst_real_fft(double *values, int64_t size, hst_error *error)
{
    hst_real_plan plan;
    hst_status status = hst_real_plan_create(size, &plan, error);
    if (status == HST_OK)
        hst_real_plan_forward(&plan, values);
    hst_real_plan_free(&plan);
    return status;
}
