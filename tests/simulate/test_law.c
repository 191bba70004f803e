/* The law of sampled paths. Each statistic is a mean over independent paths, and must lie within
 * SIGMAS of its standard errors, which are estimated from the same paths. */
#include "paths.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>

static const double SIGMAS = 4.5;

static hst_device *device;

typedef struct sample {
    double count;
    double sum;
    double squares;
} sample;

static void add(sample *to, double value)
{
    to->count++;
    to->sum += value;
    to->squares += value * value;
}

/* `precision` caps the standard error, so that a noisy statistic cannot pass by being noisy. */
static void check_mean(sample of, double expected, double precision)
{
    double mean = of.sum / of.count;
    double standard_error = sqrt((of.squares / of.count - mean * mean) / (of.count - 1));
    assert_true(standard_error < precision);
    assert_near(mean, expected, SIGMAS * standard_error);
}

/* Noises come back with unit variance. */
static double *simulate(test_case spec, uint64_t seed, int64_t paths)
{
    hst_simulation *plan = test_plan(device, spec);
    double *values = test_run(device, plan, spec.dtype, seed, 0, paths);
    if (test_length(plan) == spec.steps) {
        double scale = pow((double)spec.steps, spec.hurst);
        for (int64_t i = 0; i < paths * spec.steps; i++)
            values[i] *= scale;
    }
    hst_simulation_free(plan);
    return values;
}

/* The mean of a[j] b[j + lag] along each of `paths` rows that are `stride` apart. */
static sample products(const double *a, const double *b, int64_t paths, int64_t stride,
                       int64_t steps, int64_t lag)
{
    sample all = {0};
    for (int64_t path = 0; path < paths; path++) {
        double sum = 0;
        for (int64_t j = path * stride; j < path * stride + steps - lag; j++)
            sum += a[j] * b[j + lag];
        add(&all, sum / (double)(steps - lag));
    }
    return all;
}

static void noise_has_its_covariance(void **state)
{
    (void)state;
    const double hursts[] = {0.01, 0.1, 0.5, 0.75, 0.95};
    const int64_t lags[] = {0, 1, 2, 17, 128, 251};
    for (int h = 0; h < COUNT(hursts); h++) {
        double *x = simulate((test_case){"fgn", hursts[h], 252, (hst_dtype)(h % 2)}, 11, 20000);
        for (int i = 0; i < COUNT(lags); i++)
            check_mean(products(x, x, 20000, 252, 252, lags[i]),
                       (double)test_covariance(hursts[h], lags[i]), 0.01);
        free(x);
    }
}

/* A covariance worked out in f32 gives a variance of 11.6 here. */
static void long_f32_noise_has_unit_variance(void **state)
{
    (void)state;
    double *x = simulate((test_case){"fgn", 0.7, 65536, HST_F32}, 12, 100);
    check_mean(products(x, x, 100, 65536, 65536, 0), 1, 0.001);
    check_mean(products(x, x, 100, 65536, 65536, 1), 0.3195, 0.001);
    free(x);
}

/* Scaling by the padded length gives Var B(1) = 0.38 here. */
static void motion_has_its_covariance(void **state)
{
    (void)state;
    const int64_t steps = 1025;
    const int64_t times[] = {1, 300, 1025};
    double *b = simulate((test_case){"fbm", 0.7, steps, HST_F32}, 13, 10000);
    for (int i = 0; i < COUNT(times); i++) {
        for (int j = i; j < COUNT(times); j++) {
            double s = (double)times[i] / (double)steps;
            double t = (double)times[j] / (double)steps;
            check_mean(products(b + times[i], b + times[j], 10000, steps + 1, 1, 0),
                       (pow(s, 1.4) + pow(t, 1.4) - pow(t - s, 1.4)) / 2, 0.02 * pow(s * t, 0.7));
        }
    }
    free(b);
}

/* At H near 1 a value is almost a single draw, so the transform cannot hide a wrong generator. */
static void values_are_normal(void **state)
{
    (void)state;
    const int64_t paths = 1000000;
    for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++) {
        double *x =
            simulate((test_case){"fgn", dtype == HST_F32 ? 0.9999 : 0.2, 1, dtype}, 14, paths);
        const double moments[] = {0, 1, 0, 3};
        for (int power = 1; power <= 4; power++) {
            sample moment = {0};
            for (int64_t i = 0; i < paths; i++)
                add(&moment, pow(x[i], power));
            check_mean(moment, moments[power - 1], 0.011);
        }
        for (int halves = -7; halves <= 7; halves++) {
            sample below = {0};
            for (int64_t i = 0; i < paths; i++)
                add(&below, x[i] < halves / 2.0);
            check_mean(below, erfc(-halves / 2.0 * M_SQRT1_2) / 2, 0.001);
        }
        free(x);
    }
}

static void check_independent(double *a, double *b, int64_t paths, int64_t stride, int64_t steps)
{
    for (int64_t lag = 0; lag < 3; lag++)
        check_mean(products(a, b, paths, stride, steps, lag), 0, 0.005);
    /* Squares too, since two values can share a radius and still be uncorrelated. */
    sample squares = {0};
    for (int64_t at = 0; at < paths * stride; at += stride)
        add(&squares, (a[at] * a[at] - 1) * (b[at] * b[at] - 1));
    check_mean(squares, 0, 0.02);
}

static void paths_and_seeds_are_independent(void **state)
{
    (void)state;
    const int64_t steps = 16;
    const int64_t groups = 50000;
    test_case spec = {"fgn", 0.9, steps, HST_F32};
    double *x = simulate(spec, 1, 4 * groups);
    for (int64_t other = 1; other < 4; other++)
        check_independent(x, x + other * steps, groups, 4 * steps, steps);
    /* Seeds that an added path index, or a cut to 16 or 32 bits, would confuse with 1. */
    const uint64_t seeds[] = {2, 1 + (UINT64_C(1) << 16), 1 + (UINT64_C(1) << 32)};
    for (int i = 0; i < COUNT(seeds); i++) {
        double *y = simulate(spec, seeds[i], 4 * groups);
        for (int64_t shift = 0; shift < 3; shift++)
            check_independent(x + shift * steps, y, groups, 4 * steps, steps);
        free(y);
    }
    free(x);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_has_its_covariance),
        cmocka_unit_test(long_f32_noise_has_unit_variance),
        cmocka_unit_test(motion_has_its_covariance),
        cmocka_unit_test(values_are_normal),
        cmocka_unit_test(paths_and_seeds_are_independent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
