/* Where each order of a walk forward holds among a panel's steps. */
#ifndef HST_FEATURES_PERIODS_H
#define HST_FEATURES_PERIODS_H

#include "features/alignment.h"

/* Fills in the pairing's periods. */
hst_status hst_periods_find(const hst_call *call, const hst_alignment *alignment,
                            hst_pairing *pairing);

/* Refuses dated rows that end before the fit's last search does. */
hst_status hst_periods_check_latest(const hst_call *call, const hst_fit *fit);

/* The column where a period starts, or with the count of periods, the end. */
int64_t hst_period_start(const hst_call *call, const hst_pairing *pairing,
                         const hst_alignment *alignment, int64_t period);

/* The last time of each of `count` first `steps`, spelt so that any table can be lined up by it.
 * The caller frees `*texts`, which is NULL if the panel has no times. */
hst_status hst_period_ends(const hst_panel *panel, const int64_t *steps, int64_t count,
                           char (**texts)[HST_TEXT_SIZE], hst_error *error);

#endif
