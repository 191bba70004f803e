#include "poisson_probe.h"

#include "numeric/cpu/elementary.h"
#include "numeric/portable/poisson.h"

void THIS_VARIANT(poisson_probe)(const double means[2], int count, double *variates)
{
    lanes mean = vsplat(0);
    for (int lane = 0; lane < LANES; lane++)
        mean[lane] = (real)means[lane % 2];
    for (int first = 0; first < count; first += LANES) {
        draws random = {philox_counter(PURPOSE_SAMPLER, lane_indices() + (word)first, 0),
                        vsplat_word(0), vsplat(1), 1};
        lanes drawn = draw_poisson(&random, EVERY_LANE, mean);
        for (int lane = 0; lane < LANES; lane++)
            variates[first + lane] = drawn[lane];
    }
}
