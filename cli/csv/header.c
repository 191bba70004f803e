/* The data begins at the first row that fits the columns' kinds. Of the rows above it, the names
 * are in the one that looks most like names; titles, details of the export and units are passed
 * over. */
#include "csv/header.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/spelling.h"
#include "base/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NO_ROW = -1, MAX_LAYERS = 4, COMPARED_NAMES = 256, MIN_TABLE_ROWS = 8 };

/* Rows of the sample. The names are in those from `top` to `bottom`. */
typedef struct layout {
    int64_t top;
    int64_t bottom;
    int64_t index_row; /* that only names the first column, or NO_ROW */
    int64_t data;
} layout;

static bool is_time_of_day(const char *text)
{
    return text[strspn(text, "0123456789")] == ':' && hst_text_is_timestamp(text);
}

static const char *text_at(const csv_sample *sample, int64_t row, int64_t column)
{
    return csv_sample_cell(sample, row, column).text;
}

static bool has_kind(const csv_sample *sample, int64_t row, cell_kind kind)
{
    for (int64_t column = 0; column < sample->rows[row].count; column++)
        if (csv_sample_cell(sample, row, column).kind == kind)
            return true;
    return false;
}

/* Whether the cells from `first` on are 0, 1, 2, ..., as pandas names columns. */
static bool counts_from_zero(const csv_sample *sample, int64_t row, int64_t first)
{
    for (int64_t i = first; i < sample->rows[row].count; i++) {
        char name[24];
        snprintf(name, sizeof name, "%" PRId64, i - first);
        if (strcmp(text_at(sample, row, i), name) != 0)
            return false;
    }
    return sample->rows[row].count > 1;
}

static int64_t next_filled(const csv_sample *sample, int64_t row)
{
    while (row < sample->row_count && sample->rows[row].filled == 0)
        row++;
    return row;
}

/* A row of units or formats, such as 10d,8n: all text, over two or more columns of data. */
static bool is_all_text(const csv_sample *sample, int64_t row)
{
    int64_t data_columns = 0;
    for (int64_t column = 0; column < sample->rows[row].filled; column++) {
        if (csv_sample_cell(sample, row, column).kind != CELL_TEXT)
            return false;
        cell_kind kind = csv_sample_kind(sample, column);
        data_columns += kind == CELL_NUMBER || kind == CELL_TIMESTAMP;
    }
    return data_columns >= 2;
}

static bool is_comment(const csv_sample *sample, int64_t row)
{
    sample_cell first = csv_sample_cell(sample, row, 0);
    return first.text[0] == '#' && first.kind == CELL_TEXT && !first.quoted;
}

/* How many cells at the start of a row are only the mark of a comment, as NumPy's header has. */
static int64_t marker_cells(const csv_sample *sample, int64_t row)
{
    return sample->text.delimiter == ' ' && is_comment(sample, row) && !text_at(sample, row, 0)[1];
}

static bool fits_data(const csv_sample *sample, int64_t row)
{
    if (sample->rows[row].filled == 0)
        return true;
    if (is_all_text(sample, row))
        return false;
    for (int64_t column = 0; column < sample->width; column++) {
        sample_cell cell = csv_sample_cell(sample, row, column);
        if (sample->kinds[column] == CELL_TIMESTAMP)
            return cell.kind == CELL_TIMESTAMP || isdigit((unsigned char)cell.text[0]);
    }
    for (int64_t column = 0; column < sample->rows[row].count; column++)
        if (csv_sample_cell(sample, row, column).kind == CELL_TEXT &&
            csv_sample_kind(sample, column) != CELL_TEXT)
            return false;
    return row > next_filled(sample, 0) || *text_at(sample, row, 0) ||
           !counts_from_zero(sample, row, 1);
}

static int64_t find_data(const csv_sample *sample)
{
    for (cell_kind kind = CELL_NUMBER; kind <= CELL_TIMESTAMP; kind++)
        for (int64_t row = 0; row < sample->row_count; row++) {
            bool is_title = sample->rows[row].count == 1 && sample->width > 1;
            if (is_title || !has_kind(sample, row, kind) || !fits_data(sample, row))
                continue;
            while (row > 0 && fits_data(sample, row - 1) &&
                   (sample->rows[row - 1].count > 1 || !has_kind(sample, row - 1, CELL_NUMBER)))
                row--;
            return row;
        }
    return next_filled(sample, 0) + 1;
}

/* A label such as "Source:" starts it, or stands among its words. */
static bool is_prose(const csv_sample *sample, int64_t row)
{
    int64_t cells = sample->text.delimiter == ' ' ? sample->rows[row].filled : 1;
    for (int64_t column = 0; column < cells; column++) {
        const char *text = text_at(sample, row, column);
        const char *sign = strpbrk(text, ":=");
        if (sign && (!sign[1] || strchr(" /", sign[1])))
            return true;
    }
    return false;
}

/* How much a row looks like names; 0 for a title. */
static int64_t header_score(const csv_sample *sample, int64_t row)
{
    const sample_row *r = &sample->rows[row];
    /* A comment's words are names only if there is one for each column. */
    int64_t marker = marker_cells(sample, row);
    if (is_comment(sample, row) && (r->count - marker < sample->width ||
                                    r->filled - marker > sample->width || is_prose(sample, row)))
        return 0;
    bool names_date = false;
    /* The first column often has no name. */
    int64_t points = 1 + (r->filled > 2 && !*text_at(sample, row, 0));
    for (int64_t column = 0; column < r->filled; column++) {
        const char *text = text_at(sample, row, column);
        names_date |= hst_name_is_date(text);
        if (*text && (column == 0 || strcmp(text, text_at(sample, row, column - 1)) != 0))
            points += isdigit((unsigned char)*text) || strchr("([-+`=", *text) ? 1 : 2;
    }
    /* pandas prints one name over the second of two columns. */
    bool may_be_alone =
        sample->width == 1 || names_date ||
        (r->count > 1 && csv_sample_kind(sample, 1) == CELL_MISSING) ||
        (sample->text.delimiter == ' ' && sample->width == 2 && sample->kinds[0] == CELL_TIMESTAMP);
    if (r->filled == 0 || (r->filled == 1 && !may_be_alone))
        return 0;
    bool fits = r->filled - marker <= sample->width && r->count >= sample->width - 1;
    bool is_dated = names_date && r->filled > 1 && !has_kind(sample, row, CELL_TIMESTAMP);
    return points + (2 * fits + is_dated) * (2 * sample->width + 2);
}

static bool is_layer(const csv_sample *sample, int64_t row)
{
    return row >= 0 && sample->rows[row].filled > 1 && sample->rows[row].count == sample->width;
}

static bool has_repeats(const csv_sample *sample, int64_t row)
{
    for (int64_t i = 1; i < hst_min(sample->rows[row].filled, COMPARED_NAMES); i++)
        for (int64_t j = 0; j < i && *text_at(sample, row, i); j++)
            if (strcmp(text_at(sample, row, i), text_at(sample, row, j)) == 0)
                return true;
    return false;
}

/* Not so a comment, a row of formats, or a detail that has a word in place of its date. */
static bool has_values(const csv_sample *sample, int64_t row)
{
    bool has_digits = false;
    bool has_word_for_date = false;
    for (int64_t column = sample->rows[row].count - 1; column >= 0; column--) {
        sample_cell cell = csv_sample_cell(sample, row, column);
        has_digits |= cell.kind == CELL_NUMBER || isdigit((unsigned char)cell.text[0]);
        if (csv_sample_kind(sample, column) == CELL_TIMESTAMP)
            has_word_for_date = cell.kind == CELL_TEXT && !strpbrk(cell.text, "0123456789");
    }
    return has_digits && !has_word_for_date && !is_comment(sample, row) &&
           !is_all_text(sample, row);
}

/* As pandas writes columns of several levels: a row a level, then one with the index's name. */
static bool find_levels(const csv_sample *sample, layout *rows)
{
    int64_t index = rows->data - 1;
    if (index < 1 || sample->rows[index].filled != 1 || !is_layer(sample, index - 1))
        return false;
    int64_t top = index - 1;
    while (index - top < MAX_LAYERS && is_layer(sample, top - 1))
        top--;
    if (top == index - 1 && !hst_name_is_date(text_at(sample, index, 0)))
        return false;
    *rows = (layout){top, index - 1, index, rows->data};
    return true;
}

static layout find_layout(const csv_sample *sample, const reading *how)
{
    int64_t first = next_filled(sample, 0);
    if (how->header == HEADER_YES)
        return (layout){first, first, NO_ROW, first + 1};
    layout rows = {NO_ROW, NO_ROW, NO_ROW, how->header == HEADER_NO ? first : find_data(sample)};
    if (find_levels(sample, &rows))
        return rows;
    int64_t best = 1;
    for (int64_t row = first; row < rows.data; row++)
        if (header_score(sample, row) >= best) {
            best = header_score(sample, row);
            rows.top = rows.bottom = row;
        }
    if (rows.top == NO_ROW) {
        rows.data = next_filled(sample, rows.data);
        return rows;
    }
    /* A row with values below the names is faulty data, which must not be passed over. */
    for (int64_t row = rows.data - 1; row > rows.bottom; row--)
        rows.data = has_values(sample, row) ? row : rows.data;
    if (has_repeats(sample, rows.top) && is_layer(sample, rows.top - 1))
        rows.top--;
    else if (has_repeats(sample, rows.top) && rows.top + 1 < rows.data &&
             is_layer(sample, rows.top + 1))
        rows.bottom++;
    return rows;
}

/* A level that is the same in every column, as one ticker is, tells none from another. */
static bool level_is_needed(const csv_sample *sample, const layout *rows, int64_t row)
{
    if (sample->rows[row].filled == 2 && sample->width == 2)
        return row == rows->top + (hst_words_match(text_at(sample, rows->top, 0), "ticker") &&
                                   rows->bottom > rows->top);
    for (int64_t column = 2; column < sample->rows[row].filled; column++)
        if (strcmp(text_at(sample, row, column), text_at(sample, row, 1)) != 0)
            return true;
    return false;
}

/* Is called for each column in turn. `parts` has what each level gave the one before. */
static char *joined_name(const csv_sample *sample, const layout *rows, const bool *is_needed,
                         int64_t column, const char *parts[MAX_LAYERS])
{
    if (column == 0 && rows->index_row != NO_ROW)
        return strdup(text_at(sample, rows->index_row, 0));
    char *name = strdup("");
    for (int64_t row = rows->top; name && row <= rows->bottom; row++) {
        /* A merged cell of a spreadsheet stands over the empty ones after it. */
        const char *part = text_at(sample, row, column);
        if (!*part && row < rows->bottom && column > 1)
            part = parts[row - rows->top];
        parts[row - rows->top] = part;
        if (!*part || (column > 0 && !is_needed[row - rows->top]))
            continue;
        char *longer = NULL;
        bool appends = *name && column > 0;
        if (asprintf(&longer, "%s%s%s", appends ? name : "", appends ? "_" : "", part) < 0)
            longer = NULL;
        free(name);
        name = longer;
    }
    return name;
}

/* The column that the header has no name for, or NO_COLUMN: the row names that R and pandas print,
 * or the time of day after a date when spaces separate the cells. */
static int64_t find_nameless(const csv_sample *sample, const layout *rows)
{
    int64_t data = next_filled(sample, rows->data);
    if (data == sample->row_count || sample->rows[rows->top].count != sample->width - 1)
        return NO_COLUMN;
    sample_cell name = csv_sample_cell(sample, rows->top, 0);
    sample_cell cell = csv_sample_cell(sample, data, 0);
    bool by_spaces = sample->text.delimiter == ' ';
    if (by_spaces && is_time_of_day(text_at(sample, data, 1)))
        return 1;
    bool starts_count = strcmp(cell.text, "0") == 0 || strcmp(cell.text, "1") == 0;
    bool is_row_name = cell.kind == CELL_TIMESTAMP ? !hst_name_is_date(name.text) : starts_count;
    return is_row_name && (by_spaces || (name.quoted && cell.quoted)) ? 0 : NO_COLUMN;
}

static hst_status read_names(const csv_sample *sample, const layout *rows, csv_header *header,
                             hst_error *error)
{
    bool is_needed[MAX_LAYERS] = {false};
    int needed = 0;
    int64_t count = 0;
    for (int64_t row = rows->top; row <= rows->bottom; row++) {
        count = hst_max(count, sample->rows[row].filled);
        needed += is_needed[row - rows->top] = level_is_needed(sample, rows, row);
    }
    is_needed[0] |= needed == 0;
    header->is_layered = needed > 1;
    int64_t skipped = count > sample->width ? marker_cells(sample, rows->top) : 0;
    int64_t nameless = find_nameless(sample, rows);
    count += (nameless != NO_COLUMN) - skipped;
    header->names = hst_zeroed(count, sizeof *header->names, "column names", error);
    if (!header->names)
        return HST_OUT_OF_MEMORY;
    const char *parts[MAX_LAYERS] = {"", "", "", ""};
    for (int64_t i = 0, column = skipped, bytes = 0; i < count; i++) {
        char *name =
            i == nameless ? strdup("") : joined_name(sample, rows, is_needed, column++, parts);
        if (!name)
            return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for column names");
        if (i == 0 && strncmp(name, "# ", 2) == 0)
            memmove(name, name + 2, strlen(name) - 1);
        header->names[header->count++] = name;
        bytes += (int64_t)strlen(name);
        HST_TRY(csv_check_names(sample->text.from->in->name, bytes, error));
    }
    return HST_OK;
}

static hst_status make_up_names(const csv_sample *sample, int64_t data, csv_header *header,
                                hst_error *error)
{
    int64_t count = 1;
    for (int64_t row = data; row < sample->row_count; row++)
        if (sample->rows[row].count == sample->width)
            count = hst_max(count, sample->rows[row].filled);
    header->names = hst_zeroed(count, sizeof *header->names, "column names", error);
    if (!header->names)
        return HST_OUT_OF_MEMORY;
    for (; header->count < count; header->count++)
        if (asprintf(&header->names[header->count], "column_%" PRId64, header->count + 1) < 0)
            return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for column names");
    return HST_OK;
}

/* What lies above the data is passed over only if it is no table itself. Two columns may be a list
 * of details. */
static hst_status refuse_table_above(const csv_sample *sample, int64_t data, hst_error *error)
{
    for (int64_t row = data - 1, run = 0; row >= 0; row--) {
        bool has_numbers = sample->rows[row].filled > 2 && has_kind(sample, row, CELL_NUMBER) &&
                           sample->rows[row].count == sample->rows[row + (run > 0)].count;
        run = has_numbers && !is_comment(sample, row) ? run + 1 : 0;
        if (run < MIN_TABLE_ROWS)
            continue;
        int64_t last = sample->rows[row + run - 1].line;
        return HST_FAIL(
            error, HST_INVALID,
            "%s, line %" PRId64 ": a table ends here, and the rows below are unlike it; give "
            "--last-line %" PRId64 " to read it, or --skip-rows %" PRId64 " to read those",
            sample->text.from->in->name, last, last, last);
    }
    return HST_OK;
}

hst_status csv_header_find(const csv_sample *sample, const reading *how, csv_header *header,
                           hst_error *error)
{
    *header = (csv_header){0};
    const char *file = sample->text.from->in->name;
    bool is_empty = next_filled(sample, 0) == sample->row_count;
    layout rows = is_empty ? (layout){.data = sample->row_count} : find_layout(sample, how);
    if (rows.data >= sample->row_count && sample->fault.status != HST_OK)
        return HST_FAIL(error, sample->fault.status, "%s", sample->fault.message);
    if (rows.data >= sample->row_count)
        return HST_FAIL(error, HST_INVALID, "%s %s", file,
                        !is_empty            ? "has a header and no rows"
                        : how->skipped_lines ? "has nothing after the lines of --skip-rows"
                                             : "is empty");
    HST_TRY(refuse_table_above(sample, rows.data, error));
    header->first_row = rows.data;
    header->first_line = sample->rows[rows.data].line;
    for (int64_t row = rows.data - 1; row >= 0; row--) {
        bool has_names = (row >= rows.top && row <= rows.bottom) || row == rows.index_row;
        if (!has_names && sample->rows[row].filled > 0 &&
            !hst_word_after(text_at(sample, row, 0), "sep=")) {
            header->passed_line = sample->rows[row].line;
            header->passed_count++;
        }
    }
    if (rows.top != NO_ROW) {
        header->line = sample->rows[rows.top].line;
        header->is_comment = is_comment(sample, rows.top);
        return read_names(sample, &rows, header, error);
    }
    if (how->header == HEADER_AUTO && counts_from_zero(sample, rows.data, 0))
        return HST_FAIL(error, HST_INVALID,
                        "%s, line %" PRId64
                        ": 0,1,... could be names or values; give --header yes if "
                        "they are names, or else --header no",
                        file, header->first_line);
    return make_up_names(sample, rows.data, header, error);
}

void csv_header_free(csv_header *header)
{
    for (int64_t i = 0; i < header->count; i++)
        free(header->names[i]);
    free(header->names);
    *header = (csv_header){0};
}

hst_status csv_header_look_up(const csv_header *header, const char *file, const char *wanted,
                              int64_t *column, hst_error *error)
{
    for (int pass = 0; pass < 2; pass++) {
        int64_t matches = 0;
        for (int64_t i = 0; i < header->count; i++) {
            if (pass == 0 ? strcmp(header->names[i], wanted) == 0
                          : hst_words_match(header->names[i], wanted)) {
                *column = i;
                matches++;
            }
        }
        if (matches > 1)
            return HST_FAIL(error, HST_INVALID,
                            "%s has %" PRId64 " columns named '%s'; give a position instead", file,
                            matches, wanted);
        if (matches == 1)
            return HST_OK;
    }
    uint64_t position = 0;
    if (integer_parse(wanted, &position) && position - 1 < (uint64_t)header->count) {
        *column = (int64_t)position - 1;
        return HST_OK;
    }
    hst_spelling nearest = {.typed = wanted};
    char names[256] = "";
    for (int64_t i = 0; i < header->count; i++) {
        hst_spelling_offer_argument(&nearest, header->names[i]);
        size_t used = strlen(names);
        if (i <= 8)
            snprintf(names + used, sizeof names - used, "%s%.24s", i ? ", " : "",
                     i < 8 ? header->names[i] : "...");
    }
    return HST_FAIL(error, HST_INVALID, "%s has no column '%s' among its %" PRId64 " (%s)%s", file,
                    wanted, header->count, names, nearest.hint);
}
