#include "prove/inputs.h"

#include "base/error.h"
#include "prove/term.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LAUNCH_STEPS = 10000 };

hst_inputs hst_inputs_create(hst_region *region, const hst_ir_function *stage)
{
    return (hst_inputs){.stage = stage,
                        .parameters = hst_region_allocate(region, (size_t)stage->parameter_count,
                                                          sizeof(hst_input))};
}

void hst_inputs_set_element(hst_region *region, hst_input *input, int64_t offset,
                            hst_ir_value value)
{
    for (size_t i = 0; i < input->elements.count; i++) {
        if (input->elements.items[i].offset == offset) {
            input->elements.items[i].value = value;
            return;
        }
    }
    HST_PUSH(region, input->elements, (hst_ir_element){offset, value});
}

static void add_value(hst_region *region, hst_script *text, hst_dtype dtype, hst_ir_value value)
{
    char digits[HST_IR_VALUE_TEXT_SIZE];
    hst_ir_value_text(dtype, value, digits);
    hst_script_add(region, text, "%s", digits);
}

const char *hst_inputs_text(hst_region *region, const hst_inputs *inputs)
{
    const hst_ir_function *stage = inputs->stage;
    hst_script text = {0};
    for (int i = 0; i < stage->parameter_count; i++) {
        const hst_ir_variable *parameter = stage->variables[i];
        const hst_input *input = &inputs->parameters[i];
        bool is_array = parameter->type->kind == HST_IR_ARRAY;
        if (!is_array || parameter->is_const || input->value.u) {
            hst_script_add(region, &text, " %s%s=", parameter->name, is_array ? "[*]" : "");
            add_value(region, &text, parameter->type->dtype, input->value);
        }
        for (size_t j = 0; j < input->elements.count; j++) {
            const hst_ir_element *element = &input->elements.items[j];
            hst_script_add(region, &text, " %s[%" PRId64 "]=", parameter->name, element->offset);
            add_value(region, &text, parameter->type->dtype, element->value);
        }
    }
    for (int i = 0; i < inputs->iteration_count; i++) {
        const hst_ir_iteration *iteration = &inputs->iterations[i];
        const hst_ir_nest *nest = &stage->nests[iteration->nest];
        hst_script_add(region, &text, " @%d", iteration->nest);
        for (int j = 0; j < nest->loop_count; j++) {
            hst_script_add(region, &text, j ? "," : ":");
            add_value(region, &text, nest->loops[j].counter->type->dtype, iteration->counters[j]);
        }
    }
    return text.items ? text.items + 1 : "";
}

/* Moves `text` past the value. */
static bool parse_value(const char **text, hst_dtype dtype, hst_ir_value *value)
{
    const char *start = *text;
    bool is_true = strncmp(start, "true", 4) == 0;
    if (is_true || strncmp(start, "false", 5) == 0) {
        *text += is_true ? 4 : 5;
        return hst_ir_value_convert(HST_U64, (hst_ir_value){.u = is_true}, dtype, value);
    }
    char *end = NULL;
    errno = 0;
    hst_wide integer = 0;
    if (hst_ir_is_float(dtype))
        value->f = dtype == HST_F32 ? strtof(start, &end) : strtod(start, &end);
    else
        integer = *start == '-' ? strtoll(start, &end, 10) : (hst_wide)strtoull(start, &end, 10);
    *text = end;
    if (end == start || *start == ' ' || hst_ir_is_float(dtype))
        return end != start && *start != ' ';
    *value = hst_wide_value(integer);
    return errno == 0 && integer >= hst_ir_least(dtype) && integer <= hst_ir_greatest(dtype);
}

static bool parse_iteration(const char **text, hst_inputs *inputs)
{
    hst_ir_value number;
    if (inputs->iteration_count == 2 || !parse_value(text, HST_U16, &number) ||
        number.i >= inputs->stage->nest_count)
        return false;
    const hst_ir_nest *nest = &inputs->stage->nests[number.i];
    hst_ir_iteration *iteration = &inputs->iterations[inputs->iteration_count++];
    iteration->nest = (int)number.i;
    for (int i = 0; i < nest->loop_count; i++) {
        if (**text != (i ? ',' : ':'))
            return false;
        ++*text;
        if (!parse_value(text, nest->loops[i].counter->type->dtype, &iteration->counters[i]))
            return false;
    }
    return true;
}

static bool parse_setting(hst_region *region, const char **text, const hst_ir_type *type,
                          hst_input *input)
{
    const char *preamble = type->kind == HST_IR_ARRAY ? "[*]=" : "=";
    if (strncmp(*text, preamble, strlen(preamble)) == 0) {
        *text += strlen(preamble);
        return parse_value(text, type->dtype, &input->value);
    }
    hst_ir_value offset;
    hst_ir_value value;
    if (type->kind != HST_IR_ARRAY || **text != '[')
        return false;
    ++*text;
    if (!parse_value(text, HST_I64, &offset) || offset.i < 0 || strncmp(*text, "]=", 2) != 0)
        return false;
    *text += 2;
    if (!parse_value(text, type->dtype, &value))
        return false;
    hst_inputs_set_element(region, input, offset.i, value);
    return true;
}

static bool parse_word(hst_region *region, const char **text, hst_inputs *inputs)
{
    if (**text == '@') {
        ++*text;
        return parse_iteration(text, inputs);
    }
    size_t length = strcspn(*text, "[= ");
    for (int i = 0; i < inputs->stage->parameter_count; i++) {
        const hst_ir_variable *parameter = inputs->stage->variables[i];
        if (strlen(parameter->name) == length && strncmp(parameter->name, *text, length) == 0) {
            *text += length;
            return parse_setting(region, text, parameter->type, &inputs->parameters[i]);
        }
    }
    return false;
}

hst_status hst_inputs_parse(hst_region *region, const char *text, hst_inputs *inputs,
                            hst_error *error)
{
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        const char *word = text;
        if (!parse_word(region, &text, inputs) || (*text && *text != ' '))
            return HST_FAIL(error, HST_INVALID,
                            "'%.*s' does not give a parameter of %s a value of its type",
                            (int)strcspn(word, " "), word, inputs->stage->name);
    }
    return HST_OK;
}

hst_extents *hst_inputs_extents(hst_region *region, const hst_inputs *inputs)
{
    const hst_ir_function *stage = inputs->stage;
    hst_ir_value *values =
        hst_region_allocate(region, (size_t)stage->variable_count, sizeof *values);
    hst_extents *extents =
        hst_region_allocate(region, (size_t)stage->parameter_count, sizeof *extents);
    for (int i = 0; i < stage->parameter_count; i++)
        values[i] = inputs->parameters[i].value;
    hst_ir_outcome outcome;
    hst_status status =
        hst_ir_launch_evaluate(stage, values, extents, LAUNCH_STEPS, &outcome, NULL);
    return status == HST_OK && outcome.verdict == HST_IR_FINISHED ? extents : NULL;
}

/* Leaves out the elements that the arrays do not have. */
static hst_ir_argument *make_arguments(hst_region *region, const hst_inputs *inputs)
{
    const hst_ir_function *stage = inputs->stage;
    hst_extents *extents = hst_inputs_extents(region, inputs);
    hst_ir_argument *arguments =
        hst_region_allocate(region, (size_t)stage->parameter_count, sizeof *arguments);
    for (int i = 0; i < stage->parameter_count; i++) {
        const hst_input *input = &inputs->parameters[i];
        int64_t size = extents != NULL;
        for (int axis = 0; extents && axis < stage->variables[i]->type->rank; axis++)
            size *= extents[i][axis];
        HST_LIST(hst_ir_element) kept = {0};
        for (size_t j = 0; j < input->elements.count; j++)
            if (input->elements.items[j].offset < size)
                HST_PUSH(region, kept, input->elements.items[j]);
        arguments[i] = (hst_ir_argument){
            .scalar = input->value, .elements = kept.items, .element_count = kept.count};
    }
    return arguments;
}

static hst_status run(hst_region *region, const hst_inputs *inputs,
                      const hst_ir_argument *arguments, const hst_ir_run_options *options,
                      hst_ir_outcome *outcome)
{
    hst_status status = hst_ir_run(inputs->stage, arguments, options, outcome, NULL);
    if (status == HST_OUT_OF_MEMORY)
        longjmp(*region->escape, HST_REGION_NO_MEMORY);
    if (status != HST_OK)
        *outcome = (hst_ir_outcome){.verdict = HST_IR_FINISHED};
    return status;
}

bool hst_inputs_replay(hst_region *region, const hst_inputs *inputs, int64_t step_limit,
                       hst_ir_outcome *outcome, bool *is_alone)
{
    const hst_ir_argument *arguments = make_arguments(region, inputs);
    hst_ir_run_options options = {.step_limit = step_limit, .find_races = true, .find_unset = true};
    run(region, inputs, arguments, &options, outcome);
    if (outcome->verdict == HST_IR_OUT_OF_STEPS && inputs->iteration_count > 0) {
        options.only = inputs->iterations;
        options.only_count = (size_t)inputs->iteration_count;
        run(region, inputs, arguments, &options, outcome);
    }
    if (is_alone)
        *is_alone = options.only != NULL;
    return outcome->verdict == HST_IR_RACE ||
           (outcome->verdict == HST_IR_CHECK_FAILED && !outcome->check->is_assumed);
}

bool hst_inputs_find_launch(hst_region *region, const hst_ir_function *stage)
{
    static const int64_t sizes[] = {1, 2, 4, 16, 64};
    hst_inputs inputs = hst_inputs_create(region, stage);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        for (int j = 0; j < stage->parameter_count; j++)
            hst_ir_value_convert(HST_I64, (hst_ir_value){.i = sizes[i]},
                                 stage->variables[j]->type->dtype, &inputs.parameters[j].value);
        if (hst_inputs_extents(region, &inputs))
            return true;
    }
    return false;
}
