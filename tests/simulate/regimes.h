/* Parameters that take models down the branches which their defaults miss. The ranges straddle a
 * branch, so that neighbouring paths part ways. They need the same kernels as the defaults. */
#ifndef HST_TESTS_REGIMES_H
#define HST_TESTS_REGIMES_H

enum { MAX_SETTINGS = 4 };

typedef struct test_regime {
    const char *model;
    const char *settings[MAX_SETTINGS][2]; /* a name and its value */
} test_regime;

static const test_regime REGIMES[] = {
    /* Degrees of freedom on both sides of 1, and Poisson means on both sides of 10. */
    {"cir", {{"sigma", "0.2..1"}, {"x0", "0..0.5"}}},
    {"cir_2f", {{"sigma1", "0.1..0.6"}, {"kappa2", "0..30"}}},
    {"three_halves", {{"kappa", "0..5"}, {"sigma", "0.1..8"}}},
    /* Both signs of 1 - gamma, gamma shapes on both sides of 1, and absorption. */
    {"cev", {{"gamma", "0..2"}, {"sigma", "0.1..1"}}},
    {"cev", {{"gamma", "1"}}},
    {"ckls", {{"gamma", "0.5..2"}, {"b", "-3..1"}}},
    {"sabr", {{"beta", "0..1"}, {"alpha0", "0.1..0.8"}, {"rho", "-1..1"}}},
    {"jacobi", {{"sigma", "0..3"}, {"theta", "0..1"}}},
    {"regime_gbm", {{"q", "0..200"}}},
    /* The quadratic and the exponential variate. */
    {"heston", {{"xi", "0..1.5"}, {"rho", "-1..1"}, {"v0", "0..0.1"}}},
    {"bates", {{"jump_rate", "0..100"}, {"jump_law", "exponential"}, {"jump_mean", "-0.1..0.1"}}},
    {"rough_heston", {{"hurst", "0.05..0.5"}, {"xi", "0..0.6"}}},
    {"rbergomi", {{"hurst", "0.02..0.98"}, {"xi0", "0:0.02,0.33:0.09"}}},
    {"bergomi", {{"kappa", "0..200"}}},
    /* Exact steps below an index of 1 and summed jumps from it, for light and heavy activity. */
    {"cgmy", {{"y", "0..1.9"}, {"c", "0.1..30"}}},
    {"cgmy", {{"y", "1"}}},
    {"cts", {{"alpha", "1.1..1.9"}, {"c_plus", "0..3"}}},
    {"rdts", {{"alpha", "0..1.9"}, {"c", "0.1..30"}}},
    {"sv_cgmy", {{"alpha", "0..1.9"}, {"zeta", "0.1..0.5"}}},
    {"vg", {{"nu", "0.001..0.05"}}},
    {"gamma_sub", {{"nu", "1..100"}}},
    {"nig", {{"delta", "0.01..50"}, {"beta", "-14..14"}}},
    {"stable_sub", {{"alpha", "0.3..0.99"}}},
    {"lfsm", {{"alpha", "1.1..2"}, {"skew", "-1..1"}, {"hurst", "0.1..0.9"}}},
    {"lfsm", {{"alpha", "1"}}},
    /* From no event in a path to several in a step. */
    {"kou", {{"jump_rate", "0..200"}, {"p", "0..1"}}},
    {"compound_renewal", {{"wait_shape", "0.2..3"}, {"wait_mean", "0.005..0.3"}}},
    {"hawkes", {{"alpha", "0..12"}, {"beta", "9..20"}}},
    /* A step's decay by its series and by its closed form, and knots inside a step. */
    {"vasicek", {{"kappa", "0..200"}}},
    {"hull_white", {{"a", "0..200"}, {"theta", "0:0.01,0.31:0.2,0.32:-0.1"}}},
    {"hull_white", {{"a", "0..2"}, {"forward", "0:0.01,0.31:0.05"}}},
    {"duffie_kan", {{"a1", "-200..0"}, {"rho", "-1..1"}}},
    {"adg", {{"kappa", "0..100"}, {"c", "-1..1"}}},
    /* Lists that vary. */
    {"ar", {{"ar", "-0.95..0.95"}}},
    {"ma", {{"ma", "-2..2"}}},
    {"garch", {{"alpha", "0..0.3"}, {"beta", "0..0.65"}}},
    {"egarch", {{"beta", "-0.9..0.9"}, {"gamma", "-0.3..0.3"}}},
};

#endif
