/* A step of dX = kappa (theta - X) dt + noise, whose decay is exact. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_REVERTING_H
#define HST_SIMULATE_MODELS_PORTABLE_REVERTING_H
#if !DESCRIBING

#include "simulate/models/portable/accumulate.h"

typedef struct reverting {
    long_sum x;
    lanes level;
    lanes pull; /* 1 - e^(-kappa dt), which keeps its digits where the decay is near 1 */
} reverting;

INLINE reverting reverting_from(lanes x0, lanes kappa, lanes theta, real dt)
{
    reverting process = {long_sum_of(x0), theta, -vexpm1(-kappa * dt)};
    return process;
}

/* The standard deviation that unit Brownian noise leaves after a step. */
INLINE lanes reverting_deviation(lanes kappa, real dt)
{
    return vsqrt(dt * mean_decay(2 * dt * kappa));
}

/* The share of a noise's increment that a step leaves, if it is spread evenly over the step. */
INLINE lanes reverting_weight(lanes kappa, real dt)
{
    return mean_decay(kappa * dt);
}

INLINE lanes reverting_step(reverting *process, const step_input *in, lanes shock)
{
    lanes change = vfma(process->level - process->x.high, process->pull, shock);
    return accumulate(in, &process->x, change);
}

INLINE void reverting_scan(reverting *process, int level, scan_visit *scan)
{
    scan_reverting(scan, level, scan_long(scan, &process->x), process->pull);
}

#endif
#endif
