/* The Volterra driver: a running convolution with the kernel s^a, -1 < a < 1, on steps of length 1.
 *
 * As in the hybrid scheme (Bennedsen, Lunde and Pakkanen, 2017) the newest step is exact, and each
 * earlier one is weighed by the kernel's mean over it. That sum is kept by recursion. For s >= 1,
 *   s^a = -a / Gamma(1 - a) * integral over x > 0 of x^(-a - 1) e^(-x s),
 * continued in a, and the trapezoid rule in ln x, with rates x[i] = 3.5 e^-i, makes it a sum of
 * exponentials to 3e-4. Rates too slow to act within the path become one more, which matches their
 * first two moments, and a constant. So a step costs O(log steps) and no memory, and each path may
 * have its own a. */
#ifndef HST_SIMULATE_NOISE_PORTABLE_VOLTERRA_H
#define HST_SIMULATE_NOISE_PORTABLE_VOLTERRA_H

/* A kernel on dual numbers has room for only its own, which compiles much sooner. */
#if defined(TANGENTS) && defined(ORDER)
#define VOLTERRA_MAX_FACTORS (ORDER + 1)
#else
#define VOLTERRA_MAX_FACTORS 28
#endif

#define ROUGH_HURST_PARAMETER(P, standard)       \
    P(hurst, NUMBER(standard, BETWEEN(1e-6, 1)), \
      "the Hurst exponent of the kernel: rough below 1/2")

#if DESCRIBING

/* The number of exponentials, for a kernel that must hold up to a lag of `steps`. */
static inline int volterra_order(double steps)
{
    return (int)fmin(VOLTERRA_MAX_FACTORS, ceil(log(3.5 / 0.18 * steps)) + 2);
}

/* A complete `prepare` for a model that needs no table. */
static inline hst_status volterra_prepare(const void *values, const hst_setup *setup,
                                          hst_model_needs *needs, hst_error *error)
{
    (void)values;
    (void)error;
    needs->order = volterra_order((double)setup->grid.steps);
    return HST_OK;
}

#else

typedef struct volterra {
    lanes weight[VOLTERRA_MAX_FACTORS];
    lanes pull[VOLTERRA_MAX_FACTORS]; /* 1 - e^-rate */
    lanes factor[VOLTERRA_MAX_FACTORS];
} volterra;

INLINE void volterra_set(volterra *sum, int i, lanes rate, lanes coefficient)
{
    lanes mean = mean_decay(rate);
    sum->pull[i] = rate * mean;
    sum->weight[i] = coefficient * mean * (1 - sum->pull[i]);
    sum->factor[i] = vsplat(0);
}

/* The kernel is `scale` s^a. */
INLINE void volterra_start(volterra *sum, int order, lanes a, lanes scale)
{
    real rate = REAL(3.5);
    /* scale rate^-a / Gamma(1 - a) */
    lanes size = scale * vexp(REAL(-1.252762968495368) * a - vlgamma(1 - a));
    lanes growth = vexp(a);
    GPU_UNROLL
    for (int i = 0; i < order - 2; i++) {
        volterra_set(sum, i, vsplat(rate), -a * size);
        rate *= REAL(0.36787944117144233);
        size *= growth;
    }
    lanes first = -vexpm1(a - 1);
    lanes second = -vexpm1(a - 2);
    lanes slow = -a * size * second / (first * first);
    volterra_set(sum, order - 2, rate * first / second, slow);
    volterra_set(sum, order - 1, vsplat(0), size / mean_decay(-a) - slow);
}

/* What the earlier steps' inputs add at the end of this step. */
INLINE lanes volterra_past(const volterra *sum, int order)
{
    lanes total = vsplat(0);
    GPU_UNROLL
    for (int i = 0; i < order; i++)
        total = vfma(sum->weight[i], sum->factor[i], total);
    return total;
}

/* A slow decay rounds, which only a few steps can bear. */
INLINE void volterra_feed(volterra *sum, int i, lanes input)
{
    lanes factor = sum->factor[i];
    sum->factor[i] = SCANNED ? vfma(1 - sum->pull[i], factor, input)
                             : factor + vfma(-sum->pull[i], factor, input);
}

INLINE void volterra_take(volterra *sum, int order, lanes input)
{
    GPU_UNROLL
    for (int i = 0; i < order; i++)
        volterra_feed(sum, i, input);
}

/* Both in one pass, for an input that does not depend on the past. */
INLINE lanes volterra_step(volterra *sum, int order, lanes input)
{
    lanes total = vsplat(0);
    GPU_UNROLL
    for (int i = 0; i < order; i++) {
        total = vfma(sum->weight[i], sum->factor[i], total);
        volterra_feed(sum, i, input);
    }
    return total;
}

/* At level 0, for such an input. */
INLINE void volterra_scan(volterra *sum, int order, scan_visit *scan)
{
    GPU_UNROLL
    for (int i = 0; i < order; i++)
        scan_reverting(scan, 0, &sum->factor[i], sum->pull[i]);
}

/* 1 / Gamma(H + 1/2), which makes the kernel a fractional integral's. */
INLINE lanes liouville_scale(lanes hurst)
{
    return vexp(-vlgamma(hurst + REAL(0.5)));
}

/* scale * integral of (t - s)^(H - 1/2) dW(s), from 0 to t. */
typedef struct rough_noise {
    volterra history;
    lanes near;     /* the newest step's part that moves with W */
    lanes residual; /* and the rest of it */
} rough_noise;

INLINE void rough_noise_start(rough_noise *noise, const step_input *in, lanes hurst, lanes scale)
{
    lanes a = hurst - REAL(0.5);
    scale *= vpow(vsplat(in->dt), hurst);
    volterra_start(&noise->history, in->order, a, scale);
    noise->near = scale / (1 + a);
    noise->residual = -a * noise->near / vsqrt(2 * hurst);
}

/* `driving` is W's standard normal for the step, and `own` an independent one. */
INLINE lanes rough_noise_step(rough_noise *noise, const step_input *in, lanes driving, lanes own)
{
    return volterra_step(&noise->history, in->order, driving) +
           vfma(noise->near, driving, noise->residual * own);
}

#endif
#endif
