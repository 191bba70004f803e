/* From a series' values to its steps, and back. The steps are what the filter sees: the values
 * after the log, less those that the rule for missing values skips. Each function takes values of
 * one type that lie one after another in host memory. */
#ifndef HST_FRACDIFF_STEPS_H
#define HST_FRACDIFF_STEPS_H

#include "numeric/cpu/variant.h"

#include <hurstle/diff.h>

typedef struct hst_census {
    int64_t missing;
    bool has_no_log; /* some value is 0 or less */
} hst_census;

typedef struct hst_step_functions {
    hst_census (*census)(const void *values, int64_t count);
    /* Within 1 ulp, and the same wherever a value lies. That of a negative value is -infinity, so
     * that it does not pass for missing. `logs` may be `values`. */
    void (*log)(const void *values, int64_t count, void *logs);
    /* Writes the steps, and gives how many there are; it may spoil the next, up to `count`. `*last`
     * is the step before the values, or NaN. HST_MISSING_FFILL reads it and keeps it up to date. */
    int64_t (*close_gaps)(const void *values, int64_t count, hst_missing rule, bool take_log,
                          double *last, void *steps);
    /* Moves the last of the `steps` results to the places of their values in `out`, which may be
     * `results`, and writes NaN at the rest of its `count`. */
    void (*open_gaps)(const void *values, int64_t count, hst_missing rule, const void *results,
                      int64_t steps, void *out);
} hst_step_functions;

typedef const hst_step_functions *hst_step_functions_getter(void);
HST_DECLARE_VARIANTS(hst_step_functions_getter, hst_step_functions);

static inline const hst_step_functions *hst_step_functions_pick(hst_dtype dtype)
{
    hst_variant variant = {hst_cpu_level(), dtype};
    return HST_PICK_VARIANT(hst_step_functions_getter, hst_step_functions, variant)();
}

#endif
