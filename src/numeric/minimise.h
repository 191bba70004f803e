/* Minimising a smooth function of one variable. A NaN counts as higher than any value. */
#ifndef HST_NUMERIC_MINIMISE_H
#define HST_NUMERIC_MINIMISE_H

#include "numeric/portable/brent.h"

typedef struct hst_search {
    double (*function)(void *context, double x);
    void *context;
    double lower;
    double upper;
    double tolerance; /* of x */
} hst_search;

/* The local minimum that lies downhill from `start`, by strides that begin at `step` and grow. */
hst_minimum hst_minimise_from(const hst_search *search, double start, double step);

/* The same from the lowest of `points` that are spread evenly from one end to the other. */
hst_minimum hst_minimise_grid(const hst_search *search, int points);

#endif
