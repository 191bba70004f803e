/* Series held whole, as a matrix with a row for each. */
#ifndef HURSTLE_CLI_DIFF_VALUES_H
#define HURSTLE_CLI_DIFF_VALUES_H

#include "source.h"

/* A value of a matrix; NaN for a column under 0. */
double value_at(const hst_array *matrix, int64_t row, int64_t column);
void set_at(const hst_array *matrix, int64_t row, int64_t column, double value);

/* The first column where a row is not NaN, or else the count of columns. */
int64_t first_present(const hst_array *matrix, int64_t row);

/* Reads all of a source into a new matrix of its type. The caller frees `values->data`, which
 * starts as NULL, on failure too. */
hst_status source_read_whole(source *from, hst_array *values, hst_error *error);

/* The same for a matrix of NaN. */
hst_status matrix_of_nan(hst_dtype dtype, int64_t rows, int64_t columns, hst_array *matrix,
                         hst_error *error);

#endif
