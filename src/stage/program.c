/* Building a program from source, and its modules. */
#include "stage/program.h"

#include "base/context.h"
#include "base/error.h"
#include "device/backend.h"
#include "lang/emit/tables.h"
#include "lang/parse.h"

#include <stdlib.h>
#include <string.h>

hst_status hst_program_start(hst_device *device, hst_program **program, hst_error *error)
{
    if (!program)
        return HST_FAIL_NULL(error, "the place for the program");
    *program = NULL;
    if (device)
        HST_TRY(hst_device_check(device, error));
    *program = calloc(1, sizeof **program);
    if (!*program)
        return HST_FAIL_MEMORY(error, "a program");
    (*program)->device = device;
    atomic_init(&(*program)->references, 1);
    hst_mutex_init(&(*program)->lock);
    return HST_OK;
}

hst_status hst_program_finish(hst_program **program, hst_status status)
{
    if (status != HST_OK) {
        hst_program_free(*program);
        *program = NULL;
    }
    return status;
}

void hst_program_free(hst_program *program)
{
    if (!program || atomic_fetch_sub(&program->references, 1) > 1)
        return;
    for (size_t i = 0; i < program->stage_count; i++) {
        hst_stage *stage = &program->stages[i];
        for (int id = 0; stage->parameters && id < stage->function->parameter_count; id++)
            free((char *)stage->parameters[id].declaration);
        free(stage->parameters);
    }
    free(program->stages);
    hst_module_free(program->modules[0]);
    hst_module_free(program->modules[1]);
    hst_buffer_free(program->tables);
    hst_analysis_free(&program->analysis);
    hst_ir_program_free(program->ir);
    hst_argv_free(&program->defines);
    hst_argv_free(&program->include_folders);
    hst_bytes *texts[] = {&program->warnings, &program->report, &program->source, &program->options,
                          &program->wide_image};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        hst_bytes_free(texts[i]);
    free(program->kept);
    free(program);
}

static hst_status upload_tables(hst_program *program, int64_t bytes, hst_error *error)
{
    char *tables = calloc((size_t)bytes, 1);
    if (!tables)
        return HST_FAIL_MEMORY(error, "a program's tables");
    hst_tables_write(program->ir, tables);
    hst_status status = hst_buffer_create(program->device, bytes, NULL, &program->tables, error);
    if (status == HST_OK)
        status = hst_buffer_write(program->tables, 0, tables, bytes, NULL, error);
    free(tables);
    program->analysis.has_table_buffer = true;
    return status;
}

hst_status hst_program_translate(hst_program *program, const char *options, hst_error *error)
{
    const hst_device_limits *limits = hst_device_limits_of(program->device);
    for (size_t i = 0; i < program->stage_count; i++)
        HST_TRY(hst_stage_check_device(&program->stages[i], program->device, error));
    HST_TRY(hst_compiler_options(program, limits->kind, options, &program->options, error));
    if (limits->kind != HST_DEVICE_CPU && limits->max_threads < HST_EMIT_THREADS &&
        !hst_bytes_print(&program->options, " -DHST_THREADS=%d", limits->max_threads))
        return HST_FAIL_MEMORY(error, "the compiler's options");
    /* The other half of the constant memory is left to the driver's own tables. */
    const int64_t table_bytes = hst_table_offset(program->ir, program->ir->table_count);
    if (limits->kind == HST_DEVICE_OPENCL && table_bytes > limits->max_constant_bytes / 2)
        HST_TRY(upload_tables(program, table_bytes, error));
    return hst_emit_source(&program->analysis, limits->kind, &program->source, error);
}

static hst_status make_module(hst_program *program, bool is_wide, hst_error *error)
{
    hst_module **module = &program->modules[is_wide];
    if (is_wide && program->wide_image.size > 0)
        return hst_module_load(program->device, program->wide_image.data, program->wide_image.size,
                               module, error);
    hst_bytes options = {0};
    if (!hst_bytes_print(&options, "%s%s", program->options.data, is_wide ? " -DHST_WIDE" : ""))
        return HST_FAIL_MEMORY(error, "the compiler's options");
    hst_status status =
        hst_module_compile(program->device, program->source.data, options.data, module, error);
    /* OpenCL C cannot ask whether a card is too old for that instruction. */
    if (status == HST_COMPILE_ERROR && program->device->limits.kind == HST_DEVICE_OPENCL &&
        strstr(program->source.data, "dp4a") && hst_bytes_print(&options, " -DHST_NO_DOT"))
        status =
            hst_module_compile(program->device, program->source.data, options.data, module, error);
    hst_bytes_free(&options);
    return status;
}

hst_status hst_program_module(hst_program *program, bool is_wide, hst_module **module,
                              hst_error *error)
{
    is_wide = is_wide && !hst_device_is_host(program->device);
    if (!is_wide && program->modules[0]) {
        *module = program->modules[0];
        return HST_OK;
    }
    hst_lock(&program->lock);
    hst_status status = program->modules[is_wide] ? HST_OK : make_module(program, is_wide, error);
    *module = program->modules[is_wide];
    hst_unlock(&program->lock);
    return status;
}

static hst_status copy_list(const char *const *list, hst_argv *split, hst_error *error)
{
    for (; list && *list; list++)
        HST_TRY(hst_argv_add(split, *list, error));
    return HST_OK;
}

static hst_status parse(hst_program *program, const char *path, const char *text,
                        const hst_program_options *options, hst_error *error)
{
    size_t count = 0;
    for (; options->files && options->files[2 * count]; count++)
        if (!options->files[2 * count + 1])
            return HST_FAIL(error, HST_INVALID, "the file %s is given with no text",
                            options->files[2 * count]);
    hst_ir_file *files = options->files ? calloc(count + 1, sizeof *files) : NULL;
    if (options->files && !files)
        return HST_FAIL_MEMORY(error, "a program");
    for (size_t i = 0; i < count; i++)
        files[i] = (hst_ir_file){.name = options->files[2 * i], .text = options->files[2 * i + 1]};
    const hst_ir_source source = {
        .path = path ? path : options->name,
        .text = text,
        .defines = options->defines,
        .define_count = program->defines.count,
        .include_folders = options->include_folders,
        .include_folder_count = program->include_folders.count,
        .files = files,
        .file_count = count,
    };
    hst_status status = hst_ir_parse(&source, &program->ir, error);
    free(files);
    return status;
}

typedef struct build_task {
    hst_program *program;
    const char *path;
    const char *text;
    const hst_program_options *options;
} build_task;

static hst_status build(void *arguments, hst_error *error)
{
    const build_task *task = arguments;
    hst_program *program = task->program;
    hst_program_options options = {0};
    if (task->options)
        HST_TRY(hst_options_read(task->options, &options, sizeof options, "hst_program_options",
                                 error));
    if ((unsigned)options.checks > HST_CHECKS_PROVED)
        return HST_FAIL(error, HST_INVALID, "%d is no hst_checks", (int)options.checks);
    program->checks = options.checks;
    HST_TRY(copy_list(options.defines, &program->defines, error));
    HST_TRY(copy_list(options.include_folders, &program->include_folders, error));
    HST_TRY(parse(program, task->path, task->text, &options, error));
    HST_TRY(hst_program_choose_checks(program, options.certificates, error));
    HST_TRY(hst_program_list_stages(program, error));
    if (!program->device)
        return HST_OK;
    hst_module *module = NULL;
    HST_TRY(hst_program_translate(program, options.compiler_options, error));
    return hst_program_module(program, false, &module, error);
}

hst_status hst_program_build(hst_device *device, const char *source,
                             const hst_program_options *options, hst_program **program,
                             hst_error *error)
{
    HST_TRY(hst_program_start(device, program, error));
    build_task task = {*program, NULL, source, options};
    return hst_program_finish(program,
                              source ? hst_call_in_context(HST_IR_STACK_BYTES, build, &task, error)
                                     : HST_FAIL_NULL(error, "the source"));
}

hst_status hst_program_build_file(hst_device *device, const char *path,
                                  const hst_program_options *options, hst_program **program,
                                  hst_error *error)
{
    HST_TRY(hst_program_start(device, program, error));
    build_task task = {*program, path, NULL, options};
    return hst_program_finish(program,
                              path ? hst_call_in_context(HST_IR_STACK_BYTES, build, &task, error)
                                   : HST_FAIL_NULL(error, "the path"));
}

const char *hst_program_warnings(const hst_program *program)
{
    return program && program->warnings.data ? program->warnings.data : "";
}

const char *hst_program_report(const hst_program *program)
{
    return program && program->report.data ? program->report.data : "";
}

static const hst_ir_file *users_file(const hst_program *program, size_t index)
{
    for (int i = 0; program && i < program->ir->file_count; i++)
        if (!program->ir->files[i]->is_built_in && index-- == 0)
            return program->ir->files[i];
    return NULL;
}

const char *hst_program_file_at(const hst_program *program, size_t index)
{
    const hst_ir_file *file = users_file(program, index);
    return file ? file->name : NULL;
}

const char *hst_program_text_at(const hst_program *program, size_t index)
{
    const hst_ir_file *file = users_file(program, index);
    return file ? file->text : NULL;
}
