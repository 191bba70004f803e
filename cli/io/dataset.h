/* The chosen series of a file, whole, for the commands that measure each one. */
#ifndef HURSTLE_CLI_IO_DATASET_H
#define HURSTLE_CLI_IO_DATASET_H

#include "io/source.h"

enum { GAPS_SKIP, GAPS_PROPAGATE, GAPS_BY_FORMAT };

/* Start from {.gaps = GAPS_BY_FORMAT}. */
typedef struct dataset {
    reading how;
    bool take_log; /* which is left to the library, as it must know the rounding before it */
    int gaps;

    source from; /* for names, dates and places */
    int64_t series_count;
    int64_t length;
    hst_array values; /* in the file's precision, oldest first; NaN where a value is missing */
    int64_t *present; /* how many of each series' values are not missing */
    bool skips_missing;
} dataset;

// clang-format off
#define DATASET_FLAGS(data)                                                                        \
    {"--log", NULL, "take natural logarithms first", .given = &(data)->take_log},                  \
    {"--missing", "skip|propagate", "default: skip for CSV, propagate for NPY",                    \
     .choice = &(data)->gaps},                                                                     \
    READING_FLAGS(&(data)->how)
// clang-format on

/* With `take_log`, a value of 0 or less is an error that names its place. A notice names the series
 * that have no values, which stay in the set; it is an error if none has any. `data` must not move.
 * Call dataset_free on failure too, or if it was never loaded. */
hst_status dataset_load(dataset *data, const char *path, hst_error *error);
void dataset_free(dataset *data);

/* How a command measured each series. */
typedef struct outcomes {
    const void *context;
    const char *noun; /* what a series gets, such as "an estimate" */
    hst_series_status (*status)(const void *context, int64_t series);
    /* Says why a series is too short or degenerate. */
    void (*explain)(const void *context, int64_t series, const char *name, hst_error *reason);
} outcomes;

/* Names the series that got nothing, with the reason. It is an error if that is all of them. */
hst_status dataset_tell_failures(const dataset *data, const outcomes *of, hst_error *error);

#endif
