/* From a call's arguments to its scalars and shapes, and the launch conditions on them. */
#include "base/context.h"
#include "base/error.h"
#include "base/size.h"
#include "lang/interpret.h"
#include "stage/call.h"

#include <inttypes.h>
#include <string.h>

/* The prologue runs on the host in the interpreter, where it must not hang the launch. */
enum { MAX_PROLOGUE_STEPS = 100000000, SHAPE_TEXT_SIZE = 24 * HST_MAX_RANK };

static bool is_bound_array(const hst_call *call, int id)
{
    return call->slots[id].is_bound && call->stage->parameters[id].rank > 0;
}

/* The length that a bound array gives to an axis of its parameter; -1 if that overflows. */
static int64_t bound_length(const hst_call *call, int id, int axis)
{
    const hst_array *array = &call->slots[id].array;
    if (!call->stage->function->is_elementwise)
        return array->shape[array->rank - call->stage->parameters[id].rank + axis];
    int64_t count = 1;
    for (int i = 0; i < array->rank; i++)
        if (array->shape[i] < 0 || !hst_checked_multiply(count, array->shape[i], &count))
            return -1;
    return count;
}

static const char *shape_text(const int64_t *shape, int rank, char text[SHAPE_TEXT_SIZE])
{
    size_t length = 0;
    for (int axis = 0; axis < rank; axis++, length = strlen(text))
        hst_format(text + length, SHAPE_TEXT_SIZE - length, "[%" PRId64 "]", shape[axis]);
    return text;
}

static int count_unknowns(const hst_call *call, const hst_ir_expr *expr)
{
    if (expr->op == HST_IR_VARIABLE)
        return expr->variable->storage == HST_IR_PARAMETER &&
               !call->slots[expr->variable->id].is_known;
    int count = 0;
    for (int i = 0; i < expr->operand_count; i++)
        count += count_unknowns(call, expr->operands[i]);
    return count;
}

typedef enum solution { UNDETERMINED, SOLVED, IMPOSSIBLE } solution;

/* Undoes the sums and products around the one unknown in `expr`, which must come to `goal`. */
static solution solve(hst_call *call, const hst_ir_expr *expr, int64_t goal)
{
    hst_dtype dtype = expr->type->dtype;
    if (hst_ir_is_float(dtype) || dtype == HST_BOOL)
        return UNDETERMINED;
    const hst_ir_variable *variable = hst_loaded_variable(expr);
    if (variable) {
        if (goal < hst_ir_least(dtype) || (goal > 0 && (uint64_t)goal > hst_ir_greatest(dtype)))
            return IMPOSSIBLE;
        call->scalars[variable->id].i = goal;
        call->slots[variable->id].is_known = true;
        return SOLVED;
    }
    if (expr->op == HST_IR_CONVERT)
        return solve(call, expr->operands[0], goal);
    if (expr->op != HST_IR_ADD && expr->op != HST_IR_SUBTRACT && expr->op != HST_IR_MULTIPLY)
        return UNDETERMINED;
    bool is_right = count_unknowns(call, expr->operands[0]) == 0;
    hst_ir_value other;
    if (!hst_ir_evaluate(expr->operands[!is_right], call->scalars, &other, NULL))
        return IMPOSSIBLE;
    bool fails = false;
    if (expr->op == HST_IR_MULTIPLY) {
        fails = other.i == 0 || goal == INT64_MIN || goal % other.i != 0;
        goal = fails ? 0 : goal / other.i;
    } else if (expr->op == HST_IR_ADD) {
        fails = __builtin_sub_overflow(goal, other.i, &goal);
    } else {
        fails = is_right ? __builtin_sub_overflow(other.i, goal, &goal)
                         : __builtin_add_overflow(goal, other.i, &goal);
    }
    return fails ? IMPOSSIBLE : solve(call, expr->operands[is_right], goal);
}

static hst_status infer_from(hst_call *call, int id, bool *has_learnt, hst_error *error)
{
    const hst_ir_function *function = call->stage->function;
    const hst_ir_type *type = function->variables[id]->type;
    for (int axis = 0; type->kind == HST_IR_ARRAY; type = type->element, axis++) {
        int64_t length = bound_length(call, id, axis);
        solution found = length < 1 ? IMPOSSIBLE : UNDETERMINED;
        if (length > 0 && count_unknowns(call, type->extent) == 1)
            found = solve(call, type->extent, length);
        *has_learnt |= found == SOLVED;
        char text[SHAPE_TEXT_SIZE];
        const hst_array *array = &call->slots[id].array;
        if (found == IMPOSSIBLE)
            return HST_FAIL(error, HST_INVALID, "'%s' of %s cannot have the shape %s%s",
                            call->stage->parameters[id].declaration, function->name,
                            shape_text(array->shape, array->rank, text),
                            length < 1 ? "; extents are positive" : "");
    }
    return HST_OK;
}

static hst_status infer(hst_call *call, hst_error *error)
{
    const hst_ir_function *function = call->stage->function;
    for (int id = 0; id < function->parameter_count; id++) {
        call->slots[id].is_known = call->slots[id].is_bound;
        call->scalars[id] = call->slots[id].scalar;
    }
    for (bool has_learnt = true; has_learnt;) {
        has_learnt = false;
        for (int id = 0; id < function->parameter_count; id++)
            if (is_bound_array(call, id))
                HST_TRY(infer_from(call, id, &has_learnt, error));
    }
    for (int id = 0; id < function->parameter_count; id++)
        if (call->stage->parameters[id].rank == 0 && !call->slots[id].is_known)
            return HST_FAIL(error, HST_INVALID,
                            "'%s' of %s is not given, and no array's shape determines it",
                            call->stage->parameters[id].declaration, function->name);
    return HST_OK;
}

static hst_status evaluate(hst_call *call, hst_error *error)
{
    const hst_ir_function *function = call->stage->function;
    size_t bytes = (size_t)function->parameter_count * sizeof *call->values;
    if (call->is_evaluated && memcmp(call->values, call->scalars, bytes) == 0)
        return HST_OK;
    call->is_evaluated = false;
    call->is_planned = false;
    memcpy(call->values, call->scalars, bytes);
    hst_ir_outcome outcome;
    HST_TRY(hst_ir_launch_evaluate(function, call->values, call->shapes, MAX_PROLOGUE_STEPS,
                                   &outcome, error));
    if (outcome.verdict != HST_IR_FINISHED) {
        char text[HST_MESSAGE_SIZE];
        hst_ir_outcome_describe(function, &outcome, text, sizeof text);
        bool is_stage_at_fault =
            outcome.verdict == HST_IR_OUT_OF_STEPS ||
            (outcome.verdict == HST_IR_CHECK_FAILED && !outcome.check->is_assumed);
        hst_status status = is_stage_at_fault ? HST_DEVICE_FAULT : HST_INVALID;
        return HST_FAIL(error, status, "%s", text);
    }
    /* A prologue may assign a parameter, and then `values` no longer says what it was given. */
    call->is_evaluated = true;
    for (int id = 0; id < function->parameter_count; id++)
        if (call->stage->parameters[id].rank == 0 && function->variables[id]->is_assigned)
            call->is_evaluated = false;
    return HST_OK;
}

hst_array hst_call_layout(const hst_call *call, int id)
{
    const hst_stage_parameter *parameter = &call->stage->parameters[id];
    hst_array layout = {
        .device = call->stage->program->device, .dtype = parameter->dtype, .rank = parameter->rank};
    memcpy(layout.shape, call->shapes[id], sizeof layout.shape);
    const hst_ir_function *function = call->stage->function;
    for (int other = function->parameter_count; function->is_elementwise && other-- > 0;) {
        if (is_bound_array(call, other) && bound_length(call, other, 0) == call->shapes[id][0]) {
            layout.rank = call->slots[other].array.rank;
            memcpy(layout.shape, call->slots[other].array.shape, sizeof layout.shape);
        }
    }
    int64_t stride = 1;
    for (int axis = layout.rank; axis-- > 0; stride *= layout.shape[axis])
        layout.strides[axis] = stride;
    return layout;
}

/* From the last axis, since either may have more leading axes of length 1. */
static bool are_same_shape(const hst_array *a, const hst_array *b)
{
    for (int i = 1; i <= a->rank || i <= b->rank; i++)
        if ((i <= a->rank ? a->shape[a->rank - i] : 1) !=
            (i <= b->rank ? b->shape[b->rank - i] : 1))
            return false;
    return true;
}

hst_status hst_call_resolve(hst_call *call, hst_error *error)
{
    HST_TRY(infer(call, error));
    HST_TRY(evaluate(call, error));
    for (int id = 0; id < call->stage->function->parameter_count; id++) {
        if (!is_bound_array(call, id))
            continue;
        hst_array layout = hst_call_layout(call, id);
        const hst_array *array = &call->slots[id].array;
        char wanted[SHAPE_TEXT_SIZE];
        char given[SHAPE_TEXT_SIZE];
        if (!are_same_shape(&layout, array))
            return HST_FAIL(error, HST_INVALID, "'%s' of %s must have the shape %s, but has %s",
                            call->stage->parameters[id].declaration, call->stage->function->name,
                            shape_text(layout.shape, layout.rank, wanted),
                            shape_text(array->shape, array->rank, given));
    }
    return HST_OK;
}

static hst_status resolve(void *call, hst_error *error)
{
    return hst_call_resolve(call, error);
}

hst_status hst_call_shape(hst_call *call, const char *name, hst_array *shape, hst_error *error)
{
    int id = 0;
    HST_TRY(hst_call_find(call, name, true, &id, error));
    if (!shape)
        return HST_FAIL_NULL(error, "the place for the shape");
    HST_TRY(hst_call_in_context(call->stage->stack_bytes, resolve, call, error));
    *shape = hst_call_layout(call, id);
    return HST_OK;
}
