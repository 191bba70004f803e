/* w[0] = 1 and w[k] = -w[k - 1] (d - k + 1) / k: the binomial series of (1 - B)^d (Hosking, 1981),
 * for any real d. The product runs in long double, so that late weights are right to rounding. */
#include "fracdiff/weights.h"

#include "base/error.h"
#include "base/memory.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Past this, the weights of the integer differences alone overflow f64. */
enum { MAX_INTEGER_ORDER = 1024 };

static long double next_weight(long double previous, double d, int64_t k)
{
    return previous * (((long double)(k - 1) - d) / (long double)k);
}

/* With nothing cut off, taking integer differences first changes nothing. */
static int64_t integer_order_of(const hst_diff_options *options)
{
    return options->whole_first && !options->expanding ? (int64_t)options->d : 0;
}

static hst_status too_large(const hst_diff_options *options, hst_error *error)
{
    return HST_FAIL(error, HST_INVALID, "the weights of d %g are too large for %s", options->d,
                    options->dtype == HST_F32 ? "f32" : "f64");
}

/* For 0 < d < 1, |w[k]| is (k - d / 2)^(-1 - d) / |gamma(-d)|, with an error that moves the k of a
 * given weight by under 1 / 8k. It gives 0 where that leaves the count in doubt. */
static int64_t count_by_formula(double d, double threshold)
{
    double k = d > 0 && d < 1 ? pow(-threshold * tgamma(-d), -1 / (1 + d)) + d / 2 : 0;
    bool is_sure = k > 16 && k < HST_MAX_THRESHOLD_WINDOW && fabs(k - rint(k)) > 0.5 / k;
    return is_sure ? (int64_t)k + 1 : 0;
}

static hst_status count_by_threshold(const hst_diff_options *options, int64_t *count,
                                     hst_error *error)
{
    double threshold = options->threshold != 0 ? options->threshold : HST_DEFAULT_THRESHOLD;
    if (!(threshold > 0 && threshold <= 1))
        return HST_FAIL(error, HST_INVALID, "threshold is %g; it must be in (0, 1]", threshold);
    double d = options->d - (double)integer_order_of(options);
    if ((*count = count_by_formula(d, threshold)) > 0)
        return HST_OK;
    long double weight = 1;
    for (*count = 1; *count <= HST_MAX_THRESHOLD_WINDOW; ++*count) {
        weight = next_weight(weight, d, *count);
        if (fabs((double)weight) < threshold)
            return HST_OK;
        if (fabsl(weight) > DBL_MAX)
            return too_large(options, error);
    }
    return HST_FAIL(error, HST_INVALID,
                    "with d %g, threshold %g keeps more than %" PRId64
                    " weights; raise the threshold, or give a window",
                    options->d, threshold, HST_MAX_THRESHOLD_WINDOW);
}

hst_status hst_weights_count(const hst_diff_options *options, int64_t *window, hst_error *error)
{
    if (!isfinite(options->d))
        return HST_FAIL(error, HST_INVALID, "d is %g; it must be finite", options->d);
    if ((options->threshold != 0) + (options->window != 0) + options->expanding > 1)
        return HST_FAIL(error, HST_INVALID, "give only one of threshold, window and expanding");
    if (options->whole_first && options->d < 0)
        return HST_FAIL(error, HST_INVALID,
                        "d is %g; taking whole differences first needs it to be 0 or more",
                        options->d);
    if (options->whole_first && options->d > MAX_INTEGER_ORDER)
        return too_large(options, error);
    int64_t count = options->expanding ? options->length : options->window;
    if (count == 0 && !options->expanding)
        HST_TRY(count_by_threshold(options, &count, error));
    int64_t most = HST_MAX_WINDOW - integer_order_of(options);
    if (count < 1 || count > most)
        return HST_FAIL(error, HST_INVALID, "%s is %" PRId64 "; it must be from 1 to %" PRId64,
                        options->expanding ? "the length under an expanding window" : "window",
                        count, most);
    *window = count + integer_order_of(options);
    return HST_OK;
}

hst_status hst_weights_at(const hst_diff_options *options, double d, int64_t window,
                          hst_diff_options *changed, hst_error *error)
{
    *changed = *options;
    changed->d = d;
    changed->threshold = 0;
    changed->window = !options->expanding;
    changed->length = options->expanding ? window : options->length;
    int64_t least = 0;
    HST_TRY(hst_weights_count(changed, &least, error));
    if (least > window)
        return HST_FAIL(error, HST_INVALID,
                        "d is %g, whose whole differences do not fit in a window of %" PRId64, d,
                        window);
    changed->window += window - least;
    return HST_OK;
}

/* Passes each weight's rounding on to the next. With an integer difference the weights sum to zero,
 * and any gain that rounding left would leak a series' level into its results, for the inverse to
 * sum. */
static double round_carrying(long double weight, long double *carry)
{
    double rounded = (double)(weight + *carry);
    *carry += weight - rounded;
    return rounded;
}

/* Multiplies the `kept` weights of the remainder by (1 - B)^integer_order. Away from the cut those
 * are the weights of d itself; only the last `integer_order` need the product, which would cancel
 * elsewhere. */
static void mend_cut(double *weights, int64_t kept, double remainder, int64_t integer_order,
                     long double carry)
{
    long double tail[MAX_INTEGER_ORDER + 1] = {0};
    long double weight = 1;
    for (int64_t k = 0; k < kept; k++) {
        if (kept - k <= integer_order)
            tail[kept - k] = weight;
        weight = next_weight(weight, remainder, k + 1);
    }
    for (int64_t past = 0; past < integer_order; past++) {
        long double sum = 0;
        long double binomial = 1;
        for (int64_t j = 1; j <= integer_order; j++) {
            binomial = next_weight(binomial, (double)integer_order, j);
            if (j > past)
                sum += binomial * tail[j - past];
        }
        weights[kept + past] = round_carrying(sum, &carry);
    }
}

hst_status hst_weights_create(const hst_diff_options *options, int64_t window, double **weights,
                              hst_error *error)
{
    double *table = hst_allocate(window, sizeof *table);
    if (!table)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for %" PRId64 " weights", window);
    int64_t integer_order = integer_order_of(options);
    long double weight = 1;
    long double carry = 0;
    for (int64_t k = 0; k < window - integer_order; k++) {
        table[k] = integer_order > 0 ? round_carrying(weight, &carry) : (double)weight;
        weight = next_weight(weight, options->d, k + 1);
    }
    if (integer_order > 0)
        mend_cut(table, window - integer_order, options->d - (double)integer_order, integer_order,
                 carry);
    double total = 0;
    for (int64_t k = 0; k < window; k++)
        total += fabs(table[k]);
    if (!(total <= (options->dtype == HST_F32 ? FLT_MAX : DBL_MAX))) {
        free(table);
        return too_large(options, error);
    }
    *weights = table;
    return HST_OK;
}

hst_status hst_weights_slopes(const hst_diff_options *options, int64_t window, double **slopes,
                              hst_error *error)
{
    double *table = hst_zeroed(window, sizeof *table, "the weights' slopes", error);
    if (!table)
        return HST_OUT_OF_MEMORY;
    int64_t integer_order = integer_order_of(options);
    double d = options->d - (double)integer_order;
    long double weight = 1;
    long double slope = 0;
    for (int64_t k = 1; k < window - integer_order; k++) {
        slope = next_weight(slope, d, k) - weight / (long double)k;
        weight = next_weight(weight, d, k);
        table[k] = (double)slope;
    }
    for (int64_t taken = 0; taken < integer_order; taken++)
        for (int64_t k = window - 1; k > 0; k--)
            table[k] -= table[k - 1];
    *slopes = table;
    return HST_OK;
}

hst_factors hst_weights_factor(const hst_diff_options *options, int64_t window)
{
    int64_t integer_order = integer_order_of(options);
    window -= integer_order;
    if (options->expanding && options->d > 1 && options->d <= MAX_INTEGER_ORDER)
        integer_order = (int64_t)options->d;
    return (hst_factors){integer_order, options->d - (double)integer_order, window};
}

hst_status hst_weights_of_remainder(const hst_factors *factors, hst_dtype dtype, double **weights,
                                    hst_error *error)
{
    hst_diff_options remainder = {.d = factors->d, .dtype = dtype};
    return hst_weights_create(&remainder, factors->window, weights, error);
}
