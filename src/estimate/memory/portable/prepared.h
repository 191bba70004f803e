/* What an estimator is given. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_PREPARED_H
#define HST_ESTIMATE_MEMORY_PORTABLE_PREPARED_H

#include "estimate/portable/records.h"

/* A series and its periodogram. Index j is the frequency 2 pi (j + 1) / length. */
typedef struct hst_prepared {
    hst_estimate_options options; /* with the method and `increments` that are in use */
    hst_team team;
    int64_t length;
    int64_t frequencies;   /* those that the method uses, which may be none */
    GLOBAL double *values; /* less their mean, and divided by `unit` so that no square overflows */
    double squares;        /* their sum */
    double unit;
    GLOBAL double *power; /* |X[j + 1]|^2 / length, whose mean is the variance of `values` */
    double min_power;     /* anything below it is rounding */
    hst_fourier fourier;  /* gives the terms from 0 to frequencies + 1, or to length / 2 */
} hst_prepared;

TEAM_INLINE double hst_squared_size(double re, double im)
{
    return re * re + im * im;
}

#endif
