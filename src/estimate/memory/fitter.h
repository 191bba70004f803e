/* One method's tables and scratch, for a series' values or for its increments. */
#ifndef HST_ESTIMATE_MEMORY_FITTER_H
#define HST_ESTIMATE_MEMORY_FITTER_H

#include "estimate/memory/method.h"
#include "estimate/memory/series.h"
#include "estimate/memory/volatility.h"

/* The tables are made at the first series, and kept for as long as the series have one length. */
typedef struct hst_fitter {
    const hst_method *method;
    hst_prepared sample; /* whose length is 0 until all is made */
    int64_t powers;
    int64_t low_frequencies; /* local Whittle's usual band */
    double *low_logs;        /* its centred logarithms */
    double *slope_weights;   /* for each hst_memory_mark */
    double *scratch;         /* as long as the sample, and 2 more */
    bool knows_volatility;
    hst_volatility volatility;
    void *tables;
} hst_fitter;

hst_fitter hst_fitter_start(const hst_estimate_options *options, hst_estimator method,
                            bool increments);
void hst_fitter_free(hst_fitter *fitter);

/* Takes a series and its periodogram, and gives in `*status` whether it can be estimated from. It
 * fails only for want of memory. The rest are for a series that can. */
hst_status hst_fitter_load(hst_fitter *fitter, const hst_series *series, hst_series_status *status,
                           hst_error *error);

/* Runs the method. `curve` may be NULL. The standard errors are those of a Gaussian series. */
hst_estimate_result hst_fitter_estimate(hst_fitter *fitter, hst_estimate_curve *curve);

/* How many times that of a Gaussian series is the variance of an estimate from the lowest
 * `frequencies`, or from all for 0. */
double hst_fitter_inflation(hst_fitter *fitter, int64_t frequencies);

typedef enum hst_memory_mark { HST_MARK_QUARTER, HST_MARK_HALF, HST_MARKS } hst_memory_mark;

/* Whether local Whittle puts d over the mark. */
bool hst_fitter_memory_exceeds(const hst_fitter *fitter, hst_memory_mark mark);

hst_estimate_result hst_no_estimate(hst_series_status status, int64_t length);

#endif
