/* Hurwitz's zeta function. */
#ifndef HST_NUMERIC_ZETA_H
#define HST_NUMERIC_ZETA_H

/* The sum over k >= 0 of (k + a)^-s, for s > 1 and a > 0, to a relative error of about 1e-15. */
double hst_hurwitz_zeta(double s, double a);

#endif
