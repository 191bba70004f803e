/* Our transforms against FFTW's. */
#include "base/memory.h"
#include "base/size.h"
#include "numeric/cpu/fft.h"
#include "numeric/gpu/fft_kernel.h"
#include "numeric/real_fft.h"
#include "support/device.h"
#include "support/rows.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

static hst_device *device;

/* Inputs are uniform on (-1, 1), so an output's size is about sqrt(size). */
static double tolerance(hst_dtype dtype, int64_t size)
{
    return 4 * test_epsilon(dtype) * sqrt((double)size * log2((double)size));
}

static void transform_on_cpu(hst_dtype dtype, int bits, void *values)
{
    hst_fft fft;
    void *work = hst_allocate(INT64_C(2) << bits, sizeof(double));
    assert_ok(hst_fft_create(hst_power_of_two(bits), dtype, &fft, &test_error));
    hst_fft_forward(&fft, values, work);
    hst_fft_free(&fft);
    free(work);
}

/* Plain sweeps, from the first on, make a whole transform. */
static void transform_on_gpu(hst_dtype dtype, int bits, void *values)
{
    int64_t bytes = (int64_t)hst_dtype_size(dtype) * 2 << bits;
    int sweep_bits[HST_FFT_MAX_SWEEPS];
    int count = hst_fft_cut(hst_device_limits_of(device), dtype, bits, 2, sweep_bits);
    hst_fft_middle sweeps;
    hst_buffer *work[2] = {NULL};
    assert_ok(hst_fft_middle_create(device, dtype, sweep_bits, count, &sweeps, &test_error));
    assert_ok(hst_gpu_upload(device, values, bytes, &work[0], &test_error));
    assert_ok(hst_buffer_create(device, bytes, NULL, &work[1], &test_error));
    assert_ok(hst_fft_middle_run(&sweeps, 1, bits, 0, work, NULL, &test_error));
    assert_ok(hst_buffer_read(work[0], 0, values, bytes, NULL, &test_error));
    hst_buffer_free(work[0]);
    hst_buffer_free(work[1]);
    hst_fft_middle_free(&sweeps);
}

static void check_size(hst_dtype dtype, int bits, void (*transform)(hst_dtype, int, void *))
{
    int64_t size = hst_power_of_two(bits);
    double *expected = test_doubles(2 * size);
    void *values = test_doubles(2 * size);
    fftw_plan plan = fftw_plan_dft_1d((int)size, (fftw_complex *)expected, (fftw_complex *)expected,
                                      FFTW_FORWARD, FFTW_ESTIMATE);
    uint64_t state = (uint64_t)bits;
    for (int64_t i = 0; i < 2 * size; i++) {
        expected[i] = test_rounded(dtype, test_uniform(&state));
        hst_store_real(values, dtype, i, expected[i]);
    }
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    transform(dtype, bits, values);
    double allowed = tolerance(dtype, size);
    for (int64_t i = 0; i < 2 * size; i++)
        assert_near(dtype == HST_F32 ? ((float *)values)[i] : ((double *)values)[i], expected[i],
                    allowed);
    free(expected);
    free(values);
}

static void complex_transforms_match_fftw(void **state)
{
    (void)state;
    bool on_cpu = hst_device_limits_of(device)->kind == HST_DEVICE_CPU;
    for (int level = 0; test_use_level(device, level); level++)
        for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++)
            for (int bits = on_cpu ? 5 : 15; bits <= (on_cpu ? 18 : 21); bits += on_cpu ? 1 : 3)
                check_size(dtype, bits, on_cpu ? transform_on_cpu : transform_on_gpu);
}

/* The shortest whose widest passes take two sweeps over memory. */
static void a_long_transform_matches_fftw(void **state)
{
    (void)state;
    if (hst_device_limits_of(device)->kind != HST_DEVICE_CPU)
        skip();
    check_size(HST_F64, 22, transform_on_cpu);
}

static void check_real_size(int64_t size)
{
    double *expected = test_doubles(size + 2);
    double *values = test_doubles(size + 2);
    fftw_plan plan =
        fftw_plan_dft_r2c_1d((int)size, expected, (fftw_complex *)expected, FFTW_ESTIMATE);
    uint64_t state = (uint64_t)size;
    for (int64_t i = 0; i < size; i++)
        expected[i] = values[i] = test_uniform(&state);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    assert_ok(hst_real_fft(values, size, &test_error));
    for (int64_t i = 0; i < size + 2; i++)
        assert_near(values[i], expected[i], tolerance(HST_F64, size));
    free(expected);
    free(values);
}

static void real_transforms_match_fftw(void **state)
{
    (void)state;
    for (int level = 0; test_use_level(NULL, level); level++)
        for (int64_t size = 32; size <= 1 << 19; size *= 2)
            check_real_size(size);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(complex_transforms_match_fftw),
                                       cmocka_unit_test(a_long_transform_matches_fftw),
                                       cmocka_unit_test(real_transforms_match_fftw)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
