/* The tables of orders that come with a run: a block an order.
 *
 * The gain G[k], the sum of the weights up to k, is the product of (j - d) / j for j up to k, which
 * the threads share as a scan. Then w[k] = -d G[k - 1] / k. */
#include "fracdiff/gpu/orders.clh"

/* TABLE: */
#define FOR_FILTER 0   /* the weights and, if there is a transform, the gains */
#define FOR_GRADIENT 1 /* pairs of a weight and its derivative in d */
#define FOR_INVERSE 2  /* the remainder's weights, as doubles that a `real` can hold */

#if TABLE == FOR_INVERSE
typedef double entry;
#else
typedef real entry;
#endif

/* A product, with its derivative in d. */
typedef struct factor {
    wide value;
    double slope;
} factor;

INLINE factor factor_mul(factor a, factor b)
{
    factor product = {REAL_BITS == 64 ? wide_mul(a.value, b.value)
                                      : wide_of(a.value.high * b.value.high, 0),
                      a.slope * b.value.high + a.value.high * b.slope};
    return product;
}

/* (from - d) / k */
INLINE factor ratio(int from, double d, int k)
{
    double inverse = 1.0 / k;
    wide top = wide_sum_of(from, -d);
    double high = fma(top.high, inverse, 0.0);
    factor result = {wide_of(high, (fma(-high, (double)k, top.high) + top.low) * inverse),
                     -inverse};
    return result;
}

/* The gain before the thread's first weight. */
INLINE factor scan_gains(SHARED factor *products, double d, int first, int end)
{
    factor one = {wide_of(1, 0), 0};
    factor own = one;
    for (int k = max(first, 1); k < end; k++)
        own = factor_mul(own, ratio(k, d, k));
    products[THREAD] = own;
    for (int reach = 1; reach < THREADS; reach *= 2) {
        BARRIER();
        if (THREAD >= reach)
            own = factor_mul(own, products[THREAD - reach]);
        BARRIER();
        products[THREAD] = own;
    }
    BARRIER();
    return THREAD > 0 ? products[THREAD - 1] : one;
}

/* Takes `count` ordinary differences of a sequence, given its next value. */
INLINE double difference(double *before, int count, double value)
{
    for (int i = 0; i < count; i++) {
        double last = before[i];
        before[i] = value;
        value -= last;
    }
    return value;
}

/* As numeric/gpu/fft_kernel.c lays them out. */
INLINE void write_twiddles(GLOBAL vcomplex *twiddles, int size, int points)
{
    for (int span = points; span < size; span *= points) {
        for (int reach = 1; reach < min(points, size / span); reach *= 2) {
            int count = (reach + 1) / 2 * span;
            for (int j = THREAD; j < count; j += THREADS) {
                double half_turns = -(double)j / (reach * span);
                twiddles[j] = vcomplex_of((real)cospi(half_turns), (real)sinpi(half_turns));
            }
            twiddles += count;
        }
    }
}

/* With a `size`, the block after the tables' makes the twiddles of that transform, and empties the
 * list of untrusted pieces. */
KERNEL(THREADS, 1024 / THREADS)
void diff_weights(hst_order_layout layout, GLOBAL const double *orders,
                  GLOBAL const int64_t *windows, uint32_t tables, int count, GLOBAL entry *weights,
                  GLOBAL entry *gains, int size, int points, GLOBAL vcomplex *twiddles,
                  GLOBAL uint32_t *untrusted, GLOBAL int *refused)
{
    STATIC_SHARED factor products[THREADS];
    if (BLOCK == tables) {
        write_twiddles(twiddles, size, points);
        if (THREAD == 0 && TABLE == FOR_FILTER)
            untrusted[0] = 0;
        return;
    }
    diff_order order = order_of(layout, orders, windows, BLOCK);
    if (TABLE == FOR_INVERSE) {
        order = remainder_of(order, layout);
        order.whole = 0;
    }
    double d = order.d - order.whole;
    int wanted = min(order.window, count);
    int share = (wanted + THREADS - 1) / THREADS;
    int first = THREAD * share;
    factor gain = scan_gains(products, d, first, min(first + share, wanted));
    /* On this grid the whole differences are exact, so the weights sum to zero. */
    double grid = order.whole > 0 ? ldexp(1.0, order.whole - 53) : 0;
    double before[3][MAX_WHOLE];
    for (int i = 0; i < order.whole; i++)
        before[0][i] = before[1][i] = before[2][i] = 0;
    for (int k = first; k < min(first + share + order.whole, wanted); k++) {
        factor weight = k > 0 ? factor_mul(gain, ratio(0, d, k)) : gain;
        gain = k > 0 ? factor_mul(gain, ratio(k, d, k)) : gain;
        double value = order.is_valid ? weight.value.high : d;
        double slope = order.is_valid ? weight.slope : d;
        double sum = gain.value.high;
        if (order.whole > 0) {
            bool is_kept = k < order.window - order.whole;
            sum = difference(before[0], order.whole - 1, is_kept ? value : 0);
            slope = difference(before[1], order.whole, is_kept ? slope : 0);
            value = difference(before[2], order.whole, is_kept ? rint(value / grid) * grid : 0);
        }
        if (k < first + order.whole && THREAD > 0)
            continue;
        int64_t at = (int64_t)BLOCK * count + k;
        weights[TABLE == FOR_GRADIENT ? 2 * at : at] = (real)value;
        if (TABLE == FOR_GRADIENT)
            weights[2 * at + 1] = (real)slope;
        if (TABLE == FOR_FILTER && size > 0 &&
            (layout.is_partial || order.whole || k == wanted - 1))
            gains[at] = (real)sum;
        if (!order.is_left_out && !isfinite((real)(value * order.window)))
            *refused = 1;
    }
}
