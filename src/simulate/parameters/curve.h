/* A function of time through given points: straight between them, and flat outside. */
#ifndef HST_SIMULATE_PARAMETERS_CURVE_H
#define HST_SIMULATE_PARAMETERS_CURVE_H

#include <stdint.h>

typedef struct hst_curve {
    int64_t count;       /* at least 1 */
    const double *pairs; /* time, value, time, ...; the times rise */
} hst_curve;

double hst_curve_at(hst_curve curve, double time);

/* The integral of curve(s) e^(-rate (to - s)) over s from `from` to `to`, for rate >= 0. */
double hst_curve_integral(hst_curve curve, double from, double to, double rate);

#endif
