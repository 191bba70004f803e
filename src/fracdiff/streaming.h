/* A streaming filter's changes in two stages, so that several filters change together or not at
 * all. Only the first stage can fail, and it leaves the filter's state as it was. */
#ifndef HST_FRACDIFF_STREAMING_H
#define HST_FRACDIFF_STREAMING_H

#include <hurstle/diff.h>

/* hst_diff_filter_push on checked matrices, the same in both stages. `to` has no columns if no
 * results are wanted. Unless `from` is one step for a plan on the CPU, it has contiguous rows in
 * host memory and does not overlap `to`. */
hst_status hst_diff_filter_prepare_push(hst_diff_filter *filter, const hst_array *from,
                                        const hst_array *to, hst_error *error);
void hst_diff_filter_commit_push(hst_diff_filter *filter, const hst_array *from,
                                 const hst_array *to);

/* After this, hst_diff_filter_restore succeeds with the same arguments. */
hst_status hst_diff_filter_prepare_restore(hst_diff_filter *filter, const hst_array *recent,
                                           const int64_t *steps, hst_error *error);

#endif
