#include "csv/table.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "support/matrix.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void table_free(table *result)
{
    for (int64_t series = 0; series < result->series_count; series++)
        free(result->names[series]);
    for (int i = 0; i <= KEY_COLUMN; i++) {
        free(result->texts[i].name);
        free(result->texts[i].text);
        free(result->texts[i].offsets);
    }
    free(result->names);
    free(result->styles);
    free(result->label_name);
    free(result->values);
    free(result->lines);
    *result = (table){0};
}

hst_status text_column_add(text_column *column, int64_t row, const char *text, hst_error *error)
{
    int64_t size = (int64_t)strlen(text) + 1;
    int64_t *offsets = hst_grow(column->offsets, &column->row_capacity, row + 1, sizeof *offsets,
                                "the dates and keys", error);
    if (!offsets)
        return HST_OUT_OF_MEMORY;
    column->offsets = offsets;
    if (row > 0 && strcmp(text, text_column_cell(column, row - 1)) == 0) {
        offsets[row] = offsets[row - 1];
        return HST_OK;
    }
    char *grown = hst_grow(column->text, &column->text_capacity, column->size + size, 1,
                           "the dates and keys", error);
    if (!grown)
        return HST_OUT_OF_MEMORY;
    column->text = grown;
    memcpy(grown + column->size, text, (size_t)size);
    offsets[row] = column->size;
    column->size += size;
    column->varies = row > 0;
    return HST_OK;
}

static const char *cell_text(const void *column, int64_t row, size_t *length)
{
    const char *text = text_column_cell(column, row);
    *length = strlen(text);
    return text;
}

static hst_column column_view(const text_column *column)
{
    return (hst_column){column->name, column->name ? HST_COLUMN_TEXT : HST_COLUMN_NONE,
                        .text = cell_text, .context = column};
}

hst_table table_view(const table *result, const reading *how)
{
    hst_array rows =
        hst_array_matrix(result->values, NULL, HST_F64, result->row_count, result->series_count);
    hst_table view = {
        .size = sizeof view,
        .values = matrix_transposed(&rows),
        .names = (const char *const *)result->names,
        .keys = column_view(&result->texts[KEY_COLUMN]),
        .key_rule = result->roles.key_rule,
        /* The months rise, whichever way the years run. */
        .row_order = how->stacks && !how->row_order ? HST_ROWS_SORT : (hst_row_order)how->row_order,
        .date_order = (hst_date_order)how->date_order,
        .is_index = result->roles.is_index,
    };
    for (int part = 0; part < HST_TIME_PARTS; part++)
        view.times[part] = column_view(&result->texts[part]);
    view.times[HST_PART_LEAD].name = result->label_name;
    for (int64_t i = 0; i < how->missing_markers.count; i++)
        view.has_no_sentinels |= strcmp(how->missing_markers.words[i], "none") == 0;
    return view;
}

static void spell(double value, number_style style, char text[HST_NUMBER_SIZE])
{
    if (style.is_percent)
        snprintf(text, HST_NUMBER_SIZE, "%.15g%%", 100 * value);
    else
        hst_number_format(value, HST_F64, text);
    char *point = strchr(text, '.');
    if (point && style.mark == MARK_COMMA)
        *point = ',';
}

hst_status table_refuse_sentinel(const table *result, const hst_report *report, hst_error *error)
{
    const hst_diagnostic *item = NULL;
    for (int64_t i = 0; (item = hst_report_get(report, i)); i++) {
        if (item->code != HST_CODE_SENTINEL)
            continue;
        int64_t series = 0;
        while (series < result->series_count - 1 && strcmp(result->names[series], item->name) != 0)
            series++;
        char text[HST_NUMBER_SIZE];
        spell(item->value, result->styles[series], text);
        return HST_FAIL(error, HST_INVALID,
                        "%s, line %" PRId64
                        ": %s in column '%s' looks like the mark of a missing value; "
                        "give --na %s if it is, or --na none if it is data",
                        result->file, result->lines[item->row], text, item->name, text);
    }
    return HST_OK;
}
