/* The chosen series of a file, in memory, for the commands that measure each one. */
#ifndef HURSTLE_CLI_IO_DATASET_H
#define HURSTLE_CLI_IO_DATASET_H

#include "io/diagnostics.h"
#include "support/compute.h"

/* Start from zero. */
typedef struct dataset {
    reading how;
    int missing; /* among the flag's choices */
    source from;
    int64_t series_count;
    hst_panel_options options;
} dataset;

// clang-format off
#define DATASET_FLAGS(data)                                                                        \
    {"--log", NULL, "take natural logarithms first", .given = &(data)->options.log},               \
    {"--missing", "skip|propagate", "default: skip for CSV, propagate for NPY",                    \
     .given = &(data)->options.has_missing, .choice = &(data)->missing},                           \
    READING_FLAGS(&(data)->how)
// clang-format on

/* `data` must not move. Call dataset_free on failure too, or if it was never loaded. */
hst_status dataset_load(dataset *data, const char *path, const compute *where, hst_error *error);
void dataset_free(dataset *data);

/* Ends a call that measured the series by `method`, as diagnostics_tell does. */
hst_status dataset_tell(const dataset *data, const compute *where, const char *method,
                        const char *too_short, hst_status status, hst_error *error);

#endif
