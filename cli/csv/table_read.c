/* Reads the rows of a CSV file, once a sample has shown how it is laid out. */
#include "csv/table.h"

#include "base/memory.h"
#include "base/size.h"
#include "base/words.h"
#include "csv/notation.h"
#include "csv/stack.h"
#include "csv/values.h"
#include "support/report.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct reader {
    const reading *how;
    decoder text;
    csv_records records;
    csv_sample sample;
    csv_header header;
    csv_columns columns;
    csv_values *series;
    int64_t filled_rows; /* up to the last line that is not blank */
    int64_t footer_line; /* the first of the notes and totals below the data, or 0 */
    char footer[48];
    table *result;
    int64_t value_capacity;
    int64_t row_capacity;
} reader;

static bool repeats_header(const reader *r)
{
    if (!r->header.line || csv_record_filled(&r->records) != r->header.count)
        return false;
    for (int64_t i = 0; i < r->header.count; i++) {
        const char *text = r->records.cells[i].text;
        const char *unmarked = hst_word_after(text, "\xef\xbb\xbf");
        if (strcmp(unmarked ? unmarked : text, r->header.names[i]) != 0)
            return false;
    }
    return true;
}

/* As a row of dashes is. */
static bool is_all_missing(const reader *r)
{
    for (int64_t i = 0; i < r->records.count; i++)
        if (!text_is_missing(r->records.cells[i].text, r->how))
            return false;
    return true;
}

/* A row of totals, or a note, which has no number or date. */
static bool is_footer(const reader *r)
{
    const csv_records *record = &r->records;
    bool has_dates = csv_columns_are_dated(&r->columns);
    const char *first = record->cells[0].text;
    if (r->columns.roles.is_index && record->count >= r->header.count)
        return false;
    bool is_dated =
        has_dates &&
        hst_text_is_timestamp(csv_record_text(record, r->columns.roles.times[HST_PART_LEAD]));
    if (is_dated || (r->header.count > 1 && text_names_totals(first)))
        return !is_dated;
    bool has_text = false;
    for (int64_t i = 0; i < record->count; i++) {
        const char *text = record->cells[i].text;
        if (text_is_missing(text, r->how))
            continue;
        if (isdigit((unsigned char)*text) || notation_evidence(text) != NOT_A_NUMBER)
            return false;
        has_text = true;
    }
    return has_text && (has_dates || record->count < r->header.count || *first == '`');
}

static hst_status check_width(const reader *r, int64_t filled, hst_error *error)
{
    int64_t needed = r->header.count;
    int64_t found = hst_max(filled, hst_min(r->records.count, needed));
    if (found == needed)
        return HST_OK;
    const char *advice = "";
    if (found > needed && r->records.delimiter == ',')
        advice = needed == 1 ? "; give --decimal comma if that is its decimal mark"
                             : "; a cell with a comma in it needs quotes";
    else if (r->records.delimiter == ' ')
        advice = "; as spaces separate the cells, one that is empty or has a space needs quotes";
    return HST_FAIL(error, HST_INVALID,
                    "%s, line %" PRId64 ": the row has %" PRId64 " cell%s, and %s %" PRId64 "%s%s",
                    r->result->file, r->records.line, found, found == 1 ? "" : "s",
                    r->header.line ? "the header names" : "the others have", needed, advice,
                    r->filled_rows == 0 ? "; --skip-rows, --header and --delimiter set the layout"
                                        : "");
}

static hst_status make_room_for_row(reader *r, hst_error *error)
{
    table *t = r->result;
    int64_t *lines =
        hst_grow(t->lines, &r->row_capacity, t->row_count + 1, sizeof *lines, "the rows", error);
    if (!lines)
        return HST_OUT_OF_MEMORY;
    t->lines = lines;
    double *values =
        hst_grow(t->values, &r->value_capacity, (t->row_count + 1) * r->columns.series_count,
                 sizeof *values, "the values", error);
    if (!values)
        return HST_OUT_OF_MEMORY;
    t->values = values;
    return HST_OK;
}

/* The file's column for a part of the time or for the key, or NO_COLUMN. */
static int64_t text_column_index(const hst_roles *roles, int text)
{
    return text == KEY_COLUMN ? roles->key : roles->times[text];
}

/* An empty key is the one above it, as under a merged cell. */
static hst_status read_texts(reader *r, hst_error *error)
{
    table *t = r->result;
    for (int i = 0; i <= KEY_COLUMN; i++) {
        if (!t->texts[i].name)
            continue;
        const char *text = csv_record_text(&r->records, text_column_index(&t->roles, i));
        if (i == KEY_COLUMN && !*text && t->row_count > 0)
            text = text_column_cell(&t->texts[i], t->row_count - 1);
        if (i == HST_PART_LEAD && !t->roles.is_index && !isdigit((unsigned char)*text) &&
            text_is_missing(text, r->how))
            text = "";
        HST_TRY(text_column_add(&t->texts[i], t->row_count, text, error));
    }
    return HST_OK;
}

static hst_status add_row(reader *r, hst_error *error)
{
    table *t = r->result;
    HST_TRY(make_room_for_row(r, error));
    t->lines[t->row_count] = r->records.line;
    HST_TRY(read_texts(r, error));
    double *values = t->values + t->row_count * r->columns.series_count;
    for (int64_t series = 0; series < r->columns.series_count; series++)
        HST_TRY(csv_values_read(&r->series[series], &r->records, &values[series], error));
    t->row_count++;
    return HST_OK;
}

static hst_status read_record(reader *r, hst_error *error)
{
    const csv_records *record = &r->records;
    int64_t filled = csv_record_filled(record);
    bool is_blank = csv_record_is_blank(record);
    /* In a file of one column, a blank line is how a missing value looks. */
    bool is_keyed = r->result->label_name || r->columns.roles.key != NO_COLUMN;
    if (is_keyed || r->footer_line ? filled == 0 : is_blank && r->header.count > 1)
        return HST_OK;
    const char *lead = csv_record_text(record, hst_max(0, r->columns.roles.times[HST_PART_LEAD]));
    bool starts_with_number = isdigit((unsigned char)lead[*lead == '-']);
    if (!starts_with_number && csv_columns_are_dated(&r->columns) && is_all_missing(r))
        return HST_OK;
    if (r->filled_rows > 0 && !starts_with_number) {
        if (repeats_header(r))
            return HST_OK;
        if (is_footer(r)) {
            if (!r->footer_line)
                snprintf(r->footer, sizeof r->footer, "%s", record->cells[0].text);
            r->footer_line = r->footer_line ? r->footer_line : record->line;
            return HST_OK;
        }
    }
    if (r->footer_line)
        return HST_FAIL(
            error, HST_INVALID,
            "%s, line %" PRId64 ": '%s' is not a row of data, but more follow it; give "
            "--last-line %" PRId64 " to end above it, or --skip-rows %" PRId64 " to start below it",
            r->result->file, r->footer_line, r->footer, r->footer_line - 1, r->footer_line);
    HST_TRY(check_width(r, filled, error));
    HST_TRY(add_row(r, error));
    if (!is_blank)
        r->filled_rows = r->result->row_count;
    return HST_OK;
}

static hst_status check_for_numbers(const reader *r, hst_error *error)
{
    for (int64_t series = 0; series < r->columns.series_count; series++)
        if (r->series[series].has_number)
            return HST_OK;
    for (int64_t series = 0; series < r->columns.series_count; series++)
        if (r->series[series].text_line)
            return csv_values_refuse(&r->series[series], error);
    return HST_FAIL(error, HST_INVALID, "%s has no values%s", r->result->file,
                    r->how->columns.count > 0 ? " in the chosen columns"
                    : r->columns.series_count == 0
                        ? " beside its dates; --date-column none reads those"
                        : "");
}

/* Copies the names into the table, leaving out the columns of text. */
static hst_status keep_series(reader *r, hst_error *error)
{
    table *t = r->result;
    int64_t count = r->columns.series_count;
    t->names = hst_zeroed(count, sizeof *t->names, "column names", error);
    t->styles = hst_zeroed(count, sizeof *t->styles, "the columns", error);
    if (!t->names || !t->styles)
        return HST_OUT_OF_MEMORY;
    for (int64_t series = 0; series < count; series++) {
        if (r->series[series].text_line)
            continue;
        t->styles[t->series_count] =
            (number_style){r->series[series].mark, r->series[series].has_percent};
        t->names[t->series_count] = strdup(r->series[series].name);
        if (!t->names[t->series_count++])
            return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for column names");
    }
    int64_t kept = 0;
    for (int64_t row = 0; t->series_count < count && row < t->row_count; row++)
        for (int64_t series = 0; series < count; series++)
            if (!r->series[series].text_line)
                t->values[kept++] = t->values[row * count + series];
    return HST_OK;
}

static void report_guesses(const reader *r)
{
    const char *file = r->result->file;
    const csv_header *header = &r->header;
    if (header->passed_count > 0)
        notice("%s, line %" PRId64 ": passing over %" PRId64 " line%s of text above the data", file,
               header->passed_line, header->passed_count, header->passed_count == 1 ? "" : "s");
    if (!header->line && r->how->header == HEADER_AUTO)
        notice("%s has no header, so line %" PRId64 " is read as data", file, header->first_line);
    if (header->is_comment && r->how->header == HEADER_AUTO)
        notice("%s, line %" PRId64 ": taking the comment for the header; if it is not, give "
               "--skip-rows %" PRId64,
               file, header->line, header->first_line - 1);
    if (!r->how->stacks && table_may_stack(r->result))
        notice("%s: each month or quarter is read as a yearly series; --stack joins them into one",
               file);
    if (r->footer_line)
        notice("%s, line %" PRId64 ": passing over '%s' and what follows, below the data", file,
               r->footer_line, r->footer);
    for (int64_t i = 0; i < r->columns.series_count; i++)
        if (r->series[i].text_line)
            notice("%s: column '%s' is left out, as it holds text ('%s' on line %" PRId64 ")", file,
                   r->series[i].name, r->series[i].text, r->series[i].text_line);
    for (int64_t i = 0; r->how->columns.count == 0 && i < header->count; i++)
        if (r->columns.each[i] == HST_ROLE_OTHER && header->names[i][0])
            notice(
                "%s: column '%s' is left out, as a time, an index or a key; --column can choose it",
                file, header->names[i]);
}

static hst_status name_texts(const reader *r, hst_error *error)
{
    table *t = r->result;
    hst_bytes label = {0};
    bool has_memory = true;
    t->roles = r->columns.roles;
    for (int i = 0; i <= KEY_COLUMN; i++) {
        if (text_column_index(&t->roles, i) == NO_COLUMN)
            continue;
        const char *name = r->header.names[text_column_index(&t->roles, i)];
        has_memory &= (t->texts[i].name = strdup(name)) != NULL;
        if (i != KEY_COLUMN)
            has_memory &= hst_bytes_print(&label, "%s%s", label.size > 0 && *name ? " " : "", name);
    }
    t->label_name = label.data;
    return has_memory ? HST_OK : HST_FAIL_MEMORY(error, "column names");
}

static hst_status find_layout(reader *r, input *in, hst_error *error)
{
    HST_TRY(decoder_open(&r->text, in, r->how->encoding, error));
    HST_TRY(csv_records_skip_to(&r->records, r->how->skipped_lines, error));
    HST_TRY(csv_sample_read(&r->records, r->how, &r->sample, error));
    HST_TRY(csv_header_find(&r->sample, r->how, &r->header, error));
    HST_TRY(csv_columns_choose(&r->sample, &r->header, r->how, &r->columns, error));
    r->series = hst_zeroed(r->columns.series_count, sizeof *r->series, "the columns", error);
    if (!r->series)
        return HST_OUT_OF_MEMORY;
    csv_values_start(&r->sample, &r->header, &r->columns, r->how, r->series);
    csv_sample_free(&r->sample);
    HST_TRY(name_texts(r, error));
    return csv_records_skip_to(&r->records, (uint64_t)r->header.first_line - 1, error);
}

static hst_status read_table(reader *r, input *in, hst_error *error)
{
    HST_TRY(find_layout(r, in, error));
    HST_TRY(csv_records_next(&r->records, error));
    while (r->records.count > 0) {
        HST_TRY(read_record(r, error));
        HST_TRY(csv_records_next(&r->records, error));
    }
    r->result->row_count = r->filled_rows;
    HST_TRY(check_for_numbers(r, error));
    HST_TRY(keep_series(r, error));
    report_guesses(r);
    return r->how->stacks ? table_stack(r->result, &r->header, error) : HST_OK;
}

hst_status table_read(input *in, const reading *how, table *result, hst_error *error)
{
    *result = (table){.file = in->name};
    reader r = {.how = how, .result = result};
    r.records.from = &r.text;
    hst_status status = read_table(&r, in, error);
    free(r.series);
    csv_columns_free(&r.columns);
    csv_header_free(&r.header);
    csv_sample_free(&r.sample);
    csv_records_free(&r.records);
    decoder_close(&r.text);
    return status;
}
