/* Every model's kernel compiles with NVRTC, and in f32 it does no arithmetic in f64, which most
 * cards run many times slower. This needs no GPU. */
#include "device/cuda/nvrtc.h"
#include "simulate/models.h"
#include "simulate/plan.h"
#include "simulate/stepped/stepped.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hst_nvrtc_target target;

static void compile_shape(const hst_model *model, const hst_step_shape *shape, hst_dtype dtype)
{
    char defines[512];
    int used = snprintf(defines, sizeof defines, "-DREAL_BITS=%zu ", 8 * hst_dtype_size(dtype));
    hst_stepped_defines(model->info.name, shape, dtype, defines + used,
                        sizeof defines - (size_t)used);
    hst_bytes ptx = {0};
    assert_ok(hst_nvrtc_compile(&target, model->gpu_source, defines, &ptx, &test_error));
    if (dtype == HST_F32 && strstr(ptx.data, ".f64"))
        fail_msg("%s uses f64 in f32; a literal may lack REAL()", model->info.name);
    hst_bytes_free(&ptx);
}

static void compile(const hst_model_info *model, hst_simulation_options options)
{
    if (options.parameter_count > 0)
        return;
    hst_device *cpu = NULL;
    hst_simulation *plan = NULL;
    options.size = sizeof options;
    /* So that a model which is only its embedded noise takes steps too. */
    options.antithetic = true;
    options.noise = model->noise_count > 0;
    assert_ok(hst_device_open("cpu", &cpu, &test_error));
    assert_ok(hst_simulation_create(cpu, &options, &plan, &test_error));
    for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++) {
        hst_step_shape shape = ((const hst_stepped *)plan->values.driver)->shape;
        shape.is_short = plan->model->needs.is_short;
        compile_shape(plan->model, &shape, dtype);
        shape.scan = hst_scan_choose(&shape, 1 << 12, dtype, false);
        if (shape.scan.run && dtype == HST_F32)
            compile_shape(plan->model, &shape, dtype);
    }
    hst_simulation_free(plan);
}

static void every_model_compiles(void **state)
{
    (void)state;
    test_each_model(compile);
}

int main(void)
{
    if (hst_nvrtc_choose(90, 99, &target, &test_error) != HST_OK) {
        printf("skipped: %s\n", test_error.message);
        return TEST_SKIPPED;
    }
    target.is_ptx = true;
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_model_compiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
