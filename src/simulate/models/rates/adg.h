/* The quadratic short rate of Ahn, Dittmar and Gallant (2002), with up to four independent factors.
 * The longest list sets their number. */
#include "simulate/models/portable/rate_curve.h"
#include "simulate/models/portable/reverting.h"

#define ADG_MAX_FACTORS 4
#define ADG_LISTS 6

#define ADG_PARAMETERS(P)                                                                 \
    P(kappa, LIST("0.5", NOT_NEGATIVE),                                                   \
      "each factor's speed of mean reversion; a list has up to 4, or one number for all") \
    P(theta, LIST("0.15", ANY), "the level that each reverts to")                         \
    P(sigma, LIST("0.05", NOT_NEGATIVE), "the scale of each one's noise")                 \
    P(x0, LIST("0.15", ANY), "each factor at time 0")                                     \
    P(b, LIST("0", ANY), "each one's weight in the rate")                                 \
    P(c, LIST("1", ANY), "the weight of each one's square")                               \
    P(phi, CURVE(0.01, ANY), "the rate when the factors are 0")
MODEL_PARAMETERS(adg, ADG_PARAMETERS);

#if DESCRIBING

/* In the order of the table. */
static const char *const ADG_LIST_NAMES[ADG_LISTS] = {"kappa", "theta", "sigma", "x0", "b", "c"};

static int64_t adg_factors(const hst_setup *setup)
{
    int64_t count = 1;
    for (int i = 0; i < ADG_LISTS; i++)
        count = hst_max(count, hst_setup_list(setup, ADG_LIST_NAMES[i]).count);
    return count;
}

static double adg_entry(const hst_setup *setup, const char *name, int64_t factor)
{
    hst_list list = hst_setup_list(setup, name);
    return list.numbers[list.count == 1 ? 0 : factor];
}

static hst_status adg_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const adg_parameters *p = values;
    int64_t factors = adg_factors(setup);
    if (factors > ADG_MAX_FACTORS)
        return HST_FAIL(error, HST_INVALID, "a list has %" PRId64 " factors; the most is %d",
                        factors, ADG_MAX_FACTORS);
    for (int i = 0; i < ADG_LISTS; i++) {
        int64_t count = hst_setup_list(setup, ADG_LIST_NAMES[i]).count;
        if (count != 1 && count != factors)
            return HST_FAIL(error, HST_INVALID,
                            "%s has %" PRId64
                            " numbers; it must have one, or one for each of %" PRId64 " factors",
                            ADG_LIST_NAMES[i], count, factors);
    }
    double horizon = setup->grid.horizon;
    double size = 0;
    for (int64_t i = 0; i < factors; i++) {
        double x = fabs(p->x0 * adg_entry(setup, "x0", i)) +
                   fabs(p->theta * adg_entry(setup, "theta", i)) +
                   10 * p->sigma * adg_entry(setup, "sigma", i) * sqrt(horizon);
        size +=
            x * (fabs(p->b * adg_entry(setup, "b", i)) + x * fabs(p->c * adg_entry(setup, "c", i)));
    }
    return hst_setup_fits(setup, log1p(size) + log1p(horizon), "the factors' squares", error);
}

/* After phi's table, each factor has a row of its entries in the lists. */
static hst_status adg_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                              hst_error *error)
{
    (void)values;
    static const char *const components[] = {"r", "integral", "x1", "x2", "x3", "x4"};
    int64_t factors = adg_factors(setup);
    needs->order = needs->normals = (int)factors;
    needs->components = components;
    needs->component_count = 2 + (size_t)factors;
    HST_TRY(rate_curve_tabulate(setup, "phi", factors * ADG_LISTS, needs, error));
    double *rows = needs->table + 2 * (setup->grid.steps + 1);
    for (int64_t i = 0; i < factors * ADG_LISTS; i++)
        rows[i] = adg_entry(setup, ADG_LIST_NAMES[i % ADG_LISTS], i / ADG_LISTS);
    return HST_OK;
}

DESCRIBE(adg, .info.summary = "the quadratic Gaussian short rate of Ahn, Dittmar and Gallant",
         .info.formula = "r = phi(t) + sum of (b Xi + c Xi^2), dXi = kappa (theta - Xi) dt + "
                         "sigma dWi, with a component for each; the discount is exp(-integral)",
         .info.scheme = "exact Gaussian steps, and the trapezoid rule for the integral",
         .info.bias = "none in r or the factors; order 2 in the integral: a two-year bond on two "
                      "factors with sigma 0.3 is 0.3% low on one step, and within 0.05% on 4",
         COMPONENTS("r", "integral", "x1"), EXTRA_NOISES("w1", "w2", "w3", "w4"),
         .needs.is_short = true, .check = adg_check, .limits = hst_no_limits,
         .prepare = adg_prepare, AFFINE(3, 2));

#else

typedef struct adg_factor {
    reverting process;
    lanes deviation, b, c;
} adg_factor;

typedef struct adg_state {
    adg_factor factors[ADG_MAX_FACTORS];
    lanes quadratic;   /* r without phi */
    long_sum integral; /* of that */
} adg_state;

INLINE lanes adg_term(const adg_factor *factor)
{
    return factor->process.x.high * vfma(factor->c, factor->process.x.high, factor->b);
}

MODEL_START(adg)
{
    s->quadratic = vsplat(0);
    s->integral = long_sum_of(vsplat(0));
    int64_t row = 2 * ((int64_t)in->steps + 1);
    GPU_UNROLL
    for (int i = 0; i < in->order; i++, row += ADG_LISTS) {
        adg_factor *factor = &s->factors[i];
        lanes kappa = p->kappa * table_at(in, row);
        factor->process = reverting_from(p->x0 * table_at(in, row + 3), kappa,
                                         p->theta * table_at(in, row + 1), in->dt);
        factor->deviation = p->sigma * table_at(in, row + 2) * reverting_deviation(kappa, in->dt);
        factor->b = p->b * table_at(in, row + 4);
        factor->c = p->c * table_at(in, row + 5);
        s->quadratic += adg_term(factor);
        out[2 + i] = factor->process.x.high;
    }
    out[0] = s->quadratic + p->phi * table_at(in, 0);
    out[1] = vsplat(0);
}

MODEL_STEP(adg)
{
    lanes quadratic = vsplat(0);
    GPU_UNROLL
    for (int i = 0; i < in->order; i++) {
        adg_factor *factor = &s->factors[i];
        out[2 + i] = reverting_step(&factor->process, in, factor->deviation * in->normal[i]);
        quadratic += adg_term(factor);
    }
    lanes integral = accumulate(in, &s->integral, in->dt / 2 * (s->quadratic + quadratic));
    s->quadratic = quadratic;
    out[0] = quadratic + p->phi * rate_curve_level(in);
    out[1] = integral + p->phi * rate_curve_integral(in);
}

MODEL_SCAN(adg)
{
    GPU_UNROLL
    for (int i = 0; i < in->order; i++)
        reverting_scan(&s->factors[i].process, 0, scan);
    scan_scaled(scan, 1, &s->quadratic, vsplat(0));
    scan_sum(scan, 2, scan_long(scan, &s->integral));
}

#endif
