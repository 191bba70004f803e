/* The image of a program that was compiled ahead of time.
 *
 * It is a list of records, each a tag, a 0, a size in decimal, a 0, that many bytes and a 0. It
 * holds the source's files, which loading parses again for the launch conditions; which checks are
 * kept; and code: a shared object for each vector level, and PTX and perhaps a cubin, each with
 * narrow and with wide indices. An OpenCL driver is given source, which is all that every one of
 * them takes. A release that would emit other code builds the source again. */
#include "stage/image.h"

#include "base/context.h"
#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"
#include "device/cpu/cpu.h"
#include "lang/parse.h"

#include <stdlib.h>
#include <string.h>

enum { TAG_SIZE = 32 };

#define FORMAT_NAME "hurstle stages "
static const char format_tag[] = FORMAT_NAME "1";

static hst_status put(hst_bytes *image, const char *tag, const void *data, size_t size,
                      hst_error *error)
{
    if (hst_bytes_print(image, "%s%c%zu%c", tag, 0, size, 0) &&
        hst_bytes_append(image, size ? data : "", size) && hst_bytes_append(image, "", 1))
        return HST_OK;
    return HST_FAIL_MEMORY(error, "a program's image");
}

static hst_status put_text(hst_bytes *image, const char *tag, const char *text, hst_error *error)
{
    return put(image, tag, text, text ? strlen(text) : 0, error);
}

static const char *tag_of(const char *group, const char *item, char tag[TAG_SIZE])
{
    hst_format(tag, TAG_SIZE, "%s %s", group, item);
    return tag;
}

static hst_status pack_source(const hst_program *program, hst_bytes *image, hst_error *error)
{
    const hst_ir_program *ir = program->ir;
    HST_TRY(put_text(image, format_tag, hst_version(), error));
    for (int i = 0; i < ir->file_count; i++) {
        if (ir->files[i]->is_built_in)
            continue;
        HST_TRY(put_text(image, "file", ir->files[i]->name, error));
        HST_TRY(put(image, "text", ir->files[i]->text, ir->files[i]->size, error));
    }
    for (size_t i = 0; i < program->defines.count; i++)
        HST_TRY(put_text(image, "define", program->defines.items[i], error));
    for (size_t i = 0; i < program->include_folders.count; i++)
        HST_TRY(put_text(image, "folder", program->include_folders.items[i], error));
    HST_TRY(put(image, "kept", program->kept, hst_kept_size(ir), error));
    if (program->checks == HST_CHECKS_NONE)
        HST_TRY(put_text(image, "unchecked", "", error));
    HST_TRY(put_text(image, "warnings", program->warnings.data, error));
    HST_TRY(put_text(image, "report", program->report.data, error));
    hst_digest digest;
    HST_TRY(hst_emit_fingerprint(&program->analysis, &digest, error));
    return put(image, "fingerprint", &digest, sizeof digest, error);
}

static hst_status pack_cpu(const hst_program *program, const hst_emit_options *options,
                           hst_bytes *image, hst_error *error)
{
#if defined(__x86_64__)
    const hst_level highest = HST_LEVEL_AVX512;
#else
    const hst_level highest = HST_LEVEL_BASELINE;
#endif
    hst_bytes source = {0};
    hst_bytes flags = {0};
    hst_status status =
        hst_compiler_options(program, HST_DEVICE_CPU, options->cpu_options, &flags, error);
    if (status == HST_OK)
        status = hst_emit_source(&program->analysis, HST_DEVICE_CPU, &source, error);
    for (hst_level level = HST_LEVEL_BASELINE; status == HST_OK && level <= highest; level++) {
        hst_bytes code = {0};
        char tag[TAG_SIZE];
        status = hst_cpu_compile(level, source.data, flags.data, &code, error);
        if (status == HST_OK)
            status =
                put(image, tag_of("cpu", hst_level_name(level), tag), code.data, code.size, error);
        hst_bytes_free(&code);
    }
    hst_bytes_free(&source);
    hst_bytes_free(&flags);
    return status;
}

static hst_status pack_cuda(const hst_program *program, const hst_emit_options *options,
                            hst_bytes *image, hst_error *error)
{
    for (int is_ptx = options->architecture == 0; is_ptx < 2; is_ptx++) {
        for (int is_wide = 0; is_wide < 2; is_wide++) {
            hst_bytes code = {0};
            char tag[TAG_SIZE];
            tag_of(is_ptx ? "ptx" : "cubin", is_wide ? "wide" : "narrow", tag);
            hst_status status =
                hst_program_compile_cuda(program, options, is_ptx, is_wide, &code, error);
            if (status == HST_OK)
                status = put(image, tag, code.data, code.size, error);
            hst_bytes_free(&code);
            HST_TRY(status);
        }
    }
    return HST_OK;
}

hst_status hst_program_pack(const hst_program *program, const hst_emit_options *options,
                            hst_bytes *image, hst_bytes *omissions, hst_error *error)
{
    HST_TRY(pack_source(program, image, error));
    const char *const options_of[] = {[HST_DEVICE_CPU] = options->cpu_options,
                                      [HST_DEVICE_CUDA] = options->cuda_options,
                                      [HST_DEVICE_OPENCL] = options->opencl_options};
    for (hst_device_kind kind = HST_DEVICE_CPU; kind <= HST_DEVICE_OPENCL; kind++) {
        char tag[TAG_SIZE];
        hst_bytes flags = {0};
        const char *given = options_of[kind];
        hst_status status = hst_compiler_options(program, kind, given, &flags, error);
        hst_bytes_free(&flags);
        HST_TRY(status);
        HST_TRY(put_text(image, tag_of("options", hst_device_kind_name(kind), tag), given, error));
    }
    HST_TRY(pack_cpu(program, options, image, error));
    hst_error failure;
    hst_status status = pack_cuda(program, options, image, &failure);
    /* Naming an architecture asks for CUDA code; else it is left out where there is no NVRTC. */
    if (status != HST_OK && (status != HST_UNSUPPORTED || options->architecture != 0))
        return HST_FAIL(error, status, "%s", failure.message);
    if (status != HST_OK && !hst_bytes_print(omissions, "It has no CUDA code, for lack of NVRTC."))
        return HST_FAIL_MEMORY(error, "a program's image");
    return put_text(image, "end", "", error);
}

/* ---- Loading ---- */

typedef struct record {
    const char *data; /* NULL if there is none */
    size_t size;
} record;

/* Takes the next record of that tag off the front of `rest`. */
static record take(record *rest, const char *tag)
{
    while (rest->size > 0) {
        const char *end = rest->data + rest->size;
        const char *name = rest->data;
        const char *digits = memchr(name, 0, rest->size);
        const char *data = digits ? memchr(digits + 1, 0, (size_t)(end - digits - 1)) : NULL;
        int64_t size = 0;
        if (!data || !hst_parse_count(digits + 1, &size) || size >= end - ++data || data[size] != 0)
            break;
        *rest = (record){data + size + 1, (size_t)(end - data - size - 1)};
        if (strcmp(name, tag) == 0)
            return (record){data, (size_t)size};
    }
    return (record){0};
}

static record find(record image, const char *tag)
{
    return take(&image, tag);
}

static hst_status find_all(record image, const char *tag, hst_argv *split, hst_error *error)
{
    for (record found; (found = take(&image, tag)).data;)
        HST_TRY(hst_argv_add(split, found.data, error));
    return HST_OK;
}

static hst_status parse_again(hst_program *program, record image, hst_error *error)
{
    HST_TRY(find_all(image, "define", &program->defines, error));
    HST_TRY(find_all(image, "folder", &program->include_folders, error));
    size_t count = 0;
    for (record rest = image; take(&rest, "text").data;)
        count++;
    hst_ir_file *files = calloc(count + 1, sizeof *files);
    if (!files)
        return HST_FAIL_MEMORY(error, "a program");
    record rest = image;
    size_t found = 0;
    for (; found < count; found++) {
        const char *name = take(&rest, "file").data;
        record text = take(&rest, "text");
        if (!name || !text.data)
            break;
        files[found] = (hst_ir_file){.name = name, .text = text.data, .size = text.size};
    }
    const hst_ir_source source = {
        .path = files[0].name,
        .text = found ? files[0].text : "",
        .defines = (const char *const *)program->defines.items,
        .define_count = program->defines.count,
        .include_folders = (const char *const *)program->include_folders.items,
        .include_folder_count = program->include_folders.count,
        .files = files,
        .file_count = found,
    };
    hst_status status = hst_ir_parse(&source, &program->ir, error);
    free(files);
    return status;
}

static bool copy_text(record text, hst_bytes *copy)
{
    return text.size == 0 || hst_bytes_append(copy, text.data, text.size);
}

static hst_status check_format(record image, hst_error *error)
{
    size_t length = sizeof FORMAT_NAME - 1;
    bool is_named = image.size > length && memcmp(image.data, FORMAT_NAME, length) == 0 &&
                    memchr(image.data, 0, image.size);
    if (is_named && strcmp(image.data, format_tag) != 0)
        return HST_FAIL(error, HST_UNSUPPORTED,
                        "this image of stages is of version %.20s, and this release reads %s; "
                        "upgrade hurstle",
                        image.data + length, format_tag + length);
    if (!find(image, format_tag).data || find(image, "fingerprint").size != sizeof(hst_digest) ||
        !find(image, "end").data)
        return HST_FAIL(error, HST_INVALID, "this is not the whole image of a program of stages");
    return HST_OK;
}

/* `fits` says whether the image's code is what this release would emit. */
static hst_status unpack_source(hst_program *program, record image, bool *fits, hst_error *error)
{
    HST_TRY(check_format(image, error));
    HST_TRY(parse_again(program, image, error));
    record kept = find(image, "kept");
    size_t count = hst_kept_size(program->ir);
    program->checks = find(image, "unchecked").data ? HST_CHECKS_NONE : HST_CHECKS_UNPROVED;
    program->kept = calloc(count + 1, sizeof *program->kept);
    if (!program->kept || !copy_text(find(image, "warnings"), &program->warnings) ||
        !copy_text(find(image, "report"), &program->report))
        return HST_FAIL_MEMORY(error, "a program");
    for (size_t id = 0; id < count && id < kept.size; id++)
        program->kept[id] = kept.data[id] != 0;
    HST_TRY(hst_program_list_stages(program, error));
    hst_digest digest;
    HST_TRY(hst_emit_fingerprint(&program->analysis, &digest, error));
    const char *stored = find(image, "fingerprint").data;
    *fits = kept.size == count && stored && memcmp(&digest, stored, sizeof digest) == 0;
    return HST_OK;
}

/* HST_UNSUPPORTED, with no message, if the image has no such code. */
static hst_status load_code(hst_program *program, record image, const char *group, const char *item,
                            hst_error *error)
{
    char tag[TAG_SIZE];
    record code = find(image, tag_of(group, item, tag));
    if (!code.data)
        return HST_UNSUPPORTED;
    HST_TRY(hst_module_load(program->device, code.data, code.size, &program->modules[0], error));
    if (!copy_text(find(image, tag_of(group, "wide", tag)), &program->wide_image))
        return HST_FAIL_MEMORY(error, "a program");
    return HST_OK;
}

static hst_status translate(hst_program *program, record image, hst_error *error)
{
    char tag[TAG_SIZE];
    tag_of("options", hst_device_kind_name(program->device->limits.kind), tag);
    return hst_program_translate(program, find(image, tag).data, error);
}

static hst_status unpack(hst_program *program, record image, bool *fits, hst_error *error)
{
    HST_TRY(unpack_source(program, image, fits, error));
    if (!*fits || !program->device)
        return HST_OK;
    hst_device_kind kind = program->device->limits.kind;
    HST_TRY(translate(program, image, error));
    hst_error first = {0};
    hst_status status = HST_UNSUPPORTED;
    if (kind == HST_DEVICE_CPU)
        status = load_code(program, image, "cpu", hst_level_name(hst_cpu_level()), &first);
    if (kind == HST_DEVICE_CUDA)
        status = load_code(program, image, "cubin", "narrow", &first);
    if (kind == HST_DEVICE_CUDA && !program->modules[0])
        status = load_code(program, image, "ptx", "narrow", &first);
    if (status == HST_OK)
        return HST_OK;
    hst_module *module = NULL;
    status = hst_program_module(program, false, &module, error);
    if (status != HST_OK && error && first.message[0])
        hst_error_set(error, status, "%s; and the code cannot be compiled again: %s", first.message,
                      error->message);
    return status;
}

/* The checks may now be numbered otherwise, so what was proved of them cannot be trusted. */
static hst_status build_again(hst_program *program, record image, hst_error *error)
{
    HST_TRY(parse_again(program, image, error));
    program->checks = find(image, "unchecked").data ? HST_CHECKS_NONE : HST_CHECKS_ALL;
    HST_TRY(hst_program_choose_checks(program, NULL, error));
    HST_TRY(hst_program_list_stages(program, error));
    char cause[HST_PATH_SIZE];
    hst_format(cause, sizeof cause, "the code that hurstle %.40s compiled does not fit hurstle %s",
               find(image, format_tag).data, hst_version());
    const char *file = program->ir->files[0]->name;
    if (!copy_text(find(image, "warnings"), &program->warnings) ||
        !hst_bytes_print(&program->warnings,
                         "%s: warning: %s, so it is built from its source, with no proofs; "
                         "compile it again\n",
                         file, cause))
        return HST_FAIL_MEMORY(error, "a program");
    if (!program->device)
        return HST_OK;
    HST_TRY(translate(program, image, error));
    hst_module *module = NULL;
    hst_status status = hst_program_module(program, false, &module, error);
    if (status != HST_OK && error)
        hst_error_set(error, status, "%s: %s, and it cannot be compiled again: %s", file, cause,
                      error->message);
    return status;
}

typedef struct load_task {
    hst_device *device;
    record image;
    hst_program **program;
} load_task;

static hst_status load(void *arguments, hst_error *error)
{
    const load_task *task = arguments;
    bool fits = false;
    HST_TRY(unpack(*task->program, task->image, &fits, error));
    if (fits)
        return HST_OK;
    hst_program_free(*task->program);
    HST_TRY(hst_program_start(task->device, task->program, error));
    return build_again(*task->program, task->image, error);
}

hst_status hst_program_load(hst_device *device, const void *image, size_t size,
                            hst_program **program, hst_error *error)
{
    HST_TRY(hst_program_start(device, program, error));
    load_task task = {device, {image, size}, program};
    return hst_program_finish(program,
                              image ? hst_call_in_context(HST_IR_STACK_BYTES, load, &task, error)
                                    : HST_FAIL_NULL(error, "the image"));
}
