/* A user's step, set in the source of a device's driver and compiled. */
#include "simulate/own/own.h"

#include "base/context.h"
#include "base/error.h"
#include "device/backend.h"
#include "stage/program.h"

#include <stdlib.h>
#include <string.h>

extern const char hst_source_own_cpu[];
extern const char hst_source_own_dual_cpu[];
extern const char hst_source_own_dual_gpu[];
extern const char hst_source_own_gpu[];
extern const char hst_source_vector_math[];

/* The emitted code and the drivers' prelude each define these types in their own way. */
static const char rename_types[] = "#define uint32_t hst_uint32_t\n"
                                   "#define int64_t hst_int64_t\n"
                                   "#define uint64_t hst_uint64_t\n";

hst_status hst_own_translate(const hst_own *own, hst_device_kind kind, bool is_dual,
                             const char *defines, hst_bytes *source, hst_bytes *options,
                             hst_error *error)
{
    const hst_ir_function *stage = own->stage->function;
    const hst_model *model = &own->model;
    bool on_cpu = kind == HST_DEVICE_CPU;
    const char *const drivers[2][2] = {{hst_source_own_gpu, hst_source_own_dual_gpu},
                                       {hst_source_own_cpu, hst_source_own_dual_cpu}};
    /* The CPU's driver takes a tangent for one more number. */
    int width = on_cpu && is_dual ? 2 : 1;
    hst_bytes step = {0};
    HST_TRY(hst_emit_step(&own->program->analysis, stage, own->is_checked, is_dual, kind, &step,
                          error));
    bool has_memory = hst_bytes_print(source, "%s%s#line 1 \"driver\"\n%s",
                                      on_cpu ? hst_source_vector_math : rename_types, step.data,
                                      drivers[on_cpu][is_dual]);
    hst_bytes_free(&step);
    HST_TRY(hst_compiler_options(own->program, kind, NULL, options, error));
    /* Warnings of what is unused would crowd an error out of NVRTC's log. */
    has_memory = has_memory && (kind != HST_DEVICE_CUDA || hst_bytes_print(options, "-w ")) &&
                 hst_bytes_print(options,
                                 "%s -DREAL_BITS=%d -DSTATES=%zu -DNOISES=%zu -DSTEP_PARAMETERS=%d "
                                 "-DIS_FRACTIONAL=%d -DIS_CHECKED=%d",
                                 defines, hst_ir_bits(stage->variables[HST_IR_TIME]->type->dtype),
                                 width * model->info.component_count,
                                 width * model->info.noise_count, width * own->step_parameters,
                                 model->needs.embedded.count > 0, own->is_checked);
    return has_memory ? HST_OK : HST_FAIL_MEMORY(error, "a model's code");
}

typedef struct build_task {
    hst_own *own;
    hst_device *device;
    hst_own_module *made;
} build_task;

static hst_status compile(void *arguments, hst_error *error)
{
    const build_task *task = arguments;
    hst_own_module *made = task->made;
    hst_bytes source = {0};
    hst_bytes options = {0};
    hst_status status = hst_own_translate(task->own, hst_device_limits_of(task->device)->kind,
                                          made->is_dual, made->defines, &source, &options, error);
    if (status == HST_OK)
        status = hst_module_compile(task->device, source.data, options.data, &made->module, error);
    hst_bytes_free(&source);
    hst_bytes_free(&options);
    return status;
}

static hst_status find_module(hst_own *own, hst_device *device, bool is_dual, const char *defines,
                              hst_own_module **found, hst_error *error)
{
    for (*found = own->modules; *found; *found = (*found)->next)
        if ((*found)->is_dual == is_dual && strcmp((*found)->defines, defines) == 0)
            return HST_OK;
    HST_TRY(hst_stage_check_device(own->stage, device, error));
    HST_TRY(hst_model_check_tables(own->stage, device, error));
    hst_own_module *made = malloc(sizeof *made + strlen(defines) + 1);
    if (!made)
        return HST_FAIL_MEMORY(error, "a model's code");
    *made = (hst_own_module){.next = own->modules, .is_dual = is_dual};
    memcpy(made->defines, defines, strlen(defines) + 1);
    hst_status status =
        hst_call_in_context(HST_IR_STACK_BYTES, compile, &(build_task){own, device, made}, error);
    if (status == HST_OK)
        *found = own->modules = made;
    else
        free(made);
    return status;
}

static hst_status build(hst_own *own, hst_device *device, bool is_dual, const char *defines,
                        const char *name, hst_kernel **kernel, hst_error *error)
{
    hst_own_module *found = NULL;
    hst_lock(&own->lock);
    hst_status status = find_module(own, device, is_dual, defines, &found, error);
    hst_unlock(&own->lock);
    return status == HST_OK ? hst_module_kernel(found->module, name, kernel, error) : status;
}

static hst_status build_cpu(hst_own *own, hst_device *device, bool is_dual, hst_variant variant,
                            void (**take_tile)(struct hst_cpu_block *), hst_error *error)
{
    char defines[32];
    hst_format(defines, sizeof defines, "-DLANES=%d", hst_variant_lanes(variant));
    hst_kernel *kernel = NULL;
    HST_TRY(build(own, device, is_dual, defines, "take_tile", &kernel, error));
    memcpy(take_tile, &kernel->native, sizeof *take_tile);
    return HST_OK;
}

hst_status hst_own_build_cpu(hst_own *own, hst_device *device, hst_variant variant,
                             hst_error *error)
{
    if (own->take_tile)
        return HST_OK;
    own->stack_bytes = own->stage->stack_bytes;
    return build_cpu(own, device, false, variant, &own->take_tile, error);
}

hst_status hst_own_build_gpu(hst_own *own, hst_device *device, const char *defines,
                             hst_kernel **kernel, hst_error *error)
{
    return build(own, device, false, defines, "stepper", kernel, error);
}

hst_status hst_own_build_dual_cpu(hst_own *own, hst_device *device, hst_variant variant,
                                  void (**take_tile)(struct hst_cpu_block *), hst_error *error)
{
    return build_cpu(own, device, true, variant, take_tile, error);
}

hst_status hst_own_build_dual_gpu(hst_own *own, hst_device *device, const char *defines,
                                  hst_kernel **kernel, hst_error *error)
{
    return build(own, device, true, defines, "dual_stepper", kernel, error);
}
