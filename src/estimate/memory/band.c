#include "estimate/memory/band.h"

#include "base/size.h"
#include "estimate/memory/local_whittle.h"

#include <math.h>

enum {
    MIN_BAND = 6,
    SEASON_PARTS = 10, /* the band ends this far short of the first seasonal frequency */
};
/* In standard deviations, the bend that a band may show. */
#define BEND_LIMIT 2.0

/* The bias of local Whittle grows as the square of its band, so two fifths of a band that shows no
 * bend has a bias well under its error. */
void hst_estimate_locally(hst_fgn_fit *fit, int64_t season, hst_estimate_result *result,
                          hst_estimate_curve *curve)
{
    hst_fitter *fitter = &fit->fitter;
    hst_prepared band = fitter->sample;
    int64_t narrowest = hst_max(MIN_BAND, (int64_t)cbrt((double)band.length));
    int64_t count = fitter->low_frequencies;
    if (season > 0)
        count = hst_min(count, hst_max(narrowest, band.length / (SEASON_PARTS * season)));
    for (; count > narrowest; count = hst_max(narrowest, count * 3 / 4)) {
        int64_t tested = hst_min(5 * count / 2, band.frequencies);
        double limit = BEND_LIMIT * sqrt(hst_fitter_inflation(fitter, tested));
        if (fabs(hst_local_whittle_bend(band.power, tested, fitter->scratch)) < limit)
            break;
    }
    band.frequencies = count;
    hst_centred_logs(count, 1, fitter->scratch);
    hst_method_lw.estimate(&band, fitter->scratch, result, curve);
    result->method = HST_ESTIMATOR_LW;
    result->bandwidth = count;
}
