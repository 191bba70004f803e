/* A parameter is marked differentiable only if its gradient is unbiased: over an interval of the
 * parameter, the gradient of a payoff's mean must integrate to the change in that mean. A path that
 * jumps adds to the change, and not to the integral. */
#include "gradient/slopes.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PATHS = 1024, STEPS = 24 };

static hst_device *cpu;

typedef struct verdict {
    double bias, error, size; /* the mean gap, its standard error, and the mean size of a change */
} verdict;

/* The payoff is a smooth call on each component's last value, struck at its mean. */
typedef struct payoff {
    double strikes[TEST_MAX_NUMBERS];
    double widths[TEST_MAX_NUMBERS];
} payoff;

static double *last_value(test_block block, int64_t path, int64_t component)
{
    return block.values + (path * block.components + component + 1) * block.length - 1;
}

static payoff payoff_for(const test_setting *setting, int64_t paths)
{
    test_block block = test_setting_run(setting, paths);
    payoff call = {{0}, {0}};
    for (int64_t c = 0; c < block.components; c++) {
        for (int64_t path = 0; path < paths; path++)
            call.strikes[c] += *last_value(block, path, c) / (double)paths;
        for (int64_t path = 0; path < paths; path++)
            call.widths[c] += fabs(*last_value(block, path, c) - call.strikes[c]) / (double)paths;
        call.widths[c] += 0.05 * fabs(call.strikes[c]) + 1e-3;
    }
    free(block.values);
    return call;
}

/* Adds each path's payoff times `sign` to `sums`, and gives its cotangent. */
static test_block pay(const test_setting *setting, const payoff *call, int64_t paths, double sign,
                      double *sums)
{
    test_block block = test_setting_run(setting, paths);
    test_block cotangent = block;
    cotangent.values = test_doubles(paths * block.components * block.length);
    for (int64_t path = 0; path < paths; path++) {
        for (int64_t c = 0; c < block.components; c++) {
            double z = (*last_value(block, path, c) - call->strikes[c]) / call->widths[c];
            sums[path] += sign * (z + hypot(z, 1));
            *last_value(cotangent, path, c) = (1 + z / hypot(z, 1)) / call->widths[c];
        }
    }
    free(block.values);
    return cotangent;
}

/* The library's gradient, or else the same derivative along each path by a small bump. A list's is
 * known only in sum, so the bumps share it out among the paths. */
static double *slopes_at(const test_setting *setting, const char *name, int index,
                         test_block cotangent, bool is_bumped)
{
    if (is_bumped)
        return test_differences(setting, name, index, cotangent);
    double numbers[TEST_MAX_NUMBERS];
    double *found = NULL;
    test_gradients(cpu, setting, &name, 1, cotangent, true, &found);
    if (test_setting_numbers(setting, name, numbers) == 1)
        return found;
    double *slopes = test_differences(setting, name, index, cotangent);
    double gap = found[index];
    for (int64_t path = 0; path < cotangent.paths; path++)
        gap -= slopes[path];
    for (int64_t path = 0; path < cotangent.paths; path++)
        slopes[path] += gap / (double)cotangent.paths;
    free(found);
    return slopes;
}

/* By Gauss and Legendre's rule of three points, over `width` on each side. */
static verdict judge(const test_setting *setting, const char *name, int index, double width,
                     int64_t paths, bool is_bumped)
{
    payoff call = payoff_for(setting, paths);
    double *gaps = test_doubles(paths);
    verdict found = {0};
    for (int side = -1; side <= 1; side += 2) {
        test_setting end = test_setting_moved(setting, name, index, side * width);
        free(pay(&end, &call, paths, side, gaps).values);
    }
    for (int64_t path = 0; path < paths; path++)
        found.size += fabs(gaps[path]) / (double)paths;
    for (int node = -1; node <= 1; node++) {
        test_setting inside = test_setting_moved(setting, name, index, node * sqrt(0.6) * width);
        test_block cotangent = pay(&inside, &call, paths, 0, gaps);
        double *slopes = slopes_at(&inside, name, index, cotangent, is_bumped);
        for (int64_t path = 0; path < paths; path++)
            gaps[path] -= width * (node ? 5 : 8) / 9 * slopes[path];
        free(slopes);
        free(cotangent.values);
    }
    for (int64_t path = 0; path < paths; path++)
        found.bias += gaps[path] / (double)paths;
    for (int64_t path = 0; path < paths; path++)
        found.error = hypot(found.error, (gaps[path] - found.bias) / (double)paths);
    free(gaps);
    return found;
}

/* The second term is for the rule's own error. */
static bool is_biased(verdict found)
{
    return !(fabs(found.bias) <= 4 * found.error + 1e-4 * found.size + 1e-13);
}

/* The test would have seen a bias of 5%. */
static bool is_unbiased(verdict found)
{
    return !is_biased(found) && 4 * found.error <= 0.05 * found.size + 1e-13;
}

static void check_setting(const hst_model_info *model, test_setting setting, int64_t paths)
{
    const char *names[TEST_MAX_NUMBERS];
    setting.options.steps = STEPS;
    for (size_t i = 0; i < model->parameter_count; i++)
        if (strcmp(model->parameters[i]->name, "burn_in") == 0)
            test_setting_add(&setting, "burn_in", "24");
    int count = test_setting_complete(&setting, model, names);
    for (int i = 0; i < count; i++) {
        double numbers[TEST_MAX_NUMBERS];
        /* A list or a curve is moved in its last number. */
        int index = test_setting_numbers(&setting, names[i], numbers) - 1;
        double width = numbers[index] != 0 ? 0.02 * fabs(numbers[index]) : 0.002;
        test_setting centre = setting;
        if (numbers[index] == 0)
            centre = test_setting_moved(&setting, names[i], index, width);
        verdict found = judge(&centre, names[i], index, width, paths, false);
        if (!is_unbiased(found))
            fail_msg("%s in %s has the bias %g +- %g, in changes of %g", model->name, names[i],
                     found.bias, found.error, found.size);
    }
}

static void check_model(const hst_model_info *model, hst_simulation_options options)
{
    check_setting(model, test_setting_of(options, ""), PATHS);
}

static void every_marked_parameter_is_unbiased(void **state)
{
    (void)state;
    test_each_model(check_model);
}

static void reflected_paths_are_unbiased_too(void **state)
{
    (void)state;
    const char *const cases[][2] = {{"fcir", "hurst=0.3 sigma=0.6 scheme=plain"},
                                    {"fjacobi", "hurst=0.3 sigma=1.5 theta=0.2 scheme=plain"}};
    for (int i = 0; i < COUNT(cases); i++) {
        const hst_model_info *model = NULL;
        assert_ok(hst_model_find(cases[i][0], &model, &test_error));
        hst_simulation_options options = {.model = model->name};
        check_setting(model, test_setting_of(options, cases[i][1]), 8 * (int64_t)PATHS);
    }
}

static void the_test_rejects_the_xi_of_rough_heston(void **state)
{
    (void)state;
    hst_simulation_options options = {.model = "rough_heston", .steps = STEPS, .components = "s"};
    test_setting setting = test_setting_of(options, "xi=0.3 s0=1");
    verdict found = judge(&setting, "xi", 0, 0.03, 16 * (int64_t)PATHS, true);
    print_message("bias %g +- %g, in changes of %g\n", found.bias, found.error, found.size);
    assert_true(is_biased(found));
    /* It is not the bumps that fail. */
    assert_true(is_unbiased(judge(&setting, "s0", 0, 0.02, PATHS, true)));
}

static void the_models_that_must_qualify_do(void **state)
{
    (void)state;
    static const char required[] = " noise gaussian fractional arch garch gjr_garch agarch egarch "
                                   "arfima rl_fbm rl_fou gbm ou bergomi rbergomi ";
    for (size_t m = 0; m < hst_model_count(); m++) {
        const hst_model_info *model = hst_model_at(m);
        char name[64];
        char family[64];
        hst_format(name, sizeof name, " %s ", model->name);
        hst_format(family, sizeof family, " %s ", model->family);
        for (size_t i = 0; i < model->parameter_count; i++) {
            const hst_parameter_info *info = model->parameters[i];
            if (info->kind == HST_PARAMETER_WHOLE || info->kind == HST_PARAMETER_CHOICE)
                assert_false(info->differentiable);
            else if (strstr(required, name) || strstr(required, family))
                assert_true(info->differentiable);
        }
    }
}

int main(void)
{
    assert_ok(hst_device_open("cpu", &cpu, &test_error));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_marked_parameter_is_unbiased),
        cmocka_unit_test(reflected_paths_are_unbiased_too),
        cmocka_unit_test(the_test_rejects_the_xi_of_rough_heston),
        cmocka_unit_test(the_models_that_must_qualify_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
