/* The one-factor forward-rate model of Heath, Jarrow and Morton (1992), discretised as in
 * Glasserman's "Monte Carlo Methods in Financial Engineering" (2004), section 3.6.
 *
 * The forward curve is flat between maturities. A step first earns the curve's own rates over its
 * length. Then each forward moves by its mean volatility s over the length l that is left of its
 * period, with the drift s (S + s l / 2), where S sums s l over the earlier periods. That makes
 * each discounted bond a martingale for steps of any length. */
#include "simulate/models/portable/gaussian_rate.h"

#define HJM_MAX_MATURITIES 20

#define HJM_PARAMETERS(P)                                                                         \
    P(sigma, CURVE(0.01, ANY), "a forward rate's volatility, by its time to maturity T - t")      \
    P(forward, CURVE(0.03, ANY), "the forward rates f(0, T)")                                     \
    P(maturities, FIXED_LIST("0.25,0.5,1,2,5,10", POSITIVE),                                      \
      "up to 20 rising dates, the last at or past the horizon; component fj is the mean forward " \
      "rate over what is left of the period that ends at date j, and stops moving there")
MODEL_PARAMETERS(hjm, HJM_PARAMETERS);

/* The table has each period's first rate, then a row for each step: the period that the step ends
 * in, and these for each period. */
#define HJM_EARNED 0
#define HJM_DEVIATION 1
#define HJM_DRIFT 2
#define HJM_CELLS 3

#if DESCRIBING

static const char *const HJM_COMPONENTS[2 + HJM_MAX_MATURITIES] = {
    "r",   "integral", "f1",  "f2",  "f3",  "f4",  "f5",  "f6",  "f7",  "f8",  "f9",
    "f10", "f11",      "f12", "f13", "f14", "f15", "f16", "f17", "f18", "f19", "f20"};

static hst_status hjm_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const hjm_parameters *p = values;
    hst_list dates = hst_setup_list(setup, "maturities");
    if (dates.count < 1 || dates.count > HJM_MAX_MATURITIES)
        return HST_FAIL(error, HST_INVALID,
                        "maturities has %" PRId64 " dates; it must have from 1 to %d", dates.count,
                        HJM_MAX_MATURITIES);
    for (int64_t j = 1; j < dates.count; j++)
        if (dates.numbers[j] <= dates.numbers[j - 1])
            return HST_FAIL(error, HST_INVALID, "maturities must rise, but %g follows %g",
                            dates.numbers[j], dates.numbers[j - 1]);
    double last = dates.numbers[dates.count - 1];
    if (last < setup->grid.horizon)
        return HST_FAIL(error, HST_INVALID, "maturities end at %g, before the horizon %g", last,
                        setup->grid.horizon);
    hst_curve sigma = hst_setup_curve(setup, "sigma");
    double peak = 0;
    for (int64_t i = 0; i < sigma.count; i++)
        peak = fmax(peak, fabs(p->sigma * sigma.pairs[2 * i + 1]));
    return check_convexity(peak, last, setup, error);
}

static void hjm_fill_row(hst_list dates, hst_curve sigma, int64_t step, double dt, double *row)
{
    double from = (double)step * dt;
    double to = (double)(step + 1) * dt;
    double middle = (from + to) / 2;
    double earlier = 0;
    for (int64_t j = 0; j < dates.count; j++) {
        double *cells = row + 1 + HJM_CELLS * j;
        double start = j ? dates.numbers[j - 1] : 0;
        double end = dates.numbers[j];
        cells[HJM_EARNED] = fmax(0, fmin(end, to) - fmax(start, from));
        /* A date that only rounding puts after the step's end has passed. */
        if (end <= to * (1 + 1e-12)) {
            row[0] = (double)hst_min(j + 1, dates.count - 1);
            continue;
        }
        start = fmax(start, to);
        double area = hst_curve_integral(sigma, start - middle, end - middle, 0);
        double mean = area / (end - start);
        cells[HJM_DEVIATION] = mean * sqrt(dt);
        cells[HJM_DRIFT] = mean * (earlier + area / 2) * dt;
        earlier += area;
    }
}

static hst_status hjm_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                              hst_error *error)
{
    (void)values;
    hst_list dates = hst_setup_list(setup, "maturities");
    hst_curve forward = hst_setup_curve(setup, "forward");
    hst_curve sigma = hst_setup_curve(setup, "sigma");
    int64_t row_size = 1 + HJM_CELLS * dates.count;
    needs->order = (int)dates.count;
    needs->component_count = 2 + (size_t)dates.count;
    HST_TRY(hst_needs_add_table(needs, dates.count + setup->grid.steps * row_size, error));
    for (int64_t j = 0; j < dates.count; j++) {
        double start = j ? dates.numbers[j - 1] : 0;
        double end = dates.numbers[j];
        needs->table[j] = hst_curve_integral(forward, start, end, 0) / (end - start);
    }
    for (int64_t step = 0; step < setup->grid.steps; step++)
        hjm_fill_row(dates, sigma, step, setup->dt, needs->table + dates.count + step * row_size);
    return HST_OK;
}

DESCRIBE(
    hjm, .info.summary = "the Heath-Jarrow-Morton forward curve, with one factor",
    .info.formula = "df(t, T) = sigma(T-t) (int sigma(u-t) du from t to T) dt + sigma(T-t) dW; "
                    "r is the current period's rate, and the discount is exp(-integral)",
    .info.scheme = "Euler steps of a curve that is flat between the maturities, with the "
                   "discrete no-arbitrage drift (Glasserman)",
    .info.bias = "none in the prices of bonds that end at the maturities; order 1 in variances: "
                 "the integral's is 2.7% low at time 1 after 64 steps with the defaults",
    .info.component_count = 8, .info.components = HJM_COMPONENTS, NOISES("w"), .needs.normals = 1,
    .check = hjm_check, .prepare = hjm_prepare);

#else

typedef struct hjm_state {
    lanes forwards[HJM_MAX_MATURITIES];
    lanes integral;
} hjm_state;

MODEL_START(hjm)
{
    GPU_UNROLL
    for (int j = 0; j < in->order; j++)
        out[2 + j] = s->forwards[j] = p->forward * in->table[j];
    out[0] = s->forwards[0];
    out[1] = s->integral = vsplat(0);
}

MODEL_STEP(hjm)
{
    GLOBAL const real *row =
        in->table + in->order + (int64_t)in->index * (1 + HJM_CELLS * in->order);
    GLOBAL const real *cells = row + 1;
    GPU_UNROLL
    for (int j = 0; j < in->order; j++, cells += HJM_CELLS) {
        s->integral += s->forwards[j] * cells[HJM_EARNED];
        s->forwards[j] +=
            p->sigma * (p->sigma * cells[HJM_DRIFT] + in->normal[0] * cells[HJM_DEVIATION]);
        out[2 + j] = s->forwards[j];
        if ((real)j == row[0])
            out[0] = s->forwards[j];
    }
    out[1] = s->integral;
}

#endif
