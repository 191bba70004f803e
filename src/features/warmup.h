/* Where a warm-up lies: in a panel's results, and in differences that come without dates. */
#ifndef HST_FEATURES_WARMUP_H
#define HST_FEATURES_WARMUP_H

#include "features/pairing.h"

/* The history's step at which a call's differences start, to judge by their length and their first
 * values. The arrays have been fetched. */
hst_status hst_start_by_warmup(hst_call *call, const hst_pairing *pairing, int64_t *start);

/* The column before `end` from which a row has `count` values, or 0 if it has fewer. No result from
 * `end` on depends on an earlier column, under a span of that many. */
int64_t hst_reach_back(hst_track row, int64_t end, int64_t count);

#endif
