/* NVRTC and what we read from its output, which need no GPU. */
#include "device/cuda/image.h"
#include "device/cuda/nvrtc.h"
#include "harness.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

extern const char hst_source_strided_copy[];

static const char source[] = "struct wide { long values[30]; };\n"
                             "__device__ __noinline__ float helper(float x) { return x * x; }\n"
                             "extern \"C\" __global__ void mixed(float *a, char c, wide w, int n)\n"
                             "{ a[n] = helper(w.values[c]); }\n";

static hst_bytes compile(const char *options)
{
    hst_nvrtc_target target;
    hst_bytes image = {0};
    assert_ok(hst_nvrtc_choose(90, INT_MAX, &target, &test_error));
    assert_ok(hst_nvrtc_compile(&target, source, options, &image, &test_error));
    return image;
}

static void forget_kernels(hst_module *module)
{
    for (size_t i = 0; i < module->kernel_count; i++) {
        free(module->kernels[i].name);
        free(module->kernels[i].parameter_sizes);
    }
    free(module->kernels);
}

static void the_runtimes_kernels_compile(void **state)
{
    (void)state;
    assert_ok(hst_nvrtc_check(test_kernels, NULL, 90, &test_error));
    assert_ok(hst_nvrtc_check(hst_source_strided_copy, "-DELEMENT=char -DRANK=1", 75, &test_error));
    assert_ok(hst_nvrtc_check(hst_source_strided_copy, "-DELEMENT=long -DRANK=8", 90, &test_error));
    assert_fails(hst_nvrtc_check("\nint x = misspelt;", NULL, 90, &test_error), HST_COMPILE_ERROR,
                 "source(2)");
}

static void a_newer_card_gets_ptx_and_an_older_one_a_reason(void **state)
{
    (void)state;
    hst_nvrtc_target target;
    hst_bytes image = {0};
    assert_ok(hst_nvrtc_choose(990, INT_MAX, &target, &test_error));
    assert_true(target.is_ptx);
    assert_ok(hst_nvrtc_compile(&target, source, NULL, &image, &test_error));
    assert_non_null(strstr(image.data, ".entry mixed"));
    hst_bytes_free(&image);
    assert_fails(hst_nvrtc_choose(20, INT_MAX, &target, &test_error), HST_UNSUPPORTED, "sm_20");
    assert_fails(hst_nvrtc_choose(75, 10, &target, &test_error), HST_UNSUPPORTED, "CUDA 10");
}

static void kernels_and_parameters_are_read_from_both_forms(void **state)
{
    (void)state;
    const char *options[] = {"-arch=sm_75", "-arch=sm_90", "-arch=sm_90 -lineinfo",
                             "-arch=compute_75"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        hst_module module = {.image = compile(options[i])};
        assert_ok(hst_cuda_read_image(&module, &test_error));
        assert_int_equal(module.kernel_count, 1);
        assert_string_equal(module.kernels[0].name, "mixed");
        assert_int_equal(module.kernels[0].parameter_count, 4);
        assert_memory_equal(module.kernels[0].parameter_sizes, ((uint32_t[]){8, 1, 240, 4}), 16);
        forget_kernels(&module);
        hst_bytes_free(&module.image);
    }
}

static void ptx_comments_and_strings_hold_no_kernels(void **state)
{
    (void)state;
    char ptx[] = "// .entry a()\n.version 7.0 /* .entry b() */ .file 1 \".entry c\"\n"
                 ".entry d(.param .u64 .ptr.global.align 16 p, .param.f16 q);\n"
                 ".entry d(.param .u64 .ptr.global.align 16 p, .param.f16 q) { ret; }";
    hst_module module = {.image = {ptx, strlen(ptx)}};
    assert_ok(hst_cuda_read_image(&module, &test_error));
    assert_int_equal(module.kernel_count, 1);
    assert_int_equal(module.kernels[0].parameter_count, 2);
    assert_memory_equal(module.kernels[0].parameter_sizes, ((uint32_t[]){8, 2}), 8);
    forget_kernels(&module);
}

/* The sanitizers watch for a read outside the image. */
static void a_cut_cubin_is_refused_and_a_damaged_one_does_no_harm(void **state)
{
    (void)state;
    hst_bytes whole = compile(NULL);
    for (size_t at = 0; at < whole.size; at++) {
        hst_module cut = {0};
        assert_true(hst_bytes_append(&cut.image, whole.data, at));
        assert_fails(hst_cuda_read_image(&cut, &test_error), HST_INVALID, "the image");
        hst_bytes_free(&cut.image);
        hst_module damaged = {.image = whole};
        whole.data[at] = (char)~whole.data[at];
        assert_in_range(hst_cuda_read_image(&damaged, NULL), HST_OK, HST_INVALID);
        whole.data[at] = (char)~whole.data[at];
        forget_kernels(&damaged);
    }
    hst_bytes_free(&whole);
}

int main(void)
{
    if (hst_nvrtc_check("", NULL, 90, &test_error) == HST_UNSUPPORTED) {
        print_message("skipped: %s\n", test_error.message);
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_runtimes_kernels_compile),
        cmocka_unit_test(a_newer_card_gets_ptx_and_an_older_one_a_reason),
        cmocka_unit_test(kernels_and_parameters_are_read_from_both_forms),
        cmocka_unit_test(ptx_comments_and_strings_hold_no_kernels),
        cmocka_unit_test(a_cut_cubin_is_refused_and_a_damaged_one_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
