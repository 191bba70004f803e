/* The rate dr = (theta(t) - a r) dt + sigma dW and its integral, exactly, for any a >= 0.
 *
 * It is a centred Gaussian factor plus its mean. With theta given, the mean crosses each straight
 * piece of theta in closed form. With a forward curve f, the mean is f plus half the square of the
 * bond's volatility, and so needs no derivative of f. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_HULL_WHITE_RATE_H
#define HST_SIMULATE_MODELS_PORTABLE_HULL_WHITE_RATE_H

#include "simulate/models/portable/gaussian_rate.h"
#include "simulate/models/portable/parameters.h"
#include "simulate/models/portable/rate_curve.h"

#define FITTED_RATE_R0 0.03
#define FITTED_RATE_PARAMETERS(P, drift)                                                         \
    SIGMA_PARAMETER(P, 0.01)                                                                     \
    P(theta, CURVE(drift, ANY), "the drift at r = 0")                                            \
    P(r0, NUMBER(FITTED_RATE_R0, ANY), "the rate at time 0")                                     \
    P(forward, CURVE(0, ANY),                                                                    \
      "the forward rates f(0, t) to reprice, in place of theta and r0; 0 is none, and 0:0 is a " \
      "flat curve at 0")

/* A straight piece of theta within a step. The pieces follow the forward curve's table. The order
 * is 1 if a knot cuts some step, and otherwise each step has the piece of its own index. */
#define PIECE_SHARE 0 /* of the step */
#define PIECE_MEAN 1
#define PIECE_RISE 2
#define PIECE_IS_LAST 3
#define PIECE_SIZE 4

#if DESCRIBING

/* `is_standard` says that theta and r0 have their defaults. */
static inline hst_status hull_white_rate_check(double sigma, double forward, bool is_standard,
                                               const hst_setup *setup, hst_error *error)
{
    if (forward != 0 && !is_standard)
        return HST_FAIL(error, HST_INVALID, "forward sets theta and r0, so give it or them");
    return check_convexity(sigma, setup->grid.horizon, setup, error);
}

static inline hst_status hull_white_rate_prepare(const void *values, const hst_setup *setup,
                                                 hst_model_needs *needs, hst_error *error)
{
    (void)values;
    hst_curve theta = hst_setup_curve(setup, "theta");
    int64_t steps = setup->grid.steps;
    HST_TRY(
        rate_curve_tabulate(setup, "forward", PIECE_SIZE * (steps + theta.count), needs, error));
    double *piece = needs->table + 2 * (steps + 1);
    double from = 0;
    for (int64_t step = 0, knot = 0; step < steps; piece += PIECE_SIZE) {
        while (knot < theta.count && theta.pairs[2 * knot] <= from)
            knot++;
        double end = (double)(step + 1) * setup->dt;
        double to = knot < theta.count ? fmin(theta.pairs[2 * knot], end) : end;
        bool is_full_step = to == end && from == (double)step * setup->dt;
        piece[PIECE_SHARE] = is_full_step ? 1 : (to - from) / setup->dt;
        piece[PIECE_MEAN] = hst_curve_at(theta, (from + to) / 2);
        piece[PIECE_RISE] = hst_curve_at(theta, to) - hst_curve_at(theta, from);
        piece[PIECE_IS_LAST] = to == end;
        needs->order |= to != end;
        step += to == end;
        from = to;
    }
    needs->is_short = needs->affine.is_affine = needs->order == 0;
    return HST_OK;
}

#else

#include "numeric/portable/long_sum.h"

/* The three sums have no noise in them, so plain ones would round the same way step after step. */
typedef struct hull_white_rate {
    gaussian_rate factor;
    bond_volatility bond;
    lanes sigma, theta, forward;
    long_sum mean, mean_integral; /* under theta */
    long_sum convexity;           /* half the variance of the integral */
    int64_t piece;                /* the next one */
} hull_white_rate;

INLINE void hull_white_rate_start(hull_white_rate *rate, const step_input *in, lanes a, lanes sigma,
                                  lanes theta, lanes r0, lanes forward, lanes *out)
{
    rate->factor = gaussian_rate_from(vsplat(0), a, vsplat(0), in->dt);
    rate->bond = bond_volatility_from(sigma, in->dt);
    rate->sigma = sigma;
    rate->theta = theta;
    rate->forward = forward;
    rate->mean = long_sum_of(r0);
    rate->mean_integral = rate->convexity = long_sum_of(vsplat(0));
    rate->piece = 0;
    out[0] = vselect(forward != 0, forward * table_at(in, 0), r0);
    out[1] = vsplat(0);
}

INLINE void hull_white_add(long_sum *sum, lanes term)
{
    if (SCANNED)
        sum->high += term;
    else
        long_sum_add(sum, EVERY_LANE, term);
}

INLINE void hull_white_rate_drift(hull_white_rate *rate, const step_input *in)
{
    if (in->order == 0)
        rate->piece = in->index;
    for (real is_last = 0; is_last == 0; rate->piece++) {
        int64_t at = 2 * ((int64_t)in->steps + 1) + PIECE_SIZE * rate->piece;
        table_pointer piece = in->table + at;
        ou_kernel moments = rate->factor.moments;
        if (in->order > 0 && piece[PIECE_SHARE] != 1)
            moments = ou_kernel_at(moments.x * piece[PIECE_SHARE]);
        real span = in->dt * piece[PIECE_SHARE];
        lanes inflow = rate->theta * span * table_at(in, at + PIECE_MEAN);
        lanes ramp = rate->theta * span * table_at(in, at + PIECE_RISE) * moments.decay;
        lanes mean = rate->mean.high;
        hull_white_add(&rate->mean_integral,
                       span * (mean * moments.decay + inflow * moments.area - ramp * moments.bend));
        hull_white_add(&rate->mean, inflow * moments.decay + ramp * (moments.x * moments.bend) -
                                        mean * (moments.x * moments.decay));
        is_last = in->order > 0 ? piece[PIECE_IS_LAST] : 1;
    }
}

/* Takes two normals, and gives the rate and its integral. */
INLINE void hull_white_rate_step(hull_white_rate *rate, const step_input *in, lanes *out)
{
    lanes deviation = rate->sigma * in->root_dt;
    gaussian_rate_step(&rate->factor, in, deviation * in->normal[0], deviation * in->normal[1]);
    hull_white_rate_drift(rate, in);

    lanes mean = bond_volatility_mean(rate->bond, &rate->factor);
    lanes scatter = bond_volatility_scatter(rate->bond, &rate->factor);
    hull_white_add(&rate->convexity, in->dt / 2 * (mean * mean + scatter * scatter));
    bond_volatility_step(&rate->bond, &rate->factor);

    mask is_fitted = rate->forward != 0;
    lanes fitted = rate->forward * rate_curve_level(in) + rate->bond.value * rate->bond.value / 2;
    out[0] = rate->factor.process.x.high + vselect(is_fitted, fitted, rate->mean.high);
    lanes fitted_integral = rate->forward * rate_curve_integral(in) + rate->convexity.high;
    out[1] =
        rate->factor.integral.high + vselect(is_fitted, fitted_integral, rate->mean_integral.high);
}

INLINE void hull_white_rate_scan(hull_white_rate *rate, scan_visit *scan)
{
    gaussian_rate_scan(&rate->factor, scan);
    bond_volatility_scan(&rate->bond, &rate->factor, scan);
    scan_reverting(scan, 0, scan_long(scan, &rate->mean), rate->factor.process.pull);
    scan_sum(scan, 1, scan_long(scan, &rate->mean_integral));
    scan_sum(scan, 2, scan_long(scan, &rate->convexity));
}

#endif
#endif
