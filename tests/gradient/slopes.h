/* Gradients through the API, and their slow reference: differences of paths with the same seed. */
#ifndef HST_TESTS_SLOPES_H
#define HST_TESTS_SLOPES_H

#include "simulate/models.h"

enum { TEST_MAX_NUMBERS = 24 };

/* A model with its parameters, which are given as "hurst=0.3 xi0=0:0.04,1:0.05". */
typedef struct test_setting {
    hst_simulation_options options; /* without the parameters */
    int count;
    char names[TEST_MAX_NUMBERS][32];
    char texts[TEST_MAX_NUMBERS][512];
    uint64_t first_path;
} test_setting;

/* Keeps the options' own parameters, which must be text. */
test_setting test_setting_of(hst_simulation_options options, const char *parameters);

/* Sets a parameter, unless it has been. */
void test_setting_add(test_setting *setting, const char *name, const char *text);
/* Adds the defaults of a model's differentiable parameters, and lists their names. */
int test_setting_complete(test_setting *setting, const hst_model_info *model, const char **names);

/* A parameter's numbers, in the order of its text. A range counts as one: its ends move together.
 */
int test_setting_numbers(const test_setting *setting, const char *name, double *numbers);
test_setting test_setting_moved(const test_setting *setting, const char *name, int index,
                                double by);

hst_status test_setting_plan(hst_device *device, const test_setting *setting,
                             hst_simulation **plan);
/* On the CPU. */
test_block test_setting_run(const test_setting *setting, int64_t paths);

/* Uniform weights in the shape of so many paths. */
test_block test_cotangent(const test_setting *setting, int64_t paths);

/* The gradient in each of the parameters, into guarded arrays. That of a number is for each draw if
 * `is_per_draw`. The caller frees each result. */
void test_gradients(hst_device *device, const test_setting *setting, const char *const *names,
                    int count, test_block cotangent, bool is_per_draw, double **results);

/* Each path's slope of its weighted sum in one number, in f64. The caller frees them. */
double *test_differences(const test_setting *setting, const char *name, int index,
                         test_block cotangent);

/* Compares gradients in `dtype`, summed and for each draw, with those differences. */
void test_gradients_match(hst_device *device, const test_setting *setting, const char *const *names,
                          int count, int64_t paths, hst_dtype dtype);

#endif
