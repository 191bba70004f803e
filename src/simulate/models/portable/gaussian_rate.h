/* An exact step of dX = kappa (theta - X) dt + sigma dW together with the integral of X, and the
 * drift that makes a sum of such factors leave bond prices alone. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_GAUSSIAN_RATE_H
#define HST_SIMULATE_MODELS_PORTABLE_GAUSSIAN_RATE_H

#if DESCRIBING

/* Refuses a convexity term, at most sigma^2 t^3, that would overflow. */
static inline hst_status check_convexity(double sigma, double time, const hst_setup *setup,
                                         hst_error *error)
{
    return hst_setup_fits(setup, 2 * log1p(sigma) + 3 * log1p(time), "sigma", error);
}

#else

#include "simulate/models/portable/ou_kernel.h"
#include "simulate/models/portable/reverting.h"

typedef struct gaussian_rate {
    reverting process;
    ou_kernel moments;
    long_sum integral;
} gaussian_rate;

INLINE gaussian_rate gaussian_rate_from(lanes x0, lanes kappa, lanes theta, real dt)
{
    gaussian_rate rate = {reverting_from(x0, kappa, theta, dt), ou_kernel_at(kappa * dt),
                          long_sum_of(vsplat(0))};
    return rate;
}

/* `shock` is sigma times W's increment. `own` is independent of it, and has the same variance. */
INLINE void gaussian_rate_step(gaussian_rate *rate, const step_input *in, lanes shock, lanes own)
{
    ou_kernel moments = rate->moments;
    lanes level = rate->process.level;
    lanes mean = vfma(rate->process.x.high - level, moments.decay, level);
    accumulate(in, &rate->integral, in->dt * (mean + moments.area * shock + moments.scatter * own));
    reverting_step(&rate->process, in, moments.decay * shock - moments.x * moments.scatter * own);
}

INLINE void gaussian_rate_scan(gaussian_rate *rate, scan_visit *scan)
{
    reverting_scan(&rate->process, 0, scan);
    scan_sum(scan, 1, scan_long(scan, &rate->integral));
}

/* A bond's volatility, sigma (1 - e^(-kappa t)) / kappa, as its term t grows by steps. Half its
 * square, added to the rate, cancels what the factor's variance adds to the bond's price. */
typedef struct bond_volatility {
    lanes value;
    lanes slope; /* sigma dt e^(-kappa t) */
} bond_volatility;

INLINE bond_volatility bond_volatility_from(lanes sigma, real dt)
{
    bond_volatility volatility = {vsplat(0), sigma * dt};
    return volatility;
}

/* Its mean over the coming step. */
INLINE lanes bond_volatility_mean(bond_volatility volatility, const gaussian_rate *rate)
{
    return vfma(volatility.slope, rate->moments.area, volatility.value);
}

/* And its standard deviation over that step. */
INLINE lanes bond_volatility_scatter(bond_volatility volatility, const gaussian_rate *rate)
{
    return volatility.slope * rate->moments.scatter;
}

INLINE void bond_volatility_step(bond_volatility *volatility, const gaussian_rate *rate)
{
    volatility->value += volatility->slope * rate->moments.decay;
    volatility->slope -= volatility->slope * rate->process.pull;
}

INLINE void bond_volatility_scan(bond_volatility *volatility, const gaussian_rate *rate,
                                 scan_visit *scan)
{
    scan_reverting(scan, 0, &volatility->slope, rate->process.pull);
    scan_sum(scan, 1, &volatility->value);
}

#endif
#endif
