/* Symbolic execution of statements. Branches are merged where they meet, and calls are inlined. */
#include "prove/machine.h"

enum { MAX_STEPS = 4000000 };

static hst_cell set_to(hst_machine *machine, hst_term *value)
{
    bool is_memory = value->op > HST_TERM_PAIR;
    return (hst_cell){value, is_memory ? hst_memory_filled(machine->terms, true)
                                       : hst_term_truth(machine->terms, true)};
}

static hst_cell *cell_for(hst_machine *machine, const hst_ir_variable *variable)
{
    return &machine->state.cells[machine->frame.first_cell + (size_t)variable->id];
}

static hst_term *anything(hst_machine *machine, const hst_ir_type *type)
{
    return type->kind == HST_IR_SCALAR ? hst_term_variable(machine->terms, type->dtype)
                                       : hst_memory_unknown(machine->terms, -1);
}

static void declare(hst_machine *machine, const hst_ir_stmt *stmt)
{
    hst_terms *terms = machine->terms;
    const hst_ir_type *type = stmt->variable->type;
    bool is_scalar = type->kind == HST_IR_SCALAR;
    hst_cell *cell = cell_for(machine, stmt->variable);
    /* A variable is in scope in its own initialiser. */
    *cell = (hst_cell){0};
    if (stmt->value) {
        hst_term *value = hst_machine_evaluate(machine, stmt->value);
        *cell = set_to(machine, value);
    } else if (stmt->is_zeroed) {
        *cell = set_to(machine, is_scalar ? hst_term_number(terms, type->dtype, 0)
                                          : hst_memory_filled(terms, false));
    } else {
        cell->value = anything(machine, type);
        cell->is_set = is_scalar ? hst_term_truth(terms, false) : hst_memory_filled(terms, false);
    }
}

static void jump(hst_machine *machine, hst_state *target)
{
    hst_state_merge(machine, target, &machine->state);
    machine->state.path = hst_term_truth(machine->terms, false);
}

static void call(hst_machine *machine, const hst_ir_stmt *stmt)
{
    const hst_ir_function *callee = stmt->callee;
    size_t first = machine->state.count;
    hst_frame frame = {.first_cell = first, .result_cell = first + (size_t)callee->variable_count};
    frame.arrays = hst_region_allocate(machine->terms->region, (size_t)callee->parameter_count,
                                       sizeof *frame.arrays);
    machine->state = hst_state_copy(machine, &machine->state, frame.result_cell + 1);
    for (int i = 0; i < callee->parameter_count; i++) {
        if (callee->variables[i]->type->kind == HST_IR_ARRAY) {
            frame.arrays[i] = hst_location_find(machine, stmt->arguments[i]);
            continue;
        }
        hst_term *value = hst_machine_evaluate(machine, stmt->arguments[i]);
        machine->state.cells[first + (size_t)i] = set_to(machine, value);
    }

    hst_frame caller = machine->frame;
    hst_state *caller_return = machine->after_return;
    hst_state returned = hst_state_unreached(machine);
    machine->frame = frame;
    machine->after_return = &returned;
    hst_machine_run(machine, callee->body);
    if (callee->result->kind != HST_IR_VOID)
        machine->state.cells[frame.result_cell] =
            set_to(machine, anything(machine, callee->result));
    hst_state_merge(machine, &returned, &machine->state);
    machine->frame = caller;
    machine->after_return = caller_return;

    machine->state = hst_state_copy(machine, &returned, first);
    if (stmt->variable && returned.cells)
        *cell_for(machine, stmt->variable) = returned.cells[frame.result_cell];
}

hst_state hst_machine_branch(hst_machine *machine, hst_term *condition)
{
    hst_terms *terms = machine->terms;
    if (hst_term_is(condition, true))
        return hst_state_unreached(machine);
    hst_state other = hst_state_copy(machine, &machine->state, machine->state.count);
    other.path = hst_term_and(terms, other.path, hst_term_not(terms, condition));
    machine->state.path = hst_term_and(terms, machine->state.path, condition);
    return other;
}

static void run_if(hst_machine *machine, const hst_ir_stmt *stmt)
{
    hst_state other = hst_machine_branch(machine, hst_machine_evaluate(machine, stmt->value));
    hst_machine_run(machine, stmt->body);
    if (hst_term_is(other.path, false))
        return;
    hst_state taken = machine->state;
    machine->state = other;
    hst_machine_run(machine, stmt->otherwise);
    other = machine->state;
    machine->state = taken;
    hst_state_merge(machine, &machine->state, &other);
}

static hst_term *matches(hst_machine *machine, hst_term *value, const hst_ir_case *label)
{
    hst_term *constant = hst_term_constant(machine->terms, value->dtype, label->value);
    return hst_term_equal(machine->terms, value, constant);
}

static void run_switch(hst_machine *machine, const hst_ir_stmt *stmt)
{
    hst_terms *terms = machine->terms;
    hst_term *value = hst_machine_evaluate(machine, stmt->value);
    hst_term *none = hst_term_truth(terms, true);
    for (const hst_ir_case *label = stmt->cases; label; label = label->next)
        if (!label->is_default)
            none = hst_term_and(terms, none, hst_term_not(terms, matches(machine, value, label)));

    hst_state entry = hst_state_copy(machine, &machine->state, machine->state.count);
    hst_term *path = entry.path;
    hst_state after = hst_state_unreached(machine);
    hst_state *outer = machine->after_break;
    machine->after_break = &after;
    machine->state.path = after.path;
    bool has_default = false;
    for (const hst_ir_case *label = stmt->cases; label; label = label->next) {
        has_default = has_default || label->is_default;
        entry.path =
            hst_term_and(terms, path, label->is_default ? none : matches(machine, value, label));
        hst_state_merge(machine, &machine->state, &entry);
        hst_machine_run(machine, label->body);
    }
    machine->after_break = outer;
    hst_state_merge(machine, &machine->state, &after);
    if (!has_default) {
        entry.path = hst_term_and(terms, path, none);
        hst_state_merge(machine, &machine->state, &entry);
    }
}

static void run_statement(hst_machine *machine, const hst_ir_stmt *stmt)
{
    switch (stmt->kind) {
    case HST_IR_DECLARE:
        declare(machine, stmt);
        break;
    case HST_IR_ASSIGN:
        hst_location_store(machine, stmt->target, hst_machine_evaluate(machine, stmt->value));
        break;
    case HST_IR_ATOMIC_ADD:
        hst_machine_evaluate(machine, stmt->value);
        hst_location_add(machine, stmt->target);
        break;
    case HST_IR_CALL:
        call(machine, stmt);
        break;
    case HST_IR_CHECK:
        hst_machine_check(machine, stmt->check, hst_machine_evaluate(machine, stmt->value));
        break;
    case HST_IR_EVALUATE:
        hst_machine_evaluate(machine, stmt->value);
        break;
    case HST_IR_BLOCK:
        if (stmt->opens)
            hst_machine_open_loop(machine, stmt->opens);
        hst_machine_run(machine, stmt->body);
        break;
    case HST_IR_IF:
        run_if(machine, stmt);
        break;
    case HST_IR_LOOP:
        hst_machine_loop(machine, stmt);
        break;
    case HST_IR_SWITCH:
        run_switch(machine, stmt);
        break;
    case HST_IR_BREAK:
        jump(machine, machine->after_break);
        break;
    case HST_IR_CONTINUE:
        jump(machine, machine->after_continue);
        break;
    case HST_IR_RETURN:
        if (stmt->value) {
            hst_term *value = hst_machine_evaluate(machine, stmt->value);
            machine->state.cells[machine->frame.result_cell] = set_to(machine, value);
        }
        jump(machine, machine->after_return);
        break;
    }
}

void hst_machine_run(hst_machine *machine, const hst_ir_stmt *block)
{
    for (; block && !hst_term_is(machine->state.path, false); block = block->next) {
        if (++machine->steps > MAX_STEPS)
            hst_region_too_large(machine->terms->region);
        run_statement(machine, block);
    }
}
