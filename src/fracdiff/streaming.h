/* The streaming filter's service to hst_diff_run, which shares its log and its rules for gaps. */
#ifndef HST_FRACDIFF_STREAMING_H
#define HST_FRACDIFF_STREAMING_H

#include <hurstle/diff.h>

/* Differences checked matrices of complete series. Messages count the rows from `first_series`. */
hst_status hst_diff_as_one_block(hst_diff *diff, const hst_array *from, const hst_array *to,
                                 int64_t first_series, hst_error *error);

#endif
