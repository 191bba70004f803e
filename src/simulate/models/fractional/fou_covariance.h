/* The stationary autocovariance of fou, for the host. With kappa = sigma = 1 and a = 2H it is
 *   r(t) = a (e^t Gamma(a, t) - e^-t int from 0 to t of e^u u^(a-1) du + e^-t Gamma(a)) / 4.
 *
 * For H > 1/2 the plain embedding fails: r is smoother at 0 than at the kink where the circulant's
 * row turns back, and that kink makes every other high eigenvalue negative. So the row runs on for
 * FOU_PADDING / kappa past the horizon, and there, where no path sees it, a parabola bends it
 * level. */
#ifndef HST_SIMULATE_MODELS_FRACTIONAL_FOU_COVARIANCE_H
#define HST_SIMULATE_MODELS_FRACTIONAL_FOU_COVARIANCE_H

#include "simulate/describe.h"

#include <float.h>

/* A scan of H, kappa and the grid finds negative eigenvalues at 1/4, and none from 1/2. */
static const double FOU_PADDING = 1;

/* Gamma(a + 1) cosh(t) / 2, less the sum of Gamma(a + 1) t^(a + 2n) / (2 Gamma(a + 2n + 1)). */
static double fou_near_covariance(double a, double t)
{
    double sum = 0;
    double term = pow(t, a);
    for (int n = 2; term > sum * DBL_EPSILON; n += 2) {
        sum += term;
        term *= t * t / ((a + n - 1) * (a + n));
    }
    return (tgamma(a + 1) * cosh(t) - sum) / 2;
}

/* Legendre's continued fraction for Gamma(a, t), and a series of one sign for the integral. */
static double fou_middle_covariance(double a, double t)
{
    double fraction = 0;
    for (int n = 12 + (int)(100 / t); n > 0; n--)
        fraction = n * (n - a) / (t + 2 * n + 1 - a - fraction);
    double sum = 1;
    double term = t;
    for (int n = 1; term > sum * DBL_EPSILON; n++) {
        sum += a * term / (n + a);
        term *= t / (n + 1);
    }
    return (pow(t, a) * (a / (t + 1 - a - fraction) - exp(-t) * sum) + exp(-t) * tgamma(a + 1)) / 4;
}

/* Half the sum of the even derivatives of t^a, which is right to about e^-t. */
static double fou_far_covariance(double a, double t)
{
    double sum = 0;
    double term = a * (a - 1) * pow(t, a - 2);
    for (int n = 2; n < t && fabs(term) > fabs(sum) * DBL_EPSILON; n += 2) {
        sum += term;
        term *= (a - n) * (a - n - 1) / (t * t);
    }
    return sum / 2;
}

static double fou_unit_covariance(double hurst, double t)
{
    if (t < 2)
        return fou_near_covariance(2 * hurst, t);
    return t < 40 ? fou_middle_covariance(2 * hurst, t) : fou_far_covariance(2 * hurst, t);
}

/* A smooth path's least eigenvalues, near (kappa dt)^2H (4 - 4^H) / 16, must stand clear of the
 * row's rounding, or its finest steps would come out too rough. */
static bool fou_is_resolved(double hurst, double step, double values)
{
    double least = pow(fmin(step, 1), 2 * hurst) * (4 - pow(4, hurst)) / 16;
    return least > 20 * DBL_EPSILON * sqrt(4 * values);
}

/* It leaves out the factor sigma^2 kappa^-2H. */
static hst_status fou_covariance(const hst_setup *setup, double hurst, int64_t last, double *lags,
                                 hst_error *error)
{
    (void)error;
    double step = hst_setup_value(setup, "kappa")->low * setup->dt;
    for (int64_t lag = 0; lag <= last; lag++)
        lags[lag] = fou_unit_covariance(hurst, (double)lag * step);
    int64_t spare = last - setup->grid.steps;
    double fall = lags[last - 1] - fou_unit_covariance(hurst, (double)(last + 1) * step);
    for (int64_t past = 1; past <= spare; past++)
        lags[setup->grid.steps + past] += fall * (double)(past * past) / (double)(4 * spare);
    return HST_OK;
}

#endif
