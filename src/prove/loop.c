/* Sequential loops. A short one whose tests fold to constants is unrolled. Any other is run once,
 * from unknown values of all that it changes, of which only its invariants say anything. */
#include "prove/machine.h"

enum {
    MAX_COUNTED_ROUNDS = 256,
    MAX_OTHER_ROUNDS = 32,
    /* What one unrolled loop may add. Each obligation is a query, as is each pair of accesses. */
    MAX_OBLIGATIONS = 400,
    MAX_ACCESSES = 40,
    MAX_LOOPS = 16,
    MAX_STEPS = 100000,
    /* Past this many in all, loops are no longer unrolled. */
    UNROLLING_STEPS = 1000000,
};

/* False if the test did not fold. */
static bool run_test(hst_machine *machine, const hst_ir_stmt *loop)
{
    hst_machine_run(machine, loop->head);
    if (hst_term_is(machine->state.path, false))
        return true;
    hst_term *condition = hst_machine_evaluate(machine, loop->value);
    hst_state leaving = hst_machine_branch(machine, condition);
    hst_state_merge(machine, machine->after_break, &leaving);
    return condition->op == HST_TERM_CONSTANT;
}

static void run_body(hst_machine *machine, const hst_ir_stmt *loop)
{
    hst_state continued = hst_state_unreached(machine);
    hst_state *outer = machine->after_continue;
    machine->after_continue = &continued;
    hst_machine_run(machine, loop->body);
    machine->after_continue = outer;
    hst_state_merge(machine, &machine->state, &continued);
    hst_machine_run(machine, loop->step);
}

static bool has_too_many_rounds(hst_machine *machine, const hst_ir_stmt *loop)
{
    const hst_ir_expr *test = loop->value;
    if (!loop->counter || test->op < HST_IR_NOT_EQUAL || test->op > HST_IR_GREATER_EQUAL ||
        test->operands[1]->op != HST_IR_CONSTANT)
        return false;
    const hst_term *start =
        machine->state.cells[hst_location_of(machine, loop->counter).cell].value;
    hst_wide limit = hst_wide_of(test->operands[1]->type->dtype, test->operands[1]->value);
    return start && (limit - start->least) / loop->stride > MAX_COUNTED_ROUNDS;
}

/* `before` is a copy of the trace's lists as they were. */
static bool run_unrolled(hst_machine *machine, const hst_ir_stmt *loop, const hst_trace *before)
{
    const hst_trace *trace = machine->trace;
    int64_t last_step = machine->steps + MAX_STEPS;
    int most = loop->counter ? MAX_COUNTED_ROUNDS : MAX_OTHER_ROUNDS;
    for (int round = 0; round <= most; round++) {
        if ((round > 0 || !loop->body_first) && !run_test(machine, loop))
            return false;
        if (hst_term_is(machine->state.path, false))
            return true;
        run_body(machine, loop);
        if (machine->steps > last_step ||
            trace->obligations.count > before->obligations.count + MAX_OBLIGATIONS ||
            trace->accesses.count > before->accesses.count + MAX_ACCESSES ||
            trace->loops.count > before->loops.count + MAX_LOOPS)
            return false;
    }
    return false;
}

static hst_state snapshot(hst_machine *machine, const hst_state *state)
{
    return hst_state_copy(machine, state, state->count);
}

/* If it fails, it leaves no mark. */
static bool unroll(hst_machine *machine, const hst_ir_stmt *loop)
{
    if (machine->steps > UNROLLING_STEPS || has_too_many_rounds(machine, loop))
        return false;
    hst_trace *trace = machine->trace;
    hst_trace before = *trace;
    size_t compared = machine->compared.count;
    hst_state entry = snapshot(machine, &machine->state);
    hst_state returned = snapshot(machine, machine->after_return);
    if (run_unrolled(machine, loop, &before))
        return true;
    hst_machine_forget(machine, before.facts.count);
    trace->facts.count = before.facts.count;
    trace->obligations.count = before.obligations.count;
    trace->accesses.count = before.accesses.count;
    trace->loops.count = before.loops.count;
    machine->compared.count = compared;
    machine->state = entry;
    *machine->after_return = returned;
    *machine->after_break = hst_state_unreached(machine);
    return false;
}

/* What has been set stays set, so `is_set` keeps its value from before the loop. */
static void forget_variable(hst_machine *machine, const hst_ir_variable *variable, int first_term)
{
    if (variable->storage == HST_IR_TABLE)
        return;
    hst_location location = hst_location_of(machine, variable);
    if (location.root->storage == HST_IR_TABLE ||
        (hst_location_is_argument(&location) && location.root->is_const))
        return;
    hst_term **value = &machine->state.cells[location.cell].value;
    if (*value && (*value)->id < first_term)
        *value = (*value)->op > HST_TERM_PAIR ? hst_memory_unknown(machine->terms, -1)
                                              : hst_term_variable(machine->terms, (*value)->dtype);
}

static void forget_changes(hst_machine *machine, const hst_ir_stmt *stmt, int first_term)
{
    for (; stmt; stmt = stmt->next) {
        if (stmt->target)
            forget_variable(machine, stmt->target->variable, first_term);
        if ((stmt->kind == HST_IR_DECLARE || stmt->kind == HST_IR_CALL) && stmt->variable)
            machine->state.cells[hst_location_of(machine, stmt->variable).cell] = (hst_cell){0};
        for (int i = 0; stmt->kind == HST_IR_CALL && i < stmt->callee->parameter_count; i++) {
            const hst_ir_variable *parameter = stmt->callee->variables[i];
            if (parameter->type->kind == HST_IR_ARRAY &&
                (parameter->is_assigned || !parameter->is_const))
                forget_variable(machine, stmt->arguments[i]->variable, first_term);
        }
        const hst_ir_stmt *blocks[] = {stmt->init, stmt->head, stmt->body, stmt->otherwise,
                                       stmt->step};
        for (size_t i = 0; i < sizeof blocks / sizeof(const hst_ir_stmt *); i++)
            forget_changes(machine, blocks[i], first_term);
        for (const hst_ir_case *label = stmt->cases; label; label = label->next)
            forget_changes(machine, label->body, first_term);
    }
}

static void run_any_round(hst_machine *machine, const hst_ir_stmt *loop)
{
    hst_trace *trace = machine->trace;
    hst_region *region = machine->terms->region;
    hst_state entry = snapshot(machine, &machine->state);
    hst_trace_loop record = {.entry = hst_machine_point(machine)};
    size_t index = trace->loops.count;
    HST_PUSH(region, trace->loops, record);
    hst_fact invariants = {.kind = HST_FACT_INVARIANT, .path = entry.path, .index = index};
    HST_PUSH(region, trace->facts, invariants);

    int first_term = machine->terms->count;
    size_t first_compared = machine->compared.count;
    forget_changes(machine, loop->head, first_term);
    forget_changes(machine, loop->body, first_term);
    forget_changes(machine, loop->step, first_term);
    hst_state head = snapshot(machine, &machine->state);
    if (!loop->body_first)
        run_test(machine, loop);
    run_body(machine, loop);
    if (loop->body_first)
        run_test(machine, loop);

    record.next = hst_machine_point(machine);
    hst_invariants_guess(machine, &record, &entry, &head, first_term, first_compared);
    trace->loops.items[index] = record;
    machine->state.path = hst_term_truth(machine->terms, false);
}

void hst_machine_loop(hst_machine *machine, const hst_ir_stmt *loop)
{
    hst_machine_run(machine, loop->init);
    if (hst_term_is(machine->state.path, false))
        return;
    hst_state after = hst_state_unreached(machine);
    hst_state *outer = machine->after_break;
    machine->after_break = &after;
    if (!unroll(machine, loop))
        run_any_round(machine, loop);
    machine->after_break = outer;
    hst_state_merge(machine, &machine->state, &after);
}
