#include "simulate/models.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

test_block test_run_plan(hst_device *device, hst_simulation *plan, hst_dtype dtype,
                         uint64_t first_path, int64_t paths)
{
    hst_simulation_info info = {.size = sizeof info};
    assert_ok(hst_simulation_describe(plan, &info, &test_error));
    test_block block = {paths, (int64_t)info.component_count, info.length, NULL};
    hst_array rows = test_rows_create(device, dtype, paths * block.components, info.length, NULL);
    hst_array out = rows;
    out.rank = 3;
    memcpy(out.shape, (int64_t[]){paths, block.components, info.length}, 3 * sizeof(int64_t));
    memcpy(out.strides, (int64_t[]){block.components * rows.strides[0], rows.strides[0], 1},
           3 * sizeof(int64_t));
    assert_ok(hst_simulation_run(plan, TEST_SEED, first_path, &out, NULL, &test_error));
    block.values = test_rows_take(&rows);
    return block;
}

hst_status test_try_model(hst_device *device, hst_simulation_options options, uint64_t first_path,
                          int64_t paths, test_block *block)
{
    options.size = sizeof options;
    hst_simulation *plan = NULL;
    hst_status status = hst_simulation_create(device, &options, &plan, &test_error);
    *block = status == HST_OK ? test_run_plan(device, plan, options.dtype, first_path, paths)
                              : (test_block){0};
    hst_simulation_free(plan);
    return status;
}

test_block test_run_model(hst_device *device, hst_simulation_options options, uint64_t first_path,
                          int64_t paths)
{
    test_block block;
    assert_ok(test_try_model(device, options, first_path, paths, &block));
    return block;
}

static double largest(const double *values, int64_t count)
{
    double most = 0;
    for (int64_t i = 0; i < count; i++)
        most = fmax(most, fabs(values[i]));
    return most;
}

double test_share_near(test_block found, test_block expected, int64_t first, double tolerance)
{
    assert_int_equal(found.components, expected.components);
    assert_int_equal(found.length, expected.length);
    int64_t near = 0;
    int64_t path_values = found.components * found.length;
    for (int64_t path = 0; path < found.paths; path++) {
        bool is_near = true;
        for (int64_t at = 0; at < path_values; at += found.length) {
            const double *own = found.values + path * path_values + at;
            const double *other = expected.values + (first + path) * path_values + at;
            double size = largest(other, found.length);
            for (int64_t i = 0; i < found.length; i++)
                is_near &= fabs(own[i] - other[i]) <= tolerance * size ||
                           (isnan(own[i]) && isnan(other[i]));
        }
        near += is_near;
    }
    return (double)near / (double)found.paths;
}

static bool is_listed(const char *list, const char *name)
{
    char padded[1024];
    char wanted[128];
    snprintf(padded, sizeof padded, ",%s,", list);
    snprintf(wanted, sizeof wanted, ",%s,", name);
    return strstr(padded, wanted) != NULL;
}

void test_each_model(void (*check)(const hst_model_info *model, hst_simulation_options options))
{
    const char *only = getenv("HURSTLE_TEST_MODELS");
    int checked = 0;
    for (size_t m = 0; m < hst_model_count(); m++) {
        const hst_model_info *model = hst_model_at(m);
        if (only && !is_listed(only, model->name) && !is_listed(only, model->family))
            continue;
        hst_simulation_options options = {.model = model->name, .steps = 40};
        check(model, options);
        checked++;
        for (size_t i = 0; i < model->parameter_count; i++) {
            const hst_parameter_info *info = model->parameters[i];
            for (int choice = 1; info->choices && info->choices[choice]; choice++) {
                options.parameters = &(hst_parameter){info->name, .text = info->choices[choice]};
                options.parameter_count = 1;
                check(model, options);
            }
        }
    }
    assert_true(checked > 0);
}
