/* Whether a time is the next step after others, judged by the gaps between those. */
#ifndef HST_FEATURES_TABLE_GAPS_H
#define HST_FEATURES_TABLE_GAPS_H

#include "features/table/column.h"

/* So many steps show a year's holidays. */
enum { STEPS_TO_JUDGE_GAPS = 300 };

typedef enum hst_gap_kind {
    GAP_USUAL,
    GAP_LONG,         /* but no longer than an earlier one, so it may be a holiday */
    GAP_UNSEEN,       /* longer than any, weekends apart */
    GAP_FAR_TOO_LONG, /* for any holiday, even with the weekends */
} hst_gap_kind;

/* Judges the gap from the last of `count` rising times to `next`. */
hst_gap_kind hst_gap_judge(const hst_instant *times, int64_t count, hst_instant next);

#endif
