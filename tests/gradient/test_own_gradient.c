/* Gradients of a user's model, and the refusal of one whose paths may jump. */
#include "gradient/slopes.h"

#include "base/text.h"
#include "support/device.h"

#include <stdlib.h>
#include <string.h>

enum { PATHS = 19, STEPS = 37 };

static hst_device *device;

#define HEADERS "#include <hurstle/stage.h>\n#include <tgmath.h>\n"
#define STEP "HST_MODEL void own(hst_real x[2], const hst_real dw[2], hst_real t, hst_real dt,\n"

/* Helpers, structs, tables, loops, casts, a check, and branches that no parameter moves. */
static const char statements[] = HEADERS
    "typedef struct pair { hst_real part[2]; int sign; } pair;\n"
    "static const hst_real weights[2] = {0.5, -0.25};\n"
    "static const pair unit = {{1, 2}, 1};\n"
    "static hst_real dot(const hst_real a[2], const hst_real b[2]) {\n"
    "    hst_real sum = 0;\n"
    "    for (int i = 0; i < 2; i++) sum += a[i] * b[i];\n"
    "    return sum;\n"
    "}\n"
    "static pair scaled(pair p, hst_real by) { p.part[1] *= by; return p; }\n"
    "static hst_real add(hst_real v[2], hst_real by) { HST_ADD(v[1], by); return by; }\n" STEP
    "    hst_real a, hst_real b, int n) {\n"
    "    const hst_real decay = exp(-a * dt);\n"
    "    HST_ASSERT(x[0] < 1000);\n"
    "    pair p = scaled(unit, b);\n"
    "    for (hst_real f = a, i = 0; n-- > 0; f *= decay) x[0] += f * (i += dt);\n"
    "    x[0] = x[0] * decay + dot(dw, p.part) + (t > 0.5f ? -b : b / a) * dt;\n"
    "    add(x, (float)0.5 * (double)dot(x, weights) * dt / (1 + x[0] * x[0]));\n"
    "    switch ((int)(2.5f * t)) { case 0: return; case 1: a = -a; }\n"
    "    x[1] -= a * dt * x[1] + weights[(int)t] * dw[1];\n"
    "}\n";

static const char functions[] = HEADERS STEP
    "    hst_real a, hst_real b) {\n"
    "    const hst_real u = tanh(a * dw[0] + x[0] / 8) / 2, v = b + u;\n"
    "    x[0] += dt * (fabs(u) + sqrt(v) + cbrt(u + 2) + exp(u) + exp2(u) + expm1(u) + log(v) +\n"
    "                  log2(v) + log10(v) + log1p(u) + sin(v) + cos(v) + tan(u) + asin(u) -\n"
    "                  2 * acos(u) + atan(v) + sinh(u) + cosh(u) + asinh(v) + acosh(v + 1) +\n"
    "                  atanh(u) + erf(u) - erfc(v) + tgamma(u - 1.5f) / 9 + lgamma(v)) / 9;\n"
    "    x[1] += dt * (fmin(u, dw[1]) + 2 * fmax(dw[1], u) + fdim(u, a - 1) + pow(v, u) +\n"
    "                  hypot(u, v) + ldexp(u, 2) + fma(u, v, a) + copysign(u, dw[1]) +\n"
    "                  nextafter(u, 9) + sqrt(fmax(u - 1, 0)) + pow(fmax(u - 1, 0), a));\n"
    "}\n";

static test_setting setting_of(const char *source, const char *parameters)
{
    hst_simulation_options options = {.model_source = source, .steps = STEPS, .horizon = 0.9};
    return test_setting_of(options, parameters);
}

static void every_kind_of_statement_carries_tangents(void **state)
{
    (void)state;
    const char *const names[] = {"a", "b", "x0_0", "x0_1", "hurst"};
    test_setting setting = setting_of(statements, "a=0.5..2.0 b=0.7 n=3 x0_0=0.2 x0_1=-1.0..1.0");
    test_gradients_match(device, &setting, names, 4, PATHS, HST_F32);
    test_setting_add(&setting, "hurst", "0.6");
    setting.options.noise = true;
    test_gradients_match(device, &setting, names, 5, PATHS, HST_F64);
}

static void every_function_has_its_slope(void **state)
{
    (void)state;
    const char *const names[] = {"a", "b"};
    test_setting setting = setting_of(functions, "a=0.9 b=1.2");
    test_gradients_match(device, &setting, names, 2, PATHS, HST_F64);
    test_gradients_match(device, &setting, names, 2, PATHS, HST_F32);
}

/* `refused` lists those of a, b and hurst in which the body may jump. */
static void assert_jumps(const char *body, const char *refused)
{
    char source[1024];
    hst_format(source, sizeof source,
               HEADERS "static int is_low(hst_real v) { return v < 0; }\n"
                       "static void put(hst_real v[2], hst_real y) { v[0] = y; }\n" STEP
                       "hst_real a, hst_real b) {\nx[0] += a * dt; x[1] += b * dt;\n%s\n}\n",
               body);
    test_setting setting = setting_of(source, "a=1 b=1 hurst=0.7");
    HST_SCOPED(simulation) plan = NULL;
    assert_ok(test_setting_plan(device, &setting, &plan));
    hst_simulation_info info = {.size = sizeof info};
    assert_ok(hst_simulation_describe(plan, &info, &test_error));
    const size_t places[] = {0, 1, 4};
    for (int i = 0; i < COUNT(places); i++) {
        const hst_parameter_info *parameter = info.model->parameters[places[i]];
        bool jumps = strstr(refused, parameter->name);
        if (parameter->differentiable == jumps)
            fail_msg("%s is marked wrongly for %s", parameter->name, body);
        const hst_gradient_options options = {sizeof options, &parameter->name, 1};
        HST_SCOPED(gradient) gradient = NULL;
        if (jumps)
            assert_fails(hst_gradient_create(plan, &options, &gradient, &test_error), HST_INVALID,
                         "may jump");
    }
}

static void a_parameter_that_moves_a_jump_is_refused(void **state)
{
    (void)state;
    assert_jumps("if (x[0] > 1) x[1] += 1;", "a");
    assert_jumps("x[1] += dw[0] > b * dt;", "b hurst");
    assert_jumps("x[0] += is_low(x[1]);", "b");
    assert_jumps("hst_real v[2] = {0}; put(v, x[0]); x[1] += floor(v[0]);", "a");
    assert_jumps("x[1] += copysign(x[1], x[0]); x[0] = fmax(x[0], 0); x[0] += dw[1];", "a hurst");
    assert_jumps("x[1] += dt * x[0] / fabs(x[0]);", "a");
    assert_jumps("x[0] += -fabs(x[1]) * dt / x[1];", "b");
    assert_jumps("x[0] += fabs(x[0]) / b + x[0] / (1 + fabs(x[0]));", "");
    /* b reaches the conversion only in the next step. */
    assert_jumps("x[1] += (int)fmin(fabs(x[0]), 9); x[0] = x[1];", "a b");
    assert_jumps("HST_ASSERT(x[0] < 9 && b > 0); if (t > 0.5) x[0] = fabs(x[1] + dw[0]);", "");
}

static void a_failed_check_ends_the_backward_pass(void **state)
{
    (void)state;
    test_setting setting = setting_of(statements, "a=1 b=1 n=0 x0=2000");
    HST_SCOPED(simulation) plan = NULL;
    HST_SCOPED(gradient) gradient = NULL;
    assert_ok(test_setting_plan(device, &setting, &plan));
    hst_gradient_options options = {sizeof options, (const char *[]){"hurst"}, 1};
    assert_fails(hst_gradient_create(plan, &options, &gradient, &test_error), HST_INVALID,
                 "give hurst");
    options.parameters = (const char *[]){"a"};
    assert_ok(hst_gradient_create(plan, &options, &gradient, &test_error));
    const hst_array cotangent = {.data = &(double){1}, .rank = 3, .shape = {PATHS, 2, STEPS + 1}};
    const hst_array result = {.data = &(double){0}};
    const hst_simulation_inputs inputs = {.size = sizeof inputs};
    assert_fails(hst_gradient_run(gradient, &inputs, &cotangent, &result, NULL, &test_error),
                 HST_DEVICE_FAULT, "x[0] < 1000");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    if (argc > 1 && strncmp(argv[1], "opencl", 6) == 0)
        return TEST_SKIPPED;
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_statement_carries_tangents),
        cmocka_unit_test(every_function_has_its_slope),
        cmocka_unit_test(a_parameter_that_moves_a_jump_is_refused),
        cmocka_unit_test(a_failed_check_ends_the_backward_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
