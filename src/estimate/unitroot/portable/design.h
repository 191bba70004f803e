/* The regression of the augmented Dickey-Fuller test. With q lags, row i, from q on, explains
 * step[i] = x[i + 1] - x[i] by the deterministic terms, level[i] and step[i - 1] to step[i - q].
 *
 * A lagged column is its neighbour moved by one row, so a product of columns is a product that is
 * already known, plus the row that enters and less the row that leaves. With n rows and q lags, all
 * the products cost n q operations, not n q^2. */
#ifndef HST_ESTIMATE_UNITROOT_PORTABLE_DESIGN_H
#define HST_ESTIMATE_UNITROOT_PORTABLE_DESIGN_H

#include "estimate/portable/series.h"
#include "numeric/portable/nested_fit.h"

enum { CONSTANT_TERM = 0, TREND_TERM = 1 };

/* Over the rows, of one series: its sum, and its product with the trend. */
typedef struct hst_design_totals {
    double plain;
    double trend;
} hst_design_totals;

typedef struct hst_design {
    hst_nested_fit fit;
    /* Both have had taken off what the deterministic terms would explain, which changes no result
     * and keeps an offset or a drift from costing digits. level[i + 1] = level[i] + step[i] +
     * drift. */
    GLOBAL double *level;
    GLOBAL double *step;
    double drift;
    int64_t steps;
    int64_t terms; /* none, a constant, or a constant and a trend */
    double noise;
    int64_t lags;
    /* The columns are the terms, the level, the lags and the target, or have the level after the
     * lags. */
    bool level_last;
    /* Sums over the rows, from which all the products of columns follow: */
    GLOBAL double *step_products; /* of step[i] and step[i - j] */
    double level_squares;
    double level_step;
    hst_design_totals level_totals;
    hst_design_totals step_totals;
} hst_design;

/* The doubles that a design needs. */
TEAM_INLINE int64_t hst_design_room(int64_t max_values, int64_t max_lags)
{
    return 2 * max_values + max_lags + 1 + hst_nested_fit_room(max_lags + 3);
}

TEAM_INLINE void hst_design_place(hst_team team, int64_t max_values, int64_t max_lags,
                                  GLOBAL double *room, hst_design *design)
{
    design->level = room;
    design->step = room + max_values;
    design->step_products = design->step + max_values;
    design->fit = hst_nested_fit_in(team, max_lags + 3, design->step_products + max_lags + 1);
}

TEAM_INLINE int64_t hst_design_rows(const hst_design *design)
{
    return design->steps - design->lags;
}

TEAM_INLINE double trend_at(const hst_design *design, int64_t row)
{
    return (double)row - (double)design->steps / 2;
}

TEAM_INLINE void fill_columns(hst_design *design, GLOBAL const double *x)
{
    GLOBAL double *level = design->level;
    GLOBAL double *step = design->step;
    int64_t steps = design->steps;
    bool has_constant = design->terms > CONSTANT_TERM;
    double mean = has_constant ? team_sum(design->fit.team, x, steps) / (double)steps : 0;
    double slope = has_constant ? (x[steps] - x[0]) / (double)steps : 0;
    double tilt = design->terms > TREND_TERM ? slope : 0;
    double middle = (double)steps / 2;
    design->drift = slope - tilt;
    if (tilt == 0)
        TEAM_FILL(design->fit.team, level, i, steps, x[i] - mean);
    else
        TEAM_FILL(design->fit.team, level, i, steps, x[i] - mean - tilt * ((double)i - middle));
    TEAM_FILL(design->fit.team, step, i, steps, x[i + 1] - x[i] - slope);
}

TEAM_INLINE double with_trend(const hst_design *design, GLOBAL const double *values)
{
    if (design->terms <= TREND_TERM)
        return 0;
    double first = trend_at(design, design->lags);
    double sum;
    TEAM_TOTAL(sum, design->fit.team, i, hst_design_rows(design), (first + (double)i) * values[i]);
    return sum;
}

/* The sample must have more rows than there are regressors. */
TEAM_CALL void hst_design_start(hst_design *design, const hst_sample *sample, int64_t terms,
                                int64_t lags)
{
    hst_team team = design->fit.team;
    design->steps = sample->count - 1;
    design->terms = terms;
    design->noise = sample->noise;
    design->lags = lags;
    fill_columns(design, sample->values);

    GLOBAL const double *level = design->level + lags;
    GLOBAL const double *step = design->step + lags;
    int64_t rows = hst_design_rows(design);
    double sums[4];
    team_products(team, level, step, step, rows, sums);
    design->level_totals.plain = sums[0];
    design->level_squares = sums[1];
    design->level_step = sums[2];
    design->level_totals.trend = with_trend(design, level);
    design->step_totals.plain = team_sum(team, step, rows);
    design->step_totals.trend = with_trend(design, step);
    team_lagged_products(team, step, rows, lags, design->step_products);
}

/* Drops lags, and takes in the earlier rows that this frees. */
TEAM_CALL void hst_design_shorten(hst_design *design, int64_t lags)
{
    hst_team team = design->fit.team;
    GLOBAL const double *level = design->level + lags;
    GLOBAL const double *step = design->step + lags;
    int64_t freed = design->lags - lags;
    double sums[6] = {0};
    EACH(j, lags + 1) {
        double sum = design->step_products[j];
        for (int64_t i = 0; i < freed; i++)
            sum += step[i] * step[i - j];
        design->step_products[j] = sum;
    }
    EACH(i, freed) {
        sums[0] += level[i] * level[i];
        sums[1] += level[i] * step[i];
        sums[2] += level[i];
        sums[3] += level[i] * trend_at(design, lags + i);
        sums[4] += step[i];
        sums[5] += step[i] * trend_at(design, lags + i);
    }
    team_totals(team, sums, 6);
    design->level_squares += sums[0];
    design->level_step += sums[1];
    design->level_totals.plain += sums[2];
    design->level_totals.trend += sums[3];
    design->step_totals.plain += sums[4];
    design->step_totals.trend += sums[5];
    design->lags = lags;
}

TEAM_INLINE int64_t level_column(const hst_design *design)
{
    return design->terms + (design->level_last ? design->lags : 0);
}

/* Lag 0 is the target. */
TEAM_INLINE int64_t lag_column(const hst_design *design, int64_t lag)
{
    return lag == 0 ? design->fit.regressors : design->terms + lag - design->level_last;
}

TEAM_INLINE GLOBAL double *product_of(const hst_design *design, int64_t one, int64_t other)
{
    int64_t columns = design->fit.regressors + 1;
    return design->fit.matrix + hst_min(one, other) * columns + hst_max(one, other);
}

TEAM_INLINE void put_totals(const hst_design *design, int64_t column, hst_design_totals totals)
{
    if (design->terms > CONSTANT_TERM)
        *product_of(design, CONSTANT_TERM, column) = totals.plain;
    if (design->terms > TREND_TERM)
        *product_of(design, TREND_TERM, column) = totals.trend;
}

TEAM_INLINE void multiply_terms(const hst_design *design)
{
    double rows = (double)hst_design_rows(design);
    double middle = trend_at(design, design->lags) + (rows - 1) / 2;
    if (design->terms > CONSTANT_TERM)
        design->fit.scales[CONSTANT_TERM] = *product_of(design, CONSTANT_TERM, CONSTANT_TERM) =
            rows;
    if (design->terms > TREND_TERM) {
        double squares = rows * (middle * middle + (rows * rows - 1) / 12);
        *product_of(design, CONSTANT_TERM, TREND_TERM) = rows * middle;
        design->fit.scales[TREND_TERM] = *product_of(design, TREND_TERM, TREND_TERM) = squares;
    }
}

TEAM_INLINE void multiply_lags(const hst_design *design)
{
    GLOBAL const double *entering = design->step + design->lags;
    GLOBAL const double *leaving = design->step + design->steps;
    EACH(apart, design->lags + 1) {
        double sum = design->step_products[apart];
        *product_of(design, lag_column(design, 0), lag_column(design, apart)) = sum;
        for (int64_t near = 1, far = apart + 1; far <= design->lags; near++, far++) {
            sum += entering[-near] * entering[-far] - leaving[-near] * leaving[-far];
            *product_of(design, lag_column(design, near), lag_column(design, far)) = sum;
        }
    }
}

/* The products of each lag with the terms and the level, given those among the lags. */
TEAM_INLINE void multiply_level(const hst_design *design)
{
    int64_t level = level_column(design);
    int64_t before = design->lags - 1;
    int64_t last = design->steps - 1;
    hst_design_totals totals = design->step_totals;
    double with_level = design->level_step;
    *product_of(design, level, level) = design->level_squares;
    put_totals(design, level, design->level_totals);
    for (int64_t lag = 0; lag <= design->lags; lag++) {
        int64_t column = lag_column(design, lag);
        if (lag > 0) {
            double entering = design->step[design->lags - lag];
            double leaving = design->step[design->steps - lag];
            totals.plain += entering - leaving;
            totals.trend += trend_at(design, before) * entering - trend_at(design, last) * leaving +
                            totals.plain;
            with_level += design->level[before] * entering - design->level[last] * leaving +
                          *product_of(design, lag_column(design, 1), column) +
                          design->drift * totals.plain;
        }
        put_totals(design, column, totals);
        *product_of(design, level, column) = with_level;
    }
}

/* The rows before the first have passed through the products, and have left their rounding. */
TEAM_INLINE void set_scales(const hst_design *design)
{
    hst_team team = design->fit.team;
    double steps =
        team_dot(team, design->step, design->step, design->lags) + design->step_products[0];
    double levels =
        team_dot(team, design->level, design->level, design->lags) + design->level_squares;
    EACH(lag, design->lags + 1)
        design->fit.scales[lag_column(design, lag)] = steps;
    if (team_leads(team))
        design->fit.scales[level_column(design)] = levels + steps;
}

TEAM_INLINE void read_column(const hst_design *design, int64_t column, int64_t row, int64_t count)
{
    GLOBAL double *values = design->fit.block + column * HST_NESTED_BLOCK_ROWS;
    if (column < design->terms) {
        EACH(i, count)
            values[i] = column == TREND_TERM ? trend_at(design, row + i) : 1;
        return;
    }
    int64_t lag = column == lag_column(design, 0) ? 0 : column - lag_column(design, 1) + 1;
    GLOBAL const double *from =
        column == level_column(design) ? design->level + row : design->step + (row - lag);
    EACH(i, count)
        values[i] = from[i];
}

TEAM_CALL void fit_by_rows(const hst_design *design, double noise)
{
    hst_nested_fit_clear(&design->fit);
    for (int64_t row = design->lags; row < design->steps; row += HST_NESTED_BLOCK_ROWS) {
        int64_t count = hst_min(HST_NESTED_BLOCK_ROWS, design->steps - row);
        for (int64_t column = 0; column <= design->fit.regressors; column++)
            read_column(design, column, row, count);
        hst_nested_fit_reflect(&design->fit, count);
    }
    hst_nested_fit_project(&design->fit, noise);
}

/* Leaves the nested models in `fit`. */
TEAM_CALL void hst_design_fit(hst_design *design, bool level_last)
{
    design->level_last = level_last;
    design->fit.regressors = design->terms + 1 + design->lags;
    /* A copy, which no write to an array can be thought to change. */
    const hst_design fixed = *design;
    multiply_lags(&fixed);
    set_scales(&fixed);
    if (team_leads(fixed.fit.team)) {
        multiply_terms(&fixed);
        multiply_level(&fixed);
    }
    team_sync(fixed.fit.team);
    double noise = design->noise * sqrt((double)hst_design_rows(design));
    if (!hst_nested_fit_gram(&design->fit, noise))
        fit_by_rows(design, noise);
}

#endif
