/* Finding and reading source files. The standard headers are built in, and the system's are never
 * read. */
#include "lang/front/preprocess.h"

#include "base/error.h"
#include "base/file.h"

#include <limits.h>

extern const char hst_source_stage[];
extern const char hst_source_c_assert[];
extern const char hst_source_c_float[];
extern const char hst_source_c_limits[];
extern const char hst_source_c_math[];
extern const char hst_source_c_stdbool[];
extern const char hst_source_c_stddef[];
extern const char hst_source_c_stdint[];

/* The empty ones are here so that a call of printf or malloc is refused where it is made. */
static const struct {
    const char *name;
    const char *text;
} headers[] = {
    {"hurstle/stage.h", hst_source_stage},
    {"assert.h", hst_source_c_assert},
    {"float.h", hst_source_c_float},
    {"inttypes.h", "#include <stdint.h>"},
    {"limits.h", hst_source_c_limits},
    {"math.h", hst_source_c_math},
    {"stdbool.h", hst_source_c_stdbool},
    {"stddef.h", hst_source_c_stddef},
    {"stdint.h", hst_source_c_stdint},
    {"stdio.h", ""},
    {"stdlib.h", "#include <stddef.h>"},
    {"string.h", ""},
    {"tgmath.h", "#include <math.h>\n#define __HURSTLE_TGMATH__ 1"},
};

enum { HEADER_COUNT = sizeof headers / sizeof headers[0] };

/* The name and the text must last as long as the program. */
static hst_source_file *create(hst_front *front, hst_ir_file ir)
{
    hst_source_file *file = hst_front_keep(front, sizeof *file);
    file->ir = ir;
    file->tokens = hst_lex(front, &file->ir);
    return file;
}

static hst_source_file *add(hst_front *front, hst_ir_file ir)
{
    hst_source_file *file = create(front, ir);
    file->is_once = ir.is_built_in;
    hst_list_add(front, &front->files, file);
    return file;
}

static hst_source_file *find_open(const hst_front *front, const char *name, bool is_built_in)
{
    for (size_t i = 0; i < front->files.count; i++) {
        hst_source_file *file = front->files.items[i];
        if (file->ir.is_built_in == is_built_in && strcmp(file->ir.name, name) == 0)
            return file;
    }
    return NULL;
}

/* `token` is the #include's, or NULL for the main file. */
static void check_size(hst_front *front, const hst_token *token, const char *name, size_t size)
{
    for (size_t i = 0; i < front->files.count; i++) {
        const hst_ir_file *file = front->files.items[i];
        size += file->is_built_in ? 0 : file->size;
    }
    if (size <= HST_MAX_SOURCE_BYTES)
        return;
    if (token)
        hst_refuse(front, token,
                   "with '%s' the source is larger than 1 MiB; pass large tables "
                   "as const arrays instead",
                   name);
    hst_front_escape(front, HST_FAIL(front->error, HST_COMPILE_ERROR,
                                     "%s:1:1: error: the source is larger than 1 MiB; pass large "
                                     "tables as const arrays instead",
                                     name));
}

/* One file may be found by two paths, so #pragma once goes by the text. */
static hst_source_file *add_text(hst_front *front, const char *path, const char *text, size_t size)
{
    hst_source_file *file =
        add(front, (hst_ir_file){hst_name_of(front, path)->text, text, size, false});
    for (size_t i = 0; i + 1 < front->files.count; i++) {
        const hst_source_file *other = front->files.items[i];
        if (other->is_once && other->ir.size == size && !memcmp(other->ir.text, text, size))
            file->is_once = file->was_read = true;
    }
    return file;
}

static hst_source_file *copy_text(hst_front *front, const hst_token *token, const char *path,
                                  const char *text)
{
    const size_t size = strnlen(text, HST_MAX_SOURCE_BYTES + 1);
    check_size(front, token, path, size);
    return add_text(front, path, hst_front_keep_text(front, text, size), size);
}

static hst_source_file *read_file(hst_front *front, const hst_token *token, const char *path,
                                  const hst_file_info *info)
{
    check_size(front, token, path, (size_t)info->bytes);
    char *text = hst_front_keep(front, (size_t)info->bytes + 1);
    hst_bytes bytes = {0};
    hst_error failure;
    if (hst_file_read(path, &bytes, &failure) != HST_OK) {
        if (token && failure.status != HST_OUT_OF_MEMORY)
            hst_refuse(front, token, "%s", failure.message);
        hst_front_escape(front, HST_FAIL(front->error, failure.status, "%s", failure.message));
    }
    const size_t size = bytes.size;
    const bool fits = size <= (size_t)info->bytes;
    if (fits && size > 0)
        memcpy(text, bytes.data, size);
    hst_bytes_free(&bytes);
    if (!fits)
        hst_front_escape(front,
                         HST_FAIL(front->error, HST_IO_ERROR, "%s grew while it was read", path));
    hst_source_file *file = add_text(front, path, text, size);
    /* The lexer has seen any NUL. In a comment it is legal, and must not cut a saved copy short. */
    for (char *next = text; (next += strlen(next)) < text + size;)
        *next = ' ';
    return file;
}

/* NULL if there is no such file. */
static hst_source_file *open_path(hst_front *front, const hst_token *token, const char *path)
{
    const hst_ir_source *source = front->source;
    hst_source_file *known = find_open(front, path, false);
    if (known)
        return known;
    for (size_t i = 0; source->files && i < source->file_count; i++) {
        if (!source->files[i].is_built_in && strcmp(source->files[i].name, path) == 0)
            return copy_text(front, token, path, source->files[i].text);
    }
    hst_file_info info;
    if (source->files || !hst_file_describe(path, &info) || (token && info.is_folder))
        return NULL;
    if (!info.is_regular && token)
        hst_refuse(front, token, "'%s' is not a regular file", path);
    if (!info.is_regular)
        hst_front_escape(front, HST_FAIL(front->error, HST_IO_ERROR,
                                         "cannot read %s: it is not a regular file", path));
    return read_file(front, token, path, &info);
}

hst_source_file *hst_source_open_main(hst_front *front)
{
    const char *path = front->source->path ? front->source->path : "<source>";
    if (front->source->text)
        return copy_text(front, NULL, path, front->source->text);
    hst_source_file *file = open_path(front, NULL, path);
    if (!file)
        hst_front_escape(
            front, HST_FAIL(front->error, HST_IO_ERROR, "cannot read %s: no such file", path));
    return file;
}

hst_source_file *hst_source_open_predefined(hst_front *front)
{
    static const char text[] = "#define __HURSTLE__ 1\n"
                               "#define __STDC__ 1\n"
                               "#define __STDC_VERSION__ 201112L\n"
                               "#define __LINE__\n"
                               "#define __FILE__\n"
                               "#define _Pragma(text)\n"
#if CHAR_MIN == 0
                               "#define __CHAR_UNSIGNED__ 1\n"
#endif
        ;
    return create(front, (hst_ir_file){"<built-in>", text, sizeof text - 1, true});
}

hst_source_file *hst_source_open_define(hst_front *front, const char *definition)
{
    const size_t length = strnlen(definition, HST_MAX_SOURCE_BYTES + 1);
    check_size(front, NULL, "<command line>", length);
    const int name_length = (int)strcspn(definition, "=");
    const size_t size = length + sizeof "#define  1";
    char *text = hst_front_keep(front, size);
    hst_format(text, size, "#define %.*s %s", name_length, definition,
               definition[name_length] ? definition + name_length + 1 : "1");
    text[strcspn(text, "\n")] = 0;
    return create(front, (hst_ir_file){"<command line>", text, strlen(text), false});
}

static hst_source_file *look_in(hst_front *front, const hst_token *token, const char *folder,
                                size_t length, const char *name)
{
    char path[HST_PATH_SIZE];
    const char *slash = length > 0 && folder[length - 1] != '/' ? "/" : "";
    if (length >= sizeof path ||
        !hst_format(path, sizeof path, "%.*s%s%s", (int)length, folder, slash, name))
        return NULL;
    return open_path(front, token, path);
}

static hst_source_file *look_in_folders(hst_front *front, const hst_source_file *from,
                                        const hst_token *token, const char *name, bool is_quoted)
{
    if (name[0] == '/')
        return look_in(front, token, "", 0, name);
    hst_source_file *file = NULL;
    if (is_quoted) {
        const char *slash = strrchr(from->ir.name, '/');
        const size_t length = slash ? (size_t)(slash - from->ir.name) + 1 : 0;
        file = look_in(front, token, from->ir.name, length, name);
    }
    for (size_t i = 0; !file && i < front->source->include_folder_count; i++) {
        const char *folder = front->source->include_folders[i];
        file = look_in(front, token, folder, strlen(folder), name);
    }
    return file;
}

hst_source_file *hst_source_open_include(hst_front *front, const hst_source_file *from,
                                         const hst_token *token, const char *name, bool is_quoted)
{
    hst_spelling spelling = {.typed = name};
    for (int i = 0; i < HEADER_COUNT; i++) {
        hst_spelling_offer(&spelling, headers[i].name);
        if (strcmp(headers[i].name, name) != 0)
            continue;
        hst_source_file *known = find_open(front, name, true);
        const hst_ir_file ir = {headers[i].name, headers[i].text, strlen(headers[i].text), true};
        return known ? known : add(front, ir);
    }
    hst_source_file *file = look_in_folders(front, from, token, name, is_quoted);
    if (file)
        return file;
    if (is_quoted)
        hst_refuse(front, token, "'%s' was not found; name its folder with -I", name);
    if (spelling.hint[0] && spelling.distance == 1)
        hst_refuse(front, token, "'%s' was not found%s", name, spelling.hint);
    hst_refuse(
        front, token,
        "<%s> is not one of Stage C's headers, which are <hurstle/stage.h>, <math.h>, "
        "<tgmath.h>, <stdint.h>, <stdbool.h>, <stddef.h>, <stdlib.h>, <limits.h>, <float.h> and "
        "<assert.h>; for a header of your own, name its folder with -I",
        name);
}
