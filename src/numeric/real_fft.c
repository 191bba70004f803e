/* The even and odd samples share one complex transform Z of half the size. Their own transforms are
 * E = (Z[k] + conj Z[-k]) / 2 and O = (Z[k] - conj Z[-k]) / 2i, and X[k] = E + w^k O. */
#include "numeric/real_fft.h"

#include "base/error.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

static void separate(double (*terms)[2], int64_t half, const hst_twiddles *twiddles)
{
    terms[half][0] = terms[0][0];
    terms[half][1] = terms[0][1];
    for (int64_t k = 0; k <= half / 2; k++) {
        double *low = terms[k];
        double *high = terms[half - k];
        hst_complex even = {(low[0] + high[0]) / 2, (low[1] - high[1]) / 2};
        hst_complex odd = {(low[1] + high[1]) / 2, (high[0] - low[0]) / 2};
        odd = hst_complex_multiply(odd, hst_twiddles_at(twiddles, k));
        low[0] = even.re + odd.re;
        low[1] = even.im + odd.im;
        high[0] = even.re - odd.re;
        high[1] = odd.im - even.im;
    }
}

/* Undoes `separate`, and leaves conj Z / half, whose forward transform is the samples' conjugate.
 */
static void join(double (*terms)[2], int64_t half, const hst_twiddles *twiddles)
{
    double scale = 0.5 / (double)half;
    for (int64_t k = 0; k <= half / 2; k++) {
        double *low = terms[k];
        double *high = terms[half - k];
        hst_complex even = {(low[0] + high[0]) * scale, (high[1] - low[1]) * scale};
        hst_complex odd = {(low[0] - high[0]) * scale, -(low[1] + high[1]) * scale};
        odd = hst_complex_multiply(odd, hst_twiddles_at(twiddles, k));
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
    separate((double(*)[2])values, plan->size / 2, &plan->twiddles);
}

void hst_real_plan_inverse(const hst_real_plan *plan, double *values)
{
    join((double(*)[2])values, plan->size / 2, &plan->twiddles);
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
