/* The Poisson sampler's law, from a tiny mean to a huge one, and on both sides of its switch of
 * method at 10. The two methods share each vector. */
#include "poisson_probe.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>

enum { COUNT = 400000, MAX_CELLS = 128 };

/* Cells of at least a hundredth of the mass each, or in the tails of 20 expected variates. */
typedef struct cells {
    int count;
    double last[MAX_CELLS];
    double expected[MAX_CELLS];
} cells;

static cells cells_of(double mean)
{
    cells made = {0};
    double before = 0;
    double mass = 0;
    for (int64_t n = (int64_t)fmax(0, mean - 8 * sqrt(mean));; n++) {
        int sign = 0;
        mass += exp((double)n * log(mean) - mean - lgamma_r((double)n + 1, &sign));
        if ((1 - before - mass) * COUNT < 20)
            break;
        if (mass * COUNT >= 20 && mass >= fmin(0.01, fmin(before, 1 - before - mass))) {
            made.last[made.count] = (double)n;
            made.expected[made.count++] = mass * COUNT;
            before += mass;
            mass = 0;
        }
    }
    made.last[made.count] = INFINITY;
    made.expected[made.count++] = (1 - before) * COUNT;
    return made;
}

/* Pearson's statistic of every second variate, made a standard normal as by Wilson and Hilferty. */
static double misfit(const double *variates, double mean)
{
    cells law = cells_of(mean);
    assert_true(law.count > 1);
    double found[MAX_CELLS] = {0};
    for (int64_t i = 0; i < COUNT; i++) {
        double variate = variates[2 * i];
        assert_true(variate >= 0 && variate == floor(variate) && isfinite(variate));
        int cell = 0;
        while (variate > law.last[cell])
            cell++;
        found[cell]++;
    }
    double statistic = 0;
    for (int cell = 0; cell < law.count; cell++)
        statistic += pow(found[cell] - law.expected[cell], 2) / law.expected[cell];
    double variance = 2.0 / (9 * (law.count - 1));
    return (cbrt(statistic / (law.count - 1)) - 1 + variance) / sqrt(variance);
}

static void variates_are_poisson(void **state)
{
    (void)state;
    const double means[][2] = {{2e-4, 1e7}, {0.7, 3e4}, {5, 300}, {9.999, 10}, {8.5, 13.6}};
    double *variates = malloc(sizeof *variates * 2 * COUNT);
    assert_non_null(variates);
    for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++) {
        hst_variant variant = {hst_cpu_level(), dtype};
        for (size_t i = 0; i < sizeof means / sizeof *means; i++) {
            HST_PICK_VARIANT(poisson_probe_function, poisson_probe, variant)
            (means[i], 2 * COUNT, variates);
            for (int k = 0; k < 2; k++) {
                double found = misfit(variates + k, means[i][k]);
                if (!(found < 4))
                    fail_msg("a mean of %g in %s is %.1f standard deviations from its law",
                             means[i][k], hst_dtype_name(dtype), found);
            }
        }
    }
    free(variates);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(variates_are_poisson)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
