#include "csv/table.h"

#include "support/matrix.h"

#include <stdlib.h>

void table_free(table *result)
{
    for (int64_t series = 0; series < result->series_count; series++)
        free(result->names[series]);
    free(result->names);
    free(result->label_name);
    free(result->values);
    free(result->rows);
    free(result->labels);
    free(result->key_lines);
    *result = (table){0};
}

hst_array table_series(const table *result)
{
    hst_array rows =
        hst_array_matrix(result->values, NULL, HST_F64, result->row_count, result->series_count);
    return matrix_transposed(&rows);
}

const char *table_label(const table *result, int64_t row)
{
    return result->labels + result->rows[row].label;
}

int64_t table_line(const table *result, int64_t series, int64_t row)
{
    int64_t keys = result->key_count;
    int64_t line = keys ? result->key_lines[row * keys + series % keys] : 0;
    return line ? line : result->rows[row].line;
}
