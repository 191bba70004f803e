#include "diff/values.h"

#include "allocate.h"
#include "matrix.h"
#include "report.h"

#include <math.h>

double value_at(const hst_array *matrix, int64_t row, int64_t column)
{
    return column < 0 ? NAN : value_get(matrix_at(matrix, row, column), matrix->dtype, 0);
}

void set_at(const hst_array *matrix, int64_t row, int64_t column, double value)
{
    value_set(matrix_at(matrix, row, column), matrix->dtype, 0, value);
}

int64_t first_present(const hst_array *matrix, int64_t row)
{
    int64_t column = 0;
    while (column < matrix->shape[1] && isnan(value_at(matrix, row, column)))
        column++;
    return column;
}

static hst_status matrix_new(hst_dtype dtype, int64_t rows, int64_t columns, hst_array *matrix,
                             hst_error *error)
{
    void *values = memory_new(rows, (size_t)columns * hst_dtype_size(dtype), "the series", error);
    *matrix = hst_array_matrix(values, NULL, dtype, rows, columns);
    return values ? HST_OK : HST_OUT_OF_MEMORY;
}

hst_status source_read_whole(source *from, hst_array *values, hst_error *error)
{
    const npy_header *layout = &from->layout;
    if (npy_series_count(layout) == 0)
        return FAIL(error, HST_INVALID, "%s has no series", from->in.name);
    TRY(matrix_new(layout->dtype, npy_series_count(layout), npy_length(layout), values, error));
    TRY(source_read(from, 0, 0, values, error));
    return source_finish(from, error);
}

hst_status matrix_of_nan(hst_dtype dtype, int64_t rows, int64_t columns, hst_array *matrix,
                         hst_error *error)
{
    TRY(matrix_new(dtype, rows, columns, matrix, error));
    for (int64_t i = 0; i < rows * columns; i++)
        value_set(matrix->data, dtype, i, NAN);
    return HST_OK;
}
