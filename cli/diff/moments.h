/* A table's dates as points in time, so that they compare with another's however each is spelt. */
#ifndef HURSTLE_CLI_DIFF_MOMENTS_H
#define HURSTLE_CLI_DIFF_MOMENTS_H

#include "formats/table.h"

/* A whole number is split too, since a double holds epoch nanoseconds only to 256 of them. */
typedef struct moment {
    int64_t day;
    double seconds;
} moment;

/* Positive if `a` is the later. */
static inline double moment_less(moment a, moment b)
{
    return (double)(a.day - b.day) * 86400 + (a.seconds - b.seconds);
}

/* Fills in a moment for each row of both tables. `*are_dated` is false if either has no dates, or
 * they are of unlike kinds, such as days and row numbers. It fails if the answer would depend on
 * which field is the day. */
hst_status moments_of_both(const table *const tables[2], moment *const moments[2], bool *are_dated,
                           hst_error *error);

/* How many rows are dated up to `text`. A year, month or day without a time counts to its end. */
hst_status moments_rows_until(const table *rows, const char *text, int64_t *count,
                              hst_error *error);

#endif
