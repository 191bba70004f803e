/* The header that embeds a program's image and has a typed wrapper for each stage. An array's role,
 * type and rank are a struct type, since C only warns of a wrong pointer. */
#include "base/error.h"
#include "stage/image.h"

#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 128, BYTES_PER_LINE = 24 };

typedef struct header {
    hst_bytes *text;
    bool has_memory;
    char prefix[NAME_SIZE];
    char guard[NAME_SIZE];
} header;

#define PRINT(out, ...) \
    ((out)->has_memory = (out)->has_memory && hst_bytes_print((out)->text, __VA_ARGS__))

static hst_status choose_prefix(header *out, const char *given, const char *path, hst_error *error)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    const char *stem = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    int length = (int)(strrchr(stem, '.') ? (size_t)(strrchr(stem, '.') - stem) : strlen(stem));
    bool fits = given ? hst_format(out->prefix, NAME_SIZE, "%s", given)
                      : hst_format(out->prefix, NAME_SIZE, "%.*s", length, stem);
    for (size_t i = 0; out->prefix[i]; i++) {
        fits &= !given || strchr(letters, out->prefix[i]);
        if (!strchr(letters, out->prefix[i]))
            out->prefix[i] = '_';
        char letter = out->prefix[i];
        out->guard[i] = (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
    }
    if (!fits || !out->prefix[0] || (out->prefix[0] >= '0' && out->prefix[0] <= '9'))
        return HST_FAIL(error, HST_INVALID, "'%s' cannot begin a name in C; give another prefix",
                        given ? given : out->prefix);
    return HST_OK;
}

static const char *view_name(const hst_stage_parameter *array, char name[NAME_SIZE])
{
    hst_format(name, NAME_SIZE, "hst_%s_%s_%dd", array->role == HST_ROLE_INPUT ? "in" : "out",
               hst_dtype_name(array->dtype), array->rank);
    return name;
}

static void print_constructor(header *out, const hst_stage_parameter *array, bool is_host)
{
    char name[NAME_SIZE];
    view_name(array, name);
    if (is_host)
        PRINT(out, "static inline %s %s_host(%s%s *data", name, name,
              array->role == HST_ROLE_INPUT ? "const " : "", hst_ir_dtype_spelling(array->dtype));
    else
        PRINT(out, "static inline %s %s_buffer(hst_buffer *buffer", name, name);
    for (int axis = 0; axis < array->rank; axis++)
        PRINT(out, ", int64_t extent%d", axis);
    PRINT(out, ")\n{\n    %s typed = {%s(hst_dtype)%d, 1, 1)};\n    typed.view.rank = %d;\n", name,
          is_host ? "hst_array_matrix((void *)data, NULL, " : "hst_buffer_matrix(buffer, ",
          (int)array->dtype, array->rank);
    for (int axis = array->rank; axis-- > 0;) {
        PRINT(out, "    typed.view.shape[%d] = extent%d;\n    typed.view.strides[%d] = ", axis,
              axis, axis);
        if (axis == array->rank - 1)
            PRINT(out, "1;\n");
        else
            PRINT(out, "typed.view.strides[%d] * extent%d;\n", axis + 1, axis + 1);
    }
    PRINT(out, "    return typed;\n}\n\n");
}

static void print_view(header *out, const hst_stage_parameter *array)
{
    char name[NAME_SIZE];
    char guard[NAME_SIZE];
    hst_format(guard, sizeof guard, "HST_HAS_%s\n", view_name(array, name));
    if (!out->has_memory || strstr(out->text->data, guard))
        return;
    PRINT(out, "#ifndef %s#define %stypedef struct %s {\n    hst_array view;\n} %s;\n\n", guard,
          guard, name, name);
    print_constructor(out, array, false);
    print_constructor(out, array, true);
    const char *type = hst_ir_dtype_spelling(array->dtype);
    PRINT(out,
          "#ifndef __cplusplus\n#define %s_host(data, ...) \\\n    %s_host(_Generic((data), %s *: "
          "(data)",
          name, name, type);
    if (array->role == HST_ROLE_INPUT)
        PRINT(out, ", const %s *: (data)", type);
    PRINT(out, "), __VA_ARGS__)\n#endif\n#endif\n\n");
}

/* The names get an underscore, which keeps them from ours and from C++'s. */
static void print_parameters(header *out, const hst_stage *stage, bool with_types)
{
    for (int id = 0; id < stage->function->parameter_count; id++) {
        const hst_stage_parameter *parameter = &stage->parameters[id];
        char name[NAME_SIZE];
        if (with_types)
            PRINT(out, "\n    %s %s_,",
                  parameter->rank ? view_name(parameter, name)
                                  : hst_ir_dtype_spelling(parameter->dtype),
                  parameter->name);
        else
            PRINT(out, " %s_,", parameter->name);
    }
}

static void print_wrappers(header *out, const hst_stage *stage)
{
    const char *name = stage->function->name;
    PRINT(out, "/* Makes a call of %s, with its arguments bound, which the caller frees.\n", name);
    for (int id = 0; id < stage->function->parameter_count; id++)
        PRINT(out, " *     %s\n", stage->parameters[id].declaration);
    PRINT(out, " */\nstatic inline hst_status %s_%s_call(\n    const hst_program *program,",
          out->prefix, name);
    print_parameters(out, stage, true);
    PRINT(out,
          "\n    hst_call **call, hst_error *error)\n{\n    const hst_stage *stage = NULL;\n"
          "    *call = NULL;\n"
          "    hst_status status = hst_program_stage(program, \"%s\", &stage, error);\n"
          "    if (status == HST_OK)\n        status = hst_call_create(stage, call, error);\n",
          name);
    for (int id = 0; id < stage->function->parameter_count; id++) {
        const hst_stage_parameter *parameter = &stage->parameters[id];
        const char *kind = hst_ir_is_signed(parameter->dtype) ? "integer" : "unsigned";
        if (hst_ir_is_float(parameter->dtype))
            kind = "real";
        PRINT(out,
              "    if (status == HST_OK)\n"
              "        status = hst_call_set_%s(*call, \"%s\", %s%s_%s, error);\n",
              parameter->rank ? "array" : kind, parameter->name, parameter->rank ? "&" : "",
              parameter->name, parameter->rank ? ".view" : "");
    }
    PRINT(out,
          "    if (status != HST_OK) {\n        hst_call_free(*call);\n        *call = NULL;\n"
          "    }\n    return status;\n}\n\n/* Runs %s, and waits for it. */\n"
          "static inline hst_status %s_%s_run(\n    const hst_program *program,",
          name, out->prefix, name);
    print_parameters(out, stage, true);
    PRINT(out,
          "\n    hst_error *error)\n{\n    hst_call *call = NULL;\n"
          "    hst_status status = %s_%s_call(program,",
          out->prefix, name);
    print_parameters(out, stage, false);
    PRINT(out, " &call, error);\n    if (status == HST_OK)\n"
               "        status = hst_call_launch(call, NULL, error);\n    hst_call_free(call);\n"
               "    return status;\n}\n\n");
}

static void print_header(header *out, const hst_program *program, const hst_bytes *image,
                         const char *omissions)
{
    PRINT(out,
          "/* Emitted by hurstle from Stage C. One source file must define %s_STAGES_DEFINE_IMAGE\n"
          " * before it includes this.%s%s */\n#ifndef %s_STAGES_H\n#define %s_STAGES_H\n\n"
          "#include <hurstle.h>\n\nHST_BEGIN_DECLS\n\n"
          "extern const unsigned char %s_stages_image[%zu];\n\n"
          "/* The caller frees the program. */\n"
          "static inline hst_status %s_stages_load(hst_device *device, hst_program **program,\n"
          "    hst_error *error)\n{\n"
          "    return hst_program_load(device, %s_stages_image, %zu, program, error);\n}\n\n",
          out->guard, omissions ? " " : "", omissions ? omissions : "", out->guard, out->guard,
          out->prefix, image->size, out->prefix, out->prefix, image->size);
    for (size_t i = 0; i < program->stage_count; i++) {
        const hst_stage *stage = &program->stages[i];
        for (int id = 0; id < stage->function->parameter_count; id++)
            if (stage->parameters[id].rank > 0)
                print_view(out, &stage->parameters[id]);
        print_wrappers(out, stage);
    }
    PRINT(out, "#ifdef %s_STAGES_DEFINE_IMAGE\nconst unsigned char %s_stages_image[%zu] = {",
          out->guard, out->prefix, image->size);
    for (size_t i = 0; i < image->size; i += BYTES_PER_LINE) {
        char line[4 * BYTES_PER_LINE + 1];
        int length = 0;
        for (size_t k = i; k < image->size && k < i + BYTES_PER_LINE; k++)
            length += snprintf(line + length, sizeof line - (size_t)length, "%d,",
                               (unsigned char)image->data[k]);
        PRINT(out, "\n%.*s", length, line);
    }
    PRINT(out, "\n};\n#endif\n\nHST_END_DECLS\n\n#endif\n");
}

hst_status hst_program_write_header(const hst_program *program, const hst_emit_options *options,
                                    hst_bytes *text, hst_error *error)
{
    header out = {.text = text, .has_memory = true};
    HST_TRY(choose_prefix(&out, options->prefix, program->ir->files[0]->name, error));
    hst_bytes image = {0};
    hst_bytes omissions = {0};
    hst_status status = hst_program_pack(program, options, &image, &omissions, error);
    if (status == HST_OK)
        print_header(&out, program, &image, omissions.data);
    hst_bytes_free(&image);
    hst_bytes_free(&omissions);
    return out.has_memory ? status : HST_FAIL_MEMORY(error, "the header");
}
