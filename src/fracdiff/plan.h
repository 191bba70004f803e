/* A plan's inside, and its filter without the log or the rules for missing values. */
#ifndef HST_FRACDIFF_PLAN_H
#define HST_FRACDIFF_PLAN_H

#include "fracdiff/filter.h"
#include "fracdiff/steps.h"

struct hst_diff {
    hst_device *device;
    hst_filter_driver *driver;
    bool on_cpu;
    const hst_step_functions *steps;
    hst_dtype dtype;
    int64_t window;
    bool expanding;
    bool partial;
    hst_missing missing;
    bool log;
    bool gives_nan; /* in place of refusing a value */
    hst_diff_options options;
};

/* A plan with no driver, from checked options. */
hst_diff hst_diff_outline(hst_device *device, const hst_diff_options *options, int64_t window);

/* Refuses a series that is too long for an expanding plan or, unless `partial`, too short. */
hst_status hst_diff_check_length(const hst_diff *diff, int64_t length, bool partial,
                                 hst_error *error);

/* Refuses a matrix that cannot be the results of `from`. */
hst_status hst_diff_check_results(const hst_array *from, const hst_array *to, const char *role,
                                  hst_error *error);

/* Checks a caller's arrays against the plan and each other, and gives them as matrices. */
hst_status hst_diff_check_arrays(const hst_diff *diff, const hst_array *in, const hst_array *out,
                                 hst_array *from, hst_array *to, hst_error *error);

/* Parts the results of checked matrices into a head and a body. */
hst_filter_rows hst_diff_rows(const hst_diff *diff, hst_array in, hst_array out, bool partial);

/* hst_diff_run on checked matrices, with a warm-up of partial sums or of NaN. */
hst_status hst_diff_convolve(const hst_diff *diff, const hst_array *from, const hst_array *to,
                             bool partial, hst_stream *stream, hst_error *error);

#endif
