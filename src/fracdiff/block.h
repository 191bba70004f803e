/* Differencing with the log or a rule for missing values, or after a streaming filter's steps. */
#ifndef HST_FRACDIFF_BLOCK_H
#define HST_FRACDIFF_BLOCK_H

#include "fracdiff/plan.h"
#include "fracdiff/recent.h"

static inline bool hst_diff_refuses(const hst_diff *diff, hst_census census)
{
    return (diff->log && census.has_no_log && !diff->gives_nan) ||
           (diff->missing == HST_MISSING_ERROR && census.missing > 0);
}

/* Refuses the first value that the plan's log or rule does not allow, by its index. `values` is in
 * host memory, and its first value is at [first_series, time]. */
hst_status hst_diff_check_values(const hst_diff *diff, const hst_array *values,
                                 int64_t first_series, int64_t time, hst_error *error);

/* hst_diff_run on checked matrices that do not overlap and have results to give. Each series goes
 * on from `recent`, unless that is NULL. It returns when the work is done. */
hst_status hst_diff_block(const hst_diff *diff, const hst_recent *recent, int64_t first_series,
                          const hst_array *from, const hst_array *to, hst_error *error);

/* Adds the steps of checked values, with contiguous rows in host memory. Each row of `recent` has
 * room for more than a window, or than all that it will hold. */
void hst_diff_remember(const hst_diff *diff, const hst_recent *recent, const hst_array *values);

#endif
