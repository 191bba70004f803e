/* Showing a place in the source. */
#include "lang/parse.h"

#include "base/text.h"

#include <string.h>

/* A long line is shown as a window around the column. */
enum { WIDTH = 160, LEAD = 100 };

static const char *find_line(const hst_ir_file *file, int number)
{
    const char *line = file->text;
    for (int i = 1; i < number; i++) {
        const char *end = strchr(line, '\n');
        if (!end)
            return "";
        line = end + 1;
    }
    return line;
}

static bool is_word(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

static bool continues_character(char c)
{
    return (c & 0xC0) == 0x80;
}

void hst_ir_position_describe(hst_ir_position position, const char *label, const char *message,
                              char *text, size_t size)
{
    const char *line = find_line(position.file, position.line);
    const size_t length = strcspn(line, "\r\n");
    const size_t column = (size_t)position.column <= length ? (size_t)position.column - 1 : length;
    size_t start = length > WIDTH && column > LEAD ? column - LEAD : 0;
    size_t end = length < start + WIDTH ? length : start + WIDTH;
    while (start < column && continues_character(line[start]))
        start++;
    while (end > column && continues_character(line[end]))
        end--;

    char shown[WIDTH + 1] = {0};
    char marks[WIDTH + 2] = {0};
    size_t marked = 0;
    for (size_t i = start; i < end; i++) {
        const bool is_control = ((unsigned char)line[i] < ' ' && line[i] != '\t') || line[i] == 127;
        shown[i - start] = line[i];
        if (is_control)
            shown[i - start] = '?';
        if (i < column && !continues_character(line[i]))
            marks[marked++] = line[i] == '\t' ? '\t' : ' ';
    }
    marks[marked++] = '^';
    for (size_t i = column + 1; i < end && is_word(line[column]) && is_word(line[i]); i++)
        marks[marked++] = '~';
    hst_format(text, size, "%s:%d:%d: %s: %s\n%5d | %s%s%s\n      | %s%s", position.file->name,
               position.line, position.column, label, message, position.line, start ? "..." : "",
               shown, end < length ? "..." : "", start ? "   " : "", marks);
}
