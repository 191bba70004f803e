/* Translating a program to source or code for a device, with no need of that device. */
#include "base/context.h"
#include "base/error.h"
#include "device/cuda/nvrtc.h"
#include "stage/image.h"

#include <limits.h>
#include <string.h>

enum { OLDEST_ARCHITECTURE = 75, USUAL_ARCHITECTURE = 90 };

hst_status hst_program_compile_cuda(const hst_program *program, const hst_emit_options *options,
                                    bool is_ptx, bool is_wide, hst_bytes *code, hst_error *error)
{
    int architecture = is_ptx ? OLDEST_ARCHITECTURE : USUAL_ARCHITECTURE;
    if (options->architecture != 0)
        architecture = options->architecture;
    hst_nvrtc_target target;
    HST_TRY(hst_nvrtc_choose(architecture, INT_MAX, &target, error));
    if (target.is_ptx)
        return HST_FAIL(error, HST_INVALID, "NVRTC does not know sm_%d; the one before it is sm_%d",
                        architecture, target.architecture);
    target.is_ptx = is_ptx;
    hst_bytes source = {0};
    hst_bytes flags = {0};
    hst_status status =
        hst_compiler_options(program, HST_DEVICE_CUDA, options->cuda_options, &flags, error);
    if (status == HST_OK && is_wide && !hst_bytes_print(&flags, " -DHST_WIDE"))
        status = HST_FAIL_MEMORY(error, "the compiler's options");
    if (status == HST_OK)
        status = hst_emit_source(&program->analysis, HST_DEVICE_CUDA, &source, error);
    if (status == HST_OK)
        status = hst_nvrtc_compile(&target, source.data, flags.data, code, error);
    if (status == HST_OK && is_ptx)
        code->size = strlen(code->data);
    hst_bytes_free(&source);
    hst_bytes_free(&flags);
    return status;
}

extern const char hst_source_cpu_prelude[];

/* With the calling convention that hst_module_compile would add, so that it stands alone. */
static hst_status emit_c(const hst_program *program, hst_bytes *text, hst_error *error)
{
    hst_bytes source = {0};
    HST_TRY(hst_emit_source(&program->analysis, HST_DEVICE_CPU, &source, error));
    bool has_memory = hst_bytes_print(text, "%s\n%s", hst_source_cpu_prelude, source.data);
    hst_bytes_free(&source);
    return has_memory ? HST_OK : HST_FAIL_MEMORY(error, "the emitted code");
}

/* With the tables in the source, so that it stands alone. */
static hst_status emit_opencl(const hst_program *program, hst_bytes *text, hst_error *error)
{
    hst_analysis analysis = program->analysis;
    analysis.has_table_buffer = false;
    return hst_emit_source(&analysis, HST_DEVICE_OPENCL, text, error);
}

typedef struct emit_task {
    const hst_program *program;
    const hst_emit_options *options;
    hst_bytes *text;
} emit_task;

static hst_status emit(void *arguments, hst_error *error)
{
    const emit_task *task = arguments;
    const hst_program *program = task->program;
    const hst_emit_options *options = task->options;
    hst_bytes *text = task->text;
    switch (options->kind) {
    case HST_EMIT_CUDA:
        return hst_emit_source(&program->analysis, HST_DEVICE_CUDA, text, error);
    case HST_EMIT_OPENCL:
        return emit_opencl(program, text, error);
    case HST_EMIT_C:
        return emit_c(program, text, error);
    case HST_EMIT_PTX:
    case HST_EMIT_CUBIN:
        return hst_program_compile_cuda(program, options, options->kind == HST_EMIT_PTX, false,
                                        text, error);
    case HST_EMIT_HEADER:
        return hst_program_write_header(program, options, text, error);
    }
    return HST_FAIL(error, HST_INVALID, "%d is no hst_emit_kind", (int)options->kind);
}

hst_status hst_program_emit(const hst_program *program, const hst_emit_options *options,
                            char **bytes, size_t *size, hst_error *error)
{
    if (!bytes || !size)
        return HST_FAIL_NULL(error, "the place for the code");
    *bytes = NULL;
    *size = 0;
    if (!program)
        return HST_FAIL_NULL(error, "the program");
    hst_emit_options copy;
    HST_TRY(hst_options_read(options, &copy, sizeof copy, "hst_emit_options", error));
    hst_bytes text = {0};
    hst_status status =
        hst_call_in_context(HST_IR_STACK_BYTES, emit, &(emit_task){program, &copy, &text}, error);
    if (status != HST_OK)
        hst_bytes_free(&text);
    *bytes = text.data;
    *size = text.size;
    return status;
}
