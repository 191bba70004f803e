/* One new value for each series of a streaming filter. */
#ifndef HST_FRACDIFF_CPU_TICK_H
#define HST_FRACDIFF_CPU_TICK_H

#include "fracdiff/cpu/piece.h"
#include "fracdiff/recent.h"

#include <hurstle/diff.h>

enum { HST_PENDING_VECTORS = 8, HST_MAX_PENDING = 128 };

typedef struct hst_tick {
    const hst_recent *recent; /* each row has room for a window and HST_MAX_PENDING more, or for all
                                 that it holds and as many more */
    int64_t window;           /* the plan's, with its integer differences */
    int64_t warmup;           /* how many of a series' first results are NaN */
    hst_missing missing;
    void *values;  /* one a series, after the log; they become the results */
    void *pending; /* HST_PENDING_VECTORS vectors a series */
    void *scratch; /* as long as a row */
} hst_tick;

typedef void hst_diff_tick_function(const hst_diff_tables *tables, const hst_tick *tick);
HST_DECLARE_VARIANTS(hst_diff_tick_function, hst_diff_tick);

#endif
