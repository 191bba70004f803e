/* Gradients of means, against closed forms and the Greeks of ../shared/reference/greeks.json. */
#include "gradient/slopes.h"

#include "base/file.h"
#include "base/json_read.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PATHS = 1 << 17 };

static hst_device *cpu;

static void assert_mean(const test_setting *setting, const char *name, test_block cotangent,
                        double expected)
{
    double *slopes = NULL;
    test_gradients(cpu, setting, &name, 1, cotangent, true, &slopes);
    double mean = 0;
    double squares = 0;
    for (int64_t i = 0; i < cotangent.paths; i++) {
        mean += slopes[i] / (double)cotangent.paths;
        squares += slopes[i] * slopes[i] / (double)cotangent.paths;
    }
    double error = sqrt(fmax(0, squares - mean * mean) / (double)cotangent.paths);
    free(slopes);
    if (!(fabs(mean - expected) <= 4 * error + 1e-6 * fabs(expected)) ||
        error > 0.025 * fabs(expected))
        fail_msg("%s in %s: %.7g +- %.2g, not %.7g", setting->options.model, name, mean, error,
                 expected);
}

/* Of a power of the first component's last value. */
static void assert_moment(hst_simulation_options options, const char *parameters, int power,
                          const char *name, double expected)
{
    test_setting setting = test_setting_of(options, parameters);
    test_block block = test_setting_run(&setting, PATHS);
    for (int64_t i = 0; i < block.paths * block.length; i++) {
        bool is_last = (i + 1) % block.length == 0;
        block.values[i] = is_last ? power * pow(block.values[i], power - 1) : 0;
    }
    assert_mean(&setting, name, block, expected);
    free(block.values);
}

static void moments_follow_their_closed_forms(void **state)
{
    (void)state;
    hst_simulation_options grid = {.model = "fbm", .steps = 8, .horizon = 4};
    /* E X^2 = sigma^2 t^2H */
    assert_moment(grid, "hurst=0.3 sigma=2", 2, "hurst", 8 * log(4) * pow(4, 0.6));
    assert_moment(grid, "hurst=0.3 sigma=2", 2, "sigma", 4 * pow(4, 0.6));
    grid.model = "fgn";
    assert_moment(grid, "hurst=0.8", 2, "hurst", 2 * log(0.5) * pow(0.5, 1.6));
    /* E X^2 = (1 - e^(-2 kappa t)) / (2 kappa) */
    grid.model = "ou";
    assert_moment(grid, "kappa=0.5", 2, "kappa", 8 * exp(-4) - 2 * (1 - exp(-4)));
    assert_moment(grid, "kappa=0", 2, "kappa", -16);
    /* E X^2 = Gamma(2H + 1) kappa^-2H / 2 */
    grid.model = "fou";
    assert_moment(grid, "hurst=0.3 kappa=2 start=stationary", 2, "kappa",
                  -0.3 * tgamma(1.6) * pow(2, -1.6));
    /* E S^2 = e^(sigma^2 t) */
    grid.model = "gbm";
    assert_moment(grid, "sigma=0.2", 2, "sigma", 1.6 * exp(0.16));
    /* E X^2 = omega / (1 - alpha - beta) */
    grid.model = "garch";
    assert_moment(grid, "omega=0.3 alpha=0.1 beta=0.6 burn_in=8", 2, "alpha", 0.3 / 0.09);
    /* E V^2 = xi0^2 e^(eta^2 t^2H), which the scheme has exactly after one step. */
    grid = (hst_simulation_options){
        .model = "rbergomi", .steps = 1, .horizon = 0.1, .components = "v"};
    double variance = 0.25 * pow(0.1, 0.2);
    assert_moment(grid, "hurst=0.1 eta=0.5 xi0=1", 2, "hurst",
                  2 * log(0.1) * variance * exp(variance));
}

static double number_in(const hst_json_value *object, const char *key)
{
    const hst_json_value *member = hst_json_member(object, key);
    assert_non_null(member);
    return member->number;
}

/* A call on the geometric mean of a path's values after time 0. */
static void check_call(const hst_json_value *row, int64_t fixings)
{
    hst_simulation_options options = {.model = hst_json_member(row, "model")->text,
                                      .steps = fixings,
                                      .horizon = number_in(row, "horizon")};
    test_setting setting = test_setting_of(options, "");
    const hst_json_value *parameters = hst_json_member(row, "parameters");
    const hst_json_value *each = hst_json_first(parameters);
    for (int64_t i = 0; i < parameters->count; i++, each = hst_json_next(each)) {
        char text[32];
        hst_format(text, sizeof text, "%.17g", each->number);
        test_setting_add(&setting, each->key, text);
    }
    double strike = number_in(hst_json_member(row, "payoff"), "strike");
    double discount = exp(-number_in(row, "discount_rate") * options.horizon);
    test_block block = test_setting_run(&setting, PATHS);
    for (double *path = block.values; path < block.values + PATHS * block.length;
         path += block.length) {
        double mean = 1;
        for (int64_t i = 1; i <= fixings; i++)
            mean *= pow(path[i], 1 / (double)fixings);
        for (int64_t i = 0; i <= fixings; i++)
            path[i] = i > 0 && mean > strike ? discount * mean / path[i] / (double)fixings : 0;
    }
    for (int i = 0; i < setting.count; i++) {
        char key[64];
        hst_format(key, sizeof key, "d_%s", setting.names[i]);
        assert_mean(&setting, setting.names[i], block,
                    number_in(hst_json_member(row, "greeks"), key));
    }
    free(block.values);
}

/* The other rows have a payoff that jumps or watches the path between steps, or a model that is not
 * differentiable. */
static void greeks_match_the_reference(void **state)
{
    (void)state;
    hst_bytes text = {0};
    if (hst_file_read(PROJECT_FOLDER "/../shared/reference/greeks.json", &text, NULL) != HST_OK)
        skip();
    hst_json_document document;
    assert_ok(hst_json_parse("greeks.json", text.data, text.size, &document, &test_error));
    const hst_json_value *rows = hst_json_member(document.values, "prices");
    const hst_json_value *row = hst_json_first(rows);
    int checked = 0;
    for (int64_t i = 0; i < rows->count; i++, row = hst_json_next(row)) {
        const char *id = hst_json_member(row, "id")->text;
        const hst_json_value *fixings = hst_json_member(hst_json_member(row, "payoff"), "fixings");
        if (strcmp(id, "gbm_call") == 0 || strcmp(id, "gbm_asian_geometric") == 0) {
            check_call(row, fixings ? fixings->count : 1);
            checked++;
        }
    }
    assert_int_equal(checked, 2);
    hst_json_document_free(&document);
    hst_bytes_free(&text);
}

int main(void)
{
    assert_ok(hst_device_open("cpu", &cpu, &test_error));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moments_follow_their_closed_forms),
        cmocka_unit_test(greeks_match_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
