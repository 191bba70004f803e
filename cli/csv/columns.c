#include "csv/columns.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/words.h"

#include <stdlib.h>
#include <string.h>

/* A column of the sample, as the library reads it. */
typedef struct sample_column {
    const csv_sample *sample;
    int64_t first_row;
    int64_t column;
} sample_column;

bool text_names_totals(const char *text)
{
    static const char *const totals[] = {"total", "totals", "grand total", "sum",    "average",
                                         "mean",  "summe",  "gesamt",      "totale", NULL};
    return hst_word_is_among(text, totals);
}

static hst_status take(csv_columns *columns, const csv_header *header, int64_t column,
                       hst_error *error)
{
    if (columns->each[column])
        return HST_FAIL(error, HST_INVALID, "--column names '%s' twice", header->names[column]);
    columns->each[column] = HST_ROLE_SERIES;
    columns->series[columns->series_count++] = column;
    return HST_OK;
}

/* As Close and AAPL are of Close_AAPL. */
static bool is_level_of(const char *name, const char *level)
{
    const char *rest = hst_word_after(name, level);
    if (rest && *rest == '_')
        return true;
    for (const char *at = strchr(name, '_'); at; at = strchr(at + 1, '_'))
        if (hst_words_match(at + 1, level))
            return true;
    return false;
}

static hst_status take_wanted(const char *file, const csv_header *header, const char *wanted,
                              csv_columns *columns, hst_error *error)
{
    int64_t found = 0;
    hst_status status = csv_header_look_up(header, file, wanted, &found, error);
    if (status == HST_OK)
        return take(columns, header, found, error);
    for (int64_t column = 1; header->is_layered && column < header->count; column++)
        if (is_level_of(header->names[column], wanted)) {
            HST_TRY(take(columns, header, column, error));
            status = HST_OK;
        }
    return status;
}

/* Missing values, totals, and text among numbers say nothing of a column. */
static const char *sample_text(const void *context, int64_t row, size_t *length)
{
    const sample_column *own = context;
    sample_cell cell = csv_sample_cell(own->sample, own->first_row + row, own->column);
    bool is_numeric = csv_sample_kind(own->sample, own->column) == CELL_NUMBER;
    if (cell.kind == CELL_MISSING ||
        (is_numeric &&
         (cell.kind != CELL_NUMBER ||
          text_names_totals(csv_sample_cell(own->sample, own->first_row + row, 0).text))))
        return NULL;
    *length = strlen(cell.text);
    return cell.text;
}

static hst_status find_roles(const csv_sample *sample, const csv_header *header,
                             csv_columns *columns, hst_error *error)
{
    hst_column *views = hst_zeroed(header->count, sizeof *views, "the columns", error);
    sample_column *contexts = hst_zeroed(header->count, sizeof *contexts, "the columns", error);
    for (int64_t i = 0; views && contexts && i < header->count; i++) {
        contexts[i] = (sample_column){sample, header->first_row, i};
        views[i] = (hst_column){header->line ? header->names[i] : NULL,
                                csv_sample_kind(sample, i) == CELL_NUMBER ? HST_COLUMN_NUMBER
                                                                          : HST_COLUMN_TEXT,
                                .text = sample_text, .context = &contexts[i]};
    }
    hst_status status = views && contexts ? hst_roles_find(views, header->count,
                                                           sample->row_count - header->first_row,
                                                           columns->each, &columns->roles, error)
                                          : HST_OUT_OF_MEMORY;
    free(contexts);
    free(views);
    return status;
}

/* Gives the column that a flag names its role, unless that is `none`. */
static hst_status take_named(const char *file, const csv_header *header, const char *flag_name,
                             const char *name, hst_role role, csv_columns *columns,
                             hst_error *error)
{
    int64_t column = 0;
    if (!name || strcmp(name, "none") == 0)
        return HST_OK;
    HST_TRY(csv_header_look_up(header, file, name, &column, error));
    if (columns->each[column] == HST_ROLE_KEY || (columns->each[column] && role == HST_ROLE_KEY))
        return HST_FAIL(error, HST_INVALID, "--by and %s both name '%s'", flag_name,
                        header->names[column]);
    columns->each[column] = role;
    return HST_OK;
}

hst_status csv_columns_choose(const csv_sample *sample, const csv_header *header,
                              const reading *how, csv_columns *columns, hst_error *error)
{
    const char *file = sample->text.from->in->name;
    *columns = (csv_columns){
        .roles = {sizeof columns->roles,
                  .has_no_time = how->date_column && strcmp(how->date_column, "none") == 0,
                  .has_no_key = how->key_column && strcmp(how->key_column, "none") == 0}};
    columns->series = hst_zeroed(header->count, sizeof *columns->series, "the columns", error);
    columns->each = hst_zeroed(header->count, sizeof *columns->each, "the columns", error);
    if (!columns->series || !columns->each)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 0; i < how->columns.count; i++)
        HST_TRY(take_wanted(file, header, how->columns.words[i], columns, error));
    HST_TRY(take_named(file, header, "--column", how->key_column, HST_ROLE_KEY, columns, error));
    for (int64_t i = 0; how->history_key && !how->key_column && i < header->count; i++)
        if (!columns->each[i] && strcmp(header->names[i], how->history_key) == 0) {
            columns->each[i] = HST_ROLE_KEY;
            break;
        }
    HST_TRY(
        take_named(file, header, "--date-column", how->date_column, HST_ROLE_TIME, columns, error));
    HST_TRY(find_roles(sample, header, columns, error));
    /* Text is read too, since only the whole file shows that a column has no numbers. */
    for (int64_t column = 0; how->columns.count == 0 && column < header->count; column++)
        if (columns->each[column] == HST_ROLE_SERIES || columns->each[column] == HST_ROLE_TEXT)
            columns->series[columns->series_count++] = column;
    return HST_OK;
}

void csv_columns_free(csv_columns *columns)
{
    free(columns->each);
    free(columns->series);
    *columns = (csv_columns){0};
}
