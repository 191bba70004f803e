/* One series' values in host memory, and the checks and rules that take them one at a time. */
#ifndef HST_FRACDIFF_MISSING_H
#define HST_FRACDIFF_MISSING_H

#include <hurstle/diff.h>

typedef struct hst_run {
    void *values;
    hst_dtype dtype;
    int64_t stride;
    int64_t count;
} hst_run;

static inline double hst_run_get(hst_run run, int64_t index)
{
    return run.dtype == HST_F32 ? ((const float *)run.values)[index * run.stride]
                                : ((const double *)run.values)[index * run.stride];
}

static inline void hst_run_set(hst_run run, int64_t index, double value)
{
    if (run.dtype == HST_F32)
        ((float *)run.values)[index * run.stride] = (float)value;
    else
        ((double *)run.values)[index * run.stride] = value;
}

/* A row of a matrix in host memory. */
hst_run hst_run_of_row(const hst_array *rows, int64_t row);

/* Between runs of one type and count. */
void hst_run_copy(hst_run to, hst_run from);

void hst_run_fill(hst_run run, double value);
void hst_rows_fill_with_nan(const hst_array *rows);

/* Both refuse a value by its index, given that of the run's first. `role` names the array. */
hst_status hst_run_check_positive(hst_run run, const char *role, int64_t series, int64_t time,
                                  hst_error *error);
hst_status hst_run_check_present(hst_run run, const char *role, int64_t series, int64_t time,
                                 hst_error *error);

/* Applies a rule to the next value of a series, and says whether that is a step. `*last` carries
 * the latest step's value, and is NaN before the first. */
static inline bool hst_missing_step(hst_missing rule, double *value, double *last)
{
    if (rule == HST_MISSING_FFILL && __builtin_isnan(*value))
        *value = *last;
    if (__builtin_isnan(*value))
        return rule == HST_MISSING_PROPAGATE;
    *last = *value;
    return true;
}

#endif
