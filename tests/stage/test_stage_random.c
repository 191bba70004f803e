/* Seeded random programs, from tests/lang/programs.py. HURSTLE_STAGE_SEED moves the first seed. */
#include "base/process.h"
#include "device/array.h"
#include "device/device.h"
#include "lang/interpret.h"
#include "stage/call.h"
#include "stage/compare.h"
#include "support/device.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_PARAMETERS = 32 };

static hst_device *device;
static const int sizes[][2] = {{1, 1}, {3, 5}, {9, 72}};

/* A batch of programs in one source. An OpenCL driver for the CPU compiles slowly, so gets few. */
static char *generate(const char *risk)
{
    const hst_device_limits *limits = hst_device_limits_of(device);
    const char *first = getenv("HURSTLE_STAGE_SEED");
    char python[HST_PATH_SIZE];
    char script[512];
    if (!hst_program_find("python3", python))
        skip();
    snprintf(script, sizeof script,
             "import sys; sys.path.insert(0, sys.argv[1]); from programs import generate\n"
             "for seed in range(%d): print(generate(%s + seed, %s).source)",
             limits->kind == HST_DEVICE_OPENCL && !limits->is_gpu ? 6 : 24, first ? first : "0",
             risk);
    char folder[] = PROJECT_FOLDER "/tests/lang";
    char *arguments[] = {python, "-Bc", script, folder, NULL};
    hst_bytes source = {0};
    bool succeeded = false;
    assert_ok(hst_program_run(arguments, "/tmp", &source, &succeeded, &test_error));
    if (!succeeded)
        fail_msg("%s", source.data);
    return source.data;
}

/* The first two parameters are the sizes. */
static hst_call *make_call(const hst_stage *stage, int size)
{
    hst_call *call = NULL;
    assert_ok(hst_call_create(stage, &call, &test_error));
    for (int id = 0; id < stage->function->parameter_count; id++) {
        uint64_t bytes = 0;
        hst_dtype dtype = stage->parameters[id].dtype;
        test_randomise(dtype, &bytes, 1, (uint64_t)id * 7 + (uint64_t)size);
        call->slots[id].scalar =
            id < 2 ? (hst_ir_value){.i = sizes[size][id]} : hst_ir_value_read(dtype, &bytes, 0);
        call->slots[id].is_bound = stage->parameters[id].rank == 0;
    }
    return call;
}

static void defined_programs_give_what_their_sequential_builds_give(void **state)
{
    char *source = generate("0");
    test_pair pair = test_pair_build(device, source, *(hst_checks *)*state);
    for (size_t i = 0; i < hst_program_stage_count(pair.program); i++) {
        for (int size = 0; size < 3; size++) {
            HST_SCOPED(call) call = make_call(hst_program_stage_at(pair.program, i), size);
            test_compare_call(&pair, call, 0);
        }
    }
    test_pair_free(&pair);
    free(source);
}

/* The interpreter's verdict, which the launch must share unless there is a race. */
static hst_ir_verdict launch_and_interpret(hst_call *call)
{
    const hst_ir_function *stage = call->stage->function;
    if (hst_call_resolve(call, NULL) != HST_OK)
        return HST_IR_BAD_EXTENT;
    hst_ir_argument arguments[MAX_PARAMETERS] = {0};
    assert_in_range(stage->parameter_count, 1, MAX_PARAMETERS);
    for (int id = 0; id < stage->parameter_count; id++) {
        const hst_stage_parameter *parameter = &call->stage->parameters[id];
        hst_array array;
        arguments[id].scalar = call->slots[id].scalar;
        if (parameter->rank == 0)
            continue;
        assert_ok(hst_call_shape(call, parameter->name, &array, &test_error));
        array.device = NULL;
        array.data = arguments[id].data = calloc((size_t)hst_array_count(&array), sizeof(double));
        if (parameter->role == HST_ROLE_INPUT) {
            test_randomise(array.dtype, array.data, hst_array_count(&array), (uint64_t)id);
            assert_ok(hst_call_set_array(call, parameter->name, &array, &test_error));
        }
    }
    hst_ir_outcome outcome;
    const hst_ir_run_options options = {.find_races = true};
    assert_ok(hst_ir_run(stage, arguments, &options, &outcome, &test_error));
    if (outcome.verdict != HST_IR_RACE)
        assert_fails(hst_call_launch(call, NULL, &test_error),
                     outcome.verdict == HST_IR_FINISHED ? HST_OK : HST_DEVICE_FAULT, "");
    for (int id = 0; id < stage->parameter_count; id++)
        free(arguments[id].data);
    return outcome.verdict;
}

static void risky_programs_fail_when_the_interpreter_does(void **state)
{
    (void)state;
    char *source = generate("0.02");
    HST_SCOPED(program) program = test_build(device, source, HST_CHECKS_ALL);
    int counts[HST_IR_OUT_OF_STEPS + 1] = {0};
    for (size_t i = 0; i < hst_program_stage_count(program); i++) {
        for (int size = 0; size < 3; size++) {
            HST_SCOPED(call) call = make_call(hst_program_stage_at(program, i), size);
            counts[launch_and_interpret(call)]++;
        }
    }
    assert_true(counts[HST_IR_FINISHED] > 0 && counts[HST_IR_CHECK_FAILED] > 0);
    free(source);
}

int main(int argc, char **argv)
{
    static hst_checks all = HST_CHECKS_ALL;
    static hst_checks none = HST_CHECKS_NONE;
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(defined_programs_give_what_their_sequential_builds_give, &all),
        cmocka_unit_test_prestate(defined_programs_give_what_their_sequential_builds_give, &none),
        cmocka_unit_test(risky_programs_fail_when_the_interpreter_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
