/* The sizes of a GPU's team, which the host needs in order to give it room. */
#ifndef HST_NUMERIC_PORTABLE_TEAM_SIZES_H
#define HST_NUMERIC_PORTABLE_TEAM_SIZES_H

#include "numeric/portable/team.h"

/* The doubles after a team's last array that a batch of rounds may read and not use. */
#define HST_TEAM_SLACK(threads) (16 * (threads))

/* The least size of gpu/team_fourier.clh that holds so many points. */
TEAM_INLINE int hst_convolution_size(int64_t points)
{
    int size = 512;
    while (size < points)
        size *= 2;
    return size;
}

#endif
