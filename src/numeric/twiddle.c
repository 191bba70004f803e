#include "numeric/twiddle.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"

#include <math.h>
#include <stdlib.h>

hst_complex hst_twiddle(int64_t part, int64_t size)
{
    /* Quarter turns come off exactly, which leaves an angle of at most pi / 4. */
    double quarters = 4.0 * (double)(part & (size - 1)) / (double)size;
    int nearest = (int)lrint(quarters);
    double angle = (quarters - nearest) * M_PI_2;
    double cosine = cos(angle);
    double sine = sin(angle);
    switch (nearest % 4) {
    case 0:
        return (hst_complex){cosine, -sine};
    case 1:
        return (hst_complex){-sine, -cosine};
    case 2:
        return (hst_complex){-cosine, sine};
    default:
        return (hst_complex){sine, cosine};
    }
}

hst_status hst_twiddles_create(int64_t size, hst_twiddles *twiddles, hst_error *error)
{
    twiddles->fine_bits = hst_log2_up(size) / 2;
    int64_t fine_count = hst_power_of_two(twiddles->fine_bits);
    int64_t coarse_count = size / fine_count;
    twiddles->fine = hst_allocate(fine_count + coarse_count, sizeof(hst_complex));
    if (!twiddles->fine)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for the roots of unity");
    twiddles->coarse = twiddles->fine + fine_count;
    for (int64_t i = 0; i < fine_count; i++)
        twiddles->fine[i] = hst_twiddle(i, size);
    for (int64_t i = 0; i < coarse_count; i++)
        twiddles->coarse[i] = hst_twiddle(i * fine_count, size);
    return HST_OK;
}

void hst_twiddles_free(hst_twiddles *twiddles)
{
    free(twiddles->fine);
    twiddles->fine = NULL;
}
