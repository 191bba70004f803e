/* Numbers the distinct cells of a column in the order in which they first appear, on all threads.
 */
#ifndef HST_FEATURES_TABLE_DISTINCT_H
#define HST_FEATURES_TABLE_DISTINCT_H

#include <hurstle/table.h>

/* A stretch of rows, which one thread has coded by its own dictionary. */
typedef struct hst_stretch {
    int64_t begin;
    int64_t end;
    int64_t count;    /* of its codes */
    int32_t *numbers; /* each code's number in the whole column */
    int32_t *sizes;   /* each code's count of rows */
} hst_stretch;

typedef struct hst_distinct {
    int64_t count;
    int32_t *first_rows; /* of each number; a missing cell has a number like any other */
    int32_t *codes;      /* of each row, in its stretch */
    hst_stretch *stretches;
    int stretch_count;
} hst_distinct;

/* How many stretches repay their threads. Columns that are to be read together need the same. */
int hst_distinct_stretches(int64_t rows);

/* For up to HST_MAX_ARRANGED_ROWS rows. Call hst_distinct_free on failure too. */
hst_status hst_distinct_find(const hst_column *column, int64_t rows, int stretches,
                             hst_distinct *found, hst_error *error);
void hst_distinct_free(hst_distinct *found);

#endif
