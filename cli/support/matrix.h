/* Views of rank 2 over f32 or f64 values in host memory. */
#ifndef HURSTLE_CLI_SUPPORT_MATRIX_H
#define HURSTLE_CLI_SUPPORT_MATRIX_H

#include <hurstle.h>

static inline double value_get(const void *values, hst_dtype dtype, int64_t index)
{
    return dtype == HST_F32 ? ((const float *)values)[index] : ((const double *)values)[index];
}

static inline void value_set(void *values, hst_dtype dtype, int64_t index, double value)
{
    if (dtype == HST_F32)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

void *matrix_at(const hst_array *matrix, int64_t row, int64_t column);
hst_array matrix_block(const hst_array *matrix, int64_t row, int64_t rows, int64_t column,
                       int64_t columns);
hst_array matrix_transposed(const hst_array *matrix);

/* A value of a matrix; NaN for a column under 0. */
double value_at(const hst_array *matrix, int64_t row, int64_t column);
void set_at(const hst_array *matrix, int64_t row, int64_t column, double value);

/* The first column where a row is not NaN, or else the count of columns. */
int64_t first_present(const hst_array *matrix, int64_t row);

/* The caller frees `matrix->data`. */
hst_status matrix_new(hst_dtype dtype, int64_t rows, int64_t columns, hst_array *matrix,
                      hst_error *error);
/* Makes the first writes to all of a new matrix cheaper. */
void matrix_will_fill(const hst_array *matrix);
hst_status matrix_of_nan(hst_dtype dtype, int64_t rows, int64_t columns, hst_array *matrix,
                         hst_error *error);

/* Both have the same shape and type, and do not overlap. */
void matrix_copy(const hst_array *to, const hst_array *from);

#endif
