/* Readying a run of one series' values for a computation, by --log and --missing, and putting the
 * results back in their rows. */
#ifndef HURSTLE_CLI_MISSING_H
#define HURSTLE_CLI_MISSING_H

#include <hurstle.h>

#define MISSING_CHOICES "skip|propagate|ffill|error"
typedef enum missing_rule {
    MISSING_SKIP,
    MISSING_PROPAGATE,
    MISSING_FFILL,
    MISSING_ERROR
} missing_rule;

typedef struct run_of_values {
    void *values;
    hst_dtype dtype;
    int64_t count;
} run_of_values;

/* Both give the index of the first value that is at fault, which stays as it is, or -1. */
int64_t values_take_log(run_of_values run);
int64_t values_find_missing(run_of_values run);

/* `*last` carries the latest value from run to run, and is NaN before the first. */
void values_fill_forward(run_of_values run, double *last);

/* Moves the values that are not missing to the front, and gives how many there are. If any were
 * missing, `was_missing` says which. */
int64_t values_close_gaps(run_of_values run, bool *was_missing);
/* The reverse, for the `kept` results at the front. */
void values_open_gaps(run_of_values run, int64_t kept, const bool *was_missing);

#endif
