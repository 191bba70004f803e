/* What a stage's meaning, its proofs and its limits assume holds in any thread, on each device. */
#include "base/size.h"
#include "device/backend.h"
#include "stage/compare.h"
#include "stage/program.h"
#include "support/device.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#define HEADER "#include <hurstle/stage.h>\n"

static hst_device *device;

static void bind(hst_call *call, const char *name, hst_array array)
{
    assert_ok(hst_call_set_array(call, name, &array, &test_error));
}

static int leave_the_default_float_mode(void **state)
{
    (void)state;
#if defined(__x86_64__)
    enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 };
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
#endif
    return fesetround(FE_UPWARD);
}

static int restore_the_float_mode(void **state)
{
    (void)state;
    return fesetenv(FE_DFL_ENV);
}

/* Each pair is a subnormal and a rounded sum: in a nest, in the prologue, and folded. It runs
 * first, so that the pool's threads inherit the mode too. */
static void the_callers_float_mode_changes_nothing(void **state)
{
    (void)state;
    enum { ROWS = 100003 };
    static const char source[] =
        HEADER "HST_STAGE void s(int n, const float in[3], float one, uint8_t out[n][6]) {\n"
               "    const float small = one * 0x1p-126f / 4, sum = one + 0x1p-30f;\n"
               "    HST_PARALLEL for (int i = 0; i < n; i++) {\n"
               "        out[i][0] = in[0] / 4 > 0, out[i][1] = in[1] + in[2] == 1;\n"
               "        out[i][2] = small > 0, out[i][3] = sum == 1;\n"
               "        out[i][4] = 0x1p-126f / 4 > 0, out[i][5] = 1 + 0x1p-30f == 1;\n"
               "    }\n"
               "}\n";
    HST_SCOPED(program) program = test_build(device, source, HST_CHECKS_ALL);
    HST_SCOPED(call) call = test_call(program, "s", "one=1");
    float in[] = {0x1p-126f, 1, 0x1p-30f};
    static uint8_t out[ROWS][6];
    bind(call, "in", test_vector(in, HST_F32, 3));
    bind(call, "out", hst_array_matrix(out, NULL, HST_U8, ROWS, 6));
    assert_ok(hst_call_launch(call, NULL, &test_error));
    assert_null(memchr(out, 0, sizeof out));
    assert_int_equal(fegetround(), FE_UPWARD);
}

static void fmin_and_fmax_ignore_a_signalling_nan(void **state)
{
    (void)state;
    static const char source[] = HEADER
        "HST_STAGE void s(double x, const double in[1], double out[4]) {\n"
        "    const double low = fmin(x, 3), high = fmax(4, x);\n"
        "    HST_PARALLEL for (int i = 0; i < 1; i++)\n"
        "        out[0] = low, out[1] = high, out[2] = fmin(5, in[i]), out[3] = fmax(in[i], 6);\n"
        "}\n";
    HST_SCOPED(program) program = test_build(device, source, HST_CHECKS_ALL);
    HST_SCOPED(call) call = test_call(program, "s", "");
    double signalling = __builtin_nans("");
    double out[4];
    assert_ok(hst_call_set_real(call, "x", signalling, &test_error));
    bind(call, "in", test_vector(&signalling, HST_F64, 1));
    bind(call, "out", test_vector(out, HST_F64, 4));
    assert_ok(hst_call_launch(call, NULL, &test_error));
    assert_memory_equal(out, ((double[]){3, 4, 5, 6}), sizeof out);
}

static void the_tests_of_math_h_give_0_or_1_in_the_sequential_build_too(void **state)
{
    (void)state;
    static const char source[] =
        HEADER "HST_STAGE void s(int n, const float x[n], int64_t y[n][7]) {\n"
               "    HST_PARALLEL for (int i = 0; i < n; i++) {\n"
               "        const float huge = x[i] * 2e38f, tiny = x[i] * 1e-38f;\n"
               "        y[i][0] = signbit(x[i]), y[i][1] = signbit((double)x[i]);\n"
               "        y[i][2] = isinf(huge), y[i][3] = isinf((double)huge);\n"
               "        y[i][4] = isnan(huge - huge), y[i][5] = isfinite(huge), y[i][6] = "
               "isnormal(tiny);\n"
               "    }\n"
               "}\n";
    test_pair pair = test_pair_build(device, source, HST_CHECKS_ALL);
    test_compare(&pair, "s", "n=101", 0);
    test_pair_free(&pair);
}

static void checks_before_an_empty_inner_loop_are_made(void **state)
{
    (void)state;
    static const char source[] =
        HEADER "HST_STAGE void s(int a, int b, int c, const int in[4], int out[4][4][4]) {\n"
               "    HST_PARALLEL for (int i = 0; i < a; i++) {\n"
               "        HST_ASSERT(in[i] != 1);\n"
               "        HST_PARALLEL for (int j = 0; j < b; j++) {\n"
               "            HST_ASSERT(in[j] != 2);\n"
               "            HST_PARALLEL for (int k = 0; k < c; k++)\n"
               "                out[i][j][k] = 1;\n"
               "        }\n"
               "    }\n"
               "}\n";
    static const struct {
        const char *scalars;
        int last;
        const char *failure;
    } cases[] = {
        {"a=4 b=0 c=4", 1, "in[i] != 1, at i = 3"},
        {"a=4 b=2 c=0", 1, "in[i] != 1, at i = 3"},
        {"a=1 b=4 c=0", 2, "in[j] != 2, at i = 0, j = 3"},
        {"a=4 b=0 c=0", 2, NULL},
        {"a=3 b=3 c=0", 1, NULL},
        {"a=0 b=4 c=4", 2, NULL},
    };
    HST_SCOPED(program) program = test_build(device, source, HST_CHECKS_ALL);
    for (size_t i = 0; i < HST_COUNT(cases); i++) {
        HST_SCOPED(call) call = test_call(program, "s", cases[i].scalars);
        int in[4] = {0, 0, 0, cases[i].last};
        int out[4][4][4] = {{{0}}};
        bind(call, "in", test_vector(in, HST_I32, 4));
        bind(call, "out",
             (hst_array){.data = out,
                         .dtype = HST_I32,
                         .rank = 3,
                         .shape = {4, 4, 4},
                         .strides = {16, 4, 1}});
        if (cases[i].failure)
            assert_fails(hst_call_launch(call, NULL, &test_error), HST_DEVICE_FAULT,
                         cases[i].failure);
        else
            assert_ok(hst_call_launch(call, NULL, &test_error));
        assert_null(memchr(out, 1, sizeof out));
    }
}

/* Over 64 KiB in all: scalars, padded structs and a struct, read directly and through helpers. */
static char *source_with_large_tables(void)
{
    hst_bytes source = {0};
    assert_true(hst_bytes_print(&source, HEADER "static const uint8_t odd[3] = {7, 8, 9};\n"
                                                "static const float wide[100][200] = {"));
    for (int i = 0; i < 100 * 200; i++)
        assert_true(hst_bytes_print(&source, "%d,", i * 7 % 1009));
    assert_true(hst_bytes_print(
        &source, "%s",
        "};\n"
        "typedef struct { int8_t a; int64_t b; bool c; short d[3]; } mixed;\n"
        "static const mixed several[2] = {{-1, -2, true, {3, 4, 5}}, {6, 7, false, {8, 9, -10}}};\n"
        "static const mixed one = {11, 12, true, {13, 14, 15}};\n"
        "static float at(const float row[200], unsigned j) { return row[j % 200] + odd[j % 3]; }\n"
        "static int64_t sum(mixed m) { return m.a + m.b + m.c + m.d[2] + one.d[1]; }\n"
        "HST_STAGE void s(int n, const uint32_t in[n], float x[n], int64_t y[n]) {\n"
        "    HST_PARALLEL for (int i = 0; i < n; i++) {\n"
        "        x[i] = at(wide[in[i] % 100], in[i] >> 8) + wide[99][i % 200];\n"
        "        y[i] = sum(several[in[i] % 2]) + 100 * sum(one);\n"
        "    }\n"
        "}\n"
        "HST_MODEL void m(hst_real x[1], const hst_real dw[1], hst_real t, hst_real dt) {\n"
        "    x[0] += wide[1][t > dt];\n"
        "}\n"));
    return source.data;
}

/* OpenCL is given the 64 KiB of constant memory that NVIDIA's has. */
static void tables_may_be_larger_than_constant_memory(void **state)
{
    (void)state;
    const hst_device_limits before = device->limits;
    device->limits.max_constant_bytes = 64 << 10;
    char *source = source_with_large_tables();
    test_pair pair = test_pair_build(device, source, HST_CHECKS_ALL);
    test_compare(&pair, "s", "n=1009", 0);
    if (before.kind == HST_DEVICE_OPENCL) {
        assert_null(strstr(pair.program->source.data, "wide_"));
        hst_simulation *simulation = NULL;
        const hst_program_options build = {.size = sizeof build, .checks = HST_CHECKS_ALL};
        const hst_simulation_options options = {
            .size = sizeof options, .model_source = source, .model_options = &build, .steps = 4};
        assert_fails(hst_simulation_create(device, &options, &simulation, &test_error),
                     HST_UNSUPPORTED, "holds 65536 bytes of a model's tables");
    }
    test_pair_free(&pair);
    free(source);
    device->limits = before;
}

static void a_device_that_flushes_floats_is_refused_them(void **state)
{
    (void)state;
    static const char source[] = HEADER "#ifndef T\n#define T float\n#endif\n"
                                        "static T twice(T x) { return x + x; }\n"
                                        "HST_ELEMENTWISE(s, twice, T, T)\n";
    device->limits.lacks_ieee_f32 = true;
    hst_program *refused = NULL;
    hst_program_options options = {.size = sizeof options, .checks = HST_CHECKS_ALL};
    assert_fails(hst_program_build(device, source, &options, &refused, &test_error),
                 HST_UNSUPPORTED, "does not have IEEE's float");
    hst_program_free(test_build(device, source, HST_CHECKS_NONE));
    HST_SCOPED(program) of_integers = NULL;
    options.defines = (const char *[]){"T=unsigned", NULL};
    assert_ok(hst_program_build(device, source, &options, &of_integers, &test_error));
    device->limits.lacks_ieee_f32 = false;
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_callers_float_mode_changes_nothing,
                                        leave_the_default_float_mode, restore_the_float_mode),
        cmocka_unit_test(fmin_and_fmax_ignore_a_signalling_nan),
        cmocka_unit_test(the_tests_of_math_h_give_0_or_1_in_the_sequential_build_too),
        cmocka_unit_test(checks_before_an_empty_inner_loop_are_made),
        cmocka_unit_test(tables_may_be_larger_than_constant_memory),
        cmocka_unit_test(a_device_that_flushes_floats_is_refused_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
