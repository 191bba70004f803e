/* Differences a source into a sink, a tile at a time, in memory that does not grow with the input
 * unless the window does. */
#ifndef HURSTLE_CLI_FILTER_H
#define HURSTLE_CLI_FILTER_H

#include "missing.h"
#include "sink.h"
#include "source.h"

typedef struct filter_job {
    source *from;
    sink *to;
    hst_device *device;
    hst_diff *plan; /* with partial sums in its warm-up */
    int64_t window;
    int64_t warmup;  /* results at the start of each series to mark as missing */
    int64_t dropped; /* rows at the start that do not go to the sink */
    bool log;
    missing_rule missing;
} filter_job;

enum { BARREN_LISTED = 10 };

/* The series that gave no result at all. */
typedef struct barren_series {
    int64_t count;
    int64_t first[BARREN_LISTED];
    int64_t most_values; /* that any of them had, not counting skipped ones */
} barren_series;

hst_status filter_run(const filter_job *job, barren_series *barren, hst_error *error);

#endif
