/* Making a call, and binding its arguments. */
#include "stage/call.h"

#include "base/error.h"
#include "device/timeline.h"

#include <hurstle/buffer.h>

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

hst_status hst_call_create(const hst_stage *stage, hst_call **call, hst_error *error)
{
    if (!call)
        return HST_FAIL_NULL(error, "the place for the call");
    *call = NULL;
    if (!stage)
        return HST_FAIL_NULL(error, "the stage");
    hst_call *made = calloc(1, sizeof *made);
    if (!made)
        return HST_FAIL_MEMORY(error, "a call");
    const hst_ir_function *function = stage->function;
    size_t parameters = (size_t)function->parameter_count + 1;
    atomic_fetch_add(&stage->program->references, 1);
    made->stage = stage;
    made->generation = hst_fork_generation();
    made->slots = calloc(parameters, sizeof *made->slots);
    made->shapes = calloc(parameters, sizeof *made->shapes);
    made->scalars = calloc(parameters, sizeof *made->scalars);
    made->values = calloc((size_t)function->variable_count + 1, sizeof *made->values);
    made->plans = calloc((size_t)function->nest_count + 1, sizeof *made->plans);
    if (!made->slots || !made->shapes || !made->scalars || !made->values || !made->plans) {
        hst_call_free(made);
        return HST_FAIL_MEMORY(error, "a call");
    }
    *call = made;
    return HST_OK;
}

void hst_call_free(hst_call *call)
{
    if (!call)
        return;
    for (int id = 0; call->slots && id < call->stage->function->parameter_count; id++)
        hst_buffer_free(call->slots[id].owned);
    hst_buffer_free(call->fault);
    hst_device *device = call->stage->program->device;
    if (call->stream && call->generation == hst_fork_generation()) {
        if (call->done)
            device->backend->streams->free_mark(device, call->done);
        hst_timeline_release(call->stream);
    }
    hst_program_free(call->stage->program);
    free(call->slots);
    free(call->shapes);
    free(call->scalars);
    free(call->values);
    free(call->plans);
    free(call);
}

hst_status hst_call_find(const hst_call *call, const char *name, bool is_array, int *id,
                         hst_error *error)
{
    if (!call || !name)
        return HST_FAIL_NULL(error, call ? "the parameter's name" : "the call");
    const hst_ir_function *function = call->stage->function;
    const hst_stage_parameter *parameters = call->stage->parameters;
    for (*id = 0; *id < function->parameter_count; ++*id) {
        if (strcmp(parameters[*id].name, name) != 0)
            continue;
        if ((parameters[*id].rank > 0) == is_array)
            return HST_OK;
        return HST_FAIL(error, HST_INVALID, "'%s' of %s is %s, not %s", parameters[*id].declaration,
                        function->name, is_array ? "a scalar" : "an array",
                        is_array ? "an array" : "a scalar");
    }
    hst_error_set(error, HST_INVALID, "%s has no parameter '%s'; it has", function->name, name);
    for (int i = 0; error && i < function->parameter_count; i++)
        hst_error_set(error, HST_INVALID, "%s%s %s", error->message, i ? "," : "",
                      parameters[i].name);
    return HST_INVALID;
}

static bool fits(hst_dtype from, hst_ir_value value, hst_dtype to, hst_ir_value *result)
{
    if (hst_ir_is_float(to))
        return hst_ir_value_convert(from, value, to, result) &&
               (!isinf(result->f) || (from == HST_F64 && isinf(value.f)));
    if (from == HST_F64) {
        from = value.f < 0 ? HST_I64 : HST_U64;
        if (value.f != trunc(value.f) || !hst_ir_value_convert(HST_F64, value, from, &value))
            return false;
    }
    *result = value;
    return from == HST_I64 && value.i < 0 ? value.i >= hst_ir_least(to)
                                          : value.u <= hst_ir_greatest(to);
}

static hst_status set_scalar(hst_call *call, const char *name, hst_dtype from, hst_ir_value value,
                             hst_error *error)
{
    int id = 0;
    HST_TRY(hst_call_find(call, name, false, &id, error));
    const hst_stage_parameter *parameter = &call->stage->parameters[id];
    hst_ir_value result;
    if (!fits(from, value, parameter->dtype, &result)) {
        char text[HST_IR_VALUE_TEXT_SIZE];
        hst_ir_value_text(from, value, text);
        return HST_FAIL(error, HST_INVALID, "'%s' of %s cannot hold %s", parameter->declaration,
                        call->stage->function->name, text);
    }
    call->slots[id].scalar = result;
    call->slots[id].is_bound = true;
    return HST_OK;
}

hst_status hst_call_set_integer(hst_call *call, const char *name, int64_t value, hst_error *error)
{
    return set_scalar(call, name, HST_I64, (hst_ir_value){.i = value}, error);
}

hst_status hst_call_set_unsigned(hst_call *call, const char *name, uint64_t value, hst_error *error)
{
    return set_scalar(call, name, HST_U64, (hst_ir_value){.u = value}, error);
}

hst_status hst_call_set_real(hst_call *call, const char *name, double value, hst_error *error)
{
    return set_scalar(call, name, HST_F64, (hst_ir_value){.f = value}, error);
}

/* Integers are parsed as integers, since a double would round the large ones. */
static bool read_number(const char *text, hst_dtype to, locale_t plain, hst_dtype *from,
                        hst_ir_value *value)
{
    char *end = NULL;
    errno = 0;
    *from = text[0] == '-' ? HST_I64 : HST_U64;
    if (*from == HST_I64)
        value->i = strtoll(text, &end, 10);
    else
        value->u = strtoull(text, &end, 10);
    if (*end || hst_ir_is_float(to)) {
        errno = 0;
        *from = HST_F64;
        value->f = to == HST_F32 ? strtof_l(text, &end, plain) : strtod_l(text, &end, plain);
        if (!isinf(value->f))
            errno = 0;
    }
    return end != text && !*end && errno == 0 && text[0] > ' ';
}

hst_status hst_call_set_text(hst_call *call, const char *name, const char *value, hst_error *error)
{
    int id = 0;
    HST_TRY(hst_call_find(call, name, false, &id, error));
    if (!value)
        return HST_FAIL_NULL(error, "the value");
    if (strcmp(value, "true") == 0 || strcmp(value, "false") == 0)
        return hst_call_set_integer(call, name, value[0] == 't', error);
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
    if (!plain)
        return HST_FAIL_MEMORY(error, "reading a number");
    const hst_stage_parameter *parameter = &call->stage->parameters[id];
    hst_dtype from = HST_F64;
    hst_ir_value number;
    bool is_number = read_number(value, parameter->dtype, plain, &from, &number);
    freelocale(plain);
    if (!is_number)
        return HST_FAIL(error, HST_INVALID, "'%s' of %s cannot hold '%s'", parameter->declaration,
                        call->stage->function->name, value);
    return set_scalar(call, name, from, number, error);
}

static hst_status check_form(const hst_stage *stage, int id, const hst_array *array,
                             hst_error *error)
{
    const hst_stage_parameter *parameter = &stage->parameters[id];
    const char *type = hst_dtype_name(array->dtype);
    if (array->dtype != parameter->dtype)
        return HST_FAIL(error, HST_INVALID, "'%s' of %s takes %s, but is given %s",
                        parameter->declaration, stage->function->name,
                        hst_dtype_name(parameter->dtype), type ? type : "an unknown type");
    bool has_rank = array->rank >= parameter->rank && array->rank <= HST_MAX_RANK;
    for (int axis = 0; has_rank && axis < array->rank - parameter->rank; axis++)
        has_rank = array->shape[axis] == 1 || stage->function->is_elementwise;
    if (!has_rank)
        return HST_FAIL(error, HST_INVALID, "'%s' of %s has rank %d, but is given rank %d",
                        parameter->declaration, stage->function->name, parameter->rank,
                        array->rank);
    return HST_OK;
}

hst_status hst_call_set_array(hst_call *call, const char *name, const hst_array *array,
                              hst_error *error)
{
    int id = 0;
    HST_TRY(hst_call_find(call, name, true, &id, error));
    hst_slot *slot = &call->slots[id];
    if (array) {
        HST_TRY(check_form(call->stage, id, array, error));
        slot->array = *array;
    }
    slot->is_bound = array != NULL;
    slot->is_discarded = false;
    return HST_OK;
}

static hst_status find_output(const hst_call *call, const char *name, int *id, hst_error *error)
{
    HST_TRY(hst_call_find(call, name, true, id, error));
    const hst_stage_parameter *parameter = &call->stage->parameters[*id];
    if (parameter->role != HST_ROLE_OUTPUT)
        return HST_FAIL(error, HST_INVALID, "'%s' of %s is an input, not an output",
                        parameter->declaration, call->stage->function->name);
    return HST_OK;
}

hst_status hst_call_discard(hst_call *call, const char *name, hst_error *error)
{
    int id = 0;
    HST_TRY(find_output(call, name, &id, error));
    call->slots[id].is_discarded = true;
    return HST_OK;
}

hst_status hst_call_output(hst_call *call, const char *name, hst_array *output, hst_error *error)
{
    int id = 0;
    HST_TRY(find_output(call, name, &id, error));
    if (!output)
        return HST_FAIL_NULL(error, "the place for the output");
    if (!call->slots[id].output.data)
        return HST_FAIL(error, HST_INVALID, "%s has no output '%s' until it is launched",
                        call->stage->function->name, name);
    *output = call->slots[id].output;
    return HST_OK;
}
