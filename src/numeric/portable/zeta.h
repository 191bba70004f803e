/* Hurwitz's zeta function: the sum over k >= 0 of (k + a)^-s, for s > 1 and a > 0, to a relative
 * error of about 1e-15.
 *
 * The first terms are summed, and the rest, from x = a + ZETA_TERMS, by Euler and Maclaurin's
 * formula: x^(1 - s) / (s - 1) + x^-s / 2 + sum over i >= 1 of B[2i] / (2i)! s (s + 1) ...
 * (s + 2i - 2) x^(1 - s - 2i). */
#ifndef HST_NUMERIC_PORTABLE_ZETA_H
#define HST_NUMERIC_PORTABLE_ZETA_H

#include "numeric/portable/team.h"

enum { ZETA_TERMS = 10, ZETA_CORRECTIONS = 8 };

/* The sum from x on, over x^-s. */
TEAM_INLINE double zeta_tail(double s, double x)
{
    const double bernoulli[ZETA_CORRECTIONS] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                                5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};
    double sum = x / (s - 1) + 0.5;
    double factor = s / (2 * x);
    double inverse = 1 / (x * x);
    TEAM_UNROLL
    for (int i = 1; i <= ZETA_CORRECTIONS; i++) {
        sum += bernoulli[i - 1] * factor;
        factor *= (s + 2 * i - 1) * (s + 2 * i) * (inverse * (1.0 / ((2 * i + 1) * (2 * i + 2))));
    }
    return sum;
}

/* At s, s + 2, s + 4 and so on, which share their powers. */
TEAM_INLINE void hst_hurwitz_zetas(double s, double a, int count, double *values)
{
    for (int k = ZETA_TERMS; k >= 0; k--) {
        double power = pow(a + k, -s);
        double ratio = 1 / ((a + k) * (a + k));
        for (int i = 0; i < count; i++) {
            values[i] = k == ZETA_TERMS ? power * zeta_tail(s + 2 * i, a + k) : values[i] + power;
            power *= ratio;
        }
    }
}

#endif
