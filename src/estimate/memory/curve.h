/* Filling in what a method fitted, in the series' own units. */
#ifndef HST_ESTIMATE_MEMORY_CURVE_H
#define HST_ESTIMATE_MEMORY_CURVE_H

#include "estimate/memory/method.h"

/* A spectrum at the sample's frequencies, and a model of it. */
void hst_curve_of_spectrum(const hst_prepared *sample, const double *observed, const double *fitted,
                           hst_estimate_curve *curve);

/* The same for the periodogram and a model's shape, which is overwritten by its multiple of
 * greatest likelihood. */
void hst_curve_of_shape(const hst_prepared *sample, double *shape, hst_estimate_curve *curve);

/* A statistic at several scales, in natural logarithms. */
typedef struct hst_scaling {
    int count;
    double log_scale[HST_ESTIMATE_CURVE_POINTS];
    double log_value[HST_ESTIMATE_CURVE_POINTS];
} hst_scaling;

/* Those points, times `unit`, and the least-squares line through them. */
void hst_curve_of_scaling(const hst_scaling *scaling, double unit, const char *x_name,
                          const char *y_name, hst_estimate_curve *curve);

#endif
