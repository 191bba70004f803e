/* What the inverse needs of a history. */
#ifndef HST_FRACDIFF_INVERSE_H
#define HST_FRACDIFF_INVERSE_H

#include "fracdiff/missing.h"

/* How many levels stand before a series' first difference, with `start` as for hst_inverse_run.
 * INT64_MAX if it needs none: it has no difference, or starts with its first partial sum. */
int64_t hst_inverse_levels_before(hst_missing rule, bool takes_log, hst_run in, hst_run history,
                                  int64_t start);

#endif
