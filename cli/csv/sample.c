/* The delimiter is the one that turns most of the text into numbers and dates, in rows of one
 * length. Counting delimiters instead would be misled by decimal commas and by spaces in dates. */
#include "csv/sample.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "csv/notation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TRIAL_ROWS = 400, TRIAL_MIN_ROWS = 8, TRIAL_CELLS = 1 << 14 };
/* Judging the layout visits every column of every row, whether the row reaches it or not. */
enum { RAGGED_MAX_CELLS = 1 << 24, RAGGED_RATIO = 8 };

static cell_kind kind_of(const char *text, const reading *how)
{
    if (text_is_missing(text, how))
        return CELL_MISSING;
    double value = 0;
    const char *currency = NULL;
    if (notation_parse(text, MARK_POINT, &value, &currency) ||
        notation_parse(text, MARK_COMMA, &value, &currency))
        return CELL_NUMBER;
    /* A comma may part a date's fields, but at its end it is a delimiter that was not split at. */
    bool ends_in_comma = *text && text[strlen(text) - 1] == ',';
    return !ends_in_comma && hst_text_is_timestamp(text) ? CELL_TIMESTAMP : CELL_TEXT;
}

static hst_status add_row(csv_sample *sample, const reading *how, hst_error *error)
{
    const csv_records *record = &sample->text;
    sample_row *rows = hst_grow(sample->rows, &sample->row_capacity, sample->row_count + 1,
                                sizeof *rows, "the first lines", error);
    if (!rows)
        return HST_OUT_OF_MEMORY;
    sample->rows = rows;
    sample_cell *cells =
        hst_grow(sample->cells, &sample->cell_capacity, sample->cell_count + record->count,
                 sizeof *cells, "the first lines", error);
    if (!cells)
        return HST_OUT_OF_MEMORY;
    sample->cells = cells;
    sample_row *row = &rows[sample->row_count++];
    *row =
        (sample_row){record->line, sample->cell_count, record->count, csv_record_filled(record), 0};
    for (int64_t i = 0; i < record->count; i++) {
        const csv_cell *cell = &record->cells[i];
        cell_kind kind = kind_of(cell->text, how);
        cells[sample->cell_count++] = (sample_cell){cell->text, kind, cell->quoted};
        if (kind == CELL_NUMBER || kind == CELL_TIMESTAMP)
            row->data_bytes += (int64_t)cell->length + 1;
    }
    return HST_OK;
}

static hst_status find_width(csv_sample *sample, hst_error *error)
{
    int64_t widest = 0;
    for (int64_t row = 0; row < sample->row_count; row++)
        widest = hst_max(widest, sample->rows[row].count);
    int64_t *bytes = hst_zeroed(widest + 1, sizeof *bytes, "the first lines", error);
    if (!bytes)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 0; i < sample->row_count; i++) {
        const sample_row *row = &sample->rows[i];
        bytes[row->count] += row->data_bytes;
        if (row->filled > 0 && bytes[row->count] >= sample->data_bytes) {
            sample->width = row->count;
            sample->data_bytes = bytes[row->count];
        }
    }
    free(bytes);
    return HST_OK;
}

static hst_status check_raggedness(const csv_sample *sample, hst_error *error)
{
    sample_row widest = {0};
    for (int64_t row = 0; row < sample->row_count; row++)
        if (sample->rows[row].count > widest.count)
            widest = sample->rows[row];
    int64_t cells = sample->row_count * widest.count;
    if (cells <= RAGGED_MAX_CELLS || cells <= RAGGED_RATIO * sample->cell_count)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID,
                    "%s, line %" PRId64 ": the row has %" PRId64 " cells, and the %" PRId64
                    " lines around it have far fewer; --skip-rows and --delimiter set the layout",
                    sample->text.from->in->name, widest.line, widest.count, sample->row_count - 1);
}

static hst_status find_kinds(csv_sample *sample, hst_error *error)
{
    sample->kinds = hst_zeroed(sample->width, sizeof *sample->kinds, "the columns", error);
    if (!sample->kinds)
        return HST_OUT_OF_MEMORY;
    for (int64_t column = 0; column < sample->width; column++) {
        int64_t counts[CELL_KINDS] = {0};
        for (int64_t row = 0; row < sample->row_count; row++)
            if (sample->rows[row].count == sample->width && sample->rows[row].data_bytes > 0)
                counts[csv_sample_cell(sample, row, column).kind]++;
        counts[CELL_MISSING] = 0;
        for (cell_kind kind = CELL_NUMBER; kind < CELL_KINDS; kind++)
            if (counts[kind] > counts[sample->kinds[column]])
                sample->kinds[column] = kind;
    }
    return HST_OK;
}

static hst_status take_sample(csv_records *records, const reading *how, char delimiter,
                              bool is_trial, csv_sample *sample, hst_error *error)
{
    csv_sample_free(sample);
    HST_TRY(csv_records_preview(records, &sample->text, error));
    sample->text.delimiter = delimiter;
    while (csv_records_next(&sample->text, &sample->fault) == HST_OK && sample->text.count > 0) {
        HST_TRY(add_row(sample, how, error));
        if (is_trial &&
            sample->row_count >= (sample->cell_count > TRIAL_CELLS ? TRIAL_MIN_ROWS : TRIAL_ROWS))
            break;
    }
    /* Only a fault of the text is sure to be met again. Another must not shorten the sample. */
    if (sample->fault.status != HST_OK && sample->fault.status != HST_INVALID)
        return HST_FAIL(error, sample->fault.status, "%s", sample->fault.message);
    return find_width(sample, error);
}

/* Whether a row of names, as wide as the data, comes before any data. */
static bool has_names(const csv_sample *sample)
{
    for (int64_t row = 0; row < sample->row_count; row++) {
        if (sample->rows[row].count != sample->width)
            continue;
        for (int64_t column = 0; column < sample->width; column++)
            if (csv_sample_cell(sample, row, column).kind == CELL_TEXT)
                return true;
        if (sample->rows[row].data_bytes > 0)
            return !csv_sample_cell(sample, row, 0).text[0];
    }
    return false;
}

/* 1,5 on every line, under no header of two names, may be one column or two. */
static hst_status check_for_one_column(csv_records *records, const reading *how, csv_sample *sample,
                                       hst_error *error)
{
    char delimiter = records->delimiter;
    HST_TRY(take_sample(records, how, delimiter, true, sample, error));
    if (has_names(sample))
        return HST_OK;
    int64_t split_bytes = sample->data_bytes;
    HST_TRY(take_sample(records, how, '\0', true, sample, error));
    int64_t example = -1;
    for (int64_t row = sample->row_count - 1; row >= 0; row--) {
        sample_cell cell = csv_sample_cell(sample, row, 0);
        if (cell.kind == CELL_TIMESTAMP)
            return HST_OK;
        if (cell.kind == CELL_NUMBER && strchr(cell.text, delimiter))
            example = row;
    }
    if (example < 0 || sample->data_bytes < split_bytes)
        return HST_OK;
    if (how->decimal != MARK_AUTO) {
        records->delimiter = '\0';
        return HST_OK;
    }
    const char *text = csv_sample_cell(sample, example, 0).text;
    mark_evidence evidence = notation_evidence(text);
    return HST_FAIL(error, HST_INVALID,
                    "%s, line %" PRId64
                    ": '%.40s' may be one number or several cells; give --decimal "
                    "%s if it is one, or else --delimiter %s",
                    records->from->in->name, sample->rows[example].line, text,
                    evidence == FITS_UNALIKE ? "point or comma"
                    : evidence == FITS_COMMA ? "comma"
                                             : "point",
                    delimiter == ',' ? "comma" : "space");
}

static hst_status find_delimiter(csv_records *records, const reading *how, csv_sample *sample,
                                 hst_error *error)
{
    int64_t max_bytes = 0;
    bool is_one_column = true;
    /* Of two that do equally well, the earlier is less likely to be a part of a cell. */
    for (const char *delimiter = "\t;|, "; *delimiter; delimiter++) {
        HST_TRY(take_sample(records, how, *delimiter, true, sample, error));
        if (sample->width > 1 && sample->data_bytes > max_bytes) {
            max_bytes = sample->data_bytes;
            records->delimiter = *delimiter;
        }
        is_one_column &= *delimiter != ',' || sample->width < 2;
    }
    if (max_bytes == 0)
        records->delimiter = is_one_column && how->decimal == MARK_COMMA ? '\0' : ',';
    else if (records->delimiter == ',' || records->delimiter == ' ')
        HST_TRY(check_for_one_column(records, how, sample, error));
    return HST_OK;
}

hst_status csv_sample_read(csv_records *records, const reading *how, csv_sample *sample,
                           hst_error *error)
{
    *sample = (csv_sample){0};
    records->last_line = (uint64_t)how->last_line;
    if (how->delimiter)
        records->delimiter = READING_DELIMITERS[how->delimiter - 1];
    else
        HST_TRY(find_delimiter(records, how, sample, error));
    HST_TRY(take_sample(records, how, records->delimiter, false, sample, error));
    HST_TRY(check_raggedness(sample, error));
    return find_kinds(sample, error);
}

void csv_sample_free(csv_sample *sample)
{
    free(sample->kinds);
    free(sample->cells);
    free(sample->rows);
    csv_records_free(&sample->text);
    *sample = (csv_sample){0};
}

sample_cell csv_sample_cell(const csv_sample *sample, int64_t row, int64_t column)
{
    if (column >= sample->rows[row].count)
        return (sample_cell){"", CELL_MISSING, false};
    return sample->cells[sample->rows[row].first + column];
}
