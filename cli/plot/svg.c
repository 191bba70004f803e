#include "plot/svg.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_MARKUP = 512 };

hst_status svg_flush(svg *to)
{
    if (to->status == HST_OK)
        to->status = output_write(to->out, to->buffer, to->used, to->error);
    to->used = 0;
    return to->status;
}

void svg_put(svg *to, const char *format, ...)
{
    if (to->used + MAX_MARKUP > sizeof to->buffer)
        svg_flush(to);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->buffer + to->used, MAX_MARKUP, format, arguments);
    va_end(arguments);
    to->used += strlen(to->buffer + to->used);
}

static void put_character(svg *to, const char *bytes, int size, int32_t code)
{
    bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
    if (code == '\t' || code == '\n' || code == '\r')
        svg_put(to, " ");
    else if (is_control || code == 0xfffe || code == 0xffff)
        svg_put(to, "\xef\xbf\xbd");
    else if (code < 0x80 && strchr("<>&\"'", code))
        svg_put(to, "&#%d;", (int)code);
    else
        svg_put(to, "%.*s", size, bytes);
}

void svg_text(svg *to, double x, double y, const char *attributes, const char *text,
              int64_t max_length)
{
    if (!text)
        return;
    svg_put(to, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    int64_t length = hst_utf8_length(text);
    int64_t cut_start = length > max_length ? (max_length - 1) / 2 : length;
    int64_t cut_end = length - max_length / 2;
    for (int64_t i = 0; *text; i++) {
        int size = 0;
        int32_t code = hst_utf8_decode(text, &size);
        if (i == cut_start)
            svg_put(to, "\xe2\x80\xa6");
        else if (i < cut_start || i >= cut_end)
            put_character(to, text, size, code);
        text += size;
    }
    svg_put(to, "</text>\n");
}
