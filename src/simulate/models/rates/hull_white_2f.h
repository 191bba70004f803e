/* The two-factor Hull-White model, in the G2++ form of Brigo and Mercurio (2006). W1 drives X1, and
 * X2 is driven by rho W1 + sqrt(1 - rho^2) W2. The shift is the forward curve plus half the
 * variance rate of the bond that matures at t. */
#include "simulate/models/portable/gaussian_rate.h"
#include "simulate/models/portable/rate_curve.h"

#define HULL_WHITE_2F_PARAMETERS(P)                                             \
    P(a, NUMBER(0.5, NOT_NEGATIVE), "the speed of mean reversion of X1")        \
    P(b, NUMBER(0.05, NOT_NEGATIVE), "the speed of mean reversion of X2")       \
    P(sigma1, NUMBER(0.01, NOT_NEGATIVE), "the scale of X1's noise")            \
    P(sigma2, NUMBER(0.008, NOT_NEGATIVE), "the scale of X2's noise")           \
    P(rho, NUMBER(-0.7, CORRELATION), "the correlation of the factors' noises") \
    P(forward, CURVE(0.03, ANY), "the forward rates f(0, t) that the shift reprices")
MODEL_PARAMETERS(hull_white_2f, HULL_WHITE_2F_PARAMETERS);

#if DESCRIBING

static hst_status hull_white_2f_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const hull_white_2f_parameters *p = values;
    return check_convexity(p->sigma1 + p->sigma2, setup->grid.horizon, setup, error);
}

static hst_status hull_white_2f_prepare(const void *values, const hst_setup *setup,
                                        hst_model_needs *needs, hst_error *error)
{
    (void)values;
    return rate_curve_tabulate(setup, "forward", 0, needs, error);
}

DESCRIBE(hull_white_2f, .info.summary = "the two-factor Hull-White short rate (G2++)",
         .info.formula = "r = X1 + X2 + shift(t), dX1 = -a X1 dt + sigma1 dZ1, "
                         "dX2 = -b X2 dt + sigma2 dZ2, both from 0; the discount is exp(-integral)",
         .info.scheme = "Gaussian steps of the factors and their integrals", .info.exact = true,
         COMPONENTS("r", "integral", "x1", "x2"), NOISES("w1", "w2"),
         EXTRA_NOISES("rest1", "rest2"), .needs.normals = 4, .check = hull_white_2f_check,
         .limits = hst_no_limits, .prepare = hull_white_2f_prepare, AFFINE(3, 9));

#else

typedef struct hull_white_2f_state {
    gaussian_rate first, second;
    bond_volatility first_bond, second_bond;
    lanes complement;
    lanes own_rho, own_complement; /* the same for what W's increments leave open */
    long_sum convexity;            /* half the variance of the integral */
} hull_white_2f_state;

INLINE lanes hull_white_2f_variance(lanes first, lanes second, lanes rho)
{
    return first * first + second * (second + 2 * rho * first);
}

MODEL_START(hull_white_2f)
{
    s->first = gaussian_rate_from(vsplat(0), p->a, vsplat(0), in->dt);
    s->second = gaussian_rate_from(vsplat(0), p->b, vsplat(0), in->dt);
    s->first_bond = bond_volatility_from(p->sigma1, in->dt);
    s->second_bond = bond_volatility_from(p->sigma2, in->dt);
    s->complement = vsqrt((1 - p->rho) * (1 + p->rho));
    s->own_rho = p->rho * ou_kernel_overlap(s->first.moments, s->second.moments);
    s->own_complement = vsqrt((1 - s->own_rho) * (1 + s->own_rho));
    s->convexity = long_sum_of(vsplat(0));
    out[0] = p->forward * table_at(in, 0);
    out[1] = out[2] = out[3] = vsplat(0);
}

MODEL_STEP(hull_white_2f)
{
    const lanes *z = in->normal;
    lanes first = p->sigma1 * in->root_dt;
    lanes second = p->sigma2 * in->root_dt;
    gaussian_rate_step(&s->first, in, first * z[0], first * z[2]);
    gaussian_rate_step(&s->second, in, second * (p->rho * z[0] + s->complement * z[1]),
                       second * (s->own_rho * z[2] + s->own_complement * z[3]));

    lanes level = hull_white_2f_variance(bond_volatility_mean(s->first_bond, &s->first),
                                         bond_volatility_mean(s->second_bond, &s->second), p->rho);
    lanes scatter =
        hull_white_2f_variance(bond_volatility_scatter(s->first_bond, &s->first),
                               bond_volatility_scatter(s->second_bond, &s->second), s->own_rho);
    lanes convexity = accumulate(in, &s->convexity, in->dt / 2 * (level + scatter));
    bond_volatility_step(&s->first_bond, &s->first);
    bond_volatility_step(&s->second_bond, &s->second);

    lanes shift = p->forward * rate_curve_level(in) +
                  hull_white_2f_variance(s->first_bond.value, s->second_bond.value, p->rho) / 2;
    out[0] = s->first.process.x.high + s->second.process.x.high + shift;
    out[1] = s->first.integral.high + s->second.integral.high +
             p->forward * rate_curve_integral(in) + convexity;
    out[2] = s->first.process.x.high;
    out[3] = s->second.process.x.high;
}

MODEL_SCAN(hull_white_2f)
{
    gaussian_rate_scan(&s->first, scan);
    gaussian_rate_scan(&s->second, scan);
    bond_volatility_scan(&s->first_bond, &s->first, scan);
    bond_volatility_scan(&s->second_bond, &s->second, scan);
    scan_sum(scan, 2, scan_long(scan, &s->convexity));
}

#endif
