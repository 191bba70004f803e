#include "prove/machine.h"

#include <string.h>

/* How far the rule for repeated conditions looks into conjunctions. */
enum { SEARCH_DEPTH = 8 };

hst_state hst_state_copy(hst_machine *machine, const hst_state *state, size_t count)
{
    hst_state copy = {.path = state->path, .count = count};
    copy.cells = hst_region_allocate(machine->terms->region, count, sizeof *copy.cells);
    if (state->cells)
        memcpy(copy.cells, state->cells,
               (count < state->count ? count : state->count) * sizeof *copy.cells);
    return copy;
}

hst_state hst_state_unreached(hst_machine *machine)
{
    return (hst_state){.path = hst_term_truth(machine->terms, false),
                       .count = machine->state.count};
}

void hst_state_merge(hst_machine *machine, hst_state *into, const hst_state *from)
{
    hst_terms *terms = machine->terms;
    if (hst_term_is(from->path, false))
        return;
    if (hst_term_is(into->path, false)) {
        *into = hst_state_copy(machine, from, into->count);
        return;
    }
    hst_term *first = into->path;
    if (first->op == HST_TERM_AND && from->path->op == HST_TERM_AND &&
        first->operands[0] == from->path->operands[0])
        first = first->operands[1];
    for (size_t i = 0; i < into->count; i++) {
        hst_cell *cell = &into->cells[i];
        if (!cell->value || !from->cells[i].value) {
            *cell = (hst_cell){0};
            continue;
        }
        cell->value = hst_term_select(terms, first, cell->value, from->cells[i].value);
        cell->is_set = hst_term_select(terms, first, cell->is_set, from->cells[i].is_set);
    }
    into->path = hst_term_or(terms, into->path, from->path);
}

hst_trace_point hst_machine_point(const hst_machine *machine)
{
    return (hst_trace_point){machine->nest, machine->trace->facts.count, machine->state.path};
}

static bool is_conjunct(const hst_term *part, const hst_term *conjunction, int depth)
{
    if (part == conjunction || hst_term_is(part, true))
        return true;
    return conjunction->op == HST_TERM_AND && depth > 0 &&
           (is_conjunct(part, conjunction->operands[0], depth - 1) ||
            is_conjunct(part, conjunction->operands[1], depth - 1));
}

/* Whether the path, or a fact on a path that this one is within, says so word for word. */
static bool is_known(const hst_machine *machine, const hst_term *condition, int depth)
{
    const hst_term *path = machine->state.path;
    if (is_conjunct(condition, path, SEARCH_DEPTH))
        return true;
    if (condition->fact &&
        is_conjunct(machine->trace->facts.items[condition->fact - 1].path, path, SEARCH_DEPTH))
        return true;
    return condition->op == HST_TERM_AND && depth > 0 &&
           is_known(machine, condition->operands[0], depth - 1) &&
           is_known(machine, condition->operands[1], depth - 1);
}

static void note_stated(hst_machine *machine, hst_term *condition, int depth)
{
    if (is_known(machine, condition, 0))
        return;
    condition->fact = machine->trace->facts.count;
    for (int i = 0; i < 2 && condition->op == HST_TERM_AND && depth > 0; i++)
        note_stated(machine, condition->operands[i], depth - 1);
}

static void forget_stated(hst_term *condition, size_t first, int depth)
{
    if (condition->fact > first)
        condition->fact = 0;
    for (int i = 0; i < 2 && condition->op == HST_TERM_AND && depth > 0; i++)
        forget_stated(condition->operands[i], first, depth - 1);
}

void hst_machine_forget(hst_machine *machine, size_t first)
{
    for (size_t i = first; i < machine->trace->facts.count; i++)
        if (machine->trace->facts.items[i].condition)
            forget_stated(machine->trace->facts.items[i].condition, first, SEARCH_DEPTH);
}

void hst_machine_assume(hst_machine *machine, hst_fact_kind kind, hst_term *condition)
{
    hst_trace *trace = machine->trace;
    if (is_known(machine, condition, SEARCH_DEPTH))
        return;
    hst_fact fact = {.kind = kind, .path = machine->state.path, .condition = condition};
    if (kind == HST_FACT_CHECK)
        fact.index = trace->obligations.count - 1;
    HST_PUSH(machine->terms->region, trace->facts, fact);
    note_stated(machine, condition, SEARCH_DEPTH);
}

void hst_machine_define(hst_machine *machine, hst_term *subject, hst_term *condition)
{
    hst_fact fact = {.kind = HST_FACT_DEFINITION,
                     .path = hst_term_truth(machine->terms, true),
                     .condition = condition,
                     .subject = subject};
    HST_PUSH(machine->terms->region, machine->trace->facts, fact);
}

static void narrow_variables(hst_machine *machine, hst_term *term, hst_wide least,
                             hst_wide greatest)
{
    while (term->op == HST_TERM_CONVERT && term->is_exact && hst_term_is_integer(term->operands[0]))
        term = term->operands[0];
    const hst_term *inner = term->op == HST_TERM_NARROW ? term->operands[0] : term;
    for (size_t i = 0; i < machine->state.count; i++) {
        hst_term **value = &machine->state.cells[i].value;
        if (*value && (*value == inner ||
                       ((*value)->op == HST_TERM_NARROW && (*value)->operands[0] == inner)))
            *value = hst_term_narrow(machine->terms, *value, least, greatest);
    }
}

/* Gives the variables the ranges that a launch condition leaves them. */
static void narrow_by(hst_machine *machine, const hst_term *condition, int depth)
{
    for (int i = 0; i < 2 && condition->op == HST_TERM_AND && depth > 0; i++)
        narrow_by(machine, condition->operands[i], depth - 1);
    bool truth = condition->op != HST_TERM_NOT;
    const hst_term *test = truth ? condition : condition->operands[0];
    if (test->op != HST_TERM_LESS || !hst_term_is_integer(test->operands[0]))
        return;
    hst_term *lower = test->operands[!truth];
    hst_term *upper = test->operands[truth];
    narrow_variables(machine, lower, lower->least, upper->greatest - truth);
    narrow_variables(machine, upper, lower->least + truth, upper->greatest);
}

void hst_machine_check(hst_machine *machine, const hst_ir_check *check, hst_term *condition)
{
    if (!check || machine->checks_off || hst_term_is(machine->state.path, false) ||
        is_known(machine, condition, SEARCH_DEPTH))
        return;
    bool is_certain = machine->nest < 0 && hst_term_is(machine->state.path, true);
    if (check->is_assumed && machine->nest < 0) {
        hst_machine_assume(machine, HST_FACT_LAUNCH, condition);
        if (is_certain)
            narrow_by(machine, condition, SEARCH_DEPTH);
    } else {
        hst_trace_obligation obligation = {check, hst_machine_point(machine), condition, false};
        HST_PUSH(machine->terms->region, machine->trace->obligations, obligation);
        /* Nothing stops a run at an unset local. */
        if (check->kind != HST_IR_CHECK_UNSET)
            hst_machine_assume(machine, HST_FACT_CHECK, condition);
    }
}
