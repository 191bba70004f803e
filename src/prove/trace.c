/* Symbolic execution of a stage: its launch conditions, its prologue and one iteration a nest. */
#include "prove/machine.h"

static void assume_extents(hst_machine *machine, const hst_ir_type *type)
{
    static const hst_ir_check positive = {.kind = HST_IR_CHECK_REQUIRE, .is_assumed = true};
    hst_terms *terms = machine->terms;
    for (; type->kind == HST_IR_ARRAY; type = type->element) {
        hst_term *extent = hst_machine_evaluate(machine, type->extent);
        hst_term *zero = hst_term_number(terms, extent->dtype, 0);
        hst_machine_check(machine, &positive, hst_term_less(terms, zero, extent));
    }
}

static void enter(hst_machine *machine)
{
    const hst_ir_function *stage = machine->trace->stage;
    hst_terms *terms = machine->terms;
    for (int i = 0; i < stage->parameter_count; i++) {
        const hst_ir_type *type = stage->variables[i]->type;
        hst_cell *cell = &machine->state.cells[i];
        if (type->kind == HST_IR_ARRAY) {
            cell->value = hst_memory_unknown(terms, i);
            cell->is_set = hst_memory_filled(terms, true);
        } else {
            cell->value = machine->trace->parameters[i] = hst_term_variable(terms, type->dtype);
            cell->is_set = hst_term_truth(terms, true);
        }
    }
    /* The first time narrows the scalars, and the second states the extents as the nests will. */
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < stage->parameter_count; i++)
            assume_extents(machine, stage->variables[i]->type);
}

/* counter - start is a multiple of the step. The difference is exact in the unsigned type. */
static hst_term *is_on_stride(hst_terms *terms, hst_term *counter, hst_term *start, hst_term *step)
{
    hst_dtype dtype = start->least >= 0 && hst_ir_bits(counter->dtype) >= 32 ? counter->dtype
                      : hst_ir_bits(counter->dtype) == 64                    ? HST_U64
                                                                             : HST_I64;
    hst_term *wide = hst_term_convert(terms, dtype, counter);
    hst_term *distance =
        hst_term_binary(terms, HST_TERM_SUBTRACT, wide, hst_term_convert(terms, dtype, start));
    hst_term *rest =
        hst_term_binary(terms, HST_TERM_REMAINDER, distance, hst_term_convert(terms, dtype, step));
    return hst_term_equal(terms, rest, hst_term_number(terms, dtype, 0));
}

/* NULL if the loop is always empty. */
static hst_term *choose_iteration(hst_machine *machine, const hst_ir_parallel *loop)
{
    hst_terms *terms = machine->terms;
    hst_term *start = hst_machine_evaluate(machine, loop->start);
    hst_term *limit = hst_machine_evaluate(machine, loop->limit);
    if (start->least >= limit->greatest)
        return NULL;
    hst_term *counter = hst_term_ranged(terms, start->dtype, start->least, limit->greatest - 1);
    machine->state.cells[loop->counter->id] = (hst_cell){counter, hst_term_truth(terms, true)};
    return counter;
}

/* Unless the loop `is_entered`, the facts hold only if it is not empty. */
static void bound_counter(hst_machine *machine, int depth, bool is_entered)
{
    hst_terms *terms = machine->terms;
    const hst_ir_parallel *loop = &machine->trace->stage->nests[machine->nest].loops[depth];
    hst_term *counter = machine->trace->nests[machine->nest].counters[depth];
    if (!counter) {
        if (is_entered)
            machine->state.path = hst_term_truth(terms, false);
        return;
    }
    hst_term *start = hst_machine_evaluate(machine, loop->start);
    hst_term *limit = hst_machine_evaluate(machine, loop->limit);
    hst_term *step = hst_machine_evaluate(machine, loop->step);
    hst_term *premise =
        is_entered ? hst_term_truth(terms, true) : hst_term_less(terms, start, limit);
    hst_term *facts[3] = {hst_term_at_most(terms, start, counter)};
    facts[1] = hst_term_less(terms, counter, limit);
    facts[2] = hst_term_is(step, 1) ? NULL : is_on_stride(terms, counter, start, step);
    for (int i = 0; i < 3 && facts[i]; i++)
        hst_machine_assume(machine, HST_FACT_COUNTER, hst_term_implies(terms, premise, facts[i]));
}

void hst_machine_open_loop(hst_machine *machine, const hst_ir_variable *counter)
{
    const hst_ir_nest *nest = &machine->trace->stage->nests[machine->nest];
    for (int i = 0; i < nest->loop_count; i++)
        if (nest->loops[i].counter == counter)
            bound_counter(machine, i, true);
}

static void run_nest(hst_machine *machine, const hst_ir_nest *nest, hst_trace_nest *record)
{
    const hst_ir_function *stage = machine->trace->stage;
    for (int i = 0; machine->nest > 0 && i < stage->parameter_count; i++)
        if (stage->variables[i]->type->kind == HST_IR_ARRAY && !stage->variables[i]->is_const)
            machine->state.cells[i].value = hst_memory_unknown(machine->terms, -1);
    record->first_term = machine->terms->count;
    record->first_fact = machine->trace->facts.count;
    for (int i = 0; i < nest->loop_count && !hst_term_is(machine->state.path, false); i++) {
        record->counters[i] = choose_iteration(machine, &nest->loops[i]);
        bound_counter(machine, i, !hst_ir_has_prefix(nest, i));
    }
    *machine->after_continue = hst_state_unreached(machine);
    hst_machine_run(machine, nest->body);
    record->end_fact = machine->trace->facts.count;
    hst_machine_forget(machine, record->first_fact);
}

hst_trace *hst_trace_stage(hst_region *region, const hst_ir_function *stage, bool is_race_free)
{
    hst_trace *trace = hst_region_allocate(region, 1, sizeof *trace);
    trace->stage = stage;
    trace->terms.region = region;
    trace->parameters =
        hst_region_allocate(region, (size_t)stage->parameter_count, sizeof(hst_term *));
    trace->nests = hst_region_allocate(region, (size_t)stage->nest_count, sizeof *trace->nests);

    hst_machine machine = {
        .trace = trace, .terms = &trace->terms, .is_race_free = is_race_free, .nest = -1};
    hst_state start = {.path = hst_term_truth(machine.terms, true)};
    machine.state = hst_state_copy(&machine, &start, (size_t)stage->variable_count);
    hst_state ended = hst_state_unreached(&machine);
    hst_state returned = ended;
    machine.after_continue = &ended;
    machine.after_return = &returned;
    enter(&machine);
    hst_machine_run(&machine, stage->body);
    trace->prologue_facts = trace->facts.count;

    hst_state launched = machine.state;
    for (machine.nest = 0; machine.nest < stage->nest_count; machine.nest++) {
        machine.state = hst_state_copy(&machine, &launched, launched.count);
        run_nest(&machine, &stage->nests[machine.nest], &trace->nests[machine.nest]);
    }
    return trace;
}
