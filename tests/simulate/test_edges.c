/* At each end of each parameter's range, and on the oddest grids, every model gives finite values
 * or a refusal. Just past an end it refuses, and names the range. */
#include "simulate/models.h"
#include "support/device.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static hst_device *device;
static int faults;

static void check_finite(hst_simulation_options options, const char *name, double value)
{
    for (options.dtype = HST_F64; options.dtype <= HST_F32; options.dtype++) {
        test_block block;
        hst_status status = test_try_model(device, options, 0, 16, &block);
        int64_t count = block.paths * block.components * block.length;
        int64_t i = 0;
        while (i < count && isfinite(block.values[i]))
            i++;
        if (i < count || (status != HST_OK && status != HST_INVALID)) {
            const hst_parameter *choice = options.parameters + options.parameter_count - 1;
            printf("%s %s with %s = %.17g in %s, %d steps: %s\n", options.model,
                   options.parameter_count && choice->text ? choice->text : "", name, value,
                   hst_dtype_name(options.dtype), (int)options.steps,
                   i < count ? "not finite" : test_error.message);
            faults++;
        }
        free(block.values);
    }
}

static void check_end(hst_simulation_options options, const hst_parameter_info *info, bool is_upper)
{
    double end = is_upper ? info->upper : info->lower;
    bool is_open = is_upper ? info->upper_open : info->lower_open;
    double outwards = is_upper ? INFINITY : -INFINITY;
    hst_parameter given[2] = {{info->name, .value = is_open ? nextafter(end, -outwards) : end}};
    if (options.parameter_count++ > 0)
        given[1] = options.parameters[0];
    options.parameters = given;
    check_finite(options, info->name, given[0].value);
    if (!test_compiles_slowly(device)) {
        options.steps = 1;
        check_finite(options, info->name, given[0].value);
    }
    given[0].value = is_open ? end : nextafter(end, outwards);
    test_block block;
    char range[64];
    snprintf(range, sizeof range, "%g, %g", info->lower, info->upper);
    assert_fails(test_try_model(device, options, 0, 1, &block), HST_INVALID, range);
}

static void check_edges(const hst_model_info *model, hst_simulation_options options)
{
    for (size_t i = 0; i < model->parameter_count; i++)
        for (int is_upper = 0; !model->parameters[i]->choices && is_upper <= 1; is_upper++)
            check_end(options, model->parameters[i], is_upper);
    const double horizons[] = {1e-300, 1e-12, 1e3, 1e12, 1e300};
    for (int i = 0; i < COUNT(horizons); i++) {
        options.horizon = horizons[i];
        check_finite(options, "horizon", horizons[i]);
    }
}

static void values_are_finite_or_refused(void **state)
{
    (void)state;
    test_each_model(check_edges);
    assert_int_equal(faults, 0);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_are_finite_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
