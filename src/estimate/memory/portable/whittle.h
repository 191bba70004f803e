/* Whittle's likelihood of fGn (Fox and Taqqu 1986), for 0 < H < 1, in the form of Beran (1994). It
 * minimises S(H), the sum of I[j] / f[j] over the Fourier frequencies, times the exponential of
 * 2 / n times the sum of log f[j]. For even n that factor is f's geometric mean, and for odd n the
 * same to the power 1 - 1/n. The variance is 1 over the centred squares of d log f[j] / dH.
 *
 * The spectrum costs a hundred times what the sum does, so it is worked out only at fixed nodes of
 * H, and kept for the next series. A search finds the lowest node, and the minimum is that of the
 * polynomial through its neighbours. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_WHITTLE_H
#define HST_ESTIMATE_MEMORY_PORTABLE_WHITTLE_H

#include "estimate/memory/portable/fgn_spectrum.h"
#include "estimate/portable/records.h"

enum {
    /* One less than a Fibonacci number, for the search. */
    HST_WHITTLE_NODES = 88,
    LAST_NODE = HST_WHITTLE_NODES - 1,
    NEIGHBOURS = 7,
    WHITTLE_MAX_STEPS = 60,
};
/* Nodes are evenly spaced in H above about this, and in log H below it, where S bends sharply. */
#define KNEE 0.08
/* In nodes. What Newton's method leaves is of the order of its square. */
#define LAST_STEP 1e-6

typedef struct hst_whittle_nodes {
    int64_t in_slot[HST_WHITTLE_NODES]; /* the node whose row is there, or -1 */
    double factors[HST_WHITTLE_NODES];  /* f's geometric mean to the power -odd_power */
    double poles[HST_WHITTLE_NODES];    /* (1 - H)^odd_power */
    double errors[HST_WHITTLE_NODES];   /* the standard error half way to the next node, or 0 */
} hst_whittle_nodes;

/* Newton's form, on the nodes from `first`. The pole of S at H = 1 is kept out of it. */
typedef struct polynomial {
    double odd_power;
    int first;
    double differences[NEIGHBOURS];
} polynomial;

typedef struct hst_whittle {
    hst_team team;
    int64_t length;
    int slots;    /* at least 2. With fewer than the nodes, rows are worked out again when needed */
    bool is_full; /* every row is known to be there */
    GLOBAL hst_whittle_nodes *nodes;
    GLOBAL double *rows; /* that mean over f, for each slot */
    /* For the series in hand: */
    GLOBAL const double *power;
    int summed[NEIGHBOURS]; /* the latest few nodes, and S at each */
    double sums[NEIGHBOURS];
    polynomial through;
} hst_whittle;

/* 1 / n for odd n, and otherwise 0. */
TEAM_INLINE double odd_power_of(const hst_whittle *tables)
{
    return tables->length % 2 ? 1 / (double)tables->length : 0;
}

/* Nodes are evenly spaced in log(expm1(H / KNEE)), from HST_MIN_HURST to HST_MAX_HURST. */
#define FIRST_STRETCH (-4.375770124265692)
#define NODE_STRETCH ((12.487496226464181 - FIRST_STRETCH) / LAST_NODE)

TEAM_CALL double hurst_at(double node)
{
    return KNEE * log1p(exp(FIRST_STRETCH + NODE_STRETCH * node));
}

TEAM_INLINE void hst_whittle_clear(const hst_whittle *tables)
{
    EACH(node, HST_WHITTLE_NODES) {
        tables->nodes->in_slot[node] = -1;
        tables->nodes->errors[node] = 0;
    }
    team_sync(tables->team);
}

TEAM_CALL void hst_whittle_fill_row(const hst_whittle *tables, int node)
{
    int slot = node % tables->slots;
    GLOBAL double *row = tables->rows + slot * (tables->length / 2);
    team_sync(tables->team);
    double mean_log = hst_fgn_spectrum_shape(tables->team, hurst_at(node), tables->length, row);
    EACH(j, tables->length / 2)
        row[j] = 1 / row[j];
    if (team_leads(tables->team)) {
        tables->nodes->factors[node] = exp(-odd_power_of(tables) * mean_log);
        tables->nodes->poles[node] = exp(odd_power_of(tables) * log(1 - hurst_at(node)));
        tables->nodes->in_slot[slot] = node;
    }
    team_sync(tables->team);
}

TEAM_INLINE GLOBAL const double *row_of(const hst_whittle *tables, int node)
{
    int slot = tables->is_full ? node : node % tables->slots;
    if (!tables->is_full && tables->nodes->in_slot[slot] != node)
        hst_whittle_fill_row(tables, node);
    return tables->rows + slot * (tables->length / 2);
}

TEAM_CALL void hst_whittle_fill_error(const hst_whittle *tables, int node)
{
    GLOBAL const double *here = row_of(tables, node);
    GLOBAL const double *next = row_of(tables, node + 1);
    double squares = 0;
    EACH(j, tables->length / 2) {
        double change = log(next[j] / here[j]);
        squares += change * change;
    }
    squares = team_total(tables->team, squares);
    if (team_leads(tables->team))
        tables->nodes->errors[node] = (hurst_at(node + 1) - hurst_at(node)) / sqrt(squares);
    team_sync(tables->team);
}

TEAM_INLINE double error_after(const hst_whittle *tables, int node)
{
    if (tables->nodes->errors[node] == 0)
        hst_whittle_fill_error(tables, node);
    return tables->nodes->errors[node];
}

TEAM_CALL double sum_at(hst_whittle *tables, int node)
{
    int place = node % NEIGHBOURS;
    if (tables->summed[place] != node) {
        GLOBAL const double *row = row_of(tables, node);
        double factor = tables->nodes->factors[node];
        tables->sums[place] =
            factor * team_dot(tables->team, tables->power, row, tables->length / 2);
        tables->summed[place] = node;
    }
    return tables->sums[place];
}

/* Fibonacci search: the lowest node is above `below` by less than short_side + long_side. */
TEAM_INLINE int lowest_node(hst_whittle *tables)
{
    int below = -1;
    int short_side = 34;
    int long_side = HST_WHITTLE_NODES + 1 - short_side;
    double lower = sum_at(tables, below + short_side);
    double upper = sum_at(tables, below + long_side);
    for (;;) {
        bool rises = !(upper < lower);
        below += rises ? 0 : short_side;
        int shorter = long_side - short_side;
        long_side = short_side;
        short_side = shorter;
        if (short_side == long_side)
            break;
        double kept = rises ? lower : upper;
        double fresh = sum_at(tables, below + (rises ? short_side : long_side));
        lower = rises ? fresh : kept;
        upper = rises ? kept : fresh;
    }
    return below + 1;
}

TEAM_INLINE void interpolate(hst_whittle *tables, int centre, polynomial *through)
{
    double *differences = through->differences;
    through->odd_power = odd_power_of(tables);
    through->first =
        (int)hst_min(hst_max(centre - NEIGHBOURS / 2, 0), HST_WHITTLE_NODES - NEIGHBOURS);
    for (int i = 0; i < NEIGHBOURS; i++)
        differences[i] = sum_at(tables, through->first + i);
    GLOBAL const double *poles = tables->nodes->poles + through->first;
    for (int i = 0; i < NEIGHBOURS; i++)
        differences[i] *= poles[i];
    TEAM_UNROLL
    for (int order = 1; order < NEIGHBOURS; order++)
        for (int i = NEIGHBOURS - 1; i >= order; i--)
            differences[i] = (differences[i] - differences[i - 1]) * (1.0 / order);
}

/* The slope of S over its pole's factor, and the slope of that. */
TEAM_CALL double slope_at(const polynomial *through, double node, double *bend)
{
    double value = 0;
    double slope = 0;
    double second = 0;
    for (int i = NEIGHBOURS - 1; i >= 0; i--) {
        double apart = node - through->first - i;
        second = second * apart + 2 * slope;
        slope = slope * apart + value;
        value = value * apart + through->differences[i];
    }
    *bend = second;
    if (through->odd_power == 0)
        return slope;
    double hurst = hurst_at(node);
    double flatness = exp(-hurst / KNEE);
    double rate = KNEE * NODE_STRETCH * (1 - flatness) / (1 - hurst); /* of -log(1 - H) */
    *bend += through->odd_power * rate * (slope + value * (NODE_STRETCH * flatness + rate));
    return slope + through->odd_power * rate * value;
}

/* Within a node of the lowest. It is a root of the slope, since a search by values would find only
 * half of the digits, and other ones on another device. */
TEAM_INLINE double minimum_near(const polynomial *through, int lowest)
{
    double bend;
    double far_bend;
    double node = lowest;
    double slope = slope_at(through, node, &bend);
    double far = fmin(fmax(node + (slope > 0 ? -1 : 1), 0.0), (double)LAST_NODE);
    if (!(slope_at(through, far, &far_bend) * slope < 0))
        return slope == 0 ? node : far;
    double below = fmin(node, far);
    double above = fmax(node, far);
    for (int i = 0; i < WHITTLE_MAX_STEPS; i++) {
        double next = node - slope / bend;
        if (fabs(next - node) < LAST_STEP)
            return fmin(fmax(next, below), above);
        node = next > below && next < above ? next : (below + above) / 2;
        slope = slope_at(through, node, &bend);
        below = slope > 0 ? below : node;
        above = slope > 0 ? node : above;
    }
    return node;
}

/* Sets d, at_bound and the standard error of a Gaussian series, and gives the estimate in nodes. */
TEAM_CALL double hst_whittle_estimate(hst_whittle *tables, GLOBAL const double *power,
                                      hst_estimate_result *result)
{
    tables->power = team_fast_copy(tables->team, power, tables->length / 2, 0);
    for (int i = 0; i < NEIGHBOURS; i++)
        tables->summed[i] = -1;
    int lowest = lowest_node(tables);
    interpolate(tables, lowest, &tables->through);
    double node = minimum_near(&tables->through, lowest);
    result->d = hurst_at(node) - 0.5;
    result->at_bound = node == 0 || node == LAST_NODE;
    int before = (int)hst_min(hst_max((int64_t)round(node) - 1, 0), LAST_NODE - 2);
    double share = node - before - 0.5;
    result->se = (1 - share) * error_after(tables, before);
    result->se += share * error_after(tables, before + 1);
    return node;
}

/* At each frequency, for the fit at `node`: the spectrum's geometric mean over the spectrum, and a
 * multiple of d log f / dH. */
TEAM_INLINE void hst_whittle_weights(const hst_whittle *tables, double node, GLOBAL double *weights,
                                     GLOBAL double *scores)
{
    int before = (int)hst_min((int64_t)node, LAST_NODE - 1);
    double share = node - before;
    GLOBAL const double *lows = row_of(tables, before);
    GLOBAL const double *highs = row_of(tables, before + 1);
    EACH_BATCH(tables->length / 2) {
        double low[TEAM_BATCH];
        double high[TEAM_BATCH];
        EACH_ROUND(j) {
            low[ROUND] = lows[j];
            high[ROUND] = highs[j];
        }
        EACH_ROUND(j)
            if (ROUND_COUNTS) {
                double change = high[ROUND] - low[ROUND];
                double score = change / (high[ROUND] + low[ROUND]);
                /* The last term makes the interpolation geometric, to second order. */
                weights[j] = low[ROUND] + change * share * (1 - (1 - share) * score);
                scores[j] = score;
            }
    }
}

#endif
