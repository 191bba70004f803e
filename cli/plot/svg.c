#include "plot/svg.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_MARKUP = 512 };

hst_status svg_flush(svg *to)
{
    if (to->status == HST_OK)
        to->status = output_write(to->out, to->buffer, to->used, to->error);
    to->used = 0;
    return to->status;
}

void svg_put(svg *to, const char *format, ...)
{
    if (to->used + LONGEST_MARKUP > sizeof to->buffer)
        svg_flush(to);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->buffer + to->used, LONGEST_MARKUP, format, arguments);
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

void svg_text(svg *to, double x, double y, const char *attributes, const char *text, int64_t most)
{
    if (!text)
        return;
    svg_put(to, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    bool is_cut = hst_utf8_length(text) > most;
    for (int64_t count = is_cut; *text && count < most; count++) {
        int size = 0;
        int32_t code = hst_utf8_decode(text, &size);
        put_character(to, text, size, code);
        text += size;
    }
    svg_put(to, "%s</text>\n", is_cut ? "\xe2\x80\xa6" : "");
}
