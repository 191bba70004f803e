#include "csv/values.h"

#include "base/error.h"
#include "base/number.h"
#include "csv/notation.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static decimal_mark mark_shown(const csv_sample *sample, const csv_header *header, int64_t column)
{
    for (int64_t row = header->first_row; row < sample->row_count; row++) {
        sample_cell cell = csv_sample_cell(sample, row, column);
        if (cell.kind != CELL_NUMBER || !strpbrk(cell.text, ".,"))
            continue;
        mark_evidence evidence = notation_evidence(cell.text);
        if (evidence == FITS_POINT || evidence == FITS_COMMA)
            return (decimal_mark)evidence;
    }
    return MARK_AUTO;
}

void csv_values_start(const csv_sample *sample, const csv_header *header,
                      const csv_columns *columns, const reading *how, csv_values *series)
{
    /* Columns that were not chosen count too, so that --column cannot change a value. */
    bool is_shown[MARK_COMMA + 1] = {false};
    for (int64_t column = 0; column < header->count; column++)
        if (csv_sample_kind(sample, column) == CELL_NUMBER &&
            columns->each[column] != HST_ROLE_TIME)
            is_shown[mark_shown(sample, header, column)] = true;
    decimal_mark of_file = is_shown[MARK_POINT] == is_shown[MARK_COMMA] ? MARK_AUTO
                           : is_shown[MARK_POINT]                       ? MARK_POINT
                                                                        : MARK_COMMA;
    for (int64_t i = 0; i < columns->series_count; i++) {
        int64_t column = columns->series[i];
        decimal_mark mark =
            how->decimal ? (decimal_mark)how->decimal : mark_shown(sample, header, column);
        series[i] = (csv_values){
            .how = how,
            .file = sample->text.from->in->name,
            .name = header->names[column],
            .column = column,
            .has_header = header->line > 0,
            .may_be_key = column == columns->roles.key,
            .mark = mark ? mark : of_file,
            .points_are_ambiguous = sample->text.delimiter == ';' || is_shown[MARK_COMMA],
        };
    }
}

hst_status csv_values_refuse(const csv_values *series, hst_error *error)
{
    mark_evidence evidence = notation_evidence(series->text);
    if (evidence == FITS_POINT || evidence == FITS_COMMA)
        return HST_FAIL(error, HST_INVALID,
                        "%s, line %" PRId64
                        ": '%s' in column '%s' is not a number with a decimal %s, "
                        "as the %s; --decimal sets the mark for the whole file",
                        series->file, series->text_line, series->text, series->name,
                        series->mark == MARK_COMMA ? "comma" : "point",
                        series->how->decimal ? "flag says" : "others are");
    /* Text with a digit, or with a full-width form of one, is no mark of a missing value. */
    if (strpbrk(series->text, "123456789") || strstr(series->text, "\xef\xbc"))
        return HST_FAIL(error, HST_INVALID,
                        "%s, line %" PRId64 ": '%s' in column '%s' is %snot a number; mend it, or "
                        "choose other columns with --column",
                        series->file, series->text_line, series->text, series->name,
                        hst_text_is_timestamp(series->text) ? "a date or time, " : "");
    return HST_FAIL(
        error, HST_INVALID,
        "%s, line %" PRId64 ": '%s' in column '%s' is not a number; give --na '%s' if it "
        "means a missing value, or choose other columns with --column%s",
        series->file, series->text_line, series->text, series->name, series->text,
        series->has_header ? "" : "; if it is a name, --skip-rows passes over the lines above");
}

static bool starts_like_number(const char *text)
{
    const char *first = text;
    while (*first && !isalnum((unsigned char)*first))
        first++;
    return isdigit((unsigned char)*first) && !hst_text_is_timestamp(text);
}

static hst_status note_text(csv_values *series, const char *text, int64_t line, hst_error *error)
{
    if (series->text_line)
        return HST_OK;
    series->text_line = line;
    snprintf(series->text, sizeof series->text, "%s", text);
    bool is_chosen = series->how->columns.count > 0;
    bool is_suspect = !series->may_be_key && starts_like_number(text);
    return is_chosen || is_suspect ? csv_values_refuse(series, error) : HST_OK;
}

static hst_status resolve_mark(csv_values *series, const char *text, int64_t line, hst_error *error)
{
    mark_evidence evidence = notation_evidence(text);
    if (evidence == FITS_UNALIKE && (series->points_are_ambiguous || strchr(text, ',')))
        return HST_FAIL(error, HST_INVALID,
                        "%s, line %" PRId64
                        ": '%.40s' in column '%s' may have decimals or thousands; "
                        "give --decimal point or --decimal comma",
                        series->file, line, text, series->name);
    if (evidence != NOT_A_NUMBER && evidence != FITS_BOTH)
        series->mark = evidence == FITS_COMMA ? MARK_COMMA : MARK_POINT;
    return HST_OK;
}

static bool spells(const csv_values *series, const char *text, double value)
{
    double spelt = NAN;
    const char *currency = NULL;
    return (notation_parse(text, series->mark, &spelt, &currency) ||
            notation_parse(text, MARK_POINT, &spelt, &currency)) &&
           spelt == value;
}

/* Whether --na gives this number, however either is spelt. A percentage matches without its sign.
 */
static bool is_marked_missing(const csv_values *series, const char *text, double value)
{
    const word_list *markers = &series->how->missing_markers;
    for (int64_t i = 0; i < markers->count; i++) {
        char percent[HST_TEXT_SIZE];
        if (spells(series, markers->words[i], value) ||
            (strchr(text, '%') && snprintf(percent, sizeof percent, "%s%%", markers->words[i]) &&
             spells(series, percent, value)))
            return true;
    }
    return false;
}

static hst_status read_formatted(csv_values *series, const char *text, int64_t line, double *value,
                                 hst_error *error)
{
    *value = NAN;
    if (text_is_missing(text, series->how))
        return HST_OK;
    if (series->mark == MARK_AUTO && strpbrk(text, ".,"))
        HST_TRY(resolve_mark(series, text, line, error));
    const char *currency = NULL;
    if (!notation_parse(text, series->mark, value, &currency))
        return note_text(series, text, line, error);
    if (currency && series->currency && currency != series->currency)
        return HST_FAIL(error, HST_INVALID,
                        "%s, line %" PRId64
                        ": '%.40s' in column '%s' is not in %s, as those above are",
                        series->file, line, text, series->name, series->currency);
    series->has_percent |= strchr(text, '%') != NULL;
    series->currency = currency ? currency : series->currency;
    return HST_OK;
}

hst_status csv_values_read(csv_values *series, const csv_records *record, double *value,
                           hst_error *error)
{
    const char *text = csv_record_text(record, series->column);
    if (series->mark != MARK_POINT || !hst_number_parse(text, value))
        HST_TRY(read_formatted(series, text, record->line, value, error));
    if (series->how->missing_markers.count > 0 && is_marked_missing(series, text, *value))
        *value = NAN;
    series->has_number |= !isnan(*value);
    return series->has_number && series->text_line ? csv_values_refuse(series, error) : HST_OK;
}
