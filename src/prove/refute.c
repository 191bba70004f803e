/* Looking for inputs that fail: by trial runs at small sizes, and from a solver's models. A
 * counterexample counts only if it fails in the interpreter. */
#include "prove/arithmetic.h"
#include "prove/memory.h"
#include "prove/prover.h"
#include "prove/shrink.h"

#include <math.h>

enum {
    TRIALS = 600,
    TRIAL_STEPS = 20000,
    ALL_TRIAL_STEPS = 600000,
    TRIAL_ELEMENTS = 12,
    MODEL_STEPS = 100000,
};

/* Whether the stage failed. */
static bool replay(hst_prover *prover, hst_inputs *inputs, int64_t step_limit, int64_t *steps)
{
    hst_region *scratch = &prover->scratch;
    hst_ir_outcome outcome;
    bool is_alone = false;
    bool fails = hst_inputs_replay(scratch, inputs, step_limit, &outcome, &is_alone);
    *steps += outcome.steps;
    if (!fails)
        return false;
    hst_goal *goal =
        outcome.verdict == HST_IR_RACE ? &prover->race : &prover->checks[outcome.check->id];
    if (goal->verdict == HST_VERDICT_REFUTED)
        return true;
    if (!is_alone)
        inputs->iteration_count = 0;
    hst_inputs_shrink(scratch, inputs, &outcome, step_limit);
    char message[HST_MESSAGE_SIZE];
    hst_ir_outcome_describe(prover->stage, &outcome, message, sizeof message);
    goal->reason = hst_region_print(&prover->region, "%s", message);
    goal->inputs = hst_inputs_text(&prover->region, inputs);
    if (outcome.verdict == HST_IR_RACE)
        goal->position = outcome.position;
    if (goal->verdict == HST_VERDICT_PROVED)
        prover->false_proof =
            hst_region_print(&prover->region, "%s, for %s", message, goal->inputs);
    goal->verdict = HST_VERDICT_REFUTED;
    return true;
}

static uint32_t draw(uint64_t *seed, uint32_t count)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 33) % count;
}

static hst_ir_value small_value(hst_dtype dtype, int64_t value)
{
    hst_ir_value converted = {0};
    hst_ir_value_convert(HST_I64, (hst_ir_value){.i = value}, dtype, &converted);
    return converted;
}

static hst_ir_value edge_value(uint64_t *seed, hst_dtype dtype, uint32_t size)
{
    static const double reals[] = {NAN, INFINITY, -INFINITY, 0x1p40, -0.5, 0.5, 256};
    uint32_t kind = draw(seed, 4);
    if (kind < 2 || dtype == HST_BOOL)
        return small_value(dtype, (int64_t)draw(seed, size + 2) - kind);
    if (hst_ir_is_float(dtype))
        return (hst_ir_value){.f = reals[draw(seed, sizeof reals / sizeof *reals)]};
    return hst_wide_value(kind == 2 ? (hst_wide)hst_ir_greatest(dtype) : hst_ir_least(dtype));
}

static hst_inputs make_trial(hst_prover *prover, int trial, uint64_t *seed)
{
    hst_inputs inputs = hst_inputs_create(&prover->scratch, prover->stage);
    uint32_t size = 1 + (uint32_t)trial / 50;
    for (int i = 0; i < prover->stage->parameter_count; i++) {
        const hst_ir_type *type = prover->stage->variables[i]->type;
        hst_input *input = &inputs.parameters[i];
        bool is_array = type->kind == HST_IR_ARRAY;
        input->value = is_array || trial % 5 == 4 || draw(seed, 8) == 0
                           ? edge_value(seed, type->dtype, size)
                           : small_value(type->dtype, 1 + draw(seed, size));
        for (int offset = 0; is_array && trial % 2 && offset < TRIAL_ELEMENTS; offset++)
            hst_inputs_set_element(&prover->scratch, input, offset,
                                   edge_value(seed, type->dtype, size));
    }
    return inputs;
}

void hst_refute_by_trials(hst_prover *prover)
{
    uint64_t seed = 1;
    int64_t steps = 0;
    for (int trial = 0;
         trial < TRIALS && steps < ALL_TRIAL_STEPS && hst_prover_has_open_goals(prover); trial++) {
        hst_region_free(&prover->scratch);
        hst_inputs inputs = make_trial(prover, trial, &seed);
        replay(prover, &inputs, TRIAL_STEPS, &steps);
    }
}

/* A query, and the terms whose values make a model into inputs. */
typedef struct search {
    hst_prover *prover;
    const hst_claim *claim;
    hst_encoding encoding;
    hst_term_list asserted;
    hst_term_list reads;
    hst_term_list wanted;
    hst_ir_value *values;
} search;

static void want(search *state, hst_term *term)
{
    if (term && term->op == HST_TERM_PAIR) {
        want(state, term->operands[0]);
        want(state, term->operands[1]);
    } else if (term) {
        HST_PUSH(&state->prover->scratch, state->wanted, term);
    }
}

static hst_ir_value value_of(const search *state, const hst_term *term)
{
    size_t at = 0;
    while (state->wanted.items[at] != term)
        at++;
    return state->values[at];
}

/* Looks for a model in which no integer parameter is larger than `bound`, and keeps its values. */
static bool find_model(search *state, hst_wide bound)
{
    hst_prover *prover = state->prover;
    hst_terms *terms = &prover->trace->terms;
    size_t count = state->asserted.count;
    for (int i = 0; i < prover->stage->parameter_count; i++) {
        hst_term *scalar = prover->trace->parameters[i];
        if (!scalar || !hst_term_is_integer(scalar) || bound >= scalar->greatest)
            continue;
        hst_term *least =
            hst_term_number(terms, scalar->dtype, hst_wide_max(-bound, scalar->least));
        hst_term *greatest = hst_term_number(terms, scalar->dtype, bound);
        HST_PUSH(&prover->scratch, state->asserted, hst_term_at_most(terms, least, scalar));
        HST_PUSH(&prover->scratch, state->asserted, hst_term_at_most(terms, scalar, greatest));
    }
    hst_query query = hst_prover_encode(prover, &state->asserted, &state->wanted, state->encoding);
    state->asserted.count = count;
    if (hst_solver_ask(&prover->solver, query.text, state->encoding == HST_ENCODING_BITS) !=
        HST_ANSWER_SAT)
        return false;
    const char *reply = hst_solver_values(&prover->solver, query.wanted);
    return reply && hst_query_read_values(reply, state->encoding, &state->wanted, state->values);
}

/* -1 if the index is outside the array. */
static int64_t offset_of(const search *state, const hst_term *index, const int64_t *extents,
                         int axis)
{
    const hst_term *last = axis > 0 ? index->operands[1] : index;
    int64_t outer = axis > 0 ? offset_of(state, index->operands[0], extents, axis - 1) : 0;
    int64_t place = value_of(state, last).i;
    return outer < 0 || place < 0 || place >= extents[axis] ? -1 : outer * extents[axis] + place;
}

/* With `fills_arrays`, a value that was read fills its array, since a model says nothing of the
 * loop iterations that it skips.
 */
static hst_inputs inputs_of_model(const search *state, bool fills_arrays)
{
    hst_prover *prover = state->prover;
    const hst_ir_function *stage = prover->stage;
    hst_inputs inputs = hst_inputs_create(&prover->scratch, stage);
    for (int i = 0; i < stage->parameter_count; i++)
        if (prover->trace->parameters[i])
            inputs.parameters[i].value = value_of(state, prover->trace->parameters[i]);
    hst_extents *extents = hst_inputs_extents(&prover->scratch, &inputs);
    for (size_t i = 0; extents && i < state->reads.count; i++) {
        const hst_term *read = state->reads.items[i];
        int id = hst_memory_parameter(read->operands[0]);
        int64_t offset = id < 0 ? -1
                                : offset_of(state, read->operands[1], extents[id],
                                            stage->variables[id]->type->rank - 1);
        if (offset < 0)
            continue;
        hst_ir_value value = value_of(state, read);
        hst_inputs_set_element(&prover->scratch, &inputs.parameters[id], offset, value);
        if (fills_arrays)
            inputs.parameters[id].value = value;
    }
    /* Alone, an iteration would not see what earlier nests wrote. */
    const hst_claim *claim = state->claim;
    if (claim->nest > 0 && prover->trace->nests[claim->nest].reads_outputs)
        return inputs;
    inputs.iteration_count = claim->iteration_count;
    for (int i = 0; i < claim->iteration_count; i++) {
        inputs.iterations[i].nest = claim->nest;
        for (int j = 0; j < HST_IR_MAX_LOOPS && claim->counters[i][j]; j++)
            inputs.iterations[i].counters[j] = value_of(state, claim->counters[i][j]);
    }
    return inputs;
}

static void replay_model(const search *state, const hst_goal *target)
{
    int64_t steps = 0;
    for (int fills_arrays = 0; fills_arrays < 2 && target->verdict != HST_VERDICT_REFUTED;
         fills_arrays++) {
        hst_inputs inputs = inputs_of_model(state, fills_arrays);
        replay(state->prover, &inputs, MODEL_STEPS, &steps);
    }
}

static hst_wide size_of_model(const search *state)
{
    hst_wide size = 0;
    for (int i = 0; i < state->prover->stage->parameter_count; i++) {
        const hst_term *scalar = state->prover->trace->parameters[i];
        if (!scalar || !hst_term_is_integer(scalar))
            continue;
        hst_wide value = hst_wide_of(scalar->dtype, value_of(state, scalar));
        size = hst_wide_max(size, value < 0 ? -value : value);
    }
    return size;
}

/* Bisects between a bound with no useful model and the model in hand. A hard query is slow, so
 * there a factor of two will do. */
static void minimise_model(search *state, hst_wide infeasible)
{
    hst_wide found = size_of_model(state);
    bool is_exact = state->encoding == HST_ENCODING_LINEAR;
    while (infeasible + 1 < found && (is_exact || 2 * infeasible < found)) {
        hst_wide middle = is_exact ? (infeasible + found) / 2
                                   : (hst_wide)sqrt((double)infeasible * (double)found);
        if (find_model(state, middle))
            found = hst_wide_min(middle, size_of_model(state));
        else
            infeasible = middle;
    }
}

void hst_refute_by_models(hst_prover *prover, const hst_claim *claim, hst_encoding encoding,
                          const hst_goal *target)
{
    enum { SMALL = 4, MEDIUM = 40 };
    if (prover->solver.has_stopped)
        return;
    search state = {.prover = prover, .claim = claim, .encoding = encoding};
    state.asserted = hst_claim_terms(prover, claim, &state.reads);
    want(&state, hst_term_truth(&prover->trace->terms, true));
    for (int i = 0; i < prover->stage->parameter_count; i++)
        want(&state, prover->trace->parameters[i]);
    for (int i = 0; i < 2 * HST_IR_MAX_LOOPS; i++)
        want(&state, claim->counters[i % 2][i / 2]);
    for (size_t i = 0; i < state.reads.count; i++) {
        want(&state, state.reads.items[i]);
        want(&state, state.reads.items[i]->operands[1]);
    }
    state.values = hst_region_allocate(&prover->scratch, state.wanted.count, sizeof *state.values);

    bool has_small_model = find_model(&state, SMALL);
    for (int bound = 1; has_small_model && bound <= SMALL; bound *= 2)
        if (target->verdict != HST_VERDICT_REFUTED && find_model(&state, bound))
            replay_model(&state, target);
    if (target->verdict == HST_VERDICT_REFUTED)
        return;
    if (!find_model(&state, MEDIUM)) {
        if (!find_model(&state, UINT64_MAX))
            return;
        minimise_model(&state, MEDIUM);
    }
    replay_model(&state, target);
}
