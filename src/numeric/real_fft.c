/* The even and odd samples ride one complex transform Z of half the size. Their own transforms are
 * E = (Z[k] + conj Z[-k]) / 2 and O = (Z[k] - conj Z[-k]) / 2i, and X[k] = E + w^k O. */
#include "numeric/real_fft.h"

#include "base/error.h"
#include "base/memory.h"
#include "numeric/cpu/fft.h"

#include <inttypes.h>
#include <stdlib.h>

static void separate(double (*terms)[2], int64_t half, const hst_turns *turns)
{
    terms[half][0] = terms[0][0];
    terms[half][1] = terms[0][1];
    for (int64_t k = 0; k <= half / 2; k++) {
        double *low = terms[k];
        double *high = terms[half - k];
        hst_complex even = {(low[0] + high[0]) / 2, (low[1] - high[1]) / 2};
        hst_complex odd = {(low[1] + high[1]) / 2, (high[0] - low[0]) / 2};
        odd = hst_complex_multiply(odd, hst_turns_at(turns, k));
        low[0] = even.re + odd.re;
        low[1] = even.im + odd.im;
        high[0] = even.re - odd.re;
        high[1] = odd.im - even.im;
    }
}

hst_status hst_real_fft(double *values, int64_t size, hst_error *error)
{
    hst_fft fft = {0};
    hst_turns turns = {0};
    double *work = hst_allocate(size, sizeof *work);
    if (!work)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for an FFT of %" PRId64 " values",
                        size);
    hst_status status = hst_fft_create(size / 2, HST_F64, &fft, error);
    if (status == HST_OK)
        status = hst_turns_create(size, &turns, error);
    if (status == HST_OK) {
        hst_fft_forward(&fft, values, work);
        separate((double(*)[2])values, size / 2, &turns);
    }
    hst_turns_free(&turns);
    hst_fft_free(&fft);
    free(work);
    return status;
}
