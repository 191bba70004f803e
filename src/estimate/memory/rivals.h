/* Other accounts of a series that fGn has been fitted to. */
#ifndef HST_ESTIMATE_MEMORY_RIVALS_H
#define HST_ESTIMATE_MEMORY_RIVALS_H

#include "estimate/memory/fgn_fit.h"

/* A deviance is -2 log likelihood a value, up to the constant of hst_fgn_fit_deviance. */
typedef struct hst_ar_rival {
    double coefficient;
    double deviance;
    double memory_score; /* for d in ARFIMA(1, d, 0), at 0: standard normal if AR(1) holds */
} hst_ar_rival;

typedef struct hst_arfima_rival {
    double d; /* up to 1/2 */
    double deviance;
} hst_arfima_rival;

hst_ar_rival hst_rival_ar(hst_fgn_fit *fit);

/* ARFIMA(0, d, 0). */
hst_arfima_rival hst_rival_arfima(const hst_fgn_fit *fit);

/* The least standard error of `d` whose 95% interval holds the memory of each rival that the series
 * cannot tell from what was fitted, or 0. */
double hst_error_over_rivals(hst_fgn_fit *fit, const hst_estimate_result *result);

/* The lag at which the fit leaves a correlation beyond chance, or 0. It runs the fitter's
 * transform. */
int64_t hst_seasonal_lag(hst_fgn_fit *fit);

#endif
