/* Moments of the Ornstein-Uhlenbeck kernel over a step of length 1, in forms that never cancel.
 *
 * With x = kappa dt and B(u) = (1 - e^(-x u)) / x, noise that is u before the step's end adds
 * e^(-x u) = 1 - x B(u) to the process and B(u) to its integral. So both are made of W's increment
 * and of Q, the integral of (B - its mean) dW, which is independent of that increment. Every moment
 * follows from L(x) = ((x / 2) coth(x / 2) - 1) / x^2. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_OU_KERNEL_H
#define HST_SIMULATE_MODELS_PORTABLE_OU_KERNEL_H
#if !DESCRIBING

typedef struct ou_kernel {
    lanes x;
    lanes bend;    /* L(x), which falls from 1/12 */
    lanes decay;   /* the mean of e^(-x u), which is B(1) */
    lanes area;    /* the mean of B */
    lanes scatter; /* the standard deviation of Q */
} ou_kernel;

ROUTINE ou_kernel ou_kernel_at(lanes x)
{
    lanes near = vmin(x, vsplat(2));
    lanes fraction = vsplat(21);
    for (int odd = 19; odd >= 3; odd -= 2)
        fraction = (real)odd + near * near / (4 * fraction);
    lanes decay = mean_decay(x);
    lanes bend = vselect(x < 2, 1 / (4 * fraction), ((1 / decay - 1) / x - REAL(0.5)) / x);
    ou_kernel moments = {x, bend, decay, decay * (REAL(0.5) + x * bend), decay * vsqrt(bend)};
    return moments;
}

/* The correlation of two kernels' Q on the same W. */
INLINE lanes ou_kernel_overlap(ou_kernel a, ou_kernel b)
{
    lanes weight = a.x / vmax(a.x + b.x, vsplat(TINY));
    lanes bend = weight * a.bend + b.x / vmax(a.x + b.x, vsplat(TINY)) * b.bend;
    lanes overlap = bend / (vsqrt(a.bend) * vsqrt(b.bend));
    return vselect(a.x + b.x > TINY, vmin(overlap, vsplat(1)), vsplat(1));
}

#endif
#endif
