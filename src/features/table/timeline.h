/* Which way time runs down a column. Every reading of it is followed at once. */
#ifndef HST_FEATURES_TABLE_TIMELINE_H
#define HST_FEATURES_TABLE_TIMELINE_H

#include "features/table/column.h"

typedef enum hst_direction {
    OLDEST_FIRST,
    NEWEST_FIRST,
    DIRECTION_AMBIGUOUS, /* it depends on which field is the day */
    NEWEST_DAY_FIRST,    /* but within a day, oldest first */
    UNSORTED,
} hst_direction;

/* The rows are the first of each kind, or -1. */
typedef struct hst_timeline {
    hst_direction direction;
    unsigned readings; /* a bit for each that gives this direction */
    int64_t repeat;
    int64_t repeat_count;
    int64_t turn;
    int64_t missing;
    int64_t unreadable; /* which ends the survey */
} hst_timeline;

/* Surveys `count` rows: those in `rows`, or with NULL the first. Missing times are passed over. */
hst_timeline hst_timeline_survey(const hst_column *times, const int32_t *rows, int64_t count,
                                 hst_date_order date_order);

#endif
