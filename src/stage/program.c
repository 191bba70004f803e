/* Building a program from source, and its modules. */
#include "stage/program.h"

#include "base/error.h"
#include "device/backend.h"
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
    hst_analysis_free(&program->analysis);
    hst_ir_program_free(program->ir);
    hst_words_free(&program->defines);
    hst_words_free(&program->include_folders);
    hst_bytes *texts[] = {&program->warnings, &program->report, &program->source, &program->options,
                          &program->wide_image};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        hst_bytes_free(texts[i]);
    free(program->kept);
    free(program);
}

static bool changes_arithmetic(const char *option)
{
    static const char *const parts[] = {
        "fast-math",       "fast_math",        "Ofast",
        "finite-math",     "unsafe-math",      "associative-math",
        "reciprocal-math", "no-signed-zeros",  "fp-contract=fa",
        "fp-contract=on",  "fmad=true",        "ftz=true",
        "prec-div=false",  "prec-sqrt=false",  "relaxed-math",
        "mad-enable",      "denorms-are-zero", "single-precision-constant",
    };
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (strstr(option, parts[i]) && strncmp(option, "-fno-fast", 9) != 0 &&
            strncmp(option, "-D", 2) != 0)
            return true;
    return false;
}

hst_status hst_compiler_options(const hst_program *program, hst_device_kind kind, const char *given,
                                hst_bytes *all, hst_error *error)
{
    /* gcc vectorises a large loop only if it may first take out the tests that do not change. */
    static const char *const own[] = {
        [HST_DEVICE_CPU] = "-ffp-contract=off -fno-trapping-math --param=max-unswitch-insns=1000",
        [HST_DEVICE_CUDA] = "--fmad=false",
        [HST_DEVICE_OPENCL] = "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt",
    };
    hst_words split = {0};
    hst_status status = hst_words_split(&split, given, error);
    for (size_t i = 0; status == HST_OK && i < split.count; i++)
        if (program->checks != HST_CHECKS_NONE && changes_arithmetic(split.items[i]))
            status = HST_FAIL(error, HST_INVALID,
                              "the option %s changes what arithmetic means, which would void the "
                              "checks and proofs; it is allowed only with the checks switched off",
                              split.items[i]);
    hst_words_free(&split);
    HST_TRY(status);
    /* NVRTC refuses to be told twice. */
    bool has_choice = given && kind == HST_DEVICE_CUDA && strstr(given, "fmad");
    if (!hst_bytes_print(all, "%s %s", has_choice ? "" : own[kind], given ? given : ""))
        return HST_FAIL_MEMORY(error, "the compiler's options");
    return HST_OK;
}

hst_status hst_stage_check_doubles(const hst_stage *stage, hst_device *device, hst_error *error)
{
    const hst_nest_analysis *nests = stage->program->analysis.stages[stage->function->id].nests;
    for (int nest = 0; nest < stage->function->nest_count; nest++) {
        const hst_ir_position *use = nests[nest].traits.double_use;
        if (!use || hst_device_limits_of(device)->has_f64)
            continue;
        char message[256];
        char text[HST_MESSAGE_SIZE];
        hst_format(message, sizeof message,
                   "%s has no double, which this needs; write float, 1.0f and sqrtf instead",
                   device->name);
        hst_ir_position_describe(*use, "error", message, text, sizeof text);
        return HST_FAIL(error, HST_UNSUPPORTED, "%s", text);
    }
    return HST_OK;
}

hst_status hst_program_translate(hst_program *program, const char *options, hst_error *error)
{
    const hst_device_limits *limits = hst_device_limits_of(program->device);
    for (size_t i = 0; i < program->stage_count; i++)
        HST_TRY(hst_stage_check_doubles(&program->stages[i], program->device, error));
    HST_TRY(hst_compiler_options(program, limits->kind, options, &program->options, error));
    if (limits->kind != HST_DEVICE_CPU && limits->max_threads < HST_EMIT_THREADS &&
        !hst_bytes_print(&program->options, " -DHST_THREADS=%d", limits->max_threads))
        return HST_FAIL_MEMORY(error, "the compiler's options");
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

static hst_status copy_list(const char *const *list, hst_words *split, hst_error *error)
{
    for (; list && *list; list++)
        HST_TRY(hst_words_add(split, *list, error));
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

static hst_status build(hst_program *program, const char *path, const char *text,
                        const hst_program_options *given, hst_error *error)
{
    hst_program_options options = {0};
    if (given)
        HST_TRY(hst_options_read(given, &options, sizeof options, "hst_program_options", error));
    if ((unsigned)options.checks > HST_CHECKS_PROVED)
        return HST_FAIL(error, HST_INVALID, "%d is no hst_checks", (int)options.checks);
    program->checks = options.checks;
    HST_TRY(copy_list(options.defines, &program->defines, error));
    HST_TRY(copy_list(options.include_folders, &program->include_folders, error));
    HST_TRY(parse(program, path, text, &options, error));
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
    return hst_program_finish(program, source ? build(*program, NULL, source, options, error)
                                              : HST_FAIL_NULL(error, "the source"));
}

hst_status hst_program_build_file(hst_device *device, const char *path,
                                  const hst_program_options *options, hst_program **program,
                                  hst_error *error)
{
    HST_TRY(hst_program_start(device, program, error));
    return hst_program_finish(program, path ? build(*program, path, NULL, options, error)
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
