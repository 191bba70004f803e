/* The chosen series of a file, whole and in f64, for commands that need all of a series at once. */
#ifndef HURSTLE_CLI_DATASET_H
#define HURSTLE_CLI_DATASET_H

#include "source.h"

typedef struct dataset {
    source from; /* for names, dates and places */
    int64_t series_count;
    int64_t length;
    double *values;   /* series after series, oldest first; NaN where a value is missing */
    int64_t *present; /* how many of each series' values are not missing */
} dataset;

/* With `take_log`, a value of 0 or less is an error that names its place. A notice names the series
 * that have no values, which stay in the set; it is an error if none has any. `data` must not move.
 * Call dataset_free on failure too; it accepts a zeroed `data`. */
hst_status dataset_load(dataset *data, const char *path, const reading *how, bool take_log,
                        hst_error *error);
void dataset_free(dataset *data);

static inline double *dataset_series(const dataset *data, int64_t series)
{
    return data->values + series * data->length;
}

/* Moves each series' `present` values to its front, with NaN after them. Positions are then no
 * longer the file's rows. */
void dataset_close_gaps(dataset *data);

#endif
