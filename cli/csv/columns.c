#include "csv/columns.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/words.h"

#include <stdlib.h>
#include <string.h>

static const char *const key_names[] = {"ticker",    "symbol",    "permno",  "gvkey", "cusip",
                                        "unique_id", "series_id", "item_id", NULL};
/* A column of numbers under one of these is a series. */
static const char *const text_key_names[] = {
    "tic",    "isin",     "sedol", "instrument", "asset", "security", "stock", "company",
    "series", "variable", "pair",  "coin",       "code",  "name",     NULL};

static hst_status take(csv_columns *columns, const csv_header *header, int64_t column,
                       hst_error *error)
{
    if (columns->is_taken[column])
        return HST_FAIL(error, HST_INVALID, "--column names '%s' twice", header->names[column]);
    columns->is_taken[column] = true;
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

static bool varies(const csv_sample *sample, const csv_header *header, int64_t column)
{
    const char *first = NULL;
    for (int64_t row = header->first_row; row < sample->row_count; row++) {
        const char *text = csv_sample_cell(sample, row, column).text;
        if (*text && first && strcmp(text, first) != 0)
            return true;
        first = *text ? text : first;
    }
    return false;
}

static void guess_key(const csv_sample *sample, const csv_header *header, csv_columns *columns)
{
    int best = 0;
    for (int64_t column = 0; header->count > 1 && column < header->count; column++) {
        const char *name = header->names[column];
        bool is_text = csv_sample_kind(sample, column) == CELL_TEXT;
        if (columns->is_taken[column] ||
            (columns->label.is_dated && csv_label_has(&columns->label, column)))
            continue;
        int rank = hst_word_is_among(name, key_names)                   ? 3
                   : is_text && hst_word_is_among(name, text_key_names) ? 2
                                                                        : 0;
        bool is_named = rank > 0;
        if (!is_named && columns->label.is_dated && (is_text || hst_word_within(name, "id")))
            rank = 1;
        /* In a long file that is sorted by its key, the sample has only one. */
        rank = rank ? 2 * rank + varies(sample, header, column) : 0;
        if (rank > best) {
            best = rank;
            columns->key = column;
            columns->certainty = is_named ? KEY_NAMED : KEY_POSSIBLE;
        }
    }
}

hst_status csv_columns_choose(const csv_sample *sample, const csv_header *header,
                              const reading *how, csv_columns *columns, hst_error *error)
{
    const char *file = sample->text.from->in->name;
    *columns = (csv_columns){.key = NO_COLUMN};
    columns->series = hst_zeroed(header->count, sizeof(int64_t), "the columns", error);
    columns->bookkeeping = hst_zeroed(header->count, sizeof(int64_t), "the columns", error);
    columns->is_taken = hst_zeroed(header->count, sizeof(bool), "the columns", error);
    if (!columns->series || !columns->bookkeeping || !columns->is_taken)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 0; i < how->columns.count; i++)
        HST_TRY(take_wanted(file, header, how->columns.words[i], columns, error));
    if (how->key_column && strcmp(how->key_column, "none") != 0) {
        HST_TRY(csv_header_look_up(header, file, how->key_column, &columns->key, error));
        if (columns->is_taken[columns->key])
            return HST_FAIL(error, HST_INVALID, "--by and --column both name '%s'",
                            header->names[columns->key]);
        columns->certainty = KEY_GIVEN;
        columns->is_taken[columns->key] = true;
    }
    HST_TRY(csv_label_find(sample, header, how, columns->is_taken, &columns->label, error));
    if (!how->key_column)
        guess_key(sample, header, columns);
    for (int64_t column = 0; how->columns.count == 0 && column < header->count; column++) {
        bool is_key = column == columns->key && columns->certainty != KEY_POSSIBLE;
        if (is_key || csv_label_has(&columns->label, column))
            continue;
        if (column_is_bookkeeping(sample, header, &columns->label, column))
            columns->bookkeeping[columns->bookkeeping_count++] = column;
        else
            columns->series[columns->series_count++] = column;
    }
    return HST_OK;
}

void csv_columns_free(csv_columns *columns)
{
    free(columns->is_taken);
    free(columns->bookkeeping);
    free(columns->series);
    *columns = (csv_columns){0};
}
