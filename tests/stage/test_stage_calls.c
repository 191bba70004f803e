/* Building, listing, binding and launching. */
#include "base/thread.h"
#include "device/backend.h"
#include "device/device.h"
#include "stage/call.h"
#include "stage/compare.h"
#include "support/device.h"

#include <stdlib.h>
#include <string.h>

static hst_device *device;
static hst_program *program;

static const char source[] =
    "#include <hurstle/stage.h>\n"
    "HST_STAGE void blur(int h, int w, float gain, const float in[h][w + 2], float out[h][w]) {\n"
    "    HST_REQUIRE(gain > 0);\n"
    "    HST_PARALLEL for (int y = 0; y < h; y++) HST_PARALLEL for (int x = 0; x < w; x++)\n"
    "        out[y][x] = gain * (in[y][x] + in[y][x + 2]);\n"
    "}\n"
    "HST_STAGE void evens(int n, uint8_t small, uint64_t large, const int in[2 * (n - 1)][3],\n"
    "                     int out[n * n]) {\n"
    "    HST_PARALLEL for (int i = 0; i < n; i += 2) out[i] = small + (int)(large >> 60);\n"
    "}\n"
    "static int next(int a) { return a < 1000 ? a + 1 : a; }\n"
    "HST_ELEMENTWISE(count, next, int, int)\n"
    "HST_STAGE void corners(int h, int w, uint8_t out[h][w]) {\n"
    "    HST_PARALLEL for (int y = h - 2; y < h; y++) out[y][w - 1] = (uint8_t)y;\n"
    "}\n";

static hst_status bind(hst_call *call, const char *name, hst_array array)
{
    return hst_call_set_array(call, name, &array, &test_error);
}

static void read_output(hst_call *call, hst_array to)
{
    hst_array output;
    assert_ok(hst_call_output(call, "out", &output, &test_error));
    assert_ptr_equal(output.device, device);
    assert_ok(hst_array_copy(&to, &output, NULL, &test_error));
}

static void stages_and_parameters_are_listed(void **state)
{
    (void)state;
    assert_int_equal(hst_program_stage_count(program), 4);
    assert_null(hst_program_stage_at(program, 4));
    const hst_stage *stage = hst_program_stage_at(program, 1);
    assert_string_equal(hst_stage_name(stage), "evens");
    assert_ptr_equal(hst_stage_device(stage), device);
    assert_null(hst_stage_parameter_at(stage, hst_stage_parameter_count(stage)));
    const hst_stage_parameter *in = hst_stage_parameter_at(stage, 3);
    assert_string_equal(in->declaration, "const int in[2 * (n - 1)][3]");
    assert_true(in->role == HST_ROLE_INPUT && in->dtype == HST_I32 && in->rank == 2);
    assert_true(in->shape[0] == 0 && in->shape[1] == 3);
    assert_int_equal(hst_stage_parameter_at(stage, 1)->role, HST_ROLE_SCALAR);
    assert_int_equal(hst_stage_parameter_at(stage, 4)->role, HST_ROLE_OUTPUT);
    assert_fails(hst_program_stage(program, "blue", &stage, &test_error), HST_INVALID,
                 "test.c has no stage 'blue'; it has blur, evens, count, corners");
}

static void scalars_must_fit(void **state)
{
    (void)state;
    HST_SCOPED(call)
    call = test_call(program, "evens", "n=1e3 small=255 large=18446744073709551615");
    assert_true(call->slots[0].scalar.i == 1000 && call->slots[2].scalar.u == UINT64_MAX);
    static const char *const refused[][2] = {
        {"small", "256"},    {"small", "-1"},
        {"n", "1.5"},        {"n", "nan"},
        {"n", ""},           {"n", "3x"},
        {"n", "2147483648"}, {"large", "-1"},
        {"large", " -1"},    {"large", "18446744073709551616"}};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_fails(hst_call_set_text(call, refused[i][0], refused[i][1], &test_error),
                     HST_INVALID, "of evens cannot hold");
    assert_fails(hst_call_set_real(call, "in", 1, &test_error), HST_INVALID, "is an array, not");
    assert_fails(hst_call_set_unsigned(call, "m", 1, &test_error), HST_INVALID,
                 "evens has no parameter 'm'; it has n, small, large, in, out");
    HST_SCOPED(call) blur = test_call(program, "blur", "gain=inf");
    assert_fails(hst_call_set_real(blur, "gain", 1e39, &test_error), HST_INVALID, "cannot hold");
}

static void shapes_give_scalars_and_are_checked(void **state)
{
    (void)state;
    hst_array shape;
    HST_SCOPED(call) call = test_call(program, "evens", "small=1 large=0");
    assert_fails(hst_call_shape(call, "out", &shape, &test_error), HST_INVALID,
                 "'int n' of evens is not given");
    assert_ok(bind(call, "in", hst_array_matrix(NULL, NULL, HST_I32, 8, 3)));
    assert_ok(hst_call_shape(call, "out", &shape, &test_error));
    assert_true(shape.rank == 1 && shape.shape[0] == 25 && shape.dtype == HST_I32 && !shape.data);
    assert_fails(hst_call_launch(call, NULL, &test_error), HST_INVALID, "has NULL data");
    static const struct {
        int64_t rows;
        int64_t columns;
        const char *words;
    } refused[] = {{7, 3, "cannot have the shape [7][3]"},
                   {0, 3, "extents are positive"},
                   {8, 4, "must have the shape [8][3], but has [8][4]"},
                   {INT64_C(1) << 33, 3, "cannot have the shape"},
                   {100000, 3, "overflow"}};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        assert_ok(bind(call, "in",
                       hst_array_matrix(NULL, NULL, HST_I32, refused[i].rows, refused[i].columns)));
        assert_fails(hst_call_shape(call, "out", &shape, &test_error), HST_INVALID,
                     refused[i].words);
    }
    assert_fails(bind(call, "in", hst_array_matrix(NULL, NULL, HST_U32, 8, 3)), HST_INVALID,
                 "takes i32, but is given u32");
    assert_fails(bind(call, "in", test_vector(NULL, HST_I32, 3)), HST_INVALID, "has rank 2");
    assert_fails(bind(call, "out", hst_array_matrix(NULL, NULL, HST_I32, 5, 5)), HST_INVALID,
                 "has rank 1");
}

static void a_launch_checks_its_conditions(void **state)
{
    (void)state;
    float values[12] = {0};
    HST_SCOPED(call) call = test_call(program, "blur", "gain=-1");
    assert_fails(hst_call_launch(call, NULL, &test_error), HST_INVALID, "of blur is not given");
    assert_ok(bind(call, "in", hst_array_matrix(values, NULL, HST_F32, 2, 2)));
    assert_fails(hst_call_launch(call, NULL, &test_error), HST_INVALID, "out");
    assert_ok(bind(call, "in", hst_array_matrix(values, NULL, HST_F32, 2, 4)));
    assert_fails(hst_call_launch(call, NULL, &test_error), HST_INVALID, "test.c:3:");
    assert_ok(hst_call_set_real(call, "gain", 2, &test_error));
    assert_ok(bind(call, "out", hst_array_matrix(values + 7, NULL, HST_F32, 2, 2)));
    assert_fails(hst_call_launch(call, NULL, &test_error), HST_INVALID, "overlaps 'in'");
    hst_array repeated = hst_array_matrix(values + 8, NULL, HST_F32, 2, 2);
    repeated.strides[0] = 0;
    assert_ok(bind(call, "out", repeated));
    assert_fails(hst_call_launch(call, NULL, &test_error), HST_INVALID, "whose elements overlap");
    assert_ok(bind(call, "out", hst_array_matrix(values + 8, NULL, HST_F32, 2, 2)));
    assert_ok(hst_call_launch(call, NULL, &test_error));
    assert_fails(hst_call_discard(call, "in", &test_error), HST_INVALID, "is an input");
}

static void strided_arrays_go_through_copies(void **state)
{
    (void)state;
    float in[4][2] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
    float out[2][3] = {{-1, -1, -1}, {-1, -1, -1}};
    hst_array transposed = hst_array_matrix(in, NULL, HST_F32, 2, 4);
    transposed.strides[0] = 1;
    transposed.strides[1] = 2;
    hst_array padded = hst_array_matrix(out, NULL, HST_F32, 2, 2);
    padded.strides[0] = 3;
    HST_SCOPED(call) call = test_call(program, "blur", "gain=10");
    assert_ok(bind(call, "in", transposed));
    assert_ok(bind(call, "out", padded));
    assert_ok(hst_call_launch(call, NULL, &test_error));
    const float expected[2][3] = {{60, 100, -1}, {80, 120, -1}};
    assert_memory_equal(out, expected, sizeof out);
}

static void own_outputs_start_as_zeros_and_reuse_memory(void **state)
{
    (void)state;
    int in[4][3] = {0};
    int out[9];
    hst_array output;
    HST_SCOPED(call) call = test_call(program, "evens", "small=5 large=18446744073709551615");
    assert_fails(hst_call_output(call, "out", &output, &test_error), HST_INVALID, "until it is");
    assert_ok(bind(call, "in", hst_array_matrix(in, NULL, HST_I32, 4, 3)));
    hst_memory_info before = {.size = sizeof before};
    hst_memory_info after = before;
    for (int round = 0; round < 4; round++) {
        assert_ok(hst_memory_describe(device, HST_MEMORY_DEVICE, &before, &test_error));
        assert_ok(hst_call_launch(call, NULL, &test_error));
        assert_ok(hst_memory_describe(device, HST_MEMORY_DEVICE, &after, &test_error));
        read_output(call, test_vector(out, HST_I32, 9));
        assert_memory_equal(out, ((int[9]){20, 0, 20}), sizeof out);
        assert_ok(hst_call_output(call, "out", &output, &test_error));
        assert_ok(hst_buffer_fill(output.buffer, 0, sizeof out, "x", 1, NULL, &test_error));
    }
    assert_int_equal(after.driver_allocations, before.driver_allocations);
}

/* Feeds each launch its own last output, in any shape. Gives NULL if the result is right. */
static void *count_up(void *context)
{
    int values[2][3] = {{0, 1, 2}, {3, 4, 5}};
    hst_array array = hst_array_matrix(values, NULL, HST_I32, 2, 3);
    const hst_array host = array;
    HST_SCOPED(stream) stream = NULL;
    HST_SCOPED(call) call = NULL;
    bool works =
        !hst_stream_create(device, &stream, NULL) && !hst_call_create(context, &call, NULL);
    for (int round = 0; works && round < 50; round++)
        works = !hst_call_set_array(call, "in", &array, NULL) &&
                !hst_call_launch(call, stream, NULL) && !hst_call_output(call, "out", &array, NULL);
    works = works && !hst_call_wait(call, NULL) && !hst_array_copy(&host, &array, NULL, NULL);
    return works && values[0][0] == 50 && values[1][2] == 55 ? NULL : context;
}

static void threads_share_a_stage(void **state)
{
    (void)state;
    hst_thread threads[4];
    void *stage = (void *)hst_program_stage_at(program, 2);
    for (int i = 0; i < 4; i++)
        assert_true(hst_thread_start(&threads[i], count_up, stage));
    for (int i = 0; i < 4; i++) {
        void *result = stage;
        pthread_join(threads[i], &result);
        assert_null(result);
    }
}

static void addresses_pass_two_to_the_31(void **state)
{
    (void)state;
    const int64_t side = 46342;
    if (hst_device_limits_of(device)->max_buffer_bytes < side * side + (1 << 28))
        skip();
    HST_SCOPED(buffer) buffer = NULL;
    assert_ok(hst_buffer_create(device, side * side, NULL, &buffer, &test_error));
    HST_SCOPED(call) call = test_call(program, "corners", "");
    assert_ok(bind(call, "out", hst_buffer_matrix(buffer, HST_U8, side, side)));
    assert_ok(hst_call_launch(call, NULL, &test_error));
    uint8_t last = 0;
    assert_ok(hst_buffer_read(buffer, side * side - 1, &last, 1, NULL, &test_error));
    assert_int_equal(last, (uint8_t)(side - 1));
}

static void a_second_build_comes_from_the_cache_and_outlives_its_program(void **state)
{
    (void)state;
    hst_program *again = test_build(device, source, HST_CHECKS_ALL);
    assert_true(again->modules[0]->was_cached);
    HST_SCOPED(call) call = test_call(again, "corners", "h=2 w=2");
    hst_program_free(again);
    uint8_t out[4];
    assert_ok(hst_call_launch(call, NULL, &test_error));
    read_output(call, hst_array_matrix(out, NULL, HST_U8, 2, 2));
    assert_memory_equal(out, "\0\0\0\1", sizeof out);
}

static void bad_builds_are_refused(void **state)
{
    (void)state;
    hst_program *none = program;
    hst_program_options options = {.size = sizeof options, .checks = HST_CHECKS_ALL};
    assert_fails(hst_program_build(device, "", NULL, &none, &test_error), HST_COMPILE_ERROR,
                 "there is no stage");
    assert_null(none);
    assert_fails(hst_program_build(device, NULL, NULL, &none, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_program_build_file(device, "absent.c", NULL, &none, &test_error), HST_IO_ERROR,
                 "absent.c");
    options.compiler_options = "-DA=1 -ffast-math";
    assert_fails(hst_program_build(device, source, &options, &none, &test_error), HST_INVALID,
                 "-ffast-math changes what arithmetic means");
    options.compiler_options = "--no-such-option";
    assert_int_not_equal(hst_program_build(device, source, &options, &none, &test_error), HST_OK);
    options.checks = (hst_checks)4;
    assert_fails(hst_program_build(device, source, &options, &none, &test_error), HST_INVALID,
                 "4 is no hst_checks");
    HST_SCOPED(program) listed = test_build(NULL, source, HST_CHECKS_ALL);
    HST_SCOPED(call) call = test_call(listed, "corners", "h=2 w=2");
    assert_fails(hst_call_launch(call, NULL, &test_error), HST_INVALID, "built for no device");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    program = test_build(device, source, HST_CHECKS_ALL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stages_and_parameters_are_listed),
        cmocka_unit_test(scalars_must_fit),
        cmocka_unit_test(shapes_give_scalars_and_are_checked),
        cmocka_unit_test(a_launch_checks_its_conditions),
        cmocka_unit_test(strided_arrays_go_through_copies),
        cmocka_unit_test(own_outputs_start_as_zeros_and_reuse_memory),
        cmocka_unit_test(threads_share_a_stage),
        cmocka_unit_test(addresses_pass_two_to_the_31),
        cmocka_unit_test(a_second_build_comes_from_the_cache_and_outlives_its_program),
        cmocka_unit_test(bad_builds_are_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hst_program_free(program);
    return failures;
}
