/* The one-factor forward-rate model of Heath, Jarrow and Morton (1992).
 *
 * Over a step, the forwards of one period between maturities share their mean volatility s, as in
 * Glasserman's "Monte Carlo Methods in Financial Engineering" (2004), section 3.6. So the curve is
 *   f(t, T) = f(0, T) + convexity(t, T) + shift(t, the period of T),
 * and only the shifts are random. A step first earns the curve's own rates over its length. Then
 * f(t, T) drifts by s S(T) dt, where S is the integral of s from the step's end to T. That makes
 * every discounted bond a martingale, whatever its maturity and the length of the steps. */
#include "simulate/models/portable/gaussian_rate.h"

#define HJM_MAX_MATURITIES 20

#define HJM_PARAMETERS(P)                                                                         \
    P(sigma, CURVE(0.01, ANY), "a forward rate's volatility, by its time to maturity T - t")      \
    P(forward, CURVE(0.03, ANY), "the forward rates f(0, T)")                                     \
    P(maturities, FIXED_LIST("0.25,0.5,1,2,5,10", POSITIVE),                                      \
      "up to 20 rising dates, the last at or past the horizon; component fj is the mean forward " \
      "rate over what is left of the period that ends at date j, and stops moving there")
MODEL_PARAMETERS(hjm, HJM_PARAMETERS);

/* The table has a row for each time of the grid: these, then the cells of each period. A rate takes
 * two numbers, which `forward` and sigma^2 multiply: today's curve, and the convexity. */
#define HJM_PERIOD 0 /* the one that the time is in */
#define HJM_SHORT_RATE 1
#define HJM_INTEGRAL 3
#define HJM_HEAD 5

#define HJM_EARNED 0    /* how much of the step up to this time lay in the period */
#define HJM_DEVIATION 1 /* of the shift over that step */
#define HJM_MEAN_RATE 2 /* over what is left of the period */
#define HJM_CELLS 4

#if DESCRIBING

#include <string.h>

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

/* A period's convexity is straight in the maturity. */
typedef struct hjm_period {
    double start, end;
    double level, slope; /* the convexity at `start`, and its growth from there */
} hjm_period;

typedef struct hjm_curve {
    hst_curve forward, sigma;
    int64_t count;
    hjm_period periods[HJM_MAX_MATURITIES];
} hjm_curve;

static double hjm_convexity(const hjm_period *period, double maturity)
{
    return period->level + period->slope * (maturity - period->start);
}

/* Fills `row`, which holds the row of time `from`, for time `to`. */
static void hjm_advance(hjm_curve *curve, double from, double to, double *row)
{
    double middle = (from + to) / 2;
    double earlier = 0; /* S at the start of the period */
    row[HJM_INTEGRAL] += hst_curve_integral(curve->forward, from, to, 0);
    for (int64_t j = 0; j < curve->count; j++) {
        hjm_period *period = &curve->periods[j];
        double *cells = row + HJM_HEAD + HJM_CELLS * j;
        double first = fmax(period->start, from);
        double earned = cells[HJM_EARNED] = fmax(0, fmin(period->end, to) - first);
        row[HJM_INTEGRAL + 1] += earned * hjm_convexity(period, first + earned / 2);
        cells[HJM_DEVIATION] = 0;
        /* A date that only rounding puts after the step's end has passed. */
        if (period->end <= to * (1 + 1e-12)) {
            row[HJM_PERIOD] = (double)hst_min(j + 1, curve->count - 1);
            continue;
        }
        double start = fmax(period->start, to);
        double length = period->end - start;
        double s =
            hst_curve_integral(curve->sigma, start - middle, period->end - middle, 0) / length;
        period->level += s * (earlier - s * (start - period->start)) * (to - from);
        period->slope += s * s * (to - from);
        earlier += s * length;
        cells[HJM_DEVIATION] = s * sqrt(to - from);
        cells[HJM_MEAN_RATE] = hst_curve_integral(curve->forward, start, period->end, 0) / length;
        cells[HJM_MEAN_RATE + 1] = hjm_convexity(period, start + length / 2);
    }
    row[HJM_SHORT_RATE] = hst_curve_at(curve->forward, to);
    row[HJM_SHORT_RATE + 1] = hjm_convexity(&curve->periods[(int)row[HJM_PERIOD]], to);
}

static hst_status hjm_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                              hst_error *error)
{
    (void)values;
    hst_list dates = hst_setup_list(setup, "maturities");
    hjm_curve curve = {.forward = hst_setup_curve(setup, "forward"),
                       .sigma = hst_setup_curve(setup, "sigma"),
                       .count = dates.count};
    for (int64_t j = 0; j < dates.count; j++)
        curve.periods[j] =
            (hjm_period){.start = j ? dates.numbers[j - 1] : 0, .end = dates.numbers[j]};
    int64_t row_size = HJM_HEAD + HJM_CELLS * dates.count;
    needs->order = (int)dates.count;
    needs->component_count = 2 + (size_t)dates.count;
    HST_TRY(hst_needs_add_table(needs, (setup->grid.steps + 1) * row_size, error));
    double *row = needs->table;
    hjm_advance(&curve, 0, 0, row);
    for (int64_t step = 0; step < setup->grid.steps; step++) {
        row = memcpy(row + row_size, row, (size_t)row_size * sizeof *row);
        hjm_advance(&curve, (double)step * setup->dt, (double)(step + 1) * setup->dt, row);
    }
    return HST_OK;
}

DESCRIBE_REVISION(
    hjm, 2, .info.summary = "the Heath-Jarrow-Morton forward curve, with one factor",
    .info.formula = "df(t, T) = sigma(T-t) (int sigma(u-t) du from t to T) dt + sigma(T-t) dW; "
                    "r is f(t, t), and the discount is exp(-integral)",
    .info.scheme = "Euler steps with one volatility for each period between maturities, and the "
                   "discrete no-arbitrage drift",
    .info.bias = "none in the price of any bond; order 1 in variances: "
                 "the integral's is 2.7% low at time 1 after 64 steps with the defaults",
    .info.component_count = 8, .info.components = HJM_COMPONENTS, NOISES("w"), .needs.normals = 1,
    .check = hjm_check, .limits = hst_no_limits, .prepare = hjm_prepare, AFFINE(2, 1));

#else

typedef struct hjm_state {
    lanes shifts[HJM_MAX_MATURITIES];
    long_sum earned; /* what the shifts have added to the integral */
} hjm_state;

INLINE lanes hjm_rate(const hjm_parameters *p, table_pointer parts, lanes shift)
{
    return vfma(p->forward, vsplat(parts[0]), vfma(p->sigma, p->sigma * parts[1], shift));
}

/* Moves the shifts to the time of `row`, and gives the rates there. */
INLINE void hjm_move(hjm_state *s, const hjm_parameters *p, const step_input *in, table_pointer row,
                     lanes shock, lanes *out)
{
    table_pointer cells = row + HJM_HEAD;
    lanes earned = vsplat(0);
    lanes current = vsplat(0);
    GPU_UNROLL
    for (int j = 0; j < in->order; j++, cells += HJM_CELLS) {
        earned += s->shifts[j] * cells[HJM_EARNED];
        s->shifts[j] += shock * cells[HJM_DEVIATION];
        out[2 + j] = hjm_rate(p, cells + HJM_MEAN_RATE, s->shifts[j]);
        if ((real)j == row[HJM_PERIOD])
            current = s->shifts[j];
    }
    out[0] = hjm_rate(p, row + HJM_SHORT_RATE, current);
    out[1] = hjm_rate(p, row + HJM_INTEGRAL, accumulate(in, &s->earned, earned));
}

MODEL_START(hjm)
{
    GPU_UNROLL
    for (int j = 0; j < in->order; j++)
        s->shifts[j] = vsplat(0);
    s->earned = long_sum_of(vsplat(0));
    hjm_move(s, p, in, in->table, vsplat(0), out);
}

MODEL_STEP(hjm)
{
    int64_t row_size = HJM_HEAD + HJM_CELLS * in->order;
    hjm_move(s, p, in, in->table + (in->index + 1) * row_size, p->sigma * in->normal[0], out);
}

MODEL_SCAN(hjm)
{
    GPU_UNROLL
    for (int j = 0; j < in->order; j++)
        scan_sum(scan, 0, &s->shifts[j]);
    scan_sum(scan, 1, scan_long(scan, &s->earned));
}

#endif
