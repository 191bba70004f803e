/* Guesses at a loop's invariants. A guess costs nothing in soundness, since only those that a
 * solver shows inductive are kept, but it must have a meaning before the loop's checks are made. */
#include "prove/machine.h"

enum { MAX_VARIABLES = 8, MAX_BOUNDS = 8, MAX_INCREMENT = 1 << 30, SEARCH_DEPTH = 6 };

/* An integer that the loop changes. */
typedef struct changed {
    hst_term *entry;
    hst_term *head;
    hst_term *next;
} changed;

typedef struct guesser {
    hst_terms *terms;
    hst_trace_loop *loop;
    const hst_state *entry;
    int first_term;
    changed variables[MAX_VARIABLES];
    int variable_count;
    hst_term *bounds[MAX_BOUNDS];
    int bound_count;
} guesser;

static void guess(guesser *state, hst_term *condition)
{
    hst_trace_loop *loop = state->loop;
    for (size_t i = 0; i < loop->invariants.count; i++)
        if (loop->invariants.items[i].at_head == condition)
            return;
    if (condition->op != HST_TERM_CONSTANT)
        HST_PUSH(state->terms->region, loop->invariants, (hst_invariant){.at_head = condition});
}

/* The same in every round, and with a meaning on entry. */
static bool is_fixed(const guesser *state, const hst_term *term)
{
    if (term->newest >= state->first_term)
        return false;
    for (size_t i = 0; i < state->entry->count; i++)
        if (state->entry->cells[i].value == term)
            return true;
    return term->is_total;
}

static void add_bound(guesser *state, hst_term *term)
{
    for (int i = 0; i < state->bound_count; i++)
        if (state->bounds[i] == term)
            return;
    if (state->bound_count < MAX_BOUNDS && is_fixed(state, term))
        state->bounds[state->bound_count++] = term;
}

static void guess_order(guesser *state, hst_term *a, hst_term *b)
{
    guess(state, hst_term_at_most(state->terms, a, b));
    guess(state, hst_term_at_most(state->terms, b, a));
    guess(state, hst_term_less(state->terms, a, b));
}

/* What a round adds to the variable, if it is plainly a sum. */
static hst_term *stride_of(const changed *variable)
{
    const hst_term *next = variable->next;
    bool is_sum = next->op == HST_TERM_ADD || next->op == HST_TERM_SUBTRACT;
    return is_sum && next->operands[0] == variable->head ? next->operands[1] : NULL;
}

static void guess_stride(guesser *state, const changed *variable)
{
    hst_terms *terms = state->terms;
    hst_term *stride = stride_of(variable);
    if (!stride || stride->least < 1 || stride->greatest == 1 || !is_fixed(state, stride))
        return;
    hst_term *now = hst_term_binary(terms, HST_TERM_REMAINDER, variable->head, stride);
    hst_term *first = hst_term_binary(terms, HST_TERM_REMAINDER, variable->entry, stride);
    guess(state, hst_term_equal(terms, now, first));
}

/* Widens the range by how far `value` can be from `head`. False if that is not plain. */
static bool find_increment(const hst_term *value, const hst_term *head, hst_wide range[2],
                           int depth)
{
    if (value == head)
        return true;
    if (depth == 0)
        return false;
    hst_term *const *parts = value->operands;
    if (value->op == HST_TERM_SELECT) {
        hst_wide other[2] = {range[0], range[1]};
        if (!find_increment(parts[1], head, range, depth - 1) ||
            !find_increment(parts[2], head, other, depth - 1))
            return false;
        range[0] = hst_wide_min(range[0], other[0]);
        range[1] = hst_wide_max(range[1], other[1]);
        return true;
    }
    if (!parts[1] || (value->op != HST_TERM_ADD && value->op != HST_TERM_SUBTRACT))
        return false;
    range[0] += value->op == HST_TERM_ADD ? parts[1]->least : -parts[1]->greatest;
    range[1] += value->op == HST_TERM_ADD ? parts[1]->greatest : -parts[1]->least;
    return find_increment(parts[0], head, range, depth - 1);
}

static hst_term *wide_difference(hst_terms *terms, hst_term *a, hst_term *b)
{
    hst_term *wide = hst_term_convert(terms, HST_I64, a);
    return hst_term_binary(terms, HST_TERM_SUBTRACT, wide, hst_term_convert(terms, HST_I64, b));
}

/* For each step of a counter, a sum moves by its increment, or by no more than the greatest. */
static void guess_rate(guesser *state, const changed *sum, const changed *counter)
{
    hst_terms *terms = state->terms;
    const hst_term *stride = stride_of(counter);
    if (!stride || !hst_term_is(stride, 1))
        return;
    hst_term *moved = wide_difference(terms, sum->head, sum->entry);
    hst_term *rounds = counter->next->op == HST_TERM_ADD
                           ? wide_difference(terms, counter->head, counter->entry)
                           : wide_difference(terms, counter->entry, counter->head);
    if (!moved->is_exact || !rounds->is_exact)
        return;
    hst_term *increment = stride_of(sum);
    if (increment && sum->next->op == HST_TERM_ADD && is_fixed(state, increment)) {
        hst_term *rate = hst_term_convert(terms, HST_I64, increment);
        hst_term *distance = hst_term_binary(terms, HST_TERM_MULTIPLY, rounds, rate);
        if (distance->is_exact)
            guess(state, hst_term_equal(terms, moved, distance));
        return;
    }
    hst_wide range[2] = {0, 0};
    if (!find_increment(sum->next, sum->head, range, SEARCH_DEPTH))
        return;
    for (int side = 0; side < 2; side++) {
        if (range[side] < -MAX_INCREMENT || range[side] > MAX_INCREMENT)
            continue;
        hst_term *rate = hst_term_number(terms, HST_I64, range[side]);
        hst_term *limit = hst_term_binary(terms, HST_TERM_MULTIPLY, rounds, rate);
        if (limit->is_exact)
            guess(state, side ? hst_term_at_most(terms, moved, limit)
                              : hst_term_at_most(terms, limit, moved));
    }
}

static void guess_for(guesser *state, const changed *variable)
{
    guess_order(state, variable->head, variable->entry);
    guess(state,
          hst_term_at_most(state->terms, hst_term_number(state->terms, variable->head->dtype, 0),
                           variable->head));
    for (int i = 0; i < state->bound_count; i++)
        guess_order(state, variable->head, state->bounds[i]);
    guess_stride(state, variable);
    for (int i = 0; i < state->variable_count; i++) {
        const changed *other = &state->variables[i];
        if (other == variable)
            continue;
        guess_order(state, variable->head, other->head);
        guess_order(state, variable->head, other->entry);
        guess_rate(state, variable, other);
    }
}

static void instantiate(guesser *state, bool at_entry)
{
    hst_term_begin_substitution(state->terms);
    for (int i = 0; i < state->variable_count; i++) {
        const changed *variable = &state->variables[i];
        hst_term_replace(state->terms, variable->head, at_entry ? variable->entry : variable->next);
    }
    for (size_t i = 0; i < state->loop->invariants.count; i++) {
        hst_invariant *invariant = &state->loop->invariants.items[i];
        hst_term *instance =
            hst_term_substitute(state->terms, invariant->at_head, state->first_term);
        *(at_entry ? &invariant->at_entry : &invariant->at_next) = instance;
    }
}

void hst_invariants_guess(hst_machine *machine, hst_trace_loop *loop, const hst_state *entry,
                          const hst_state *head, int first_term, size_t first_compared)
{
    guesser state = {
        .terms = machine->terms, .loop = loop, .entry = entry, .first_term = first_term};
    bool repeats = !hst_term_is(machine->state.path, false);
    /* The latest variables first, since the loop's own counter is among them. */
    for (size_t i = head->count; i-- > 0 && state.variable_count < MAX_VARIABLES;) {
        hst_term *value = head->cells[i].value;
        hst_term *next = repeats ? machine->state.cells[i].value : value;
        if (value && next && value->id >= first_term && hst_term_is_integer(value))
            state.variables[state.variable_count++] = (changed){entry->cells[i].value, value, next};
    }
    for (size_t i = first_compared; i < machine->compared.count; i++)
        add_bound(&state, machine->compared.items[i]);
    for (int i = 0; i < state.variable_count; i++)
        guess_for(&state, &state.variables[i]);
    instantiate(&state, true);
    instantiate(&state, false);
}
