#include "reference.h"

#include <math.h>
#include <stdlib.h>

long double *test_widened(const double *values, int64_t count)
{
    long double *wide = calloc((size_t)count + 1, sizeof *wide);
    assert_non_null(wide);
    for (int64_t i = 0; values && i < count; i++)
        wide[i] = values[i];
    return wide;
}

static long double *weights_of(test_series series)
{
    int64_t whole = series.options.whole_first ? (int64_t)series.d : 0;
    long double *weights = test_widened(NULL, series.window);
    weights[0] = 1;
    for (int64_t k = 1; k < series.window - whole; k++)
        weights[k] = -weights[k - 1] * (series.d - whole - k + 1) / k;
    for (; whole > 0; whole--)
        for (int64_t k = series.window - 1; k > 0; k--)
            weights[k] -= weights[k - 1];
    return weights;
}

/* Calls of the filter walk along a series with this. */
typedef struct walk {
    long double *weights;
    int64_t *sources; /* of the steps so far */
    int64_t count;
} walk;

static walk start_walk(test_series series)
{
    walk steps = {weights_of(series), calloc((size_t)series.length + 1, sizeof(int64_t)), 0};
    assert_non_null(steps.sources);
    return steps;
}

static void end_walk(walk steps)
{
    free(steps.weights);
    free(steps.sources);
}

static bool is_step(test_series series, walk *steps, int64_t t, bool is_missing)
{
    hst_missing rule = is_missing ? series.options.missing : HST_MISSING_PROPAGATE;
    if (rule == HST_MISSING_SKIP || (rule == HST_MISSING_FFILL && steps->count == 0))
        return false;
    steps->sources[steps->count] = rule == HST_MISSING_FFILL ? steps->sources[steps->count - 1] : t;
    steps->count++;
    return true;
}

static bool has_result(test_series series, walk *steps, const long double *x, int64_t t)
{
    bool is_partial = series.options.expanding || series.options.warmup == HST_WARMUP_PARTIAL;
    return is_step(series, steps, t, isnan(x[t])) && (is_partial || steps->count >= series.window);
}

static long double weigh(test_series series, walk steps, const long double *values, int64_t first)
{
    long double sum = 0;
    for (int64_t k = first; k < series.window && k < steps.count; k++)
        sum += steps.weights[k] * values[steps.sources[steps.count - 1 - k]];
    return sum;
}

void test_reference_diff(test_series series, const long double *x, long double *y)
{
    walk steps = start_walk(series);
    long double *values = test_widened(NULL, series.length);
    for (int64_t t = 0; t < series.length; t++) {
        values[t] = series.options.log ? logl(x[t]) : x[t];
        y[t] = has_result(series, &steps, x, t) ? weigh(series, steps, values, 0) : NAN;
    }
    free(values);
    end_walk(steps);
}

void test_reference_pull_back(test_series series, const long double *x, const double *cotangent,
                              long double *gradient)
{
    walk steps = start_walk(series);
    for (int64_t t = 0; t < series.length; t++) {
        gradient[t] = 0;
        bool counts = has_result(series, &steps, x, t);
        for (int64_t k = 0; counts && k < series.window && k < steps.count; k++)
            gradient[steps.sources[steps.count - 1 - k]] += steps.weights[k] * cotangent[t];
    }
    for (int64_t t = 0; t < series.length; t++)
        gradient[t] = !isfinite(x[t]) ? 0 : series.options.log ? gradient[t] / x[t] : gradient[t];
    end_walk(steps);
}

void test_reference_inverse(test_series series, const long double *y, const long double *known,
                            long double *x)
{
    walk steps = start_walk(series);
    for (int64_t t = 0; t < series.length; t++) {
        x[t] = series.options.log ? logl(known[t]) : known[t];
        if (is_step(series, &steps, t, isnan(y[t]) && isnan(known[t])))
            x[t] =
                isnan(y[t]) ? x[steps.sources[steps.count - 1]] : y[t] - weigh(series, steps, x, 1);
    }
    for (int64_t t = 0; series.options.log && t < series.length; t++)
        x[t] = expl(x[t]);
    end_walk(steps);
}
