#include "features/table/time_parts.h"

#include "base/error.h"
#include "base/memory.h"
#include "features/table/column.h"

#include <stdlib.h>

#define DIGITS "0123456789"

enum { ROOM_FOR_A_ROW = HST_TIME_PARTS * (HST_TEXT_SIZE + 4) };

/* The digits of an integer, which may have been kept as a real, as 12.0; otherwise 0. */
static int integer_digits(const char *text)
{
    size_t digits = strspn(text, DIGITS);
    const char *rest = text + digits;
    return rest[*rest == '.' ? 1 + strspn(rest + 1, "0") : 0] ? 0 : (int)digits;
}

/* An integer is padded with zeros to `width`, with a colon between pairs. */
static char *put_padded(char *end, const char *text, int width)
{
    int digits = integer_digits(text);
    if (digits == 0 || digits > width)
        return stpcpy(end, text);
    for (int i = 0; i < width; i++) {
        if (i > 0 && i % 2 == 0)
            *end++ = ':';
        *end++ = (char)(i < width - digits ? '0' : *text++);
    }
    return end;
}

/* Whether a clock without colons is 9, 930 or 93000. */
static int clock_width(const hst_column *clock, int64_t rows)
{
    int width = 2;
    for (int64_t row = 0; clock->type != HST_COLUMN_NONE && row < rows && width < 6; row++) {
        char text[HST_TEXT_SIZE];
        int digits = integer_digits(hst_column_text(clock, row, text));
        long value = digits > 0 ? strtol(text, NULL, 10) : 0;
        width = value > 2400 || digits == 6 ? 6 : value > 25 ? 4 : width;
    }
    return width;
}

static char *put_row(char *end, const hst_column parts[HST_TIME_PARTS], int64_t row, int clock)
{
    static const char *const before[HST_TIME_PARTS] = {"", "Q", "-", "-", " ", " ", ":", ":"};
    char text[HST_TEXT_SIZE];
    int digits = integer_digits(hst_column_text(&parts[HST_PART_LEAD], row, text));
    if (!*text)
        return end;
    end = mempcpy(end, text, digits > 0 ? (size_t)digits : strlen(text));
    for (int part = HST_PART_QUARTER; part < HST_TIME_PARTS; part++) {
        if (parts[part].type == HST_COLUMN_NONE)
            continue;
        const char *cell = hst_column_text(&parts[part], row, text);
        cell += part == HST_PART_QUARTER && (*cell | ' ') == 'q';
        int width = part == HST_PART_QUARTER ? 1 : part == HST_PART_CLOCK ? clock : 2;
        end = put_padded(stpcpy(end, before[part]), cell, width);
        if (part == HST_PART_HOUR ? parts[HST_PART_MINUTE].type == HST_COLUMN_NONE
                                  : part == HST_PART_CLOCK && width == 2 && integer_digits(cell))
            end = stpcpy(end, ":00");
    }
    return end;
}

static const char *joined_text(const void *context, int64_t row, size_t *length)
{
    const hst_joined_times *joined = context;
    *length = (size_t)(joined->offsets[row + 1] - joined->offsets[row]);
    return joined->text + joined->offsets[row];
}

hst_status hst_time_parts_join(const hst_column parts[HST_TIME_PARTS], int64_t rows,
                               hst_joined_times *joined, hst_column *times, hst_error *error)
{
    bool has_others = false;
    for (int part = 0; part < HST_TIME_PARTS; part++) {
        HST_TRY(hst_column_check(&parts[part], error));
        has_others |= part != HST_PART_LEAD && parts[part].type != HST_COLUMN_NONE;
    }
    *times = parts[HST_PART_LEAD];
    if (!has_others || times->type == HST_COLUMN_NONE)
        return HST_OK;
    joined->offsets = hst_zeroed(rows + 1, sizeof *joined->offsets, "the times", error);
    if (!joined->offsets)
        return HST_OUT_OF_MEMORY;
    int clock = clock_width(&parts[HST_PART_CLOCK], rows);
    for (int64_t row = 0, capacity = 0; row < rows; row++) {
        int64_t used = joined->offsets[row];
        char *text =
            hst_grow(joined->text, &capacity, used + ROOM_FOR_A_ROW, 1, "the times", error);
        if (!text)
            return HST_OUT_OF_MEMORY;
        joined->text = text;
        joined->offsets[row + 1] = put_row(text + used, parts, row, clock) - text;
    }
    *times = (hst_column){times->name, HST_COLUMN_TEXT, .text = joined_text, .context = joined};
    return HST_OK;
}
