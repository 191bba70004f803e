/* The inverse of differencing, by recursion on the same weights. With the filter factored as
 * (1 - B)^integer_order v(B), z[t] = y[t] - sum over k > 0 of v[k] z[t - k] gives the integer
 * differences, and running sums in long double give the levels.
 *
 * Each difference was rounded by about eps W of the series' size, where W is the sum of |w[k]|. The
 * recursion multiplies that by the norm of its impulse response, which is exponential in the length
 * if the cut weights have a root inside the unit circle, as they do for 1 < d < 2. */
#include "fracdiff/recursion.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "fracdiff/portable/growth.h"
#include "fracdiff/weights.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_ROOM = 1024, MIN_LENGTH_FOR_FFT = 2048, MIN_VALUES_OF_A_TILE = 6 };

static int64_t near_lags(const hst_recursion *recursion)
{
    return recursion->far ? HST_NEAR_LAGS - 1 : recursion->lags;
}

hst_status hst_recursion_create(const hst_diff_options *options, int64_t window, int64_t length,
                                hst_recursion *recursion, hst_error *error)
{
    hst_factors factors = hst_weights_factor(options, window);
    factors.window = hst_min(factors.window, length);
    int64_t lags = factors.window - 1;
    *recursion = (hst_recursion){.integer_order = factors.integer_order, .lags = lags};
    double *weights = NULL;
    HST_TRY(hst_weights_of_remainder(&factors, options->dtype, &weights, error));
    recursion->weights = weights;
    /* The filter had them in its own type. */
    for (int64_t k = 0; options->dtype == HST_F32 && k <= lags; k++)
        weights[k] = (float)weights[k];
    /* An FFT would carry a NaN or an outlier's rounding past the end of a shorter window. */
    if (length >= MIN_LENGTH_FOR_FFT && factors.window == length)
        HST_TRY(hst_far_lags_create(weights, length, &recursion->far, error));
    recursion->solve = HST_PICK_VARIANT(hst_solve_function, hst_solve_tile,
                                        ((hst_variant){hst_cpu_level(), HST_F64}));
    recursion->room = hst_min(length, 2 * lags + MIN_ROOM) + HST_MAX_TILE;
    recursion->past =
        hst_zeroed(recursion->room + HST_MAX_TILE, sizeof *weights, "the inverse", error);
    recursion->near = hst_zeroed(near_lags(recursion) + 2 * (int64_t)HST_MAX_TILE, sizeof *weights,
                                 "the inverse", error);
    recursion->latest = hst_allocate(factors.integer_order, sizeof *recursion->latest);
    if (!recursion->past || !recursion->near || !recursion->latest)
        return HST_FAIL_MEMORY(error, "the inverse");
    memcpy(recursion->near + HST_MAX_TILE + 1, weights + 1,
           (size_t)near_lags(recursion) * sizeof *weights);
    return HST_OK;
}

void hst_recursion_free(hst_recursion *recursion)
{
    free(recursion->weights);
    free(recursion->past);
    free(recursion->near);
    free(recursion->latest);
    hst_far_lags_free(recursion->far);
}

void hst_recursion_restart(hst_recursion *recursion)
{
    recursion->newest = recursion->room;
    for (int64_t order = 0; order < recursion->integer_order; order++)
        recursion->latest[order] = 0;
    if (recursion->far)
        hst_far_lags_restart(recursion->far);
}

/* For a tile. */
static void make_room(hst_recursion *recursion)
{
    if (recursion->newest < HST_MAX_TILE) {
        const double *kept = recursion->past + recursion->newest;
        recursion->newest = recursion->room - recursion->lags;
        memmove(recursion->past + recursion->newest, kept, (size_t)recursion->lags * sizeof *kept);
    }
}

static void remember(hst_recursion *recursion, double value)
{
    make_room(recursion);
    recursion->past[--recursion->newest] = value;
    if (recursion->far)
        hst_far_lags_take(recursion->far, recursion->past + recursion->newest);
}

/* From the oldest, and so the smallest, in chains that the compiler can keep in vectors. */
static double weigh_past(const hst_recursion *recursion)
{
    enum { CHAINS = 8 };
    const double *weights = recursion->weights + 1;
    const double *past = recursion->past + recursion->newest;
    int64_t left = hst_min(near_lags(recursion), recursion->room - recursion->newest);
    double sums[CHAINS] = {recursion->far ? *hst_far_lags_sums(recursion->far, &(int64_t){0}) : 0};
    for (; left > CHAINS; left -= CHAINS) {
#pragma GCC unroll 8
        for (int64_t i = 0; i < CHAINS; i++)
            sums[i] += weights[left - CHAINS + i] * past[left - CHAINS + i];
    }
    double sum =
        ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
    for (; left > 0; left--)
        sum += weights[left - 1] * past[left - 1];
    return sum;
}

void hst_recursion_take_level(hst_recursion *recursion, double level)
{
    long double value = level;
    for (int64_t order = 0; order < recursion->integer_order; order++) {
        long double before = recursion->latest[order];
        recursion->latest[order] = value;
        value -= before;
    }
    remember(recursion, (double)value);
}

double hst_recursion_imply_difference(hst_recursion *recursion, double level)
{
    double past = weigh_past(recursion);
    hst_recursion_take_level(recursion, level);
    return past + recursion->past[recursion->newest];
}

/* A response that dies away would otherwise end in subnormal numbers, which are slow. */
static double flushed(double difference, double step)
{
    return difference == 0 && fabs(step) < 0x1p-960 ? 0 : step;
}

static double sum_up(hst_recursion *recursion, double step)
{
    if (recursion->integer_order == 0)
        return step;
    long double value = step;
    for (int64_t order = recursion->integer_order - 1; order >= 0; order--) {
        recursion->latest[order] += value;
        value = recursion->latest[order];
    }
    return (double)value;
}

double hst_recursion_take_difference(hst_recursion *recursion, double difference)
{
    double step = difference - weigh_past(recursion);
    remember(recursion, flushed(difference, step));
    return sum_up(recursion, step);
}

/* Gives how many of the values it took. */
static int64_t take_tile(hst_recursion *recursion, double *values, int64_t count)
{
    double rest[HST_MAX_TILE] = {0};
    count = hst_min(count, HST_MAX_TILE);
    memcpy(rest, values, (size_t)count * sizeof *values);
    const double *far = recursion->far ? hst_far_lags_sums(recursion->far, &count) : NULL;
    for (int64_t i = 0; far && i < count; i++)
        rest[i] -= far[i];
    make_room(recursion);
    double *past = recursion->past + recursion->newest;
    int64_t held = recursion->room - recursion->newest;
    count = hst_min(count, recursion->solve(recursion->near + HST_MAX_TILE,
                                            hst_min(near_lags(recursion), held + HST_MAX_TILE),
                                            rest, past));
    recursion->newest -= count;
    for (int64_t i = 0; i < count; i++) {
        double step = *--past;
        if (values[i] == 0)
            *past = flushed(0, step);
        values[i] = step;
    }
    for (int64_t i = 0; recursion->integer_order > 0 && i < count; i++)
        values[i] = sum_up(recursion, values[i]);
    for (int64_t i = count - 1; far && i >= 0; i--)
        hst_far_lags_take(recursion->far, past + i);
    return count;
}

void hst_recursion_take_differences(hst_recursion *recursion, double *values, int64_t count)
{
    int64_t done = 0;
    while (count - done >= MIN_VALUES_OF_A_TILE)
        done += take_tile(recursion, values + done, count - done);
    for (; done < count; done++)
        values[done] = hst_recursion_take_difference(recursion, values[done]);
}

hst_status hst_recursion_check_growth(hst_recursion *recursion, const hst_diff_options *options,
                                      int64_t steps, hst_error *error)
{
    if (CANNOT_GROW(options->d, steps))
        return HST_OK;
    double weight = 0;
    for (int64_t k = 0; k <= recursion->lags; k++)
        weight += fabs(recursion->weights[k]);
    double epsilon = options->dtype == HST_F32 ? FLT_EPSILON : DBL_EPSILON;
    double limit = ERROR_LIMIT(options->dtype == HST_F32, recursion->integer_order, options->d);
    double most = limit / ldexp(epsilon * weight, (int)recursion->integer_order);
    double squares = 0;
    int64_t safe = 0;
    hst_recursion_restart(recursion);
    for (double responses[HST_MAX_TILE]; safe < steps; safe++) {
        if (safe % HST_MAX_TILE == 0) {
            memset(responses, 0, sizeof responses);
            responses[0] = safe == 0;
            hst_recursion_take_differences(recursion, responses,
                                           hst_min(HST_MAX_TILE, steps - safe));
        }
        squares += responses[safe % HST_MAX_TILE] * responses[safe % HST_MAX_TILE];
        if (!(sqrt(squares) <= most))
            break;
    }
    if (safe == steps)
        return HST_OK;
    const char *remedy = "invert fewer at a time, each part from the levels before it";
    if (options->d > 1 && options->d != floor(options->d) && recursion->integer_order == 0)
        remedy = "difference and invert with the whole differences first";
    else if (options->dtype == HST_F32)
        remedy = "difference in f64, or invert fewer at a time";
    return HST_FAIL(error, HST_INVALID,
                    "at d %g the inverse's rounding error would pass %g of a series' size after "
                    "%" PRId64 " values, and there are %" PRId64 "; %s",
                    options->d, limit, safe, steps, remedy);
}
