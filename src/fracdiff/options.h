/* Checking a caller's hst_diff_options. */
#ifndef HST_FRACDIFF_OPTIONS_H
#define HST_FRACDIFF_OPTIONS_H

#include <hurstle/diff.h>

/* Copies `options` into `own`, and gives their window. */
hst_status hst_diff_options_read(const hst_diff_options *options, hst_diff_options *own,
                                 int64_t *window, hst_error *error);

static inline bool hst_diff_is_partial(const hst_diff_options *options)
{
    return options->expanding || options->warmup == HST_WARMUP_PARTIAL;
}

#endif
