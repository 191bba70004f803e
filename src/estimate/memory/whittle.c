/* Whittle's likelihood of fGn (Fox and Taqqu 1986), for 0 < H < 1, in the form of Beran (1994). It
 * minimises S(H), the sum of I[j] / f[j] over the Fourier frequencies, times the exponential of
 * 2 / n times the sum of log f[j]. For even n that factor is f's geometric mean, and for odd n the
 * same to the power 1 - 1/n. The variance is 1 over the centred squares of d log f[j] / dH.
 *
 * The spectrum costs a hundred times what the sum does, so it is worked out only at fixed nodes of
 * H, and kept for the next series. A search finds the lowest node, and the minimum is that of the
 * polynomial through its neighbours. */
#include "estimate/memory/whittle.h"

#include "base/error.h"
#include "base/size.h"
#include "estimate/memory/curve.h"
#include "estimate/memory/fgn_spectrum.h"
#include "numeric/minimise.h"

#include <math.h>

enum {
    /* One less than a Fibonacci number, for the search. */
    NODES = 88,
    NEIGHBOURS = 7,
    /* Rows of a long series share their room, and are worked out again when needed. */
    KEPT_VALUES = 4 << 20,
};
/* Nodes are evenly spaced in H above about this, and in log H below it, where S bends sharply. */
#define KNEE 0.08

typedef struct whittle_tables {
    int slots;
    int node_in_slot[NODES];
    double odd_power;         /* 1 / n for odd n, and otherwise 0 */
    double factors[NODES];    /* f's geometric mean to the power -odd_power */
    double errors[NODES - 1]; /* the standard error half way to the next node, or 0 */
    double rows[];            /* that mean over f, for each slot */
} whittle_tables;

typedef struct likelihood {
    const hst_prepared *sample;
    whittle_tables *tables;
    double sums[NODES]; /* S, or 0 */
} likelihood;

/* Newton's form, on the nodes from `first`. The pole of S at H = 1 is kept out of it. */
typedef struct polynomial {
    double odd_power;
    int first;
    double differences[NEIGHBOURS];
} polynomial;

/* Nodes are evenly spaced in this. */
static double stretch(double hurst)
{
    return log(expm1(hurst / KNEE));
}

static double hurst_at(double node)
{
    double low = stretch(HST_MIN_HURST);
    return KNEE * log1p(exp(low + (stretch(HST_MAX_HURST) - low) * node / (NODES - 1)));
}

static double node_at(double hurst)
{
    double low = stretch(HST_MIN_HURST);
    return (NODES - 1) * (stretch(hurst) - low) / (stretch(HST_MAX_HURST) - low);
}

static hst_status create(const hst_prepared *sample, void **made, hst_error *error)
{
    int64_t slots = hst_min(NODES, hst_max(2, KEPT_VALUES / sample->frequencies));
    HST_TRY(hst_tables_allocate(sizeof(whittle_tables), slots * sample->frequencies, made, error));
    whittle_tables *tables = *made;
    *tables = (whittle_tables){.slots = (int)slots,
                               .odd_power = sample->length % 2 ? 1 / (double)sample->length : 0};
    for (int slot = 0; slot < NODES; slot++)
        tables->node_in_slot[slot] = -1;
    return HST_OK;
}

static const double *row_of(const likelihood *fit, int node)
{
    int64_t count = fit->sample->frequencies;
    int slot = node % fit->tables->slots;
    double *row = fit->tables->rows + slot * count;
    if (fit->tables->node_in_slot[slot] != node) {
        double mean_log = hst_fgn_spectrum_shape(hurst_at(node), fit->sample->length, row);
        fit->tables->factors[node] = exp(-fit->tables->odd_power * mean_log);
        for (int64_t j = 0; j < count; j++)
            row[j] = 1 / row[j];
        fit->tables->node_in_slot[slot] = node;
    }
    return row;
}

static double sum_at(likelihood *fit, int node)
{
    if (fit->sums[node] == 0) {
        const hst_prepared *sample = fit->sample;
        double sum = sample->sums->dot(sample->power, row_of(fit, node), sample->frequencies);
        fit->sums[node] = sum * fit->tables->factors[node];
    }
    return fit->sums[node];
}

/* Fibonacci search: the lowest node is above `below` by less than short_side + long_side. */
static int lowest_node(likelihood *fit)
{
    int below = -1;
    int short_side = 34;
    int long_side = NODES + 1 - short_side;
    while (short_side < long_side) {
        if (sum_at(fit, below + long_side) < sum_at(fit, below + short_side))
            below += short_side;
        int shorter = long_side - short_side;
        long_side = short_side;
        short_side = shorter;
    }
    return below + 1;
}

static double pole_at(const polynomial *through, double node)
{
    return through->odd_power > 0 ? pow(1 - hurst_at(node), -through->odd_power) : 1;
}

static polynomial interpolate(likelihood *fit, int centre)
{
    polynomial through = {
        .odd_power = fit->tables->odd_power,
        .first = (int)hst_min(hst_max(centre - NEIGHBOURS / 2, 0), NODES - NEIGHBOURS)};
    for (int i = 0; i < NEIGHBOURS; i++)
        through.differences[i] =
            sum_at(fit, through.first + i) / pole_at(&through, through.first + i);
    for (int order = 1; order < NEIGHBOURS; order++)
        for (int i = NEIGHBOURS - 1; i >= order; i--)
            through.differences[i] = (through.differences[i] - through.differences[i - 1]) / order;
    return through;
}

static double evaluate(void *context, double node)
{
    const polynomial *through = context;
    double value = 0;
    for (int i = NEIGHBOURS - 1; i >= 0; i--)
        value = value * (node - through->first - i) + through->differences[i];
    return value * pole_at(through, node);
}

static double error_after(const likelihood *fit, int node)
{
    if (fit->tables->errors[node] == 0) {
        const double *here = row_of(fit, node);
        const double *next = row_of(fit, node + 1);
        double squares = 0;
        for (int64_t j = 0; j < fit->sample->frequencies; j++) {
            double change = log(next[j] / here[j]);
            squares += change * change;
        }
        fit->tables->errors[node] = (hurst_at(node + 1) - hurst_at(node)) / sqrt(squares);
    }
    return fit->tables->errors[node];
}

static double standard_error(const likelihood *fit, double node)
{
    int before = (int)hst_min(hst_max(lround(node) - 1, 0), NODES - 3);
    double share = node - before - 0.5;
    return (1 - share) * error_after(fit, before) + share * error_after(fit, before + 1);
}

void hst_whittle_weights(const hst_prepared *sample, void *tables, double hurst,
                         double *restrict weights, double *restrict scores)
{
    likelihood fit = {.sample = sample, .tables = tables};
    double node = node_at(hurst);
    int before = (int)fmin(fmax(node, 0), NODES - 2);
    double share = node - before;
    const double *low = row_of(&fit, before);
    const double *high = row_of(&fit, before + 1);
    int64_t count = sample->frequencies;
    for (int64_t j = 0; j < count; j++) {
        double change = high[j] - low[j];
        double score = change / (high[j] + low[j]);
        /* The last term makes the interpolation geometric, to second order. */
        weights[j] = low[j] + change * share * (1 - (1 - share) * score);
        scores[j] = score;
    }
}

static hst_series_status estimate(const hst_prepared *sample, void *context,
                                  hst_estimate_result *result, hst_estimate_curve *curve)
{
    whittle_tables *tables = context;
    likelihood fit = {.sample = sample, .tables = tables};
    int lowest = lowest_node(&fit);
    polynomial through = interpolate(&fit, lowest);
    hst_search search = {evaluate, &through, fmax(lowest - 1, 0), fmin(lowest + 1, NODES - 1),
                         .tolerance = 1e-5};
    double node = hst_minimise_from(&search, lowest, 0.5).x;
    result->d = hurst_at(node) - 0.5;
    result->at_bound = node == 0 || node == NODES - 1;
    result->se = standard_error(&fit, node);
    if (curve) {
        tables->node_in_slot[0] = -1;
        hst_fgn_spectrum_shape(hurst_at(node), sample->length, tables->rows);
        hst_curve_of_shape(sample, tables->rows, curve);
    }
    return HST_SERIES_OK;
}

const hst_method hst_method_whittle = {"whittle", 1, .create = create, .estimate = estimate,
                                       .assumes_noise = true};
