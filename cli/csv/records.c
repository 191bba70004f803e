#include "csv/records.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A preview has a piece of text, or more if that holds few lines. */
enum { PREVIEW_MIN_LINES = 32, PREVIEW_MAX_BYTES = 1 << 24 };

/* A pass over one record. The text ends in a NUL, and is not changed until the record is complete.
 */
typedef struct scan {
    char *at;
    const char *end;
    int64_t line;
    bool needs_more; /* the record may go on in text that is not read yet */
} scan;

static bool is_space(char c, char delimiter)
{
    return c == ' ' || (c == '\t' && delimiter != '\t');
}

static bool ends_line(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

static bool ends_cell(char c, char delimiter)
{
    return c == delimiter ||
           ((unsigned char)c <= '\r' && (ends_line(c) || (c == '\t' && delimiter == ' ')));
}

/* CR CR LF is what text mode on Windows makes of CRLF. */
static int line_end_size(const char *at)
{
    if (at[0] == '\r' && at[1] == '\r' && at[2] == '\n')
        return 3;
    return (at[0] == '\r') + (at[at[0] == '\r'] == '\n');
}

static char *skip_spaces(char *at, char delimiter)
{
    while (is_space(*at, delimiter))
        at++;
    return at;
}

static hst_status refuse(const csv_records *records, int64_t line, const char *cause,
                         hst_error *error)
{
    return HST_FAIL(error, HST_INVALID, "%s, line %" PRId64 ": %s", records->from->in->name, line,
                    cause);
}

static hst_status refuse_bytes(const csv_records *records, const scan *s, hst_error *error)
{
    bool is_undecoded = records->from->met_bad_bytes && s->at + 1 == s->end;
    return HST_FAIL(error, HST_INVALID,
                    "%s, line %" PRId64
                    ": %s not %s text; if it is text, give its --encoding, such as %s",
                    records->from->in->name, s->line,
                    is_undecoded ? "this is" : "there is a zero byte, so this is",
                    records->from->encoding, is_undecoded ? "windows-1252" : "utf-16le");
}

static hst_status check_length(const csv_records *records, int64_t line, int64_t size,
                               hst_error *error)
{
    if (size <= CSV_MAX_LINE)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID,
                    "%s, line %" PRId64
                    ": the row is longer than %d MiB, or a quote is never closed; "
                    "NPY takes more",
                    records->from->in->name, line, CSV_MAX_LINE >> 20);
}

/* Keeps the unread text, and reads as much again, so that rescanning stays linear, but stops soon
 * after the longest line. */
static hst_status refill(csv_records *records, hst_error *error)
{
    bool at_start = !records->buffer;
    int64_t kept = records->end - records->start;
    if (!at_start)
        memmove(records->buffer, records->buffer + records->start, (size_t)kept);
    records->start = 0;
    records->end = kept;
    do {
        const char *piece = NULL;
        size_t size = 0;
        HST_TRY(decoder_next(records->from, &piece, &size, error));
        char *buffer = hst_grow(records->buffer, &records->capacity,
                                records->end + (int64_t)size + 1, 1, "a line of CSV", error);
        if (!buffer)
            return HST_OUT_OF_MEMORY;
        records->buffer = buffer;
        memcpy(buffer + records->end, piece, size);
        records->end += (int64_t)size;
        buffer[records->end] = '\0';
        records->ended = size == 0;
    } while (!records->ended && records->end < kept + hst_min(kept, CSV_MAX_LINE / 4));
    if (at_start && strncmp(records->buffer, "\xef\xbb\xbf", 3) == 0)
        records->start = 3;
    return HST_OK;
}

static hst_status scan_quoted(const csv_records *records, scan *s, csv_cell *cell, hst_error *error)
{
    int64_t first_line = s->line;
    char *at = s->at + 1;
    for (; *at && (*at != '"' || at[1] == '"'); at += *at == '"' ? 2 : 1)
        s->line += line_end_size(at) == 1;
    *cell = (csv_cell){s->at + 1, (size_t)(at - s->at - 1), true};
    if (at == s->end && records->ended)
        return refuse(records, first_line, "a quote is opened and never closed", error);
    at += *at == '"';
    s->at = records->delimiter == ' ' ? at : skip_spaces(at, records->delimiter);
    if (!ends_cell(*s->at, records->delimiter))
        return refuse(records, first_line, "a cell goes on after its closing quote", error);
    return HST_OK;
}

static hst_status scan_cell(csv_records *records, scan *s, hst_error *error)
{
    if (records->count == records->cell_capacity) {
        if (records->count == CSV_MAX_CELLS)
            return HST_FAIL(error, HST_INVALID,
                            "%s, line %" PRId64 ": the row has more than %d cells; NPY takes more",
                            records->from->in->name, records->line, CSV_MAX_CELLS);
        csv_cell *cells = hst_grow(records->cells, &records->cell_capacity, records->count + 1,
                                   sizeof *cells, "a line of CSV", error);
        if (!cells)
            return HST_OUT_OF_MEMORY;
        records->cells = cells;
        records->cell_capacity = hst_min(records->cell_capacity, CSV_MAX_CELLS);
    }
    csv_cell *cell = &records->cells[records->count++];
    char delimiter = records->delimiter;
    s->at = skip_spaces(s->at, delimiter);
    if (*s->at == '"')
        return scan_quoted(records, s, cell, error);
    char *at = s->at;
    while (!ends_cell(*at, delimiter))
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
    for (;;) {
        HST_TRY(scan_cell(records, s, error));
        if (records->delimiter == ' ')
            s->at = skip_spaces(s->at, ' ');
        if (ends_line(*s->at))
            break;
        s->at += records->delimiter != ' ';
    }
    if (*s->at == '\0' && s->at < s->end)
        return refuse_bytes(records, s, error);
    HST_TRY(check_length(records, records->line, s->at - records->buffer - records->start, error));
    s->at += line_end_size(s->at);
    s->needs_more = s->at + 1 >= s->end && !records->ended;
    return HST_OK;
}

/* Takes off doubled quotes and outer spaces, and ends the text with a NUL. */
static void finish_cell(csv_cell *cell)
{
    if (cell->quoted) {
        size_t length = 0;
        for (size_t i = 0; i < cell->length; i += cell->text[i] == '"' ? 2 : 1)
            if (length > 0 || !is_space(cell->text[i], ' '))
                cell->text[length++] = cell->text[i];
        cell->length = length;
    }
    while (cell->length > 0 && is_space(cell->text[cell->length - 1], ' '))
        cell->length--;
    /* No-break spaces come with tables that are copied from web pages. */
    for (; cell->length >= 2 && memcmp(cell->text, "\xc2\xa0", 2) == 0; cell->length -= 2)
        cell->text += 2;
    while (cell->length >= 2 && memcmp(cell->text + cell->length - 2, "\xc2\xa0", 2) == 0)
        cell->length -= 2;
    cell->text[cell->length] = '\0';
}

hst_status csv_records_next(csv_records *records, hst_error *error)
{
    if (records->last_line && (uint64_t)records->lines_read >= records->last_line) {
        records->count = 0;
        return HST_OK;
    }
    scan s = {.needs_more = !records->buffer};
    do {
        if (s.needs_more)
            HST_TRY(refill(records, error));
        HST_TRY(scan_record(records, &s, error));
    } while (s.needs_more);
    records->start = s.at - records->buffer;
    records->lines_read = s.line;
    for (int64_t i = 0; i < records->count; i++)
        finish_cell(&records->cells[i]);
    return HST_OK;
}

/* Just past the line that starts at `at`, or 0 if it may go on in text that is not read yet. */
static int64_t line_end(const csv_records *records, int64_t at)
{
    const char *text = records->buffer;
    while (at < records->end && text[at] != '\n' && text[at] != '\r')
        at++;
    at += line_end_size(text + at);
    return at + 1 < records->end || records->ended ? at : 0;
}

/* For such a line, whose last bytes may be its ending. */
static hst_status check_unfinished(const csv_records *records, int64_t line, int64_t at,
                                   hst_error *error)
{
    return check_length(records, line, records->end - at - (int64_t)sizeof "\r\r\n", error);
}

hst_status csv_records_skip_to(csv_records *records, uint64_t count, hst_error *error)
{
    while ((uint64_t)records->lines_read < count &&
           !(records->ended && records->start == records->end)) {
        int64_t end = records->buffer ? line_end(records, records->start) : 0;
        if (end == 0) {
            HST_TRY(check_unfinished(records, records->lines_read + 1, records->start, error));
            HST_TRY(refill(records, error));
            continue;
        }
        if (records->from->met_bad_bytes && end == records->end) {
            const scan stuck = {records->buffer + end - 1, records->buffer + end,
                                records->lines_read + 1, false};
            return refuse_bytes(records, &stuck, error);
        }
        records->start = end;
        records->lines_read++;
    }
    return HST_OK;
}

/* Just past the last complete line that has been read. */
static int64_t complete_lines_end(const csv_records *records, int64_t *lines)
{
    int64_t at = records->start;
    for (*lines = 0; at < records->end; ++*lines) {
        int64_t end = line_end(records, at);
        if (end == 0)
            break;
        at = end;
    }
    return at;
}

hst_status csv_records_preview(csv_records *records, csv_records *copy, hst_error *error)
{
    *copy = (csv_records){.from = records->from,
                          .last_line = records->last_line,
                          .lines_read = records->lines_read,
                          .ended = true};
    int64_t size = 0;
    for (;;) {
        int64_t lines = 0;
        size = complete_lines_end(records, &lines) - records->start;
        bool is_enough = lines >= PREVIEW_MIN_LINES ? size >= DECODER_PIECE / 2
                                                    : lines >= 4 && size >= PREVIEW_MAX_BYTES;
        if (records->ended || is_enough)
            break;
        /* The text ends at a zero byte, and a binary file may never end a line. */
        if (records->buffer &&
            (int64_t)strlen(records->buffer + records->start) < records->end - records->start) {
            size = records->end - records->start;
            break;
        }
        HST_TRY(check_unfinished(records, records->lines_read + lines + 1, records->start + size,
                                 error));
        HST_TRY(refill(records, error));
    }
    copy->buffer = hst_zeroed(size + 1, 1, "the first lines", error);
    if (!copy->buffer)
        return HST_OUT_OF_MEMORY;
    memcpy(copy->buffer, records->buffer + records->start, (size_t)size);
    copy->end = size;
    return HST_OK;
}

void csv_records_free(csv_records *records)
{
    free(records->cells);
    free(records->buffer);
    *records = (csv_records){0};
}

hst_status csv_check_names(const char *file, int64_t bytes, hst_error *error)
{
    if (bytes <= CSV_MAX_LINE)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID,
                    "%s: the names of its series take more than %d MiB together", file,
                    CSV_MAX_LINE >> 20);
}

bool csv_record_is_blank(const csv_records *records)
{
    return records->count == 1 && records->cells[0].length == 0 && !records->cells[0].quoted;
}

int64_t csv_record_filled(const csv_records *records)
{
    int64_t count = records->count;
    while (count > 0 && records->cells[count - 1].length == 0)
        count--;
    return count;
}
