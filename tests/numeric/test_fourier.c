#include "numeric/fourier.h"
#include "support/check.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

static double *irregular_values(int64_t length)
{
    double *values = calloc((size_t)length + 2, sizeof *values);
    assert_non_null(values);
    for (int64_t j = 0; j < length; j++)
        values[j] = sin(0.7 * (double)j * (double)j + 1);
    return values;
}

static void check_length(int64_t length, int64_t count)
{
    double *values = irregular_values(length);
    fftw_complex *expected = fftw_alloc_complex((size_t)length / 2 + 1);
    fftw_plan plan = fftw_plan_dft_r2c_1d((int)length, values, expected, FFTW_ESTIMATE);
    fftw_execute(plan);
    hst_fourier fourier;
    assert_ok(hst_fourier_create(length, count, &fourier, &test_error));
    for (int run = 0; run < 2; run++) {
        const hst_complex *terms = hst_fourier_run(&fourier, values);
        for (int64_t k = 0; k < count; k++)
            assert_near(hypot(terms[k].re - expected[k][0], terms[k].im - expected[k][1]), 0,
                        2e-14 * sqrt((double)length));
    }
    hst_fourier_free(&fourier);
    fftw_destroy_plan(plan);
    fftw_free(expected);
    free(values);
}

static void every_short_length(void **state)
{
    (void)state;
    for (int64_t length = 1; length <= 70; length++)
        for (int64_t count = 1; count <= length / 2 + 1; count += 1 + (count > 3 && length > 40))
            check_length(length, count);
}

/* The convolution of 1,000 values fills 1,024 points at 25 terms. */
static void long_lengths(void **state)
{
    (void)state;
    static const int64_t cases[][2] = {{1000, 25},  {1000, 26},  {1023, 512},
                                       {1024, 513}, {1025, 513}, {100003, 50002}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        check_length(cases[i][0], cases[i][1]);
}

static void the_inverse_undoes_the_transform(void **state)
{
    (void)state;
    for (int64_t size = 32; size <= 65536; size *= 2) {
        double *expected = irregular_values(size);
        double *values = irregular_values(size);
        hst_real_plan plan;
        assert_ok(hst_real_plan_create(size, &plan, &test_error));
        hst_real_plan_forward(&plan, values);
        hst_real_plan_inverse(&plan, values);
        for (int64_t j = 0; j < size; j++)
            assert_near(values[j], expected[j], 1e-14);
        hst_real_plan_free(&plan);
        free(values);
        free(expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_short_length),
        cmocka_unit_test(long_lengths),
        cmocka_unit_test(the_inverse_undoes_the_transform),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fftw_cleanup();
    return failures;
}
