/* The least-squares line through points. */
#ifndef HST_ESTIMATE_MEMORY_LINE_H
#define HST_ESTIMATE_MEMORY_LINE_H

#include <stdint.h>

typedef struct hst_line {
    double slope; /* NaN for fewer than two distinct x */
    double intercept;
    double x_squares; /* the sum of the squares of x less its mean */
} hst_line;

hst_line hst_line_through(const double *x, const double *y, int64_t count);

double hst_mean_of(const double *values, int64_t count);

#endif
