/* The table of estimators. */
#ifndef HST_ESTIMATE_MEMORY_METHOD_H
#define HST_ESTIMATE_MEMORY_METHOD_H

#include "estimate/memory/portable/prepared.h"

typedef struct hst_method {
    const char *name;
    /* It uses length^bandwidth_power frequencies: 0 for none, and 1 for all up to pi. */
    double bandwidth_power;
    /* Makes tables and scratch for a sample's options and length. After a failure they may still
     * be destroyed. A method with no `destroy` has one allocation, or with no `create`, none. */
    hst_status (*create)(const hst_prepared *sample, void **tables, hst_error *error);
    void (*destroy)(void *tables);
    /* Sets d and whatever else it knows, and the curve unless it is NULL. NULL for the methods
     * that portable/memory.h runs itself. */
    hst_series_status (*estimate)(const hst_prepared *sample, void *tables,
                                  hst_estimate_result *result, hst_estimate_curve *curve);
    bool assumes_noise; /* it measures only d < 1/2, so a path must be differenced for it */
} hst_method;

extern const hst_method hst_method_whittle_noise;
extern const hst_method hst_method_arfima;
extern const hst_method hst_method_elw;
extern const hst_method hst_method_gph;
extern const hst_method hst_method_sperio;
extern const hst_method hst_method_dfa;
extern const hst_method hst_method_rs;
extern const hst_method hst_method_variogram;

/* NULL for no such method. */
const hst_method *hst_method_of(hst_estimator estimator);

/* Refuses options that make no sense. */
hst_status hst_estimate_options_check(const hst_estimate_options *options, hst_error *error);

/* For `create`: a struct of `bytes` that ends in an array of `count` doubles, not cleared. */
hst_status hst_tables_allocate(size_t bytes, int64_t count, void **tables, hst_error *error);

#endif
