/* The eigenvalues of unit fGn's circulant in closed form, each from its own frequency.
 *
 * The circulant's row is gamma(0), ..., gamma(n), gamma(n - 1), ..., gamma(1), with M = 2n and
 * gamma(j) = ((j + 1)^a - 2 j^a + (j - 1)^a) / 2 for a = 2H. Its eigenvalues are positive for every
 * 0 < H < 1 (Davies and Harte, 1987; Craigmile, 2003). With v = k / M and s = sin(pi v)^2,
 * eigenvalue k is the spectral density,
 *   4 s sin(pi H) Gamma(a + 1) (2 pi)^(-a - 1) * sum over all integers j of |v + j|^(-a - 1),
 * less the lags from n on, which the row lacks. As gamma is a Laplace transform, those sum to
 *   (-1)^k / Gamma(-a) * integral over x > 0 of x^(-a - 1) e^(-n x) sinh(x) S / (S + s),
 * where S = sinh(x / 2)^2. The density's terms with j != 0 are a power series in v^2. The integral
 * is an asymptotic series in 1 / s, and for the lowest k is taken as it stands. Nothing cancels as
 * H nears 0 or 1. spectrum_lanes.c works out the coefficients. */
#ifndef HST_SIMULATE_NOISE_FGN_PORTABLE_SERIES_H
#define HST_SIMULATE_NOISE_FGN_PORTABLE_SERIES_H

#define ALIAS_TERMS 32
#define TAIL_TERMS 10
#define LOW_FREQUENCIES 24

typedef struct hst_fgn_series {
    double inverse_size;
    double power;   /* 1 - a */
    double density; /* the factor of its term j = 0 */
    double first;   /* eigenvalue 0 */
    double aliases[ALIAS_TERMS];
    double tails[TAIL_TERMS];
    double low_tails[LOW_FREQUENCIES];
} hst_fgn_series;

#endif
