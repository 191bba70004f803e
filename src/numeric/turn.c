#include "numeric/turn.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"

#include <math.h>
#include <stdlib.h>

hst_complex hst_turn(int64_t part, int64_t whole)
{
    /* Quarter turns come off exactly, which leaves an angle of at most pi / 4. */
    double quarters = 4.0 * (double)(part & (whole - 1)) / (double)whole;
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

hst_status hst_turns_create(int64_t whole, hst_turns *turns, hst_error *error)
{
    turns->fine_bits = hst_log2_up(whole) / 2;
    int64_t fine_count = hst_power_of_two(turns->fine_bits);
    int64_t coarse_count = whole / fine_count;
    turns->fine = hst_allocate(fine_count + coarse_count, sizeof(hst_complex));
    if (!turns->fine)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for the roots of unity");
    turns->coarse = turns->fine + fine_count;
    for (int64_t i = 0; i < fine_count; i++)
        turns->fine[i] = hst_turn(i, whole);
    for (int64_t i = 0; i < coarse_count; i++)
        turns->coarse[i] = hst_turn(i * fine_count, whole);
    return HST_OK;
}

void hst_turns_free(hst_turns *turns)
{
    free(turns->fine);
    turns->fine = NULL;
}
