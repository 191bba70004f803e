/* Whittle's fit of fGn to a series' values or increments, and the test of whether it holds. */
#ifndef HST_ESTIMATE_MEMORY_FGN_FIT_H
#define HST_ESTIMATE_MEMORY_FGN_FIT_H

#include "estimate/memory/fitter.h"

enum { HST_TESTED_LAGS = 3 };
/* True fGn passes the first about one time in twenty, and the second all but never. */
#define HST_SUSPECT_MISFIT 2.0
#define HST_GROSS_MISFIT 6.5

typedef struct hst_fgn_fit {
    hst_fitter fitter;
    hst_estimate_result result; /* the rest is known only if its status is HST_SERIES_OK */
    double misfit;              /* the test's statistic, in standard deviations */
    bool is_overdifferenced;    /* H is at 0, or would be but for leakage */
    double *ratios;             /* the periodogram over the fitted spectrum */
    double level;
    double *weights; /* the periodogram times these is the ratios times that level */
    double *scores;
    /* Tables, for `length`: */
    double *ramp;      /* cot(w / 2) */
    double *log_sines; /* log sin(w / 2), less their mean */
    double *cosines;   /* cos(k w), for each tested lag */
    int64_t length;
} hst_fgn_fit;

hst_fgn_fit hst_fgn_fit_start(bool increments);
void hst_fgn_fit_free(hst_fgn_fit *fit);

/* Fits and tests a series. It fails only for want of memory. */
hst_status hst_fgn_fit_run(hst_fgn_fit *fit, const hst_series *series, hst_error *error);

/* -2 log likelihood a value, up to a constant, without the leak from the series' ends. It reads the
 * transform, so nothing may have run the fitter's since the fit. */
double hst_fgn_fit_deviance(const hst_fgn_fit *fit);

static inline bool hst_fgn_fit_holds(const hst_fgn_fit *fit)
{
    return fit->result.status == HST_SERIES_OK && !fit->result.at_bound && !fit->result.poor_fit;
}

#endif
