/* A user's step, set in the source of a device's driver and compiled. */
#include "simulate/own/own.h"

#include "base/context.h"
#include "base/error.h"
#include "device/backend.h"
#include "stage/program.h"

#include <string.h>

extern const char hst_source_own_cpu[];
extern const char hst_source_own_gpu[];
extern const char hst_source_vector_math[];

/* The emitted code and the drivers' prelude each define these types in their own way. */
static const char rename_types[] = "#define uint32_t hst_uint32_t\n"
                                   "#define int64_t hst_int64_t\n"
                                   "#define uint64_t hst_uint64_t\n";

hst_status hst_own_translate(const hst_own *own, hst_device_kind kind, const char *defines,
                             hst_bytes *source, hst_bytes *options, hst_error *error)
{
    const hst_ir_function *stage = own->stage->function;
    const hst_model *model = &own->model;
    bool on_cpu = kind == HST_DEVICE_CPU;
    hst_bytes step = {0};
    HST_TRY(hst_emit_step(&own->program->analysis, stage, own->is_checked, kind, &step, error));
    bool has_memory = hst_bytes_print(source, "%s%s#line 1 \"driver\"\n%s",
                                      on_cpu ? hst_source_vector_math : rename_types, step.data,
                                      on_cpu ? hst_source_own_cpu : hst_source_own_gpu);
    hst_bytes_free(&step);
    HST_TRY(hst_compiler_options(own->program, kind, NULL, options, error));
    /* Warnings of what is unused would crowd an error out of NVRTC's log. */
    has_memory =
        has_memory && (kind != HST_DEVICE_CUDA || hst_bytes_print(options, "-w ")) &&
        hst_bytes_print(options,
                        "%s -DREAL_BITS=%d -DSTATES=%zu -DNOISES=%zu -DSTEP_PARAMETERS=%d "
                        "-DIS_FRACTIONAL=%d -DIS_CHECKED=%d",
                        defines, hst_ir_bits(stage->variables[HST_IR_TIME]->type->dtype),
                        model->info.component_count, model->info.noise_count, own->step_parameters,
                        model->needs.embedded.count > 0, own->is_checked);
    return has_memory ? HST_OK : HST_FAIL_MEMORY(error, "a model's code");
}

typedef struct build_task {
    hst_own *own;
    hst_device *device;
    const char *defines;
    hst_module **module;
} build_task;

static hst_status compile(void *arguments, hst_error *error)
{
    const build_task *task = arguments;
    hst_own *own = task->own;
    hst_bytes source = {0};
    hst_bytes options = {0};
    hst_status status = hst_own_translate(own, hst_device_limits_of(task->device)->kind,
                                          task->defines, &source, &options, error);
    if (status == HST_OK)
        status = hst_module_compile(task->device, source.data, options.data, task->module, error);
    hst_bytes_free(&source);
    hst_bytes_free(&options);
    return status;
}

static hst_status build(hst_own *own, hst_device *device, const char *defines, bool positioned,
                        const char *name, hst_kernel **kernel, hst_error *error)
{
    hst_module **module = &own->modules[positioned];
    if (*module)
        return hst_module_kernel(*module, name, kernel, error);
    HST_TRY(hst_stage_check_device(own->stage, device, error));
    HST_TRY(hst_model_check_tables(own->stage, device, error));
    HST_TRY(hst_call_in_context(HST_IR_STACK_BYTES, compile,
                                &(build_task){own, device, defines, module}, error));
    return hst_module_kernel(*module, name, kernel, error);
}

hst_status hst_own_build_cpu(hst_own *own, hst_device *device, hst_variant variant,
                             hst_error *error)
{
    if (own->take_tile)
        return HST_OK;
    char defines[32];
    hst_format(defines, sizeof defines, "-DLANES=%d", hst_variant_lanes(variant));
    hst_kernel *kernel = NULL;
    HST_TRY(build(own, device, defines, false, "take_tile", &kernel, error));
    own->stack_bytes = own->stage->stack_bytes;
    memcpy(&own->take_tile, &kernel->native, sizeof own->take_tile);
    return HST_OK;
}

hst_status hst_own_build_gpu(hst_own *own, hst_device *device, const char *defines, bool positioned,
                             hst_kernel **kernel, hst_error *error)
{
    return build(own, device, defines, positioned, "stepper", kernel, error);
}
