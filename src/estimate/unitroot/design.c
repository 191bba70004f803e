/* A lagged column is its neighbour moved by one row, so a product of columns is a product that is
 * already known, plus the row that enters and less the row that leaves. With n rows and q lags, all
 * the products cost n q operations, not n q^2. */
#include "estimate/unitroot/design.h"

#include "base/memory.h"
#include "base/size.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CONSTANT = 0, TREND = 1 };

bool hst_design_create(int64_t max_values, int64_t max_lags, hst_design *design)
{
    *design = (hst_design){
        .level = hst_allocate(max_values, sizeof(double)),
        .step = hst_allocate(max_values, sizeof(double)),
        .step_products = hst_allocate(max_lags + 1, sizeof(double)),
    };
    return hst_nested_fit_create(max_lags + 3, &design->fit) && design->level && design->step &&
           design->step_products;
}

void hst_design_free(hst_design *design)
{
    hst_nested_fit_free(&design->fit);
    free(design->level);
    free(design->step);
    free(design->step_products);
}

static double trend_at(const hst_design *design, int64_t row)
{
    return (double)row - (double)design->steps / 2;
}

static void take_off_terms(hst_design *design, const double *restrict x)
{
    double *restrict level = design->level;
    double *restrict step = design->step;
    int64_t steps = design->steps;
    double mean = design->terms > CONSTANT ? design->fit.sums->sum(x, steps) / (double)steps : 0;
    double slope = design->terms > CONSTANT ? (x[steps] - x[0]) / (double)steps : 0;
    for (int64_t i = 0; i < steps; i++) {
        level[i] = x[i] - mean;
        step[i] = x[i + 1] - x[i] - slope;
    }
    design->drift = design->terms > TREND ? 0 : slope;
    for (int64_t i = 0; i < steps && design->terms > TREND; i++)
        level[i] -= slope * trend_at(design, i);
}

static hst_design_totals totals_of(const hst_design *design, const double *values)
{
    hst_design_totals totals = {
        .plain = design->fit.sums->sum(values + design->lags, hst_design_rows(design)),
    };
    for (int64_t i = design->lags; i < design->steps && design->terms > TREND; i++)
        totals.trend += trend_at(design, i) * values[i];
    return totals;
}

void hst_design_start(hst_design *design, const hst_sample *sample, int64_t terms, int64_t lags)
{
    design->steps = sample->count - 1;
    design->terms = terms;
    design->noise = sample->noise;
    design->lags = lags;
    take_off_terms(design, sample->values);

    const hst_sums *sums = design->fit.sums;
    const double *level = design->level + lags;
    const double *step = design->step + lags;
    int64_t rows = hst_design_rows(design);
    sums->lagged_products(step, rows, lags, design->step_products);
    design->level_squares = sums->dot(level, level, rows);
    design->level_step = sums->dot(level, step, rows);
    design->level_totals = totals_of(design, design->level);
    design->step_totals = totals_of(design, design->step);
}

void hst_design_shorten(hst_design *design, int64_t lags)
{
    for (int64_t i = lags; i < design->lags; i++) {
        double level = design->level[i];
        double step = design->step[i];
        for (int64_t j = 0; j <= lags; j++)
            design->step_products[j] += step * design->step[i - j];
        design->level_squares += level * level;
        design->level_step += level * step;
        design->level_totals.plain += level;
        design->level_totals.trend += level * trend_at(design, i);
        design->step_totals.plain += step;
        design->step_totals.trend += step * trend_at(design, i);
    }
    design->lags = lags;
}

static int64_t level_column(const hst_design *design)
{
    return design->terms + (design->level_last ? design->lags : 0);
}

/* Lag 0 is the target. */
static int64_t lag_column(const hst_design *design, int64_t lag)
{
    return lag == 0 ? design->fit.regressors : design->terms + lag - design->level_last;
}

static double *product(const hst_design *design, int64_t one, int64_t other)
{
    int64_t columns = design->fit.regressors + 1;
    return design->fit.matrix + hst_min(one, other) * columns + hst_max(one, other);
}

static void put_totals(const hst_design *design, int64_t column, hst_design_totals totals)
{
    if (design->terms > CONSTANT)
        *product(design, CONSTANT, column) = totals.plain;
    if (design->terms > TREND)
        *product(design, TREND, column) = totals.trend;
}

static void multiply_terms(const hst_design *design)
{
    double rows = (double)hst_design_rows(design);
    double middle = trend_at(design, design->lags) + (rows - 1) / 2;
    if (design->terms > CONSTANT)
        design->fit.scales[CONSTANT] = *product(design, CONSTANT, CONSTANT) = rows;
    if (design->terms > TREND) {
        double squares = rows * (middle * middle + (rows * rows - 1) / 12);
        *product(design, CONSTANT, TREND) = rows * middle;
        design->fit.scales[TREND] = *product(design, TREND, TREND) = squares;
    }
}

static void multiply_lags(const hst_design *design)
{
    const double *entering = design->step + design->lags;
    const double *leaving = design->step + design->steps;
    for (int64_t apart = 0; apart <= design->lags; apart++) {
        double sum = design->step_products[apart];
        *product(design, lag_column(design, 0), lag_column(design, apart)) = sum;
        for (int64_t near = 1, far = apart + 1; far <= design->lags; near++, far++) {
            sum += entering[-near] * entering[-far] - leaving[-near] * leaving[-far];
            *product(design, lag_column(design, near), lag_column(design, far)) = sum;
        }
    }
}

/* The products of each lag with the terms and the level, given those among the lags. */
static void multiply_level(const hst_design *design)
{
    int64_t level = level_column(design);
    int64_t before = design->lags - 1;
    int64_t last = design->steps - 1;
    hst_design_totals totals = design->step_totals;
    double with_level = design->level_step;
    *product(design, level, level) = design->level_squares;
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
                          *product(design, lag_column(design, 1), column) +
                          design->drift * totals.plain;
        }
        put_totals(design, column, totals);
        *product(design, level, column) = with_level;
    }
}

/* The rows before the first have passed through the products, and have left their rounding. */
static void set_scales(const hst_design *design)
{
    const hst_sums *sums = design->fit.sums;
    double steps = design->step_products[0] + sums->dot(design->step, design->step, design->lags);
    for (int64_t lag = 0; lag <= design->lags; lag++)
        design->fit.scales[lag_column(design, lag)] = steps;
    design->fit.scales[level_column(design)] =
        design->level_squares + sums->dot(design->level, design->level, design->lags) + steps;
}

static void read_column(const void *context, int64_t column, int64_t first, int64_t count,
                        double *values)
{
    const hst_design *design = context;
    int64_t row = design->lags + first;
    if (column < design->terms) {
        for (int64_t i = 0; i < count; i++)
            values[i] = column == TREND ? trend_at(design, row + i) : 1;
        return;
    }
    int64_t lag = column == lag_column(design, 0) ? 0 : column - lag_column(design, 1) + 1;
    const double *from =
        column == level_column(design) ? design->level + row : design->step + (row - lag);
    memcpy(values, from, (size_t)count * sizeof *values);
}

void hst_design_fit(hst_design *design, bool level_last)
{
    design->level_last = level_last;
    design->fit.regressors = design->terms + 1 + design->lags;
    multiply_terms(design);
    multiply_lags(design);
    multiply_level(design);
    set_scales(design);
    int64_t rows = hst_design_rows(design);
    double noise = design->noise * sqrt((double)rows);
    if (!hst_nested_fit_gram(&design->fit, noise))
        hst_nested_fit_rows(&design->fit, read_column, design, rows, noise);
}
