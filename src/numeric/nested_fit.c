/* With the design and the target side by side as [X y] = Q R, the last column of R holds the
 * target's projections, and the model with the first k regressors leaves the sum of the squares of
 * that column from row k on. R comes from Cholesky's method on the products of the columns, which
 * squares the condition number, or from Householder reflections on blocks of rows. */
#include "numeric/nested_fit.h"

#include "base/memory.h"
#include "base/size.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_ROWS = 256 };

/* A sum of squares that cancels to this share of its terms still has ten digits. */
static const double MIN_SHARE = 1e-6;
/* A column that cancels to this share of its norm has too few digits for a statistic. */
static const double DEPENDENT_SHARE = 1e-11;
/* Reflections of less than this would work on subnormal numbers. */
static const double NEGLIGIBLE_SQUARES = 1e-250;

bool hst_nested_fit_create(int64_t max_regressors, hst_nested_fit *fit)
{
    int64_t columns = max_regressors + 1;
    size_t column_bytes = (size_t)columns * sizeof(double);
    *fit = (hst_nested_fit){
        .sums = hst_sums_pick(),
        .matrix = hst_allocate(columns, column_bytes),
        .scales = hst_allocate(columns, sizeof(double)),
        .work = hst_allocate(BLOCK_ROWS, column_bytes),
        .independent = hst_allocate(columns, sizeof(bool)),
        .projections = hst_allocate(columns, sizeof(double)),
        .residuals = hst_allocate(columns, sizeof(double)),
    };
    return fit->matrix && fit->scales && fit->work && fit->independent && fit->projections &&
           fit->residuals;
}

void hst_nested_fit_free(hst_nested_fit *fit)
{
    free(fit->matrix);
    free(fit->scales);
    free(fit->work);
    free(fit->independent);
    free(fit->projections);
    free(fit->residuals);
}

/* What rounding in the products does to the last residual grows with the coefficients, which can be
 * large though no pivot is small. */
static double residual_scale(const hst_nested_fit *fit)
{
    int64_t target = fit->regressors;
    double *coefficients = fit->work;
    double scale = fit->scales[target];
    for (int64_t i = target - 1; i >= 0; i--) {
        const double *row = fit->matrix + i * (target + 1);
        double rest = row[target];
        for (int64_t j = target - 1; j > i; j--)
            rest -= row[j] * coefficients[j];
        coefficients[i] = rest / row[i];
        scale += coefficients[i] * coefficients[i] * fit->scales[i];
    }
    return scale;
}

/* The matrix becomes D U, where U has a unit diagonal and the products are U' D U. */
bool hst_nested_fit_gram(hst_nested_fit *fit, double noise)
{
    int64_t target = fit->regressors;
    int64_t columns = target + 1;
    const double *residual = fit->matrix + target * columns + target;
    for (int64_t i = 0; i < columns; i++) {
        const double *row = fit->matrix + i * columns;
        if (!(row[i] > MIN_SHARE * fit->scales[i] && row[i] > noise * noise))
            return false;
        if (i == target)
            break;
        double inverse = 1 / row[i];
        for (int64_t j = i + 1; j < columns; j++)
            fit->sums->add_multiple(fit->matrix + j * columns + j, -row[j] * inverse, row + j,
                                    columns - j);
        fit->independent[i] = true;
        fit->projections[i] = row[target] * sqrt(inverse);
        fit->residuals[i] = *residual;
    }
    return *residual > MIN_SHARE * residual_scale(fit);
}

/* Folds the rows in `work` into R, whose columns are the rows of `matrix`. */
static void reflect_block(hst_nested_fit *fit, int64_t count)
{
    int64_t columns = fit->regressors + 1;
    for (int64_t i = 0; i < columns; i++) {
        const double *below = fit->work + i * BLOCK_ROWS;
        double squares = fit->sums->dot(below, below, count);
        if (squares < NEGLIGIBLE_SQUARES)
            continue;
        double *diagonal = fit->matrix + i * columns + i;
        double norm = copysign(sqrt(*diagonal * *diagonal + squares), *diagonal);
        double head = *diagonal + norm;
        *diagonal = -norm;
        for (int64_t j = i + 1; j < columns; j++) {
            double *entry = fit->matrix + j * columns + i;
            double *other = fit->work + j * BLOCK_ROWS;
            double share = (head * *entry + fit->sums->dot(below, other, count)) / (norm * head);
            *entry -= share * head;
            fit->sums->add_multiple(other, -share, below, count);
        }
    }
}

/* The squared norm of what is left of a column of R, or 0. */
static double squares_left(const hst_nested_fit *fit, int64_t column)
{
    const double *values = fit->matrix + column * (fit->regressors + 1);
    double squares = fit->sums->dot(values, values, column + 1);
    return squares > fit->scales[column] ? squares : 0;
}

/* Gram-Schmidt on the columns of R, which passes over the dependent ones as reflections cannot. */
static void project_target(hst_nested_fit *fit, double noise)
{
    int64_t target = fit->regressors;
    int64_t columns = target + 1;
    for (int64_t i = 0; i < columns; i++) {
        const double *column = fit->matrix + i * columns;
        double least = fmax(noise, DEPENDENT_SHARE * sqrt(fit->sums->dot(column, column, i + 1)));
        fit->scales[i] = fmax(least * least, NEGLIGIBLE_SQUARES);
    }
    for (int64_t i = 0; i < target; i++) {
        const double *column = fit->matrix + i * columns;
        double squares = squares_left(fit, i);
        fit->independent[i] = squares > 0;
        fit->projections[i] = 0;
        for (int64_t j = i + 1; j < columns && squares > 0; j++) {
            double *other = fit->matrix + j * columns;
            double product = fit->sums->dot(column, other, i + 1);
            fit->sums->add_multiple(other, -product / squares, column, i + 1);
            if (j == target)
                fit->projections[i] = product / sqrt(squares);
        }
        fit->residuals[i] = squares_left(fit, target);
    }
}

void hst_nested_fit_rows(hst_nested_fit *fit, hst_column_function *read, const void *design,
                         int64_t rows, double noise)
{
    int64_t columns = fit->regressors + 1;
    memset(fit->matrix, 0, (size_t)(columns * columns) * sizeof(double));
    for (int64_t first = 0; first < rows; first += BLOCK_ROWS) {
        int64_t count = hst_min(BLOCK_ROWS, rows - first);
        for (int64_t column = 0; column < columns; column++)
            read(design, column, first, count, fit->work + column * BLOCK_ROWS);
        reflect_block(fit, count);
    }
    project_target(fit, noise);
}
