#include "paths.h"

#include "simulate/noise/fgn/spectrum.h"

#include <Random123/philox.h>
#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_summed(test_case spec)
{
    return strcmp(spec.model, "fbm") == 0;
}

hst_simulation *test_plan(hst_device *device, test_case spec)
{
    hst_parameter hurst = {"hurst", .value = spec.hurst};
    hst_simulation_options options = {sizeof options,      spec.model,         &hurst, 1,
                                      .steps = spec.steps, .dtype = spec.dtype};
    hst_simulation *plan = NULL;
    assert_ok(hst_simulation_create(device, &options, &plan, &test_error));
    return plan;
}

int64_t test_length(const hst_simulation *plan)
{
    hst_simulation_info info = {.size = sizeof info};
    assert_ok(hst_simulation_describe(plan, &info, &test_error));
    return info.length;
}

double *test_run(hst_device *device, hst_simulation *plan, hst_dtype dtype, uint64_t seed,
                 uint64_t first_path, int64_t paths)
{
    hst_array rows = test_rows_create(device, dtype, paths, test_length(plan), NULL);
    assert_ok(hst_simulation_run(plan, seed, first_path, &rows, NULL, &test_error));
    return test_rows_take(&rows);
}

static void draw_terms(fftw_complex *terms, const double *eigenvalues, int64_t size, uint64_t seed,
                       uint64_t transform)
{
    philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    for (int64_t k = 0; k < size / 2; k++) {
        philox4x32_ctr_t counter = {
            {0, (uint32_t)k, (uint32_t)transform, (uint32_t)(transform >> 32)}};
        philox4x32_ctr_t words = philox4x32(counter, key);
        for (int64_t half = 0; half < 2; half++) {
            double amplitude = sqrt(eigenvalues[half ? size / 2 - k : k] / (double)size);
            double radius = amplitude * sqrt(-2 * log((words.v[2 * half] + 0.5) * 0x1p-32));
            double angle = M_PI * 0x1p-31 * (int32_t)words.v[2 * half + 1];
            terms[k + half * size / 2][0] = radius * cos(angle);
            terms[k + half * size / 2][1] = radius * sin(angle);
        }
    }
}

double *test_reference_paths(test_case spec, uint64_t seed, uint64_t first_path, int64_t paths)
{
    int64_t size = 32;
    while (size < 2 * spec.steps)
        size *= 2;
    double *eigenvalues = NULL;
    assert_ok(hst_fgn_eigenvalues(spec.hurst, size, &eigenvalues, &test_error));
    fftw_complex *terms = (fftw_complex *)test_doubles(2 * size);
    fftw_plan plan = fftw_plan_dft_1d((int)size, terms, terms, FFTW_FORWARD, FFTW_ESTIMATE);
    bool summed = is_summed(spec);
    double *values = test_doubles(paths * (spec.steps + summed));
    double scale = pow((double)spec.steps, -spec.hurst);
    for (int64_t row = 0; row < paths; row++) {
        uint64_t path = first_path + (uint64_t)row;
        if (row == 0 || path % 2 == 0) {
            draw_terms(terms, eigenvalues, size, seed, path / 2);
            fftw_execute(plan);
        }
        long double sum = 0;
        for (int64_t j = 0; j < spec.steps; j++) {
            sum = (summed ? sum : 0) + scale * terms[j][path % 2];
            values[row * (spec.steps + summed) + summed + j] = (double)sum;
        }
    }
    fftw_destroy_plan(plan);
    free(terms);
    free(eigenvalues);
    return values;
}

void test_check_paths(test_case spec, const double *values, const double *expected, int64_t paths)
{
    bool summed = is_summed(spec);
    int64_t length = spec.steps + summed;
    double deviation = summed ? 1 : pow((double)spec.steps, -spec.hurst);
    /* In f64 the reference's own running sum gathers more rounding than the library's. */
    double gathered = summed ? 2e-15 * pow((double)spec.steps, 0.5 - spec.hurst) : 0;
    double tolerance = deviation * (spec.dtype == HST_F32 ? 1e-5 : 1e-13 + gathered);
    double worst = 0;
    double total = 0;
    for (int64_t i = 0; i < paths * length; i++) {
        double error = fabs(values[i] - expected[i]);
        worst = error <= worst ? worst : isnan(error) ? INFINITY : error;
        total += error;
        if (summed && i % length == 0)
            assert_true(values[i] == 0 && !signbit(values[i]));
    }
    double mean = total / (double)(paths * length);
    if (!(worst <= tolerance && mean <= tolerance / 5))
        fail_msg("%s, hurst %g, %lld steps, %s: worst error %.3g, mean %.3g, allowed %.3g",
                 spec.model, spec.hurst, (long long)spec.steps, hst_dtype_name(spec.dtype), worst,
                 mean, tolerance);
}

long double test_covariance(double hurst, int64_t lag)
{
    long double a = 2.0L * hurst;
    long double k = (long double)lag;
    if (lag < 2)
        return lag == 0 ? 1 : exp2l(a - 1) - 1;
    /* (1 + 1/k)^a and (1 - 1/k)^a are exp(u + v) and exp(u - v). */
    long double u = a / 2 * log1pl(-1 / (k * k));
    long double v = a * atanhl(1 / k);
    return powl(k, a) * (expm1l(u) * coshl(v) + 2 * sinhl(v / 2) * sinhl(v / 2));
}
