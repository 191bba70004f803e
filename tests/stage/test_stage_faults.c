/* A failed check says where and why, ends only its iteration, and leaves the device usable. */
#include "lang/interpret.h"
#include "stage/call.h"
#include "stage/compare.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>

enum { HEIGHT = 5, WIDTH = 300, INTEGER_OPERATIONS = 19, OPERATIONS = 25 };

static hst_device *device;
static hst_program *program;

static void bind(hst_call *call, const char *name, hst_array array)
{
    assert_ok(hst_call_set_array(call, name, &array, &test_error));
}

/* Whether it failed, which it must do exactly as the interpreter does. */
static bool operate(hst_call *call, int op, int64_t a, int64_t b, double real)
{
    int64_t in[2] = {a, b};
    int64_t found = 99;
    int64_t expected = 99;
    const hst_ir_argument arguments[] = {
        {.scalar.i = op}, {.data = in}, {.data = &real}, {.data = &expected}};
    hst_ir_outcome outcome;
    assert_ok(hst_ir_run(call->stage->function, arguments, NULL, &outcome, &test_error));
    assert_ok(hst_call_set_integer(call, "op", op, &test_error));
    bind(call, "in", test_vector(in, HST_I64, 2));
    bind(call, "real", test_vector(&real, HST_F64, 1));
    bind(call, "out", test_vector(&found, HST_I64, 1));
    char message[HST_MESSAGE_SIZE] = "";
    bool fails = outcome.verdict != HST_IR_FINISHED;
    if (fails)
        hst_ir_outcome_describe(call->stage->function, &outcome, message, sizeof message);
    assert_fails(hst_call_launch(call, NULL, &test_error), fails ? HST_DEVICE_FAULT : HST_OK,
                 message);
    assert_int_equal(found, expected);
    return fails;
}

static void checks_fail_exactly_at_their_edges(void **state)
{
    (void)state;
    static const int64_t integers[] = {0,
                                       1,
                                       -1,
                                       2,
                                       3,
                                       31,
                                       32,
                                       63,
                                       64,
                                       46341,
                                       INT32_MAX,
                                       INT32_MIN,
                                       INT64_C(1) << 32,
                                       INT64_MAX,
                                       INT64_MIN};
    static const double reals[] = {0,
                                   -0.99,
                                   -1,
                                   255.9,
                                   256,
                                   32767.9,
                                   32768,
                                   -32768.9,
                                   -32769,
                                   0x1p31 - 128,
                                   0x1p31 - 0.5,
                                   0x1p31,
                                   -0x1p31,
                                   -0x1p31 - 0.5,
                                   -0x1p31 - 1,
                                   -0x1p31 - 256,
                                   0x1p63,
                                   -0x1p63,
                                   -0x1p63 - 2048,
                                   0x1p64,
                                   INFINITY};
    enum { INTEGERS = sizeof integers / sizeof *integers };
    HST_SCOPED(call) call = test_call(program, "operate", "");
    for (int op = 0; op < OPERATIONS; op++) {
        int failures = 0;
        for (int i = 0; op < INTEGER_OPERATIONS && i < INTEGERS * INTEGERS; i++)
            failures += operate(call, op, integers[i / INTEGERS], integers[i % INTEGERS], 0);
        for (size_t i = 0; op >= INTEGER_OPERATIONS && i < sizeof reals / sizeof *reals; i++)
            failures += operate(call, op, 0, 0, reals[i]);
        assert_int_equal(failures == 0, op == 18);
    }
    assert_true(operate(call, 22, 0, 0, NAN));
}

typedef struct gathering {
    int where[HEIGHT][WIDTH];
    int table[4];
    int out[HEIGHT][WIDTH];
    int after;
} gathering;

static hst_call *gather_call(gathering *data)
{
    *data = (gathering){.table = {10, 11, 12, 13}};
    hst_call *call = test_call(program, "gather", "");
    bind(call, "where", hst_array_matrix(data->where, NULL, HST_I32, HEIGHT, WIDTH));
    bind(call, "table", test_vector(data->table, HST_I32, 4));
    bind(call, "out", hst_array_matrix(data->out, NULL, HST_I32, HEIGHT, WIDTH));
    bind(call, "after", test_vector(&data->after, HST_I32, 1));
    return call;
}

static void a_failure_ends_its_iteration_and_skips_later_nests(void **state)
{
    (void)state;
    gathering data;
    HST_SCOPED(call) call = gather_call(&data);
    data.where[3][277] = -123456789;
    assert_fails(hst_call_launch(call, NULL, &test_error), HST_DEVICE_FAULT, "test.c:7:19:");
    assert_fails(test_error.status, HST_DEVICE_FAULT, "-123456789");
    assert_fails(test_error.status, HST_DEVICE_FAULT, "y = 3, x = 277");
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        assert_int_equal(data.out[i / WIDTH][i % WIDTH], i == 3 * WIDTH + 277 ? -1 : 10);
    assert_int_equal(data.after, 0);

    data.where[3][277] = 3;
    assert_ok(hst_call_launch(call, NULL, &test_error));
    assert_int_equal(data.out[3][277], 13);
    assert_int_equal(data.after, 1);
}

static void calls_in_flight_fail_apart(void **state)
{
    (void)state;
    HST_SCOPED(stream) first = NULL;
    HST_SCOPED(stream) second = NULL;
    assert_ok(hst_stream_create(device, &first, &test_error));
    assert_ok(hst_stream_create(device, &second, &test_error));
    gathering good;
    gathering bad;
    int wrong[HEIGHT][WIDTH] = {{0, 4}};
    HST_SCOPED(call) passes = gather_call(&good);
    HST_SCOPED(call) fails = gather_call(&bad);
    for (int round = 0; round < 6; round++) {
        bind(fails, "where",
             hst_array_matrix(round == 2 ? wrong : bad.where, NULL, HST_I32, HEIGHT, WIDTH));
        assert_ok(hst_call_launch(fails, round % 2 ? first : second, &test_error));
        assert_ok(hst_call_launch(passes, first, &test_error));
    }
    assert_true(hst_call_can_fail(passes));
    assert_ok(hst_call_wait(passes, &test_error));
    assert_false(hst_call_can_fail(passes));
    assert_fails(hst_call_wait(fails, &test_error), HST_DEVICE_FAULT, "y = 0, x = 1");
    assert_int_equal(good.after, 6);
    assert_int_equal(bad.after, 2);
    assert_ok(hst_call_wait(fails, &test_error));
}

static void checks_that_a_launch_proves_are_left_out_only_then(void **state)
{
    (void)state;
    int in[6] = {0, 10, 20, 30, 40, 50};
    int out[6] = {0};
    HST_SCOPED(call) call = test_call(program, "shifted", "");
    bind(call, "in", test_vector(in, HST_I32, 6));
    bind(call, "out", test_vector(out, HST_I32, 6));
    for (int by = -1; by <= 3; by++) {
        bool fails = by < 0 || by > 2;
        assert_ok(hst_call_set_integer(call, "by", by, &test_error));
        assert_int_equal(hst_call_launch(call, NULL, NULL), fails ? HST_DEVICE_FAULT : HST_OK);
        assert_int_equal(call->plans[0].is_checked, fails);
        assert_int_equal(out[1], 10 * (1 + by));
    }
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    char *source = test_read("tests/stage/programs", "faults.c");
    program = test_build(device, source, HST_CHECKS_ALL);
    free(source);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checks_fail_exactly_at_their_edges),
        cmocka_unit_test(a_failure_ends_its_iteration_and_skips_later_nests),
        cmocka_unit_test(calls_in_flight_fail_apart),
        cmocka_unit_test(checks_that_a_launch_proves_are_left_out_only_then),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hst_program_free(program);
    return failures;
}
