#include "lang/emit/writer.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const char hst_source_support[];

struct hst_temp_string {
    hst_temp_string *next;
    char text[];
};

static const char *spell(hst_writer *writer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    hst_temp_string *string = length < 0 ? NULL : malloc(sizeof *string + (size_t)length + 1);
    if (!string) {
        writer->lacks_memory = true;
        return "";
    }
    vsnprintf(string->text, (size_t)length + 1, format, arguments);
    string->next = writer->strings;
    writer->strings = string;
    return string->text;
}

const char *hst_spell(hst_writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = spell(writer, format, arguments);
    va_end(arguments);
    return text;
}

const char *hst_spell_list(hst_writer *writer, const char *list, const char *item)
{
    return list[0] ? hst_spell(writer, "%s, %s", list, item) : item;
}

void hst_writer_free_strings(hst_writer *writer)
{
    while (writer->strings) {
        hst_temp_string *next = writer->strings->next;
        free(writer->strings);
        writer->strings = next;
    }
}

void hst_writer_add(hst_writer *writer, hst_bytes *text, const char *more)
{
    writer->lacks_memory |= !hst_bytes_append(text, more, strlen(more));
}

bool hst_writer_once(hst_writer *writer, const char *key)
{
    const char *marked = hst_spell(writer, "<%s>", key);
    if (writer->written.data && strstr(writer->written.data, marked))
        return false;
    hst_writer_add(writer, &writer->written, marked);
    return !writer->lacks_memory;
}

static const char *find_piece(hst_writer *writer, const char *piece)
{
    const char *kind = hst_device_kind_name(writer->target);
    const char *found =
        strstr(hst_source_support, hst_spell(writer, "piece %s.%s */", piece, kind));
    if (!found)
        found = strstr(hst_source_support, hst_spell(writer, "piece %s */", piece));
    return found ? strchr(found, '\n') + 1 : NULL;
}

static void add_piece(hst_writer *writer, const char *text, const char *type, const char *as_bits)
{
    const char *end = strstr(text, "/* piece ");
    if (!end)
        end = text + strlen(text);
    while (text < end) {
        size_t plain = 0;
        while (text + plain < end && strncmp(text + plain, "TYPE", 4) != 0 &&
               strncmp(text + plain, "UNSIGNED", 8) != 0)
            plain++;
        writer->lacks_memory |= !hst_bytes_append(&writer->support, text, plain);
        text += plain;
        if (text < end) {
            hst_writer_add(writer, &writer->support, *text == 'T' ? type : as_bits);
            text += strlen(*text == 'T' ? "TYPE" : "UNSIGNED");
        }
    }
}

void hst_writer_need(hst_writer *writer, const char *piece)
{
    const char *text = hst_writer_once(writer, piece) ? find_piece(writer, piece) : NULL;
    if (text)
        add_piece(writer, text, "", "");
}

const char *hst_writer_need_typed(hst_writer *writer, const char *piece, hst_dtype dtype)
{
    const char *text = find_piece(writer, piece);
    if (!text)
        return NULL;
    const char *type = hst_spell_dtype(writer, dtype);
    const char *name = hst_spell(writer, "hst_%s_%s", piece, type);
    if (hst_writer_once(writer, name))
        add_piece(writer, text, type, hst_spell(writer, "uint%d_t", hst_ir_bits(dtype)));
    return name;
}

void hst_line(hst_emitter *emitter, const char *format, ...)
{
    hst_writer *writer = emitter->writer;
    va_list arguments;
    va_start(arguments, format);
    const char *line = spell(writer, format, arguments);
    va_end(arguments);
    emitter->depth -= line[0] == '}';
    hst_writer_add(writer, &emitter->text,
                   hst_spell(writer, "%*s%s\n", 4 * emitter->depth, "", line));
    emitter->depth += line[0] && line[strlen(line) - 1] == '{';
    emitter->next.line++;
}

void hst_line_from(hst_emitter *emitter, hst_ir_position position)
{
    hst_writer *writer = emitter->writer;
    bool is_same_file = position.file == emitter->next.file;
    if (!position.file || position.line < 1 ||
        (is_same_file && position.line == emitter->next.line))
        return;
    hst_writer_add(writer, &emitter->text, hst_spell(writer, "#line %d", position.line));
    if (!is_same_file) {
        hst_writer_add(writer, &emitter->text, " \"");
        /* Compilers copy the name into assembly, and not all of them quote it there. */
        for (const char *next = position.file->name; *next; next++) {
            bool is_plain = *next >= ' ' && *next < 0x7F && !strchr("\"\\?#", *next);
            writer->lacks_memory |= !hst_bytes_append(&emitter->text, is_plain ? next : "_", 1);
        }
        hst_writer_add(writer, &emitter->text, "\"");
    }
    hst_writer_add(writer, &emitter->text, "\n");
    emitter->next = position;
}

void hst_emitter_finish(hst_emitter *emitter)
{
    hst_writer *writer = emitter->writer;
    hst_writer_add(writer, &writer->functions, "\n");
    if (emitter->text.data)
        hst_writer_add(writer, &writer->functions, emitter->text.data);
    hst_bytes_free(&emitter->text);
    free(emitter->linear);
}

hst_writer hst_writer_start(hst_device_kind target)
{
    hst_writer writer = {.target = target};
    hst_writer_add(&writer, &writer.support, "/* Emitted by hurstle from Stage C. */\n");
    hst_writer_need(&writer, "start");
    if (target != HST_DEVICE_CPU)
        hst_writer_need(&writer, "gpu");
    return writer;
}

hst_status hst_writer_finish(hst_writer *writer, hst_bytes *source, hst_error *error)
{
    if (writer->functions.data)
        hst_writer_add(writer, &writer->support, writer->functions.data + 1);
    hst_writer_free_strings(writer);
    hst_bytes_free(&writer->functions);
    hst_bytes_free(&writer->written);
    if (writer->lacks_memory)
        hst_bytes_free(&writer->support);
    *source = writer->support;
    return writer->lacks_memory ? HST_FAIL_MEMORY(error, "the emitted code") : HST_OK;
}
