#include "support/matrix.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"

#include <math.h>
#include <string.h>

/* A transposition goes square by square, so that both sides stay in the cache. */
enum { SQUARE = 32 };

void *matrix_at(const hst_array *matrix, int64_t row, int64_t column)
{
    int64_t index = row * matrix->strides[0] + column * matrix->strides[1];
    return (char *)matrix->data + matrix->offset + index * (int64_t)hst_dtype_size(matrix->dtype);
}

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

hst_status matrix_new(hst_dtype dtype, int64_t rows, int64_t columns, hst_array *matrix,
                      hst_error *error)
{
    void *values = hst_zeroed(rows, (size_t)columns * hst_dtype_size(dtype), "the series", error);
    *matrix = hst_array_matrix(values, NULL, dtype, rows, columns);
    return values ? HST_OK : HST_OUT_OF_MEMORY;
}

void matrix_will_fill(const hst_array *matrix)
{
    hst_memory_will_fill(matrix->data, matrix->shape[0] * matrix->shape[1] *
                                           (int64_t)hst_dtype_size(matrix->dtype));
}

hst_status matrix_of_nan(hst_dtype dtype, int64_t rows, int64_t columns, hst_array *matrix,
                         hst_error *error)
{
    HST_TRY(matrix_new(dtype, rows, columns, matrix, error));
    for (int64_t i = 0; i < rows * columns; i++)
        value_set(matrix->data, dtype, i, NAN);
    return HST_OK;
}

hst_array matrix_block(const hst_array *matrix, int64_t row, int64_t rows, int64_t column,
                       int64_t columns)
{
    hst_array block = *matrix;
    block.offset = (char *)matrix_at(matrix, row, column) - (char *)matrix->data;
    block.shape[0] = rows;
    block.shape[1] = columns;
    return block;
}

hst_array matrix_transposed(const hst_array *matrix)
{
    hst_array transposed = *matrix;
    for (int axis = 0; axis < 2; axis++) {
        transposed.shape[axis] = matrix->shape[1 - axis];
        transposed.strides[axis] = matrix->strides[1 - axis];
    }
    return transposed;
}

static void copy_square(const hst_array *to, const hst_array *from, int64_t row, int64_t column)
{
    int64_t rows = hst_min(SQUARE, to->shape[0] - row);
    int64_t columns = hst_min(SQUARE, to->shape[1] - column);
    void *target = matrix_at(to, row, column);
    const void *source = matrix_at(from, row, column);
    hst_dtype dtype = to->dtype;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            value_set(target, dtype, i * to->strides[0] + j * to->strides[1],
                      value_get(source, dtype, i * from->strides[0] + j * from->strides[1]));
}

void matrix_copy(const hst_array *to, const hst_array *from)
{
    int64_t rows = to->shape[0];
    int64_t columns = to->shape[1];
    if (to->strides[1] == 1 && from->strides[1] == 1 && columns >= SQUARE) {
        size_t bytes = (size_t)columns * hst_dtype_size(to->dtype);
        for (int64_t row = 0; row < rows; row++)
            memcpy(matrix_at(to, row, 0), matrix_at(from, row, 0), bytes);
        return;
    }
    for (int64_t row = 0; row < rows; row += SQUARE)
        for (int64_t column = 0; column < columns; column += SQUARE)
            copy_square(to, from, row, column);
}
