/* Least squares of a target on the first column of a design, on the first two, and so on: every
 * nested model from one triangular factor. The target is the column after the regressors.
 *
 * With the design and the target side by side as [X y] = Q R, the last column of R holds the
 * target's projections, and the model with the first k regressors leaves the sum of the squares of
 * that column from row k on. R comes from Cholesky's method on the products of the columns, which
 * squares the condition number, or from Householder reflections on blocks of rows. */
#ifndef HST_NUMERIC_PORTABLE_NESTED_FIT_H
#define HST_NUMERIC_PORTABLE_NESTED_FIT_H

#include "numeric/portable/team.h"

enum { HST_NESTED_BLOCK_ROWS = 256 };

/* A sum of squares that cancels to this share of its terms still has ten digits. */
#define NESTED_MIN_SHARE 1e-6
/* A column that cancels to this share of its norm has too few digits for a statistic. */
#define NESTED_DEPENDENT_SHARE 1e-11
/* Reflections of less than this would work on subnormal numbers. */
#define NESTED_NEGLIGIBLE_SQUARES 1e-250

typedef struct hst_nested_fit {
    hst_team team;
    int64_t regressors;    /* set before each fit, up to the number that it was made for */
    GLOBAL double *matrix; /* regressors + 1 rows of as many values */
    GLOBAL double *scales; /* for each column; see hst_nested_fit_gram */
    GLOBAL double *block;  /* HST_NESTED_BLOCK_ROWS values of each column */
    /* What a fit finds for each regressor: */
    GLOBAL double *ranks;       /* 1 if it is independent of those before it, and otherwise 0 */
    GLOBAL double *projections; /* of the target on the unit vector that it adds, or 0 */
    GLOBAL double *residuals;   /* the sum of squares that is left after it and those before it */
} hst_nested_fit;

/* The doubles that a fit needs. */
TEAM_INLINE int64_t hst_nested_fit_room(int64_t max_regressors)
{
    int64_t columns = max_regressors + 1;
    return columns * (columns + 4 + HST_NESTED_BLOCK_ROWS);
}

TEAM_INLINE hst_nested_fit hst_nested_fit_in(hst_team team, int64_t max_regressors,
                                             GLOBAL double *room)
{
    int64_t columns = max_regressors + 1;
    hst_nested_fit fit;
    fit.team = team;
    fit.regressors = 0;
    fit.scales = team_fast_room(team, room, columns * (columns + 4));
    fit.ranks = fit.scales + columns;
    fit.projections = fit.ranks + columns;
    fit.residuals = fit.projections + columns;
    fit.matrix = fit.residuals + columns;
    fit.block = room + columns * (columns + 4);
    return fit;
}

/* What rounding in the products does to the last residual grows with the coefficients, which can be
 * large though no pivot is small. */
TEAM_INLINE double residual_scale(hst_nested_fit fit)
{
    int64_t target = fit.regressors;
    int64_t columns = target + 1;
    GLOBAL double *rests = fit.matrix + target;
    double scale = fit.scales[target];
    for (int64_t i = target - 1; i >= 0; i--) {
        team_sync(fit.team);
        double coefficient = rests[i * columns] / fit.matrix[i * columns + i];
        scale += coefficient * coefficient * fit.scales[i];
        EACH(j, i)
            rests[j * columns] -= fit.matrix[j * columns + i] * coefficient;
    }
    return scale;
}

/* Fits from the products of the columns, in the upper triangle of `matrix`. The product of columns
 * i and j may be wrong by a few roundings of sqrt(scales[i] scales[j]). The matrix is used up.
 *
 * False when those errors could reach the tenth digit of a result, or when a column adds less than
 * `noise` to the norm of those before it. The three functions after this then give the answer. */
TEAM_CALL bool hst_nested_fit_gram(const hst_nested_fit *given, double noise)
{
    hst_nested_fit fit = *given;
    int64_t target = fit.regressors;
    int64_t columns = target + 1;
    double residual = fit.matrix[target * columns + target];
    bool is_sound = true;
    team_sync(fit.team);
    for (int64_t i = 0; i < target && is_sound; i++) {
        GLOBAL const double *row = fit.matrix + i * columns;
        is_sound = row[i] > NESTED_MIN_SHARE * fit.scales[i] && row[i] > noise * noise;
        double inverse = 1 / row[i];
        residual -= row[target] * inverse * row[target];
        if (team_leads(fit.team))
            fit.residuals[i] = residual;
        team_eliminate(fit.team, fit.matrix, columns, i, inverse);
    }
    EACH(i, is_sound ? target : 0) {
        fit.ranks[i] = 1;
        fit.projections[i] = fit.matrix[i * columns + target] / sqrt(fit.matrix[i * columns + i]);
    }
    is_sound =
        is_sound && residual > noise * noise && residual > NESTED_MIN_SHARE * residual_scale(fit);
    team_sync(fit.team);
    return is_sound;
}

/* Starts a fit from the columns themselves, by orthogonal steps, which is stable and far slower. */
TEAM_INLINE void hst_nested_fit_clear(const hst_nested_fit *fit)
{
    EACH(i, (fit->regressors + 1) * (fit->regressors + 1))
        fit->matrix[i] = 0;
    team_sync(fit->team);
}

/* Folds the `count` rows in `block` into R, whose columns are the rows of `matrix`. */
TEAM_CALL void hst_nested_fit_reflect(const hst_nested_fit *given, int64_t count)
{
    hst_nested_fit fit = *given;
    int64_t columns = fit.regressors + 1;
    for (int64_t i = 0; i < columns; i++) {
        GLOBAL const double *below = fit.block + i * HST_NESTED_BLOCK_ROWS;
        double diagonal = fit.matrix[i * columns + i];
        double squares = team_dot(fit.team, below, below, count);
        if (squares < NESTED_NEGLIGIBLE_SQUARES)
            continue;
        double norm = copysign(sqrt(diagonal * diagonal + squares), diagonal);
        double head = diagonal + norm;
        if (team_leads(fit.team))
            fit.matrix[i * columns + i] = -norm;
        for (int64_t j = i + 1; j < columns; j++) {
            double entry = fit.matrix[j * columns + i];
            GLOBAL double *other = fit.block + j * HST_NESTED_BLOCK_ROWS;
            double share = (head * entry + team_dot(fit.team, below, other, count)) / (norm * head);
            if (team_leads(fit.team))
                fit.matrix[j * columns + i] = entry - share * head;
            team_add_multiple(fit.team, other, -share, below, count);
        }
    }
    team_sync(fit.team);
}

/* The squared norm of what is left of a column of R, or 0. */
TEAM_INLINE double squares_left(const hst_nested_fit *fit, int64_t column)
{
    GLOBAL const double *values = fit->matrix + column * (fit->regressors + 1);
    double squares = team_dot(fit->team, values, values, column + 1);
    return squares > fit->scales[column] ? squares : 0;
}

/* Ends that fit by Gram-Schmidt on the columns of R, which passes over the dependent ones as
 * reflections cannot. What is left of a column, the target included, counts as zero if its norm is
 * under `noise` or is lost in the column's own rounding. */
TEAM_CALL void hst_nested_fit_project(const hst_nested_fit *fit, double noise)
{
    hst_team team = fit->team;
    int64_t target = fit->regressors;
    int64_t columns = target + 1;
    for (int64_t i = 0; i < columns; i++) {
        GLOBAL const double *column = fit->matrix + i * columns;
        double least =
            fmax(noise, NESTED_DEPENDENT_SHARE * sqrt(team_dot(team, column, column, i + 1)));
        if (team_leads(team))
            fit->scales[i] = fmax(least * least, NESTED_NEGLIGIBLE_SQUARES);
    }
    for (int64_t i = 0; i < target; i++) {
        GLOBAL const double *column = fit->matrix + i * columns;
        double squares = squares_left(fit, i);
        double product = 0;
        for (int64_t j = i + 1; j < columns && squares > 0; j++) {
            GLOBAL double *other = fit->matrix + j * columns;
            product = team_dot(team, column, other, i + 1);
            team_add_multiple(team, other, -product / squares, column, i + 1);
        }
        double residual = squares_left(fit, target);
        if (team_leads(team)) {
            fit->ranks[i] = squares > 0;
            fit->projections[i] = squares > 0 ? product / sqrt(squares) : 0;
            fit->residuals[i] = residual;
        }
    }
    team_sync(team);
}

#endif
