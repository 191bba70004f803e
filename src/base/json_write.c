#include "base/json_write.h"

#include "base/number.h"
#include "base/utf8.h"

#include <math.h>

/* A byte that is not UTF-8 is written as the character of its number, so that the JSON is valid. */
static void put_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (int size = 0; *text; text += size) {
        int32_t code = hst_utf8_decode(text, &size);
        if (code == '"' || code == '\\')
            fprintf(file, "\\%c", *text);
        else if (code < ' ')
            fprintf(file, "\\u%04x", (unsigned char)*text);
        else
            fwrite(text, 1, (size_t)size, file);
    }
    fputc('"', file);
}

static bool is_in_lines(const hst_json *out)
{
    return out->depth > 0 && out->depth <= 1 + out->inner_lines;
}

static FILE *begin_value(hst_json *out, const char *key)
{
    FILE *file = out->file;
    if (out->needs_comma)
        fputs(is_in_lines(out) ? "," : ", ", file);
    if (is_in_lines(out))
        fprintf(file, "\n%*s", 2 * out->depth, "");
    if (key) {
        put_string(file, key);
        fputs(": ", file);
    }
    out->needs_comma = true;
    return file;
}

void hst_json_open(hst_json *out, const char *key, char bracket)
{
    fputc(bracket, begin_value(out, key));
    out->depth++;
    out->needs_comma = false;
}

void hst_json_close(hst_json *out, char bracket)
{
    FILE *file = out->file;
    if (is_in_lines(out))
        fprintf(file, "\n%*s", 2 * (out->depth - 1), "");
    out->depth--;
    out->needs_comma = true;
    fprintf(file, "%c%s", bracket, out->depth == 0 ? "\n" : "");
}

void hst_json_text(hst_json *out, const char *key, const char *text)
{
    FILE *file = begin_value(out, key);
    if (text)
        put_string(file, text);
    else
        fputs("null", file);
}

void hst_json_number(hst_json *out, const char *key, double number)
{
    char text[HST_NUMBER_SIZE] = "null";
    if (isfinite(number))
        hst_number_format(number, HST_F64, text);
    fputs(text, begin_value(out, key));
}

void hst_json_bool(hst_json *out, const char *key, bool value)
{
    fputs(value ? "true" : "false", begin_value(out, key));
}
