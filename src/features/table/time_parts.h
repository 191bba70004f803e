/* Joins times that are spread over several columns, as 2020-01-31 09:00 or 2020Q1. */
#ifndef HST_FEATURES_TABLE_TIME_PARTS_H
#define HST_FEATURES_TABLE_TIME_PARTS_H

#include <hurstle/table.h>

/* Start from zero. The caller frees both members, on failure too. */
typedef struct hst_joined_times {
    char *text;
    int64_t *offsets; /* of each row's text, and of the end */
} hst_joined_times;

/* Gives the lead itself if it is the only part, and otherwise a column over `joined`. */
hst_status hst_time_parts_join(const hst_column parts[HST_TIME_PARTS], int64_t rows,
                               hst_joined_times *joined, hst_column *times, hst_error *error);

#endif
