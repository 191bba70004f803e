/* The regression of the augmented Dickey-Fuller test. With q lags, row i, from q on, explains
 * step[i] = x[i + 1] - x[i] by the deterministic terms, level[i] and step[i - 1] to step[i - q]. */
#ifndef HST_ESTIMATE_UNITROOT_DESIGN_H
#define HST_ESTIMATE_UNITROOT_DESIGN_H

#include "estimate/unitroot/sample.h"
#include "numeric/nested_fit.h"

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
    double *level;
    double *step;
    double drift;
    int64_t steps;
    int64_t terms; /* none, a constant, or a constant and a trend */
    double noise;
    int64_t lags;
    /* The columns are the terms, the level, the lags and the target, or have the level after the
     * lags. */
    bool level_last;
    /* Sums over the rows, from which all the products of columns follow: */
    double *step_products; /* of step[i] and step[i - j] */
    double level_squares;
    double level_step;
    hst_design_totals level_totals;
    hst_design_totals step_totals;
} hst_design;

/* False if memory runs out. Either way, or when zeroed, `design` may be freed. */
bool hst_design_create(int64_t max_values, int64_t max_lags, hst_design *design);
void hst_design_free(hst_design *design);

/* The sample must have more rows than there are regressors. */
void hst_design_start(hst_design *design, const hst_sample *sample, int64_t terms, int64_t lags);

/* Drops lags, and takes in the earlier rows that this frees. */
void hst_design_shorten(hst_design *design, int64_t lags);

/* Leaves the nested models in `fit`. */
void hst_design_fit(hst_design *design, bool level_last);

static inline int64_t hst_design_rows(const hst_design *design)
{
    return design->steps - design->lags;
}

#endif
