/* Saying how a run ended. */
#include "lang/interpret.h"

#include "base/text.h"
#include "lang/parse.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 1024 };

__attribute__((format(printf, 2, 3))) static void add(char text[MESSAGE_SIZE], const char *format,
                                                      ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, MESSAGE_SIZE - used, format, arguments);
    va_end(arguments);
}

static void add_value(char text[MESSAGE_SIZE], const char *before, hst_dtype dtype,
                      hst_ir_value value)
{
    char digits[HST_IR_VALUE_TEXT_SIZE];
    hst_ir_value_text(dtype, value, digits);
    add(text, "%s%s", before, digits);
}

static void add_iteration(char text[MESSAGE_SIZE], const hst_ir_function *stage,
                          const hst_ir_iteration *iteration)
{
    const hst_ir_nest *nest = &stage->nests[iteration->nest];
    for (int i = 0; i < nest->loop_count; i++) {
        const hst_ir_variable *counter = nest->loops[i].counter;
        add(text, "%s%s", i ? ", " : "", counter->name);
        add_value(text, " = ", counter->type->dtype, iteration->counters[i]);
    }
}

static void add_operands(char text[MESSAGE_SIZE], const hst_ir_outcome *outcome)
{
    const bool is_index = outcome->check->kind == HST_IR_CHECK_INDEX;
    const char *first = is_index ? ", where the index is " : ", of ";
    const char *second = is_index ? " and the extent " : " and ";
    for (int i = 0; i < outcome->operand_count; i++)
        add_value(text, i ? second : first, outcome->operand_types[i], outcome->operands[i]);
}

static void describe_race(const hst_ir_function *stage, const hst_ir_outcome *outcome, char *text,
                          size_t size)
{
    static const char *const verbs[] = {"reads", "writes", "adds to"};
    char message[MESSAGE_SIZE] = "data race: iteration ";
    add_iteration(message, stage, &outcome->iteration);
    add(message, " %s %s", verbs[outcome->access], outcome->array->name);
    for (int i = 0; i < outcome->array->type->rank; i++)
        add(message, "[%" PRId64 "]", outcome->indices[i]);
    hst_ir_position_describe(outcome->position, "error", message, text, size);

    char note[MESSAGE_SIZE] = "iteration ";
    add_iteration(note, stage, &outcome->other_iteration);
    add(note, " %s it here", verbs[outcome->other_access]);
    const size_t used = strlen(text);
    if (used + 2 >= size)
        return;
    text[used] = '\n';
    hst_ir_position_describe(outcome->other_position, "note", note, text + used + 1,
                             size - used - 1);
}

void hst_ir_outcome_describe(const hst_ir_function *stage, const hst_ir_outcome *outcome,
                             char *text, size_t size)
{
    char message[MESSAGE_SIZE] = "";
    switch (outcome->verdict) {
    case HST_IR_FINISHED:
        hst_format(text, size, "%s finished", stage->name);
        return;
    case HST_IR_RACE:
        describe_race(stage, outcome, text, size);
        return;
    case HST_IR_BAD_EXTENT:
        add(message, "'%s' would have an extent", outcome->array->name);
        add_value(message, " of ", outcome->operand_types[0], outcome->operands[0]);
        add(message, "; extents must be positive, and an array under 2^63 bytes");
        break;
    case HST_IR_CHECK_FAILED:
        add(message, "%s: %s", hst_ir_check_failure(outcome->check->kind), outcome->check->text);
        add_operands(message, outcome);
        break;
    case HST_IR_OUT_OF_STEPS:
        add(message, "still running after %" PRId64 " steps", outcome->steps - 1);
        break;
    }
    if (outcome->iteration.nest >= 0) {
        add(message, ", at ");
        add_iteration(message, stage, &outcome->iteration);
    }
    hst_ir_position_describe(outcome->position, "error", message, text, size);
}
