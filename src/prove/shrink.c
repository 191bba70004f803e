#include "prove/shrink.h"

#include "prove/term.h"

#include <math.h>
#include <string.h>

/* The fixed cost of starting a replay, in interpreter steps. */
enum { MAX_STEPS = 2000000, SETUP_STEPS = 500, ROUNDS = 2, EVERY_VALUE_BELOW = 8 };

typedef struct shrinker {
    hst_region *region;
    hst_inputs *inputs;
    hst_ir_outcome *outcome;
    int64_t step_limit;
    int64_t steps;
} shrinker;

static bool still_fails(shrinker *state)
{
    if (state->steps > MAX_STEPS)
        return false;
    hst_ir_outcome next;
    bool is_alone = false;
    bool fails =
        hst_inputs_replay(state->region, state->inputs, state->step_limit, &next, &is_alone);
    state->steps += SETUP_STEPS + next.steps + (is_alone ? state->step_limit : 0);
    if (!fails || next.verdict != state->outcome->verdict ||
        (next.verdict == HST_IR_CHECK_FAILED && next.check != state->outcome->check))
        return false;
    *state->outcome = next;
    return true;
}

static bool try_value(shrinker *state, hst_ir_value *place, hst_ir_value value)
{
    hst_ir_value before = *place;
    *place = value;
    if (value.u == before.u || still_fails(state))
        return true;
    *place = before;
    return false;
}

static void shrink_value(shrinker *state, hst_dtype dtype, hst_ir_value *place)
{
    if (hst_ir_is_float(dtype)) {
        const double simple[] = {0, 1, -1, trunc(place->f)};
        for (size_t i = 0; i < sizeof simple / sizeof *simple; i++)
            if (try_value(state, place, (hst_ir_value){.f = simple[i]}))
                return;
        return;
    }
    hst_wide value = hst_wide_of(dtype, *place);
    int sign = value < 0 ? -1 : 1;
    hst_wide failing = sign * value;
    hst_wide passing = -1;
    while (passing + 1 < failing) {
        hst_wide next = passing < EVERY_VALUE_BELOW ? passing + 1 : (passing + failing) / 2;
        *(try_value(state, place, hst_wide_value(sign * next)) ? &failing : &passing) = next;
    }
}

static void drop_elements(shrinker *state, hst_input *input)
{
    size_t count = input->elements.count;
    hst_ir_element *elements = input->elements.items;
    input->elements.count = 0;
    if (count == 0 || still_fails(state))
        return;
    for (size_t i = count; i-- > 0;) {
        hst_ir_element dropped = elements[i];
        size_t later = (count - 1 - i) * sizeof dropped;
        memmove(&elements[i], &elements[i + 1], later);
        input->elements.count = count - 1;
        if (still_fails(state)) {
            count--;
            continue;
        }
        memmove(&elements[i + 1], &elements[i], later);
        elements[i] = dropped;
    }
    input->elements.count = count;
}

/* An array that is all one value is simpler than one with an exception. */
static void fill_with_element(shrinker *state, hst_input *input)
{
    if (input->elements.count != 1)
        return;
    input->elements.count = 0;
    if (!try_value(state, &input->value, input->elements.items[0].value))
        input->elements.count = 1;
}

void hst_inputs_shrink(hst_region *region, hst_inputs *inputs, hst_ir_outcome *outcome,
                       int64_t step_limit)
{
    shrinker state = {region, inputs, outcome, step_limit, 0};
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < inputs->stage->parameter_count; i++) {
            hst_dtype dtype = inputs->stage->variables[i]->type->dtype;
            hst_input *input = &inputs->parameters[i];
            drop_elements(&state, input);
            fill_with_element(&state, input);
            shrink_value(&state, dtype, &input->value);
            for (size_t j = 0; j < input->elements.count; j++)
                shrink_value(&state, dtype, &input->elements.items[j].value);
        }
    }
}
