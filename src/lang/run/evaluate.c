/* Interpreting expressions. */
#include "lang/run/machine.h"

#include "lang/arithmetic.h"

bool hst_interpreter_fail(hst_interpreter *machine, const hst_ir_check *check)
{
    machine->outcome->verdict = HST_IR_CHECK_FAILED;
    machine->outcome->check = check;
    machine->outcome->position = check->position;
    return false;
}

static void add_operand(hst_ir_outcome *outcome, const hst_ir_expr *expr, hst_ir_value value)
{
    outcome->operand_types[outcome->operand_count] = expr->type->dtype;
    outcome->operands[outcome->operand_count++] = value;
}

static bool count_slots(hst_interpreter *machine, const hst_ir_type *type, int64_t *slots)
{
    for (*slots = 1; type->slots < 0; type = type->element) {
        hst_ir_value extent;
        if (!hst_interpreter_evaluate(machine, type->extent, &extent))
            return false;
        *slots *= extent.i;
    }
    *slots *= type->slots;
    return true;
}

static bool locate_element(hst_interpreter *machine, const hst_ir_expr *expr, hst_place *place)
{
    const hst_ir_expr *bound = expr->operands[0]->type->extent;
    hst_ir_value index;
    hst_ir_value extent;
    int64_t stride;
    if (!hst_interpreter_evaluate(machine, expr->operands[1], &index) ||
        !hst_interpreter_evaluate(machine, bound, &extent) ||
        !count_slots(machine, expr->type, &stride))
        return false;
    if (index.u >= extent.u && expr->check) {
        add_operand(machine->outcome, expr->operands[1], index);
        add_operand(machine->outcome, bound, extent);
        return hst_interpreter_fail(machine, expr->check);
    }
    place->offset += index.i * stride;
    return true;
}

bool hst_interpreter_locate(hst_interpreter *machine, const hst_ir_expr *expr, hst_place *place)
{
    if (expr->op != HST_IR_VARIABLE) {
        if (!hst_interpreter_locate(machine, expr->operands[0], place))
            return false;
        if (expr->op == HST_IR_INDEX)
            return locate_element(machine, expr, place);
        place->offset += expr->field->slot;
        return true;
    }
    const hst_ir_variable *variable = expr->variable;
    *place = (hst_place){NULL, machine->frame + variable->slot};
    if (variable->storage == HST_IR_TABLE) {
        *place = (hst_place){variable, 0};
    } else if (variable->storage == HST_IR_PARAMETER && variable->type->rank && !machine->given) {
        const hst_cell *cell = &machine->stack[place->offset];
        *place = (hst_place){cell->root, cell->value.i};
    }
    return true;
}

bool hst_interpreter_load(hst_interpreter *machine, const hst_ir_expr *load, hst_place place,
                          int64_t slot, hst_ir_value *result)
{
    place.offset += slot;
    if (place.root && place.root->storage == HST_IR_TABLE) {
        *result = place.root->values[place.offset];
    } else if (place.root) {
        return hst_interpreter_touch(machine, load, place, HST_IR_READS, result);
    } else if (machine->given) {
        *result = machine->given[place.offset];
    } else {
        const hst_cell *cell = &machine->stack[place.offset];
        *result = cell->value;
        if (!cell->is_set && load->check && machine->options.find_unset)
            return hst_interpreter_fail(machine, load->check);
    }
    return true;
}

static bool evaluate_lazily(hst_interpreter *machine, const hst_ir_expr *expr, hst_ir_value *result)
{
    if (!hst_interpreter_evaluate(machine, expr->operands[0], result))
        return false;
    if (expr->op == HST_IR_SELECT)
        return hst_interpreter_evaluate(machine, expr->operands[result->u ? 1 : 2], result);
    return result->u == (expr->op == HST_IR_OR) ||
           hst_interpreter_evaluate(machine, expr->operands[1], result);
}

bool hst_interpreter_evaluate(hst_interpreter *machine, const hst_ir_expr *expr,
                              hst_ir_value *result)
{
    *result = expr->value;
    if (expr->op == HST_IR_CONSTANT)
        return true;
    if (expr->op == HST_IR_LOAD) {
        hst_place place;
        return hst_interpreter_locate(machine, expr->operands[0], &place) &&
               hst_interpreter_load(machine, expr, place, 0, result);
    }
    if (expr->op == HST_IR_AND || expr->op == HST_IR_OR || expr->op == HST_IR_SELECT)
        return evaluate_lazily(machine, expr, result);

    hst_ir_value operands[3] = {{0}};
    for (int i = 0; i < expr->operand_count; i++) {
        if (!hst_interpreter_evaluate(machine, expr->operands[i], &operands[i]))
            return false;
    }
    const hst_ir_fault fault = hst_ir_apply(expr, operands, result);
    const hst_ir_check *check = fault == HST_IR_FAILS_CHECK ? expr->check : expr->overflow;
    if (fault == HST_IR_NO_FAULT || !check)
        return true;
    for (int i = 0; i < expr->operand_count && i < 2; i++)
        add_operand(machine->outcome, expr->operands[i], operands[i]);
    return hst_interpreter_fail(machine, check);
}

bool hst_ir_evaluate(const hst_ir_expr *expr, const hst_ir_value *values, hst_ir_value *result,
                     hst_ir_outcome *outcome)
{
    static const hst_ir_value none;
    hst_ir_outcome unwanted;
    hst_interpreter machine = {.outcome = outcome ? outcome : &unwanted,
                               .given = values ? values : &none};
    *machine.outcome = (hst_ir_outcome){.iteration.nest = -1};
    return hst_interpreter_evaluate(&machine, expr, result);
}
