/* The interpreter's calls for launching and for replaying, and the header's random numbers. */
#include "support/check.h"

#include "lang/interpret.h"
#include "lang/parse.h"

#include <hurstle/stage.h>

#include <Random123/philox.h>

static const char text[] = "#include <hurstle/stage.h>\n"
                           "HST_STAGE void s(int n, const int to[n], char y[n][n - 1]) {\n"
                           "    HST_REQUIRE(n != 7);\n"
                           "    HST_PARALLEL for (int i = 1; i <= n - 1; i += 2) y[to[i]][2] = 1;\n"
                           "}";

static int parse(void **state)
{
    hst_ir_program *program;
    assert_ok(hst_ir_parse(&(hst_ir_source){.text = text}, &program, &test_error));
    *state = program;
    return 0;
}

static int release(void **state)
{
    hst_ir_program_free(*state);
    return 0;
}

static void a_launch_gives_shapes_and_counts(void **state)
{
    const hst_ir_function *stage = hst_ir_find_stage(*state, "s");
    hst_ir_value values[16] = {{.i = 10}};
    int64_t shapes[3][HST_MAX_RANK];
    hst_ir_outcome outcome;
    assert_in_range(stage->variable_count, 1, 16);
    assert_ok(hst_ir_launch_evaluate(stage, values, shapes, 0, &outcome, &test_error));
    assert_int_equal(outcome.verdict, HST_IR_FINISHED);
    assert_int_equal(shapes[2][0], 10);
    assert_int_equal(shapes[2][1], 9);
    assert_int_equal(hst_ir_parallel_count(&stage->nests[0].loops[0], values), 5);

    values[0].i = 1;
    assert_ok(hst_ir_launch_evaluate(stage, values, NULL, 0, &outcome, &test_error));
    assert_int_equal(outcome.verdict, HST_IR_BAD_EXTENT);
    assert_string_equal(outcome.array->name, "y");
    values[0].i = 7;
    assert_ok(hst_ir_launch_evaluate(stage, values, NULL, 0, &outcome, &test_error));
    assert_int_equal(outcome.verdict, HST_IR_CHECK_FAILED);
    assert_true(outcome.check->is_assumed);
}

static void chosen_iterations_race_in_huge_sparse_arrays(void **state)
{
    const hst_ir_function *stage = hst_ir_find_stage(*state, "s");
    const hst_ir_element elements[] = {{3, {.i = 2000000000}}, {1000000001, {.i = 2000000000}}};
    const hst_ir_argument arguments[3] = {{.scalar.i = INT32_MAX},
                                          {.elements = elements, .element_count = 2}};
    hst_ir_iteration only[] = {{0, {{.i = 3}}}, {0, {{.i = 1000000001}}}};
    const hst_ir_run_options options = {.find_races = true, .only = only, .only_count = 2};
    hst_ir_outcome outcome;
    assert_ok(hst_ir_run(stage, arguments, &options, &outcome, &test_error));
    assert_int_equal(outcome.verdict, HST_IR_RACE);
    assert_int_equal(outcome.indices[0], 2000000000);
    assert_int_equal(outcome.indices[1], 2);
    assert_int_equal(outcome.iteration.counters[0].i, 1000000001);
    assert_int_equal(outcome.other_iteration.counters[0].i, 3);

    for (only[1].counters[0].i = 3; only[1].counters[0].i <= 5; only[1].counters[0].i += 2) {
        assert_ok(hst_ir_run(stage, arguments, &options, &outcome, &test_error));
        assert_int_equal(outcome.verdict, HST_IR_FINISHED);
    }
    only[1].counters[0].i = 4;
    assert_fails(hst_ir_run(stage, arguments, &options, &outcome, &test_error), HST_INVALID,
                 "no such iteration");
}

static void random_numbers_are_philox(void **state)
{
    (void)state;
    const uint64_t seed = UINT64_C(0x0123456789ABCDEF);
    for (uint32_t i = 0; i < 1000; i++) {
        const uint64_t index = (uint64_t)(i + 7) << 32 | i;
        const philox4x32_ctr_t counter = {{0x05000000, 9, i, i + 7}};
        const philox4x32_key_t key = {{0x89ABCDEF, 0x01234567}};
        const philox4x32_ctr_t words = philox4x32(counter, key);
        const double uniform = ldexp(words.v[0] + 0.5, -32);
        const double radius = sqrt(-2 * log(ldexp(words.v[2] + 0.5, -32)));
        assert_near(hst_uniform(seed, 9, index), uniform, 0);
        assert_near(hst_uniformf(seed, 9, index), uniform, 0x1p-24);
        assert_near(hst_normal(seed, 9, index), radius * cos(ldexp(2 * M_PI * words.v[3], -32)),
                    1e-14);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_gives_shapes_and_counts),
        cmocka_unit_test(chosen_iterations_race_in_huge_sparse_arrays),
        cmocka_unit_test(random_numbers_are_philox),
    };
    return cmocka_run_group_tests(tests, parse, release);
}
