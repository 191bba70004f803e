#include "stage/compare.h"

#include "base/file.h"
#include "device/array.h"
#include "stage/call.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD = 64, GUARD_BYTE = 0xA5, MAX_PARAMETERS = 32 };

char *test_read(const char *folder, const char *name)
{
    char path[HST_PATH_SIZE];
    hst_bytes text = {0};
    snprintf(path, sizeof path, "%s/%s/%s", PROJECT_FOLDER, folder, name);
    assert_ok(hst_file_read(path, &text, &test_error));
    return text.data;
}

hst_program *test_build(hst_device *device, const char *source, hst_checks checks)
{
    const hst_program_options options = {
        .size = sizeof options, .name = "test.c", .checks = checks};
    hst_program *program = NULL;
    assert_ok(hst_program_build(device, source, &options, &program, &test_error));
    return program;
}

test_pair test_pair_build(hst_device *device, const char *source, hst_checks checks)
{
    test_pair pair = {.program = test_build(device, source, checks)};
    hst_bytes text = {0};
    assert_true(hst_bytes_print(&text, "%s\n", source));
    for (size_t i = 0; i < hst_program_stage_count(pair.program); i++) {
        const hst_stage *stage = hst_program_stage_at(pair.program, i);
        const char *name = hst_stage_name(stage);
        assert_true(hst_bytes_print(&text, "HST_KERNEL(%s) { %s(", name, name));
        for (size_t id = 0; id < hst_stage_parameter_count(stage); id++) {
            const hst_stage_parameter *parameter = hst_stage_parameter_at(stage, id);
            const char *type = parameter->rank ? "void *" : hst_ir_dtype_spelling(parameter->dtype);
            assert_true(hst_bytes_print(&text, "%s*(%s const *)block->arguments[%zu].data",
                                        id ? ", " : "", type, id));
        }
        assert_true(hst_bytes_print(&text, "); }\n"));
    }
    hst_device *host = NULL;
    assert_ok(hst_device_open("cpu", &host, &test_error));
    assert_ok(hst_module_compile(host, text.data,
                                 "-O0 -w -ffp-contract=off -D_DEFAULT_SOURCE \"-I" PROJECT_FOLDER
                                 "/include\"",
                                 &pair.reference, &test_error));
    hst_bytes_free(&text);
    return pair;
}

void test_pair_free(test_pair *pair)
{
    hst_program_free(pair->program);
    hst_module_free(pair->reference);
}

hst_call *test_call(const hst_program *program, const char *stage, const char *scalars)
{
    const hst_stage *found = NULL;
    hst_call *call = NULL;
    assert_ok(hst_program_stage(program, stage, &found, &test_error));
    assert_ok(hst_call_create(found, &call, &test_error));
    char name[32];
    char value[32];
    for (int used = 0; sscanf(scalars, " %31[^=]=%31s%n", name, value, &used) == 2; scalars += used)
        assert_ok(hst_call_set_text(call, name, value, &test_error));
    return call;
}

hst_array test_vector(void *data, hst_dtype dtype, int64_t count)
{
    return (hst_array){.data = data, .dtype = dtype, .rank = 1, .shape = {count}, .strides = {1}};
}

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state ^ *state >> 29) * 0xBF58476D1CE4E5B9U;
}

void test_randomise(hst_dtype dtype, void *data, int64_t count, uint64_t seed)
{
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = next_random(&seed);
        const uint64_t special[] = {0, 1, hst_ir_greatest(dtype), (uint64_t)hst_ir_least(dtype)};
        hst_ir_value value = {.u = bits >> 61 ? next_random(&seed) ^ bits >> 32
                                              : special[bits >> 59 & 3]};
        if (dtype == HST_BOOL)
            value.u = bits >> 40 & 1;
        if (hst_ir_is_float(dtype))
            value.f = ldexp((double)(bits >> 11), -50) - 4;
        hst_ir_value_write(dtype, data, i, value);
    }
}

static void compare_values(const hst_call *call, int id, const char *found, const char *expected,
                           double tolerance)
{
    const hst_array *array = &call->slots[id].array;
    for (int64_t i = 0; i < hst_array_count(array); i++) {
        hst_ir_value a = hst_ir_value_read(array->dtype, found, i);
        hst_ir_value b = hst_ir_value_read(array->dtype, expected, i);
        if (a.u == b.u ||
            (hst_ir_is_float(array->dtype) &&
             ((isnan(a.f) && isnan(b.f)) || fabs(a.f - b.f) < tolerance * fmax(fabs(b.f), 1))))
            continue;
        char texts[2][HST_IR_VALUE_TEXT_SIZE];
        hst_ir_value_text(array->dtype, a, texts[0]);
        hst_ir_value_text(array->dtype, b, texts[1]);
        fail_msg("element %lld of %s in %s is %s, not %s", (long long)i,
                 call->stage->parameters[id].name, hst_stage_name(call->stage), texts[0], texts[1]);
    }
}

/* The device's array lies between guard bytes in its buffer, and the host has two copies. */
typedef struct placed {
    int64_t bytes;
    char *expected;
    char *whole;
    hst_buffer *buffer;
} placed;

static placed place(hst_call *call, int id, bool discards)
{
    const hst_stage_parameter *parameter = &call->stage->parameters[id];
    hst_array array;
    assert_ok(hst_call_shape(call, parameter->name, &array, &test_error));
    placed at = {.bytes = hst_array_count(&array) * (int64_t)hst_dtype_size(array.dtype)};
    size_t size = (size_t)at.bytes + GUARD + GUARD;
    at.expected = calloc((size_t)at.bytes, 1);
    at.whole = memset(malloc(size), GUARD_BYTE, size);
    test_randomise(array.dtype, at.whole + GUARD, hst_array_count(&array),
                   (uint64_t)(id + at.bytes));
    assert_ok(hst_buffer_create(array.device, (int64_t)size, NULL, &at.buffer, &test_error));
    assert_ok(hst_buffer_write(at.buffer, 0, at.whole, (int64_t)size, NULL, &test_error));
    array.buffer = at.buffer;
    array.data = hst_buffer_data(at.buffer);
    array.offset = GUARD;
    assert_ok(hst_call_set_array(call, parameter->name, &array, &test_error));
    if (discards && parameter->role == HST_ROLE_OUTPUT)
        assert_ok(hst_call_discard(call, parameter->name, &test_error));
    else
        memcpy(at.expected, at.whole + GUARD, (size_t)at.bytes);
    return at;
}

static void compare_once(const test_pair *pair, hst_call *call, bool discards, double tolerance)
{
    int count = (int)hst_stage_parameter_count(call->stage);
    assert_in_range(count, 1, MAX_PARAMETERS);
    placed arrays[MAX_PARAMETERS] = {0};
    uint64_t scalars[MAX_PARAMETERS] = {0};
    hst_argument arguments[MAX_PARAMETERS];
    for (int id = 0; id < count; id++) {
        const hst_stage_parameter *parameter = &call->stage->parameters[id];
        if (parameter->rank > 0) {
            arrays[id] = place(call, id, discards);
            scalars[id] = (uintptr_t)arrays[id].expected;
        } else {
            hst_ir_value_write(parameter->dtype, &scalars[id], 0, call->slots[id].scalar);
        }
        arguments[id] = (hst_argument){.value = &scalars[id], .size = sizeof scalars[id]};
    }
    assert_ok(hst_call_launch(call, NULL, &test_error));
    hst_kernel *kernel = NULL;
    assert_ok(
        hst_module_kernel(pair->reference, hst_stage_name(call->stage), &kernel, &test_error));
    assert_ok(
        hst_kernel_launch(kernel, &(hst_launch){0}, arguments, (size_t)count, NULL, &test_error));
    for (int id = 0; id < count; id++) {
        placed *at = &arrays[id];
        if (!at->buffer)
            continue;
        assert_ok(hst_buffer_read(at->buffer, 0, at->whole, at->bytes + GUARD + GUARD, NULL,
                                  &test_error));
        compare_values(call, id, at->whole + GUARD, at->expected, tolerance);
        for (int i = 0; i < GUARD; i++) {
            assert_int_equal((unsigned char)at->whole[i], GUARD_BYTE);
            assert_int_equal((unsigned char)at->whole[GUARD + at->bytes + i], GUARD_BYTE);
        }
        assert_ok(hst_call_set_array(call, call->stage->parameters[id].name, NULL, &test_error));
        hst_buffer_free(at->buffer);
        free(at->expected);
        free(at->whole);
    }
}

void test_compare_call(const test_pair *pair, hst_call *call, double tolerance)
{
    compare_once(pair, call, false, tolerance);
    compare_once(pair, call, true, tolerance);
}

void test_compare(const test_pair *pair, const char *stage, const char *scalars, double tolerance)
{
    HST_SCOPED(call) call = test_call(pair->program, stage, scalars);
    test_compare_call(pair, call, tolerance);
}
