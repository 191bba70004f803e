/* Local Whittle, in a band that the series chooses. */
#ifndef HST_ESTIMATE_MEMORY_BAND_H
#define HST_ESTIMATE_MEMORY_BAND_H

#include "estimate/memory/fgn_fit.h"

/* For a fitted series, in the widest band where its spectrum is a power law. `season` is the lag of
 * its seasonal dynamics, or 0. Sets the result's method, bandwidth, d, se and at_bound, and the
 * curve unless it is NULL. */
void hst_estimate_locally(hst_fgn_fit *fit, int64_t season, hst_estimate_result *result,
                          hst_estimate_curve *curve);

#endif
