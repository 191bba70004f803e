#include "numeric/cpu/sums.h"

#include "base/size.h"
#include "numeric/cpu/lanes.h"

enum {
    /* Enough sums at once to hide the latency of an addition. */
    CHAINS = 8,
    STEP = CHAINS * LANES,
    /* Every lag is taken over a block while it is in the first-level cache. */
    BLOCK = 2048,
};

INLINE double add_lanes(lanes value)
{
    double total = 0;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        total += value[lane];
    return total;
}

/* The sum of x y, or of x alone. */
INLINE double reduce(const double *x, const double *y, bool has_y, int64_t count)
{
    lanes chains[CHAINS] = {0};
    int64_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        UNROLL
        for (int64_t chain = 0; chain < CHAINS; chain++) {
            lanes term = load_lanes(x + i + chain * LANES);
            chains[chain] += has_y ? term * load_lanes(y + i + chain * LANES) : term;
        }
    }
    UNROLL
    for (int chain = 1; chain < CHAINS; chain++)
        chains[0] += chains[chain];
    double total = add_lanes(chains[0]);
    for (; i < count; i++)
        total += has_y ? x[i] * y[i] : x[i];
    return total;
}

static double sum(const double *x, int64_t count)
{
    return reduce(x, x, false, count);
}

static double dot(const double *x, const double *y, int64_t count)
{
    return reduce(x, y, true, count);
}

/* Adds to the products of CHAINS lags, from `first` on. */
INLINE void add_lag_group(const double *x, int64_t count, int64_t first, double *products)
{
    lanes chains[CHAINS] = {0};
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        lanes now = load_lanes(x + i);
        UNROLL
        for (int chain = 0; chain < CHAINS; chain++)
            chains[chain] = vfma(now, load_lanes(x + i - first - chain), chains[chain]);
    }
    UNROLL
    for (int chain = 0; chain < CHAINS; chain++) {
        double total = add_lanes(chains[chain]);
        for (int64_t rest = i; rest < count; rest++)
            total += x[rest] * x[rest - first - chain];
        products[first + chain] += total;
    }
}

static void lagged_products(const double *x, int64_t count, int64_t lags, double *products)
{
    memset(products, 0, (size_t)(lags + 1) * sizeof *products);
    for (int64_t start = 0; start < count; start += BLOCK) {
        int64_t size = hst_min(BLOCK, count - start);
        int64_t lag = 0;
        for (; lag + CHAINS <= lags + 1; lag += CHAINS)
            add_lag_group(x + start, size, lag, products);
        for (; lag <= lags; lag++)
            products[lag] += dot(x + start, x + start - lag, size);
    }
}

static void add_multiple(double *y, double factor, const double *x, int64_t count)
{
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        store_lanes(y + i, vfma(vsplat(factor), load_lanes(x + i), load_lanes(y + i)));
    for (; i < count; i++)
        y[i] += factor * x[i];
}

const hst_sums *THIS_VARIANT(hst_sums)(void)
{
    static const hst_sums table = {sum, dot, lagged_products, add_multiple};
    return &table;
}
