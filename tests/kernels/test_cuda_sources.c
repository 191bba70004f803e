/* Every embedded kernel compiles with NVRTC, at every shape of FFT that an H100 would use. This
 * needs no GPU. */
#include "device/cuda/nvrtc.h"
#include "numeric/gpu/fft_shape.h"
#include "support/rows.h"

#include <stdio.h>

extern const char hst_source_fft_middle[], hst_source_fgn_single_block[], hst_source_fgn_sweeps[],
    hst_source_diff_direct[], hst_source_diff_fused[], hst_source_diff_survey[],
    hst_source_diff_sweep[], hst_source_draw_values[], hst_source_fgn_amplitudes[],
    hst_source_fgn_blend[];
extern const char hst_source_diff_gaps[], hst_source_diff_weights[], hst_source_diff_spectrum[],
    hst_source_diff_gradient[], hst_source_diff_gradient_fused[], hst_source_diff_inverse[],
    hst_source_diff_inverse_survey[];
extern const char hst_source_finish_paths[], hst_source_mix_places[], hst_source_mix_labels[];

static const hst_device_limits H100 = {
    .kind = HST_DEVICE_CUDA, .max_threads = 1024, .max_shared_bytes = 232448};

#define SKIPS "-DLOG=1 -DGAPS=1 -DWINDOWS=1"
#define ONE_HURST " -DCOMPONENT=0 -DTERMS=0"
#define OWN_HURST " -DCOMPONENT=1 -DTERMS=10"

static const struct {
    const char *source;
    const char *defines;
    hst_fft_layout layout;
    int min_bits; /* 0 for a kernel with no FFT */
    int max_bits;
} kernels[] = {
    {hst_source_fft_middle, "", HST_FFT_COLUMNS, 5, 10},
    {hst_source_fgn_single_block, "-DSUMMED=0" ONE_HURST, HST_FFT_GROUPED, 5, 14},
    {hst_source_fgn_single_block, "-DSUMMED=1" ONE_HURST, HST_FFT_GROUPED, 5, 14},
    {hst_source_fgn_single_block, "-DSUMMED=1" OWN_HURST, HST_FFT_GROUPED, 11, 11},
    {hst_source_fgn_blend, "-DTHREADS=64 -DTERMS=8 -DGIVEN=float", HST_FFT_ALONE, 0, 0},
    {hst_source_fgn_amplitudes, "-DTHREADS=64 -DSTORED=float", HST_FFT_ALONE, 0, 0},
    {hst_source_finish_paths, "-DTHREADS=64 -DSTANDARDIZE=1", HST_FFT_ALONE, 0, 0},
    {hst_source_mix_places, "-DTHREADS=256", HST_FFT_ALONE, 0, 0},
    {hst_source_mix_labels, "-DTHREADS=256", HST_FFT_ALONE, 0, 0},
    {hst_source_draw_values, "-DTHREADS=128", HST_FFT_ALONE, 0, 0},
    {hst_source_diff_direct, "-DTHREADS=128 -DRESULTS=9", HST_FFT_ALONE, 0, 0},
    {hst_source_diff_fused, "", HST_FFT_ALONE, 10, 14},
    {hst_source_diff_fused, SKIPS, HST_FFT_ALONE, 10, 10},
    {hst_source_diff_gradient_fused, SKIPS, HST_FFT_ALONE, 10, 10},
    {hst_source_diff_spectrum, "", HST_FFT_ALONE, 10, 10},
    {hst_source_diff_weights, "-DTHREADS=64 -DTABLE=0", HST_FFT_ALONE, 0, 0},
    {hst_source_diff_gaps, "-DTHREADS=256 -DLOG=0 -DGAPS=2 -DWINDOWS=0", HST_FFT_ALONE, 0, 0},
    {hst_source_diff_gradient, "-DTHREADS=128 -DRESULTS=9 -DSUM_THREADS=256", HST_FFT_ALONE, 0, 0},
    {hst_source_diff_inverse_survey, "-DTHREADS=128 -DELEMENT=real", HST_FFT_ALONE, 0, 0},
    {hst_source_diff_survey, "-DTHREADS=128 -DGROUP=4096", HST_FFT_ALONE, 0, 0},
    {hst_source_diff_direct, "-DTHREADS=128 -DRESULTS=17", HST_FFT_ALONE, 0, 0},
    {hst_source_diff_sweep, "-DSWEEP=FIRST -DGROUP=4096", HST_FFT_COLUMNS, 4, 10},
    {hst_source_diff_sweep, "-DSWEEP=DOWN -DGROUP=4096 -DPART_BITS=20", HST_FFT_COLUMNS, 5, 8},
    {hst_source_diff_sweep, "-DSWEEP=TURN -DGROUP=4096", HST_FFT_ROWS, 10, 12},
    {hst_source_diff_sweep, "-DSWEEP=UP -DGROUP=4096 -DPART_BITS=20", HST_FFT_COLUMNS, 5, 8},
    {hst_source_diff_sweep, "-DSWEEP=LAST -DGROUP=4096", HST_FFT_COLUMNS, 4, 10},
};

static void compile(int kernel, hst_dtype dtype, int bits, int architecture)
{
    char shape_defines[256] = "";
    char options[512];
    if (bits > 0) {
        hst_fft_shape shape = hst_fft_shape_for(&H100, dtype, bits, kernels[kernel].layout);
        hst_fft_shape_defines(&shape, shape_defines, sizeof shape_defines);
    }
    snprintf(options, sizeof options, "-DREAL_BITS=%zu %s %s", 8 * hst_dtype_size(dtype),
             shape_defines, kernels[kernel].defines);
    assert_ok(hst_nvrtc_check(kernels[kernel].source, options, architecture, &test_error));
}

static void every_kernel_compiles_at_every_shape(void **state)
{
    (void)state;
    for (int k = 0; k < COUNT(kernels); k++)
        for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++)
            for (int bits = kernels[k].min_bits; bits <= kernels[k].max_bits; bits++)
                if (bits <= hst_fft_block_bits(&H100, dtype))
                    compile(k, dtype, bits, 90);
}

/* It works in f64, whatever its arrays hold. */
static void the_inverse_compiles(void **state)
{
    (void)state;
    const char *options[] = {"-DREAL_BITS=64 -DELEMENT=double -DRESULTS=3 -DFAR=0 -DBACKWARD=0",
                             "-DREAL_BITS=64 -DELEMENT=float -DRESULTS=9 -DFAR=1 -DBACKWARD=1"};
    for (int i = 0; i < COUNT(options); i++)
        assert_ok(hst_nvrtc_check(hst_source_diff_inverse, options[i], i ? 90 : 75, &test_error));
}

static void compile_sweeps(hst_dtype dtype, int bits, const char *defines, int architecture)
{
    char shape_defines[256];
    char options[512];
    hst_fft_tiling tiling = hst_fft_tiling_for(&H100, dtype, bits);
    hst_fft_shape_defines(&tiling.first, shape_defines, sizeof shape_defines);
    snprintf(options, sizeof options,
             "-DREAL_BITS=%zu %s -DSIZE_BITS=%d -DLAST_SIZE=%d -DRELAYS=%d -DSUMMED=%d %s",
             8 * hst_dtype_size(dtype), shape_defines, bits, 1 << tiling.last.bits,
             architecture >= 80 && tiling.middle_count == 0, bits % 2, defines);
    assert_ok(hst_nvrtc_check(hst_source_fgn_sweeps, options, architecture, &test_error));
}

static void the_sweeps_of_noise_compile_from_the_shortest_to_the_longest(void **state)
{
    (void)state;
    for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++)
        for (int bits = 15; bits <= 27; bits += 3)
            compile_sweeps(dtype, bits, bits == 18 ? OWN_HURST : ONE_HURST, 90);
    compile_sweeps(HST_F32, 15, ONE_HURST, 75);
}

static void every_kernel_compiles_for_an_older_card(void **state)
{
    (void)state;
    for (int k = 0; k < COUNT(kernels); k++)
        compile(k, HST_F32, kernels[k].min_bits, 75);
}

static void the_measures_compile(void **state)
{
    (void)state;
    extern const char hst_source_unitroot_rows[], hst_source_memory_rows[], hst_source_order_rows[];
    const char *const sources[] = {hst_source_unitroot_rows, hst_source_memory_rows,
                                   hst_source_order_rows};
    const char *options = "-DREAL_BITS=64 -DTEAM_THREADS=128 -DTEAM_RESIDENT=5 -DTEAM_TILE=1024 "
                          "-DTEAM_JOIN_DOUBLES=128 -DTEAM_FAST_DOUBLES=2560";
    for (int i = 0; i < COUNT(sources); i++)
        assert_ok(hst_nvrtc_check(sources[i], options, i == 0 ? 75 : 90, &test_error));
}

int main(void)
{
    if (hst_nvrtc_check("", NULL, 90, &test_error) == HST_UNSUPPORTED) {
        printf("skipped: %s\n", test_error.message);
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_compiles_at_every_shape),
        cmocka_unit_test(the_inverse_compiles),
        cmocka_unit_test(the_sweeps_of_noise_compile_from_the_shortest_to_the_longest),
        cmocka_unit_test(the_measures_compile),
        cmocka_unit_test(every_kernel_compiles_for_an_older_card)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
