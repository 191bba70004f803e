/* Least squares of a target on the first column of a design, on the first two, and so on: every
 * nested model from one triangular factor. The target is the column after the regressors. */
#ifndef HST_NUMERIC_NESTED_FIT_H
#define HST_NUMERIC_NESTED_FIT_H

#include "numeric/cpu/sums.h"

typedef struct hst_nested_fit {
    const hst_sums *sums;
    int64_t regressors; /* set before each fit, up to the number that it was made for */
    double *matrix;     /* regressors + 1 rows of as many values */
    double *scales;     /* for each column; see hst_nested_fit_gram */
    double *work;
    /* What a fit finds for each regressor: */
    bool *independent;   /* of those before it. If not, it is left out and its projection is 0 */
    double *projections; /* of the target on the unit vector that the regressor adds */
    double *residuals;   /* the sum of squares that is left after it and those before it */
} hst_nested_fit;

/* False if memory runs out. Either way, or when zeroed, `fit` may be freed. */
bool hst_nested_fit_create(int64_t max_regressors, hst_nested_fit *fit);
void hst_nested_fit_free(hst_nested_fit *fit);

/* Fits from the products of the columns, in the upper triangle of `matrix`. The product of columns
 * i and j may be wrong by a few roundings of sqrt(scales[i] scales[j]).
 *
 * False when those errors could reach the tenth digit of a result, or when a column adds less than
 * `noise` to the norm of those before it. hst_nested_fit_rows then gives the answer. */
bool hst_nested_fit_gram(hst_nested_fit *fit, double noise);

/* Writes `count` values of a column, from row `first` on. */
typedef void hst_column_function(const void *design, int64_t column, int64_t first, int64_t count,
                                 double *values);

/* Fits from the columns themselves, by orthogonal steps, which is stable and far slower. What is
 * left of a column, the target included, counts as zero if its norm is under `noise` or is lost in
 * the column's own rounding. */
void hst_nested_fit_rows(hst_nested_fit *fit, hst_column_function *read, const void *design,
                         int64_t rows, double noise);

#endif
