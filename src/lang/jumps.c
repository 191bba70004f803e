/* Each variable gathers the inputs that any value stored in it depends on, until none gains more.
 * A helper's variables gather those of all its calls. Only the state's elements are told apart.
 *
 * A branch on an input is itself a jump, so what it chooses need not be followed. */
#include "lang/jumps.h"

#include "base/error.h"

#include <stdlib.h>

typedef struct search {
    const hst_ir_function *step;
    const hst_ir_function *function; /* that is being read */
    hst_input_set **variables;       /* by function and variable, with its result last */
    bool *is_called;
    hst_step_inputs inputs;
    bool has_grown;
    const hst_ir_expr **jumps;
} search;

static void gather(search *in, hst_input_set *set, hst_input_set more)
{
    in->has_grown |= (more & ~*set) != 0;
    *set |= more;
}

static hst_input_set *result_of(const search *in, const hst_ir_function *function)
{
    return &in->variables[function->id][function->variable_count];
}

/* Adds to what a place depends on, and gives it all. */
static hst_input_set touch(search *in, const hst_ir_expr *place, hst_input_set more)
{
    const hst_ir_variable *variable = place->variable;
    if (variable->storage == HST_IR_TABLE)
        return 0;
    hst_input_set *first = &in->variables[in->function->id][variable->id];
    int64_t count = 1;
    if (variable == in->step->variables[HST_IR_STATE]) {
        const hst_ir_expr *index = place->op == HST_IR_INDEX ? place->operands[1] : NULL;
        bool is_one = index && index->op == HST_IR_CONSTANT &&
                      index->value.u < (uint64_t)variable->type->slots;
        first = in->inputs.states + (is_one ? index->value.i : 0);
        count = is_one ? 1 : variable->type->slots;
    }
    hst_input_set all = 0;
    for (int64_t i = 0; i < count; i++) {
        gather(in, &first[i], more);
        all |= first[i];
    }
    return all;
}

static bool jumps_in(const hst_ir_expr *expr, int operand)
{
    if (expr->op != HST_IR_BUILTIN)
        return !hst_ir_is_float(expr->type->dtype);
    switch (expr->builtin) {
    case HST_IR_FLOOR:
    case HST_IR_CEIL:
    case HST_IR_TRUNC:
    case HST_IR_ROUND:
    case HST_IR_RINT:
    case HST_IR_LOGB:
    case HST_IR_FMOD:
    case HST_IR_IEEE_REMAINDER:
    case HST_IR_ATAN2:
        return true;
    case HST_IR_COPYSIGN:
        return operand == 1;
    default:
        return !hst_ir_is_float(expr->type->dtype);
    }
}

/* Whether it is a call of fabs, or has one as a factor. */
static bool has_magnitude(const hst_ir_expr *expr)
{
    if (expr->op == HST_IR_BUILTIN)
        return expr->builtin == HST_IR_FABS;
    bool is_product = expr->op == HST_IR_CONVERT || expr->op == HST_IR_NEGATE ||
                      expr->op == HST_IR_MULTIPLY || expr->op == HST_IR_DIVIDE;
    for (int i = 0; is_product && i < expr->operand_count; i++)
        if (has_magnitude(expr->operands[i]))
            return true;
    return false;
}

/* z / fabs(z) and fabs(z) / z are a sign. A parameter as the divisor is only a scale. */
static bool may_be_sign(const search *in, const hst_ir_expr *expr)
{
    if (expr->op != HST_IR_DIVIDE || !has_magnitude(expr))
        return false;
    const hst_ir_expr *divisor = expr->operands[1];
    const hst_ir_expr *place = divisor->op == HST_IR_LOAD ? divisor->operands[0] : divisor;
    return in->function != in->step || place->op != HST_IR_VARIABLE ||
           place->variable->is_assigned || place->variable->storage == HST_IR_TABLE ||
           (int)place->variable->id >= in->step->parameter_count;
}

static void note_jump(search *in, const hst_ir_expr *expr, hst_input_set inputs)
{
    for (int input = 0; input < HST_JUMP_INPUTS; input++)
        if (inputs >> input & 1 && !in->jumps[input])
            in->jumps[input] = expr;
}

static hst_input_set read_value(search *in, const hst_ir_expr *expr)
{
    if (!expr)
        return 0;
    if (expr->op <= HST_IR_MEMBER) {
        for (const hst_ir_expr *part = expr; part->op != HST_IR_VARIABLE; part = part->operands[0])
            read_value(in, part->op == HST_IR_INDEX ? part->operands[1] : NULL);
        return touch(in, expr, 0);
    }
    if (expr->op == HST_IR_LOAD) {
        hst_input_set loaded = read_value(in, expr->operands[0]);
        bool is_integer = expr->type->kind == HST_IR_SCALAR && !hst_ir_is_float(expr->type->dtype);
        return is_integer ? 0 : loaded;
    }
    hst_input_set smooth = 0;
    for (int i = 0; i < expr->operand_count; i++) {
        hst_input_set operand = read_value(in, expr->operands[i]);
        if (may_be_sign(in, expr))
            note_jump(in, expr, smooth & operand);
        if (jumps_in(expr, i))
            note_jump(in, expr, operand);
        else
            smooth |= operand;
    }
    return smooth;
}

static void read_call(search *in, const hst_ir_stmt *call)
{
    const hst_ir_function *callee = call->callee;
    hst_input_set *parameters = in->variables[callee->id];
    in->is_called[callee->id] = true;
    for (int i = 0; i < callee->parameter_count; i++) {
        gather(in, &parameters[i], read_value(in, call->arguments[i]));
        if (call->arguments[i]->type->kind == HST_IR_ARRAY && callee->variables[i]->is_assigned)
            touch(in, call->arguments[i], parameters[i]);
    }
    if (call->variable)
        gather(in, &in->variables[in->function->id][call->variable->id], *result_of(in, callee));
}

static void read_block(search *in, const hst_ir_stmt *block)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        if (stmt->kind == HST_IR_CHECK || stmt->kind == HST_IR_EVALUATE)
            continue;
        hst_input_set value = read_value(in, stmt->value);
        if (stmt->kind == HST_IR_DECLARE)
            gather(in, &in->variables[in->function->id][stmt->variable->id], value);
        if (stmt->kind == HST_IR_ASSIGN || stmt->kind == HST_IR_ATOMIC_ADD) {
            read_value(in, stmt->target);
            touch(in, stmt->target, value);
        }
        if (stmt->kind == HST_IR_RETURN)
            gather(in, result_of(in, in->function), value);
        if (stmt->kind == HST_IR_CALL)
            read_call(in, stmt);
        enum { BLOCKS = 5 };
        const hst_ir_stmt *const blocks[BLOCKS] = {stmt->init, stmt->head, stmt->body, stmt->step,
                                                   stmt->otherwise};
        for (size_t i = 0; i < BLOCKS; i++)
            read_block(in, blocks[i]);
        for (const hst_ir_case *label = stmt->cases; label; label = label->next)
            read_block(in, label->body);
    }
}

static void follow(search *in, const hst_ir_program *program)
{
    const hst_ir_function *step = in->step;
    hst_input_set *arguments = in->variables[step->id];
    arguments[HST_IR_NOISE] = in->inputs.noise;
    for (int id = HST_IR_MODEL_PARAMETERS; id < step->parameter_count; id++)
        arguments[id] = in->inputs.parameters[id - HST_IR_MODEL_PARAMETERS];
    in->is_called[step->id] = true;
    do {
        in->has_grown = false;
        /* A function comes after those that it calls. */
        for (int id = step->id; id >= 0; id--) {
            in->function = program->functions[id];
            if (in->is_called[id])
                read_block(in, in->function->body);
        }
    } while (in->has_grown);
}

hst_status hst_ir_find_jumps(const hst_ir_program *program, const hst_ir_function *step,
                             const hst_step_inputs *inputs,
                             const hst_ir_expr *jumps[HST_JUMP_INPUTS], hst_error *error)
{
    size_t functions = (size_t)step->id + 1;
    size_t count = functions;
    for (size_t id = 0; id < functions; id++)
        count += (size_t)program->functions[id]->variable_count;
    hst_input_set *sets = calloc(count, sizeof *sets);
    search in = {.step = step,
                 .variables = calloc(functions, sizeof *in.variables),
                 .is_called = calloc(functions, sizeof(bool)),
                 .inputs = *inputs,
                 .jumps = jumps};
    bool has_memory = sets && in.variables && in.is_called;
    for (size_t id = 0, used = 0; has_memory && id < functions; id++) {
        in.variables[id] = sets + used;
        used += (size_t)program->functions[id]->variable_count + 1;
    }
    for (int input = 0; input < HST_JUMP_INPUTS; input++)
        jumps[input] = NULL;
    if (has_memory)
        follow(&in, program);
    free(sets);
    free(in.variables);
    free(in.is_called);
    return has_memory ? HST_OK : HST_FAIL_MEMORY(error, "a model's analysis");
}
