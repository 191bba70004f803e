/* Local Whittle, in a band that the series chooses. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_BAND_H
#define HST_ESTIMATE_MEMORY_PORTABLE_BAND_H

#include "estimate/memory/portable/fgn_fit.h"

enum {
    MIN_BAND = 6,
    SEASON_PARTS = 10, /* the band ends this far short of the first seasonal frequency */
};
/* In standard deviations, the bend that a band may show. */
#define BEND_LIMIT 2.0

/* For a fitted series, in the widest band where its spectrum is a power law. `season` is the lag of
 * its seasonal dynamics, or 0. Sets the result's method, bandwidth, d, se and at_bound.
 *
 * The bias of local Whittle grows as the square of its band, so two fifths of a band that shows no
 * bend has a bias well under its error. */
TEAM_CALL void hst_estimate_locally(hst_fgn_fit *fit, int64_t season, hst_estimate_result *result)
{
    hst_fitter *fitter = &fit->fitter;
    const hst_prepared *sample = &fitter->sample;
    int64_t narrowest = hst_max(MIN_BAND, hst_floor_power(sample->length, 1.0 / 3));
    int64_t count = fitter->low_frequencies;
    if (season > 0)
        count = hst_min(count, hst_max(narrowest, sample->length / (SEASON_PARTS * season)));
    for (; count > narrowest; count = hst_max(narrowest, count * 3 / 4)) {
        int64_t tested = hst_min(5 * count / 2, sample->frequencies);
        double limit = BEND_LIMIT * sqrt(hst_fitter_inflation(fitter, tested));
        if (fabs(hst_local_whittle_bend(sample->team, sample->power, tested, fitter->scratch)) <
            limit)
            break;
    }
    hst_fitter_estimate_locally(fitter, count, result);
}

#endif
