/* A step of dX = kappa (theta - X) dt + noise, whose decay is exact. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_REVERTING_H
#define HST_SIMULATE_MODELS_PORTABLE_REVERTING_H
#if !DESCRIBING

typedef struct reverting {
    lanes x;
    lanes level;
    lanes pull; /* 1 - e^(-kappa dt), which keeps its digits where the decay is near 1 */
} reverting;

INLINE reverting reverting_from(lanes x0, lanes kappa, lanes theta, real dt)
{
    reverting process = {x0, theta, -vexpm1(-kappa * dt)};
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

INLINE lanes reverting_step(reverting *process, lanes shock)
{
    process->x += vfma(process->level - process->x, process->pull, shock);
    return process->x;
}

#endif
#endif
