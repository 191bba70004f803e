/* Statements, and the helpers that they call. A helper is written once for each way that it is
 * called: with or without checks, and by where its arrays lie. */
#include "lang/emit/writer.h"

#include <stdlib.h>

static void emit_helper(hst_routine *routine, const char *name)
{
    hst_writer *writer = routine->writer;
    const hst_ir_function *helper = routine->function;
    const char *list = routine->is_checked ? "hst_fault *hst_own" : "";
    if (routine->linear)
        list = "hst_edges hst_at";
    for (int i = 0; i < helper->parameter_count; i++)
        list = hst_spell_list(writer, list,
                              hst_spell_parameter(writer, helper->variables[i],
                                                  (hst_space)routine->spaces[i], false));
    const char *result = hst_spell_type(writer, helper->result);
    routine->leave = helper->result->kind == HST_IR_VOID ? "return;" : "return 0;";
    if (helper->result->kind == HST_IR_STRUCT)
        routine->leave = hst_spell(writer, "{ %s hst_none = {0}; return hst_none; }", result);
    bool is_small = writer->stage->helpers[helper->id].weight <= HST_MAX_EXPANDED_WEIGHT;
    routine->unrolls = is_small && !routine->is_checked;
    hst_line_from(routine, helper->position);
    hst_line(routine, "%s %s %s(%s)", is_small ? "HST_INLINE" : "HST_FUNCTION", result, name,
             list[0] ? list : "void");
    hst_line(routine, "{");
    hst_emit_block(routine, helper->body);
    const hst_ir_stmt *last = helper->body;
    while (last && last->next)
        last = last->next;
    if (helper->result->kind != HST_IR_VOID && !(last && last->kind == HST_IR_RETURN))
        hst_line(routine, "%s", routine->leave);
    hst_line(routine, "}");
    hst_routine_finish(routine);
}

/* A helper that is given a counter may test it for an edge, so gets a copy that knows its
 * arguments. */
static bool knows_edges(hst_routine *routine, const hst_ir_stmt *call, hst_routine *helper)
{
    bool has_counter = false;
    for (int i = 0; i < call->callee->parameter_count; i++) {
        hst_linear value = hst_linear_of(routine, call->arguments[i]);
        has_counter |= value.is_known && value.counter;
    }
    if (has_counter)
        hst_linear_start(helper);
    for (int i = 0; has_counter && i < call->callee->parameter_count; i++)
        hst_linear_declare(helper, call->callee->variables[i],
                           hst_linear_of(routine, call->arguments[i]));
    return helper->linear != NULL;
}

static void emit_call(hst_routine *routine, const hst_ir_stmt *stmt)
{
    hst_writer *writer = routine->writer;
    const hst_ir_function *callee = stmt->callee;
    hst_routine helper = {.writer = writer, .function = callee, .spaces = ""};
    helper.is_checked = routine->is_checked && writer->stage->helpers[callee->id].has_checks;
    const char *name = hst_spell_name(writer, callee->name);
    const char *list = helper.is_checked ? "hst_own" : "";
    if (knows_edges(routine, stmt, &helper)) {
        name = hst_spell(writer, "%sCopy%d", name, ++writer->copies);
        list = "hst_at";
    }
    for (int i = 0; i < callee->parameter_count; i++) {
        const hst_ir_expr *argument = stmt->arguments[i];
        bool is_array = argument->type->kind == HST_IR_ARRAY;
        hst_space space = is_array ? hst_space_of(routine, argument) : HST_PRIVATE;
        helper.spaces = hst_spell(writer, "%s%c", helper.spaces, space);
        if (is_array)
            name = hst_spell(writer, "%s%c", name, space);
        list = hst_spell_list(writer, list,
                              (is_array ? hst_emit_place : hst_emit_value)(routine, argument));
    }
    if (helper.is_checked)
        name = hst_spell(writer, "%sChecked%d", name, writer->stage_id);
    if (hst_writer_once(writer, hst_spell(writer, "%s()", name)))
        emit_helper(&helper, name);
    else
        free(helper.linear);
    hst_line_from(routine, stmt->position);
    if (stmt->variable)
        hst_line(routine, "%s = %s(%s);",
                 hst_spell_declaration(writer, stmt->variable->type,
                                       hst_spell_variable(writer, stmt->variable)),
                 name, list);
    else
        hst_line(routine, "%s(%s);", name, list);
    if (helper.is_checked)
        hst_line(routine, "if (hst_own->step) %s", routine->leave);
}

/* These two give the statement without its semicolon. */
static const char *spell_declare(hst_routine *routine, const hst_ir_stmt *stmt)
{
    hst_writer *writer = routine->writer;
    const hst_ir_variable *variable = stmt->variable;
    const char *value = variable->type->kind == HST_IR_SCALAR ? "0" : "{0}";
    if (stmt->value) {
        value = hst_emit_value(routine, stmt->value);
        hst_linear_declare(routine, variable, hst_linear_of(routine, stmt->value));
    }
    const char *name = hst_spell_variable(writer, variable);
    return hst_spell(writer, "%s = %s", hst_spell_declaration(writer, variable->type, name), value);
}

static const char *spell_assign(hst_routine *routine, const hst_ir_stmt *stmt)
{
    const char *value = hst_emit_value(routine, stmt->value);
    return hst_spell(routine->writer, "%s = %s", hst_emit_place(routine, stmt->target), value);
}

static const char *spell_add(hst_routine *routine, const hst_ir_stmt *stmt)
{
    hst_writer *writer = routine->writer;
    hst_dtype dtype = stmt->target->type->dtype;
    const char *value = hst_emit_operand(routine, stmt->value);
    const char *place = hst_emit_place(routine, stmt->target);
    bool is_long = hst_ir_bits(dtype) == 64;
    if (hst_space_of(routine, stmt->target) != HST_GLOBAL) {
        const char *type = hst_spell_dtype(writer, dtype);
        const char *sum = hst_ir_is_float(dtype) ? type : is_long ? "uint64_t" : "uint32_t";
        return hst_spell(writer, "%s = (%s)((%s)%s + (%s)%s)", place, type, sum, place, sum, value);
    }
    const char *piece = hst_ir_is_float(dtype) ? "add_float" : "add_integer";
    if (hst_ir_bits(dtype) < 32 && writer->target != HST_DEVICE_CPU)
        piece = "add_short";
    hst_writer_need(writer, is_long ? "long_atomics" : "atomics");
    return hst_spell(writer, "%s(&%s, %s)", hst_writer_need_typed(writer, piece, dtype), place,
                     value);
}

/* Whether a block is at most one statement of that kind, which needs no other. */
static bool is_simple(const hst_routine *routine, const hst_ir_stmt *block, hst_ir_stmt_kind kind)
{
    return !block || (!block->next && block->kind == kind &&
                      !(block->value && hst_emits_checks(routine, block->value)) &&
                      !(block->target && hst_emits_checks(routine, block->target)));
}

static void emit_test(hst_routine *routine, const hst_ir_stmt *loop)
{
    hst_emit_block(routine, loop->head);
    const char *condition = hst_emit_operand(routine, loop->value);
    hst_line_from(routine, loop->position);
    hst_line(routine, "if (!%s) break;", condition);
}

static void emit_open_loop(hst_routine *routine, const hst_ir_stmt *loop)
{
    const char *label = hst_spell(routine->writer, "next%d", ++routine->names);
    bool was_skipped = false;
    routine->skip = hst_spell(routine->writer, "goto %s;", label);
    routine->was_skipped = &was_skipped;
    hst_line(routine, "for (;;) {");
    if (!loop->body_first)
        emit_test(routine, loop);
    hst_line(routine, "{");
    hst_emit_block(routine, loop->body);
    hst_line(routine, "}");
    routine->was_skipped = NULL;
    if (was_skipped)
        hst_line(routine, "%s:;", label);
    hst_emit_block(routine, loop->step);
    if (loop->body_first)
        emit_test(routine, loop);
    hst_line(routine, "}");
}

static void emit_loop(hst_routine *routine, const hst_ir_stmt *loop)
{
    const char *skip = routine->skip;
    bool *was_skipped = routine->was_skipped;
    bool is_for = !loop->body_first && !loop->head && !hst_emits_checks(routine, loop->value) &&
                  is_simple(routine, loop->step, HST_IR_ASSIGN);
    bool has_block = loop->init && !(is_for && is_simple(routine, loop->init, HST_IR_DECLARE));
    if (has_block) {
        hst_line(routine, "{");
        hst_emit_block(routine, loop->init);
    }
    if (is_for) {
        const char *init = loop->init && !has_block ? spell_declare(routine, loop->init) : "";
        const char *condition = hst_emit_value(routine, loop->value);
        const char *step = loop->step ? spell_assign(routine, loop->step) : "";
        hst_linear_enter_loop(routine, loop);
        routine->skip = "continue;";
        routine->was_skipped = NULL;
        hst_line_from(routine, loop->position);
        hst_line(routine, "%sfor (%s; %s; %s) {",
                 routine->unrolls && hst_loop_rounds(loop) ? "HST_UNROLL " : "", init, condition,
                 step);
        hst_emit_block(routine, loop->body);
        hst_line(routine, "}");
    } else {
        emit_open_loop(routine, loop);
    }
    if (has_block)
        hst_line(routine, "}");
    routine->skip = skip;
    routine->was_skipped = was_skipped;
}

static void emit_if(hst_routine *routine, const hst_ir_stmt *stmt)
{
    const char *condition = hst_emit_value(routine, stmt->value);
    hst_line_from(routine, stmt->position);
    hst_line(routine, "if (%s) {", condition);
    hst_emit_block(routine, stmt->body);
    while (stmt->otherwise && is_simple(routine, stmt->otherwise, HST_IR_IF)) {
        stmt = stmt->otherwise;
        hst_line_from(routine, stmt->position);
        hst_line(routine, "} else if (%s) {", hst_emit_value(routine, stmt->value));
        hst_emit_block(routine, stmt->body);
    }
    if (stmt->otherwise) {
        hst_line(routine, "} else {");
        hst_emit_block(routine, stmt->otherwise);
    }
    hst_line(routine, "}");
}

static void emit_switch(hst_routine *routine, const hst_ir_stmt *stmt)
{
    const char *value = hst_emit_value(routine, stmt->value);
    hst_line_from(routine, stmt->position);
    hst_line(routine, "switch (%s) {", value);
    for (const hst_ir_case *label = stmt->cases; label; label = label->next) {
        if (label->is_default)
            hst_line(routine, "default: {");
        else
            hst_line(routine, "case %s: {",
                     hst_spell_constant(routine->writer, stmt->value->type->dtype, label->value));
        hst_emit_block(routine, label->body);
        hst_line(routine, "}");
    }
    hst_line(routine, "}");
}

static void emit_check(hst_routine *routine, const hst_ir_stmt *stmt)
{
    bool is_kept = routine->is_checked && hst_survey_keeps(routine->writer->stage, stmt->check);
    if (!is_kept && !hst_emits_checks(routine, stmt->value))
        return;
    const char *condition = hst_emit_operand(routine, stmt->value);
    if (is_kept)
        hst_emit_failure(routine, stmt->check, hst_spell(routine->writer, "!%s", condition), "0",
                         "0");
}

static const char *spell_simple(hst_routine *routine, const hst_ir_stmt *stmt)
{
    hst_writer *writer = routine->writer;
    switch (stmt->kind) {
    case HST_IR_DECLARE:
        return hst_spell(writer, "%s;", spell_declare(routine, stmt));
    case HST_IR_ASSIGN:
        return hst_spell(writer, "%s;", spell_assign(routine, stmt));
    case HST_IR_ATOMIC_ADD:
        return hst_spell(writer, "%s;", spell_add(routine, stmt));
    case HST_IR_BREAK:
        return "break;";
    case HST_IR_CONTINUE:
        if (routine->was_skipped)
            *routine->was_skipped = true;
        return routine->skip;
    default:
        return stmt->value ? hst_spell(writer, "return %s;", hst_emit_value(routine, stmt->value))
                           : "return;";
    }
}

void hst_emit_block(hst_routine *routine, const hst_ir_stmt *block)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        if (stmt->kind == HST_IR_CALL) {
            emit_call(routine, stmt);
        } else if (stmt->kind == HST_IR_CHECK || stmt->kind == HST_IR_EVALUATE) {
            emit_check(routine, stmt);
        } else if (stmt->kind == HST_IR_BLOCK) {
            hst_line(routine, "{");
            hst_emit_block(routine, stmt->body);
            hst_line(routine, "}");
        } else if (stmt->kind == HST_IR_IF) {
            emit_if(routine, stmt);
        } else if (stmt->kind == HST_IR_LOOP) {
            emit_loop(routine, stmt);
        } else if (stmt->kind == HST_IR_SWITCH) {
            emit_switch(routine, stmt);
        } else {
            const char *line = spell_simple(routine, stmt);
            hst_line_from(routine, stmt->position);
            hst_line(routine, "%s", line);
        }
    }
}
