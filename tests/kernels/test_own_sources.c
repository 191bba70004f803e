/* A user's step compiles with NVRTC inside the stepped driver. This needs no GPU. */
#include "device/cuda/nvrtc.h"
#include "simulate/own/own.h"
#include "simulate/plan.h"
#include "simulate/stepped/stepped.h"
#include "support/check.h"

#include <stdio.h>
#include <string.h>

static hst_nvrtc_target target;

/* Its names are also the driver's, and with CHECKED it has an index that cannot be proved. */
static const char source[] =
    "#include <hurstle/stage.h>\n"
    "#include <tgmath.h>\n"
    "static const hst_real real[2] = {1, INFINITY};\n"
    "static hst_real walk(const hst_real lanes[2]) { return fmin(lanes[0], lanes[1]); }\n"
    "HST_MODEL void stepper(hst_real x[2], const hst_real dw[2], hst_real t, hst_real dt,\n"
    "                       hst_real TILE, int words) {\n"
    "    x[0] = x[0] * exp(-TILE * dt) + walk(dw) * words + x[1] * t;\n"
    "    x[1] = walk(real) * hst_uniformf(1, 2, 3);\n"
    "#ifdef CHECKED\n"
    "    x[1] += real[(int64_t)x[0]];\n"
    "#endif\n"
    "}\n";

static void compile(hst_dtype dtype, bool is_fractional, bool is_checked)
{
    const hst_parameter parameters[] = {
        {"TILE", .value = 1}, {"words", .value = 2}, {"hurst", .value = 0.3}};
    const char *const defines[] = {is_checked ? "CHECKED" : NULL, NULL};
    const hst_program_options build = {sizeof build, .defines = defines};
    const hst_simulation_options options = {.size = sizeof options,
                                            .model_source = source,
                                            .model_options = &build,
                                            .parameters = parameters,
                                            .parameter_count = 2 + is_fractional,
                                            .steps = 8,
                                            .dtype = dtype,
                                            .noise = true};
    hst_device *cpu = NULL;
    hst_simulation *plan = NULL;
    assert_ok(hst_device_open("cpu", &cpu, &test_error));
    assert_ok(hst_simulation_create(cpu, &options, &plan, &test_error));
    char shape[512];
    hst_step_shape counts = ((const hst_stepped *)plan->values.driver)->shape;
    counts.is_short = true;
    hst_stepped_defines("own", &counts, dtype, shape, sizeof shape);
    hst_bytes text = {0};
    hst_bytes flags = {0};
    hst_bytes ptx = {0};
    assert_ok(
        hst_own_translate(plan->own, HST_DEVICE_CUDA, false, shape, &text, &flags, &test_error));
    assert_ok(hst_nvrtc_compile(&target, text.data, flags.data, &ptx, &test_error));
    assert_int_equal(strstr(ptx.data, ".f64") != NULL, dtype == HST_F64);
    assert_int_equal(strstr(ptx.data, ".cas.") != NULL, is_checked);
    hst_bytes_free(&text);
    hst_bytes_free(&flags);
    hst_bytes_free(&ptx);
    hst_simulation_free(plan);
}

static void each_form_compiles(void **state)
{
    (void)state;
    compile(HST_F32, false, false);
    compile(HST_F32, true, true);
    compile(HST_F64, false, true);
}

int main(void)
{
    if (hst_nvrtc_choose(90, 99, &target, &test_error) != HST_OK) {
        printf("skipped: %s\n", test_error.message);
        return TEST_SKIPPED;
    }
    target.is_ptx = true;
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_form_compiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
