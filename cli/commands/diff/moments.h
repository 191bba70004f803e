/* The dates of two tables as points in time, so that they compare however each is spelt. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_MOMENTS_H
#define HURSTLE_CLI_COMMANDS_DIFF_MOMENTS_H

#include "csv/table.h"
#include "csv/timeline.h"

/* Fills in a moment for each row of both. `*are_dated` is false if either has no rising dates, or
 * they are of unlike kinds, such as days and row numbers. It fails if the answer would depend on
 * which field is the day. */
hst_status moments_of_both(const table *const tables[2], moment *const moments[2], bool *are_dated,
                           hst_error *error);

#endif
