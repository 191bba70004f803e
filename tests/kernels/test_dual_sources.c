/* Every differentiable model compiles on dual numbers with NVRTC, and in f32 it does no arithmetic
 * in f64. This needs no GPU. */
#include "device/cuda/nvrtc.h"
#include "simulate/dual/dual.h"
#include "simulate/models.h"
#include "simulate/own/own.h"

#include <stdio.h>
#include <string.h>

extern const char hst_source_draw_sums[];
extern const char hst_source_dual_models[];

static hst_nvrtc_target target;

static void compile_source(const char *source, const char *options, bool is_single)
{
    hst_bytes ptx = {0};
    assert_ok(hst_nvrtc_compile(&target, source, options, &ptx, &test_error));
    if (is_single && strstr(ptx.data, ".f64"))
        fail_msg("f64 is used with %s", options);
    hst_bytes_free(&ptx);
}

static void compile_pass(const hst_dual *dual, bool may_scan)
{
    const hst_simulation *plan = dual->plan;
    bool is_single = plan->setup.grid.dtype == HST_F32;
    char defines[512];
    int used =
        plan->own ? 0 : snprintf(defines, sizeof defines, "-DREAL_BITS=%d ", is_single ? 32 : 64);
    hst_dual_defines(dual, may_scan && dual->values->needs.affine.is_affine, defines + used,
                     sizeof defines - (size_t)used);
    hst_bytes text = {0};
    hst_bytes flags = {0};
    if (plan->own)
        assert_ok(hst_own_translate(plan->own, HST_DEVICE_CUDA, true, defines, &text, &flags,
                                    &test_error));
    compile_source(plan->own ? text.data : hst_source_dual_models, plan->own ? flags.data : defines,
                   is_single);
    hst_bytes_free(&text);
    hst_bytes_free(&flags);
}

/* With as many of the model's parameters as one pass takes. */
static void compile(hst_simulation_options options, bool may_scan)
{
    hst_device *cpu = NULL;
    HST_SCOPED(simulation) plan = NULL;
    options.size = sizeof options;
    options.steps = 40;
    assert_ok(hst_device_open("cpu", &cpu, &test_error));
    assert_ok(hst_simulation_create(cpu, &options, &plan, &test_error));
    hst_values values = plan->values;
    assert_ok(hst_dual_prepare(plan, &values, UINT32_MAX, &test_error));
    hst_dual_pass pass = {0};
    for (int i = 0; i < (int)plan->setup.model->parameter_count; i++)
        if (plan->setup.model->parameters[i]->differentiable)
            hst_dual_pass_add(&pass, &values,
                              (hst_direction){i, plan->setup.values[i].numbers ? 1 : -1});
    if (pass.count == 0)
        return;
    hst_dual dual;
    assert_ok(hst_dual_pass_finish(&pass, plan, &values, NULL, &test_error));
    assert_ok(hst_dual_open(plan, &values, &pass, &dual, &test_error));
    compile_pass(&dual, may_scan);
    hst_dual_close(&dual);
    hst_buffer_free(pass.owned_reals);
}

static void compile_model(const hst_model_info *model, hst_simulation_options options)
{
    (void)model;
    options.dtype = HST_F32;
    if (options.parameter_count == 0)
        compile(options, true);
}

static void every_marked_model_compiles(void **state)
{
    (void)state;
    test_each_model(compile_model);
}

static void each_other_form_compiles(void **state)
{
    (void)state;
    compile((hst_simulation_options){.model = "cfbm", .noise = true}, true);
    compile((hst_simulation_options){.model = "rbergomi", .noise = true}, false);
    const hst_parameter parameters[] = {{"METHOD", .value = 1}, {"hurst", .value = 0.7}};
    hst_simulation_options own = {
        .model_source = "#include <hurstle/stage.h>\n#include <tgmath.h>\n"
                        "static const hst_real dual[2] = {1, 2};\n"
                        "static hst_real chain(const hst_real v[2]) { return fmax(v[0], v[1]); }\n"
                        "HST_MODEL void lanes(hst_real x[2], const hst_real dw[1], hst_real t,\n"
                        "                     hst_real dt, hst_real METHOD) {\n"
                        "    x[0] = chain(x) * exp(-METHOD * dt) + chain(dual) * dw[0];\n"
                        "    x[1] += dual[(int)t];\n"
                        "}\n",
        .parameters = parameters,
        .parameter_count = 2,
        .dtype = HST_F32};
    compile(own, false);
    compile_source(hst_source_draw_sums, "-DREAL_BITS=32 -DTHREADS=512", false);
}

int main(void)
{
    if (hst_nvrtc_choose(90, 99, &target, &test_error) != HST_OK) {
        printf("skipped: %s\n", test_error.message);
        return TEST_SKIPPED;
    }
    target.is_ptx = true;
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_other_form_compiles),
                                       cmocka_unit_test(every_marked_model_compiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
