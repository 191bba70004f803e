#include "formats/csv_records.h"

#include "allocate.h"
#include "report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { READ_SIZE = 1 << 18 };

/* A pass over one record. The text ends in a NUL, and is not changed until the record is whole. */
typedef struct scan {
    char *at;
    const char *end;
    int64_t line;
    bool starved; /* the record may go on in text that is not read yet */
} scan;

static bool is_space(char c)
{
    return c == ' ' || c == '\t';
}

static bool ends_cell(char c)
{
    return (unsigned char)c <= ',' && (c == ',' || c == '\n' || c == '\r' || c == '\0');
}

static hst_status refuse(const csv_records *records, int64_t line, const char *cause,
                         hst_error *error)
{
    return FAIL(error, HST_INVALID, "%s, line %" PRId64 ": %s", records->in->name, line, cause);
}

/* Keeps the unread text, and reads at least as much again, so that rescanning stays linear. */
static hst_status refill(csv_records *records, hst_error *error)
{
    int64_t kept = records->end - records->start;
    int64_t wanted = greater(kept, READ_SIZE);
    char *buffer = memory_grow(records->buffer, &records->capacity, kept + wanted + 1, 1,
                               "a line of CSV", error);
    if (!buffer)
        return HST_OUT_OF_MEMORY;
    records->buffer = buffer;
    memmove(buffer, buffer + records->start, (size_t)kept);
    bool at_start = records->in->position == 0;
    size_t count = 0;
    TRY(input_read(records->in, buffer + kept, (size_t)wanted, &count, error));
    records->end = kept + (int64_t)count;
    records->ended = (int64_t)count < wanted;
    buffer[records->end] = '\0';
    bool has_byte_order_mark = at_start && strncmp(buffer, "\xef\xbb\xbf", 3) == 0;
    records->start = has_byte_order_mark ? 3 : 0;
    return HST_OK;
}

static hst_status scan_quoted(const csv_records *records, scan *s, csv_cell *cell, hst_error *error)
{
    int64_t first_line = s->line;
    char *at = s->at + 1;
    for (; *at && (*at != '"' || at[1] == '"'); at += *at == '"' ? 2 : 1)
        s->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    *cell = (csv_cell){s->at + 1, (size_t)(at - s->at - 1), true};
    if (at == s->end && records->ended)
        return refuse(records, first_line, "a quote is opened and never closed", error);
    at += *at == '"';
    while (is_space(*at))
        at++;
    s->at = at;
    if (!ends_cell(*at))
        return refuse(records, first_line, "a cell goes on after its closing quote", error);
    return HST_OK;
}

static hst_status scan_cell(csv_records *records, scan *s, hst_error *error)
{
    if (records->count == records->cell_capacity) {
        csv_cell *cells = memory_grow(records->cells, &records->cell_capacity, records->count + 1,
                                      sizeof *cells, "a line of CSV", error);
        if (!cells)
            return HST_OUT_OF_MEMORY;
        records->cells = cells;
    }
    csv_cell *cell = &records->cells[records->count++];
    while (is_space(*s->at))
        s->at++;
    if (*s->at == '"')
        return scan_quoted(records, s, cell, error);
    char *at = s->at;
    while (!ends_cell(*at))
        at++;
    *cell = (csv_cell){s->at, (size_t)(at - s->at), false};
    s->at = at;
    return HST_OK;
}

static hst_status scan_record(csv_records *records, scan *s, hst_error *error)
{
    *s = (scan){records->buffer + records->start, records->buffer + records->end,
                records->lines_read + 1, false};
    records->line = s->line;
    records->count = 0;
    if (s->at == s->end && records->ended)
        return HST_OK;
    TRY(scan_cell(records, s, error));
    while (*s->at == ',') {
        s->at++;
        TRY(scan_cell(records, s, error));
    }
    if (*s->at == '\0' && s->at < s->end)
        return refuse(records, s->line, "there is a zero byte, so this is not UTF-8 text", error);
    s->at += *s->at == '\r';
    s->at += *s->at == '\n';
    s->starved = s->at == s->end && !records->ended;
    return HST_OK;
}

/* Takes off doubled quotes and outer spaces, and ends the text with a NUL. */
static void finish_cell(csv_cell *cell)
{
    if (cell->quoted) {
        size_t length = 0;
        for (size_t i = 0; i < cell->length; i += cell->text[i] == '"' ? 2 : 1)
            if (length > 0 || !is_space(cell->text[i]))
                cell->text[length++] = cell->text[i];
        cell->length = length;
    }
    while (cell->length > 0 && is_space(cell->text[cell->length - 1]))
        cell->length--;
    cell->text[cell->length] = '\0';
}

hst_status csv_records_next(csv_records *records, hst_error *error)
{
    scan s = {.starved = !records->buffer};
    do {
        if (s.starved)
            TRY(refill(records, error));
        TRY(scan_record(records, &s, error));
    } while (s.starved);
    records->start = s.at - records->buffer;
    records->lines_read = s.line;
    for (int64_t i = 0; i < records->count; i++)
        finish_cell(&records->cells[i]);
    return HST_OK;
}

void csv_records_free(csv_records *records)
{
    free(records->cells);
    free(records->buffer);
    *records = (csv_records){0};
}

bool csv_record_is_blank(const csv_records *records)
{
    return records->count == 1 && records->cells[0].length == 0 && !records->cells[0].quoted;
}
