/* Running any model of the table, for the tests that loop over all of them. */
#ifndef HST_TESTS_MODELS_H
#define HST_TESTS_MODELS_H

#include "support/rows.h"

/* Paths, with their components one after another. The caller frees the values. */
typedef struct test_block {
    int64_t paths;
    int64_t components;
    int64_t length;
    double *values;
} test_block;

/* Runs a plan into guarded rows. */
test_block test_run_plan(hst_device *device, hst_simulation *plan, hst_dtype dtype,
                         uint64_t first_path, int64_t paths);

/* Gives the plan's status, and on success runs it. */
hst_status test_try_model(hst_device *device, hst_simulation_options options, uint64_t first_path,
                          int64_t paths, test_block *block);
test_block test_run_model(hst_device *device, hst_simulation_options options, uint64_t first_path,
                          int64_t paths);

/* The share of `found`'s paths that are within `tolerance` of `expected`'s from `first` on, in
 * units of each component's largest value on that path. */
double test_share_near(test_block found, test_block expected, int64_t first, double tolerance);

/* Calls `check` with each model, and again for each other value of each of its choices. The
 * variable HURSTLE_TEST_MODELS, such as "gbm,rough", limits it to some models and families. */
void test_each_model(void (*check)(const hst_model_info *model, hst_simulation_options options));

enum { TEST_SEED = 11 };

#endif
