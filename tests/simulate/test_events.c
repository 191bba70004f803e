/* Every model that lists events lists exactly those that move its values on the grid. */
#include "simulate/models.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The grid's times are exact in both precisions, and no path fills the list. */
enum { PATHS = 70, STEPS = 64, HORIZON = 2, EVENTS = 150 };

static hst_device *device;

/* Leaves a model its jumps and a constant drift. */
static size_t silence(const hst_model_info *model, hst_parameter *given, size_t count)
{
    for (size_t i = 0; i < model->parameter_count; i++) {
        const char *name = model->parameters[i]->name;
        if (strcmp(name, "sigma") == 0 || strcmp(name, "kappa") == 0 || strcmp(name, "v0") == 0)
            given[count++] = (hst_parameter){name, .value = 0};
    }
    return count;
}

/* Adds each listed event to the step that it falls in, and gives their number. */
static int bin_events(test_block list, int64_t path, double moves[STEPS])
{
    const double *times = list.values + path * list.components * EVENTS;
    const double *sizes = list.components > 1 ? times + EVENTS : NULL;
    int count = 0;
    for (; count < EVENTS && !isnan(times[count]); count++) {
        assert_true(times[count] > 0 && times[count] <= HORIZON);
        assert_true(count == 0 || times[count] >= times[count - 1]);
        moves[(int)ceil(times[count] * STEPS / HORIZON) - 1] += sizes ? sizes[count] : 1;
    }
    assert_true(count < EVENTS);
    for (int i = count; i < EVENTS; i++)
        assert_true(isnan(times[i]) && (!sizes || isnan(sizes[i])));
    return count;
}

static void compare(const hst_model_info *model, hst_simulation_options options)
{
    test_block grid = test_run_model(device, options, 0, PATHS);
    options.events = EVENTS;
    test_block list = test_run_model(device, options, 0, PATHS);
    assert_int_equal(list.length, EVENTS);
    bool is_price = strcmp(model->components[0], "s") == 0;
    double tolerance = options.dtype == HST_F32 ? 3e-5 : 1e-13;
    double drift = 0;
    int count = 0;
    for (int64_t path = 0; path < PATHS; path++) {
        double moves[STEPS] = {0};
        count += bin_events(list, path, moves);
        const double *x = grid.values + path * grid.components * grid.length;
        for (int i = 0; i < STEPS; i++) {
            double rest = (is_price ? log(x[i + 1] / x[i]) : x[i + 1] - x[i]) - moves[i];
            if (is_price && path == 0 && i == 0)
                drift = rest;
            if (!(fabs(rest - drift) <= tolerance))
                fail_msg("%s in %s: step %d of path %d is %g from its listed events", model->name,
                         hst_dtype_name(options.dtype), i, (int)path, rest - drift);
        }
    }
    assert_true(count > PATHS);
    free(grid.values);
    free(list.values);
}

static void check_list(const hst_model_info *model, hst_simulation_options options)
{
    if (!model->has_events) {
        test_block none;
        options.events = EVENTS;
        assert_fails(test_try_model(device, options, 0, 1, &none), HST_INVALID, "no event times");
        return;
    }
    hst_parameter given[4] = {0};
    if (options.parameter_count > 0)
        given[0] = options.parameters[0];
    options.parameter_count = silence(model, given, options.parameter_count);
    options.parameters = given;
    options.steps = STEPS;
    options.horizon = HORIZON;
    options.dtype = HST_F32;
    compare(model, options);
    options.dtype = HST_F64;
    if (!test_compiles_slowly(device))
        compare(model, options);
}

static void the_listed_events_are_those_on_the_grid(void **state)
{
    (void)state;
    test_each_model(check_list);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_listed_events_are_those_on_the_grid)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
