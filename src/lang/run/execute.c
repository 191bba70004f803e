/* Interpreting statements. */
#include "lang/run/machine.h"

#include <stdlib.h>

bool hst_interpreter_step(hst_interpreter *machine, hst_ir_position position)
{
    if (++machine->outcome->steps <= machine->options.step_limit ||
        machine->options.step_limit <= 0)
        return true;
    machine->outcome->verdict = HST_IR_OUT_OF_STEPS;
    machine->outcome->position = position;
    return false;
}

bool hst_interpreter_push(hst_interpreter *machine, const hst_ir_function *function)
{
    machine->top += function->slot_count;
    if (machine->top < machine->capacity)
        return true;
    const int64_t capacity = 2 * machine->top + 1;
    hst_cell *stack = realloc(machine->stack, (size_t)capacity * sizeof *stack);
    machine->is_out_of_memory = !stack;
    if (!stack)
        return false;
    for (int64_t i = machine->capacity; i < capacity; i++)
        stack[i] = (hst_cell){0};
    machine->stack = stack;
    machine->capacity = capacity;
    return true;
}

static void set_cell(hst_interpreter *machine, int64_t cell, hst_ir_value value)
{
    machine->stack[cell] = (hst_cell){value, NULL, true};
}

static bool copy_struct(hst_interpreter *machine, const hst_ir_expr *load, hst_place from,
                        int64_t to)
{
    for (int64_t i = 0; i < load->type->slots; i++) {
        hst_ir_value value;
        if (!hst_interpreter_load(machine, load, from, i, &value))
            return false;
        if (to >= 0)
            set_cell(machine, to + i, value);
    }
    return true;
}

/* Puts a scalar or a struct at a cell of the stack, or for -1 nowhere. */
static bool put(hst_interpreter *machine, const hst_ir_expr *expr, int64_t to)
{
    if (expr->type->kind == HST_IR_STRUCT) {
        hst_place from;
        return hst_interpreter_locate(machine, expr->operands[0], &from) &&
               copy_struct(machine, expr, from, to);
    }
    hst_ir_value value;
    if (!hst_interpreter_evaluate(machine, expr, &value))
        return false;
    if (to >= 0)
        set_cell(machine, to, value);
    return true;
}

static bool declare(hst_interpreter *machine, const hst_ir_stmt *stmt)
{
    const int64_t first = machine->frame + stmt->variable->slot;
    if (stmt->value)
        return put(machine, stmt->value, first);
    for (int64_t i = 0; i < stmt->variable->type->slots; i++)
        machine->stack[first + i] = (hst_cell){.is_set = stmt->is_zeroed};
    return true;
}

static bool store(hst_interpreter *machine, const hst_ir_stmt *stmt)
{
    const hst_ir_expr *target = stmt->target;
    hst_place to;
    if (target->type->kind == HST_IR_STRUCT) {
        hst_place from;
        return hst_interpreter_locate(machine, stmt->value->operands[0], &from) &&
               hst_interpreter_locate(machine, target, &to) &&
               copy_struct(machine, stmt->value, from, to.offset);
    }
    hst_ir_value value;
    if (!hst_interpreter_evaluate(machine, stmt->value, &value) ||
        !hst_interpreter_locate(machine, target, &to))
        return false;
    const bool adds = stmt->kind == HST_IR_ATOMIC_ADD;
    if (to.root)
        return hst_interpreter_touch(machine, target, to, adds ? HST_IR_ADDS : HST_IR_WRITES,
                                     &value);
    hst_cell *cell = &machine->stack[to.offset];
    /* A sum with an unset element stays unset. */
    if (adds)
        cell->value = hst_interpreter_add(target->type->dtype, cell->value, value);
    else
        set_cell(machine, to.offset, value);
    return true;
}

static bool call(hst_interpreter *machine, const hst_ir_stmt *stmt)
{
    const hst_ir_function *callee = stmt->callee;
    const int64_t caller = machine->frame;
    const int64_t frame = machine->top;
    const int64_t result = machine->result;
    bool is_running = hst_interpreter_push(machine, callee);
    for (int i = 0; is_running && i < callee->parameter_count; i++) {
        const int64_t cell = frame + callee->variables[i]->slot;
        hst_place place = {0};
        if (stmt->arguments[i]->type->rank) {
            is_running = hst_interpreter_locate(machine, stmt->arguments[i], &place);
            machine->stack[cell] = (hst_cell){{.i = place.offset}, place.root, true};
        } else {
            is_running = put(machine, stmt->arguments[i], cell);
        }
    }
    machine->frame = frame;
    machine->result = stmt->variable ? caller + stmt->variable->slot : -1;
    is_running = is_running && hst_interpreter_execute(machine, callee->body) != HST_FLOW_STOP;
    machine->frame = caller;
    machine->top = frame;
    machine->result = result;
    return is_running;
}

static hst_flow run_loop(hst_interpreter *machine, const hst_ir_stmt *loop)
{
    if (hst_interpreter_execute(machine, loop->init) == HST_FLOW_STOP)
        return HST_FLOW_STOP;
    for (bool tests = !loop->body_first; hst_interpreter_step(machine, loop->position);
         tests = true) {
        hst_ir_value goes_on = {.u = 1};
        if (tests && (hst_interpreter_execute(machine, loop->head) == HST_FLOW_STOP ||
                      !hst_interpreter_evaluate(machine, loop->value, &goes_on)))
            break;
        const hst_flow flow =
            goes_on.u ? hst_interpreter_execute(machine, loop->body) : HST_FLOW_BREAK;
        if (flow != HST_FLOW_ON && flow != HST_FLOW_CONTINUE)
            return flow == HST_FLOW_BREAK ? HST_FLOW_ON : flow;
        if (hst_interpreter_execute(machine, loop->step) == HST_FLOW_STOP)
            break;
    }
    return HST_FLOW_STOP;
}

static hst_flow run_switch(hst_interpreter *machine, const hst_ir_stmt *stmt, hst_ir_value value)
{
    const hst_ir_case *start = NULL;
    for (const hst_ir_case *label = stmt->cases; label; label = label->next) {
        if (label->is_default ? !start : label->value.u == value.u)
            start = label;
    }
    hst_flow flow = HST_FLOW_ON;
    for (; start && flow == HST_FLOW_ON; start = start->next)
        flow = hst_interpreter_execute(machine, start->body);
    return flow == HST_FLOW_BREAK ? HST_FLOW_ON : flow;
}

static hst_flow unless_stopped(bool is_running, hst_flow flow)
{
    return is_running ? flow : HST_FLOW_STOP;
}

/* The statements that begin by evaluating a scalar. */
static hst_flow run_decision(hst_interpreter *machine, const hst_ir_stmt *stmt)
{
    hst_ir_value value;
    if (!hst_interpreter_evaluate(machine, stmt->value, &value))
        return HST_FLOW_STOP;
    if (stmt->kind == HST_IR_CHECK)
        return unless_stopped(value.u || hst_interpreter_fail(machine, stmt->check), HST_FLOW_ON);
    if (stmt->kind == HST_IR_SWITCH)
        return run_switch(machine, stmt, value);
    return hst_interpreter_execute(machine, value.u ? stmt->body : stmt->otherwise);
}

static hst_flow run_statement(hst_interpreter *machine, const hst_ir_stmt *stmt)
{
    switch (stmt->kind) {
    case HST_IR_DECLARE:
        return unless_stopped(declare(machine, stmt), HST_FLOW_ON);
    case HST_IR_ASSIGN:
    case HST_IR_ATOMIC_ADD:
        return unless_stopped(store(machine, stmt), HST_FLOW_ON);
    case HST_IR_CALL:
        return unless_stopped(call(machine, stmt), HST_FLOW_ON);
    case HST_IR_EVALUATE:
        return unless_stopped(put(machine, stmt->value, -1), HST_FLOW_ON);
    case HST_IR_BLOCK:
        if (stmt->opens && stmt->opens == machine->empty_loop)
            return HST_FLOW_ON;
        return hst_interpreter_execute(machine, stmt->body);
    case HST_IR_LOOP:
        return run_loop(machine, stmt);
    case HST_IR_BREAK:
        return HST_FLOW_BREAK;
    case HST_IR_CONTINUE:
        return HST_FLOW_CONTINUE;
    case HST_IR_RETURN:
        return unless_stopped(!stmt->value || put(machine, stmt->value, machine->result),
                              HST_FLOW_RETURN);
    default:
        return run_decision(machine, stmt);
    }
}

hst_flow hst_interpreter_execute(hst_interpreter *machine, const hst_ir_stmt *block)
{
    hst_flow flow = HST_FLOW_ON;
    for (const hst_ir_stmt *stmt = block; stmt && flow == HST_FLOW_ON; stmt = stmt->next)
        flow = hst_interpreter_step(machine, stmt->position) ? run_statement(machine, stmt)
                                                             : HST_FLOW_STOP;
    return flow;
}
