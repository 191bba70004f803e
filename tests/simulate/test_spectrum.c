/* The embedding's implied covariance against the formula. */
#include "paths.h"
#include "simulate/noise/fgn/spectrum.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

static const double hursts[] = {1e-300, 1e-9, 0.001,  0.01,  0.1,      0.2499,
                                0.25,   0.4,  0.4999, 0.5,   0.5001,   0.7,
                                0.9,    0.99, 0.9901, 0.999, 1 - 1e-9, 1 - 0x1p-53};
static const int64_t lengths[] = {1, 2, 3, 16, 17, 252, 1000, 1024, 1025, 4093, 65537};

static double *eigenvalues_of(double hurst, int64_t size)
{
    double *eigenvalues = NULL;
    assert_ok(hst_fgn_eigenvalues(hurst, size, &eigenvalues, &test_error));
    return eigenvalues;
}

static void check_covariance(double hurst, int64_t steps)
{
    int64_t size = hst_fgn_embedding_size(steps);
    double *row = eigenvalues_of(hurst, size);
    fftw_plan plan = fftw_plan_r2r_1d((int)(size / 2 + 1), row, row, FFTW_REDFT00, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    for (int64_t lag = 0; lag < steps; lag += 1 + lag / 500)
        assert_near(row[lag] / (double)size, (double)test_covariance(hurst, lag), 2e-15);
    free(row);
}

static void the_noise_has_the_formulas_covariance(void **state)
{
    (void)state;
    for (int h = 0; h < COUNT(hursts); h++)
        for (int n = 0; n < COUNT(lengths); n++)
            check_covariance(hursts[h], lengths[n]);
}

/* A sum of `steps` values weighs the lowest frequencies most, whose eigenvalues a rough noise makes
 * tiny. So this sees errors that are far too small to show in the covariance. */
static double variance_of_sum(const double *eigenvalues, int64_t size, int64_t steps)
{
    long double sum = eigenvalues[0] * (double)steps * (double)steps;
    for (int64_t k = 1; k <= size / 2; k++) {
        double ratio = sin(M_PI * (double)(k * steps % size) / (double)size) /
                       sin(M_PI * (double)k / (double)size);
        sum += (k < size / 2 ? 2 : 1) * eigenvalues[k] * ratio * ratio;
    }
    return (double)(sum / (long double)size);
}

static void sums_have_the_formulas_variance(void **state)
{
    (void)state;
    const int64_t size = 1 << 19;
    for (int h = 0; h < COUNT(hursts); h++) {
        double *eigenvalues = eigenvalues_of(hursts[h], size);
        for (int64_t steps = size / 2; steps > 0; steps /= 37)
            assert_near(variance_of_sum(eigenvalues, size, steps) /
                            pow((double)steps, 2 * hursts[h]),
                        1, 2e-13);
        free(eigenvalues);
    }
}

static double least_eigenvalue(double hurst, int64_t steps)
{
    int64_t size = hst_fgn_embedding_size(steps);
    double *eigenvalues = eigenvalues_of(hurst, size);
    double least = INFINITY;
    for (int64_t k = 0; k <= size / 2; k++)
        least = fmin(least, eigenvalues[k]);
    free(eigenvalues);
    return least;
}

/* With 0 in the middle of the row it would be -0.237. */
static void the_row_holds_the_true_middle_covariance(void **state)
{
    (void)state;
    assert_near(least_eigenvalue(0.9, 16), 0.177, 0.001);
}

/* The spectral density is least at pi, where it is 8 sin(pi H) Gamma(2H + 1) times the sum over odd
 * j > 0 of (pi j)^(-2H - 1). The three-power formula leaves 15% of these negative. */
static void long_memory_keeps_its_smallest_eigenvalue(void **state)
{
    (void)state;
    const double strong[] = {0.99, 0.999, 1 - 1e-12};
    for (int h = 0; h < COUNT(strong); h++) {
        double sum = 0;
        for (int j = 200001; j > 0; j -= 2)
            sum += pow(M_PI * j, -2 * strong[h] - 1);
        double density = 8 * sin(M_PI * (1 - strong[h])) * tgamma(2 * strong[h] + 1) * sum;
        assert_near(least_eigenvalue(strong[h], 1 << 20) / density, 1, 2e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_noise_has_the_formulas_covariance),
        cmocka_unit_test(sums_have_the_formulas_variance),
        cmocka_unit_test(the_row_holds_the_true_middle_covariance),
        cmocka_unit_test(long_memory_keeps_its_smallest_eigenvalue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
