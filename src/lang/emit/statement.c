/* Statements, and the helpers that they call. A helper is written once for each way that it is
 * called: with or without checks, and by where its arrays lie. */
#include "lang/emit/writer.h"

#include <stdlib.h>

static void emit_helper(hst_emitter *emitter, const char *name)
{
    hst_writer *writer = emitter->writer;
    const hst_ir_function *helper = emitter->function;
    const char *list = hst_spell_table_buffer(writer, true);
    if (emitter->is_checked)
        list = hst_spell_list(writer, list, "hst_fault *hst_own");
    if (emitter->linear)
        list = hst_spell_list(writer, list, "hst_edges hst_at");
    for (int i = 0; i < helper->parameter_count; i++)
        list = hst_spell_list(writer, list,
                              hst_spell_parameter(writer, helper->variables[i],
                                                  (hst_address_space)emitter->spaces[i], false));
    for (int i = 0; i < helper->parameter_count; i++)
        if (hst_has_twin(writer, helper->variables[i]->type))
            list = hst_spell_list(writer, list,
                                  hst_spell_twin_parameter(writer, helper->variables[i]));
    const char *result = hst_spell_type(writer, helper->result);
    if (hst_has_twin(writer, helper->result))
        list = hst_spell_list(
            writer, list, hst_spell(writer, "%s *%s", result, hst_spell_twin(writer, "result")));
    emitter->leave = helper->result->kind == HST_IR_VOID ? "return;" : "return 0;";
    if (helper->result->kind == HST_IR_STRUCT)
        emitter->leave = hst_spell(writer, "{ %s hst_none = {0}; return hst_none; }", result);
    bool is_small = writer->stage->helpers[helper->id].weight <= HST_MAX_EXPANDED_WEIGHT;
    emitter->unrolls = is_small && !emitter->is_checked;
    hst_line_from(emitter, helper->position);
    hst_line(emitter, "%s %s %s(%s)", is_small ? "HST_INLINE" : "HST_FUNCTION", result, name,
             list[0] ? list : "void");
    hst_line(emitter, "{");
    hst_emit_block(emitter, helper->body);
    const hst_ir_stmt *last = helper->body;
    while (last && last->next)
        last = last->next;
    if (helper->result->kind != HST_IR_VOID && !(last && last->kind == HST_IR_RETURN))
        hst_line(emitter, "%s", emitter->leave);
    hst_line(emitter, "}");
    hst_emitter_finish(emitter);
}

/* A helper that is given a counter may test it for an edge, so gets a copy that knows its
 * arguments. */
static bool knows_edges(hst_emitter *emitter, const hst_ir_stmt *call, hst_emitter *helper)
{
    bool has_counter = false;
    for (int i = 0; i < call->callee->parameter_count; i++) {
        hst_linear value = hst_linear_of(emitter, call->arguments[i]);
        has_counter |= value.is_known && value.counter;
    }
    if (has_counter)
        hst_linear_start(helper);
    for (int i = 0; has_counter && i < call->callee->parameter_count; i++)
        hst_linear_declare(helper, call->callee->variables[i],
                           hst_linear_of(emitter, call->arguments[i]));
    return helper->linear != NULL;
}

/* Adds the tangents to a call's arguments, and declares the twin of its result. */
static const char *add_twin_arguments(hst_emitter *emitter, const hst_ir_stmt *call,
                                      const char *list)
{
    hst_writer *writer = emitter->writer;
    for (int i = 0; i < call->callee->parameter_count; i++)
        if (hst_has_twin(writer, call->arguments[i]->type))
            list = hst_spell_list(writer, list, hst_spell_tangent(emitter, call->arguments[i]));
    if (!hst_has_twin(writer, call->callee->result))
        return list;
    const char *result = call->variable
                             ? hst_spell_twin(writer, hst_spell_variable(writer, call->variable))
                             : hst_spell(writer, "t%d", ++emitter->names);
    hst_line(emitter, "%s = {0};", hst_spell_declaration(writer, call->callee->result, result));
    return hst_spell_list(writer, list, hst_spell(writer, "&%s", result));
}

static void emit_call(hst_emitter *emitter, const hst_ir_stmt *stmt)
{
    hst_writer *writer = emitter->writer;
    const hst_ir_function *callee = stmt->callee;
    hst_emitter helper = {.writer = writer, .function = callee, .spaces = ""};
    helper.is_checked = emitter->is_checked && writer->stage->helpers[callee->id].has_checks;
    const char *name = hst_spell_name(writer, callee->name);
    const char *list = hst_spell_table_buffer(writer, false);
    if (helper.is_checked)
        list = hst_spell_list(writer, list, "hst_own");
    if (knows_edges(emitter, stmt, &helper)) {
        name = hst_spell(writer, "%sCopy%d", name, ++writer->copies);
        list = hst_spell_list(writer, list, "hst_at");
    }
    for (int i = 0; i < callee->parameter_count; i++) {
        const hst_ir_expr *argument = stmt->arguments[i];
        bool is_array = argument->type->kind == HST_IR_ARRAY;
        hst_address_space space = is_array ? hst_address_space_of(emitter, argument) : HST_PRIVATE;
        helper.spaces = hst_spell(writer, "%s%c", helper.spaces, space);
        if (is_array)
            name = hst_spell(writer, "%s%c", name, space);
        list = hst_spell_list(writer, list,
                              (is_array ? hst_emit_place : hst_emit_value)(emitter, argument));
    }
    list = add_twin_arguments(emitter, stmt, list);
    if (helper.is_checked)
        name = hst_spell(writer, "%sChecked%d", name, writer->stage_id);
    if (hst_writer_once(writer, hst_spell(writer, "%s()", name)))
        emit_helper(&helper, name);
    else
        free(helper.linear);
    hst_line_from(emitter, stmt->position);
    if (stmt->variable)
        hst_line(emitter, "%s = %s(%s);",
                 hst_spell_declaration(writer, stmt->variable->type,
                                       hst_spell_variable(writer, stmt->variable)),
                 name, list);
    else
        hst_line(emitter, "%s(%s);", name, list);
    if (helper.is_checked)
        hst_line(emitter, "if (hst_own->step) %s", emitter->leave);
}

/* These two give the statement without its semicolon. */
static const char *spell_declare(hst_emitter *emitter, const hst_ir_stmt *stmt)
{
    hst_writer *writer = emitter->writer;
    const hst_ir_variable *variable = stmt->variable;
    const char *value = variable->type->kind == HST_IR_SCALAR ? "0" : "{0}";
    if (stmt->value) {
        value = hst_emit_value(emitter, stmt->value);
        hst_linear_declare(emitter, variable, hst_linear_of(emitter, stmt->value));
    }
    const char *name = hst_spell_variable(writer, variable);
    return hst_spell(writer, "%s = %s%s", hst_spell_declaration(writer, variable->type, name),
                     value, hst_spell_twin_declarator(emitter, variable, stmt->value));
}

static const char *spell_assign(hst_emitter *emitter, const hst_ir_stmt *stmt)
{
    const char *value = hst_emit_value(emitter, stmt->value);
    const char *place = hst_emit_place(emitter, stmt->target);
    return hst_spell(emitter->writer, "%s%s = %s",
                     hst_spell_twin_assignment(emitter, place, "=", stmt->value), place, value);
}

static const char *spell_add(hst_emitter *emitter, const hst_ir_stmt *stmt)
{
    hst_writer *writer = emitter->writer;
    hst_dtype dtype = stmt->target->type->dtype;
    const char *value = hst_emit_operand(emitter, stmt->value);
    const char *place = hst_emit_place(emitter, stmt->target);
    bool is_long = hst_ir_bits(dtype) == 64;
    if (hst_address_space_of(emitter, stmt->target) != HST_GLOBAL) {
        const char *type = hst_spell_dtype(writer, dtype);
        const char *sum = hst_ir_is_float(dtype) ? type : is_long ? "uint64_t" : "uint32_t";
        return hst_spell(writer, "%s%s = (%s)((%s)%s + (%s)%s)",
                         hst_spell_twin_assignment(emitter, place, "+=", stmt->value), place, type,
                         sum, place, sum, value);
    }
    const char *piece = hst_ir_is_float(dtype) ? "add_float" : "add_integer";
    if (hst_ir_bits(dtype) < 32 && writer->target != HST_DEVICE_CPU)
        piece = "add_short";
    hst_writer_need(writer, is_long ? "long_atomics" : "atomics");
    return hst_spell(writer, "%s(&%s, %s)", hst_writer_need_typed(writer, piece, dtype), place,
                     value);
}

/* Whether a block is at most one statement of that kind, which needs no other. */
static bool is_simple(const hst_emitter *emitter, const hst_ir_stmt *block, hst_ir_stmt_kind kind)
{
    return !block || (!block->next && block->kind == kind &&
                      !(block->value && hst_emits_checks(emitter, block->value)) &&
                      !(block->target && hst_emits_checks(emitter, block->target)));
}

static void emit_test(hst_emitter *emitter, const hst_ir_stmt *loop)
{
    hst_emit_block(emitter, loop->head);
    const char *condition = hst_emit_operand(emitter, loop->value);
    hst_line_from(emitter, loop->position);
    hst_line(emitter, "if (!%s) break;", condition);
}

/* C11 and C++ let a compiler delete a loop with no effects even if it never ends, and a proof of
 * what follows a loop assumes that its test has failed. */
static void keep_if_endless(hst_emitter *emitter, const hst_ir_stmt *loop)
{
    if (emitter->writer->is_for_fingerprint || !hst_loop_may_be_endless(loop))
        return;
    hst_writer_need(emitter->writer, "keep_loop");
    hst_line(emitter, "HST_KEEP_LOOP");
}

static void emit_open_loop(hst_emitter *emitter, const hst_ir_stmt *loop)
{
    const char *label = hst_spell(emitter->writer, "next%d", ++emitter->names);
    bool was_skipped = false;
    emitter->skip = hst_spell(emitter->writer, "goto %s;", label);
    emitter->was_skipped = &was_skipped;
    hst_line(emitter, "for (;;) {");
    keep_if_endless(emitter, loop);
    if (!loop->body_first)
        emit_test(emitter, loop);
    hst_line(emitter, "{");
    hst_emit_block(emitter, loop->body);
    hst_line(emitter, "}");
    emitter->was_skipped = NULL;
    if (was_skipped)
        hst_line(emitter, "%s:;", label);
    hst_emit_block(emitter, loop->step);
    if (loop->body_first)
        emit_test(emitter, loop);
    hst_line(emitter, "}");
}

static void emit_loop(hst_emitter *emitter, const hst_ir_stmt *loop)
{
    const char *skip = emitter->skip;
    bool *was_skipped = emitter->was_skipped;
    bool is_for = !loop->body_first && !loop->head && !hst_emits_checks(emitter, loop->value) &&
                  is_simple(emitter, loop->step, HST_IR_ASSIGN);
    bool has_block = loop->init && !(is_for && is_simple(emitter, loop->init, HST_IR_DECLARE));
    if (has_block) {
        hst_line(emitter, "{");
        hst_emit_block(emitter, loop->init);
    }
    if (is_for) {
        const char *init = loop->init && !has_block ? spell_declare(emitter, loop->init) : "";
        const char *condition = hst_emit_value(emitter, loop->value);
        const char *step = loop->step ? spell_assign(emitter, loop->step) : "";
        hst_linear_enter_loop(emitter, loop);
        emitter->skip = "continue;";
        emitter->was_skipped = NULL;
        hst_line_from(emitter, loop->position);
        hst_line(emitter, "%sfor (%s; %s; %s) {",
                 emitter->unrolls && hst_loop_rounds(loop) ? "HST_UNROLL " : "", init, condition,
                 step);
        keep_if_endless(emitter, loop);
        hst_emit_block(emitter, loop->body);
        hst_line(emitter, "}");
    } else {
        emit_open_loop(emitter, loop);
    }
    if (has_block)
        hst_line(emitter, "}");
    emitter->skip = skip;
    emitter->was_skipped = was_skipped;
}

static void emit_if(hst_emitter *emitter, const hst_ir_stmt *stmt)
{
    const char *condition = hst_emit_value(emitter, stmt->value);
    hst_line_from(emitter, stmt->position);
    hst_line(emitter, "if (%s) {", condition);
    hst_emit_block(emitter, stmt->body);
    while (stmt->otherwise && is_simple(emitter, stmt->otherwise, HST_IR_IF)) {
        stmt = stmt->otherwise;
        hst_line_from(emitter, stmt->position);
        hst_line(emitter, "} else if (%s) {", hst_emit_value(emitter, stmt->value));
        hst_emit_block(emitter, stmt->body);
    }
    if (stmt->otherwise) {
        hst_line(emitter, "} else {");
        hst_emit_block(emitter, stmt->otherwise);
    }
    hst_line(emitter, "}");
}

static void emit_switch(hst_emitter *emitter, const hst_ir_stmt *stmt)
{
    const char *value = hst_emit_value(emitter, stmt->value);
    hst_line_from(emitter, stmt->position);
    hst_line(emitter, "switch (%s) {", value);
    for (const hst_ir_case *label = stmt->cases; label; label = label->next) {
        if (label->is_default)
            hst_line(emitter, "default: {");
        else
            hst_line(emitter, "case %s: {",
                     hst_spell_constant(emitter->writer, stmt->value->type->dtype, label->value));
        hst_emit_block(emitter, label->body);
        hst_line(emitter, "}");
    }
    hst_line(emitter, "}");
}

static void emit_check(hst_emitter *emitter, const hst_ir_stmt *stmt)
{
    bool is_kept = emitter->is_checked && hst_keeps_check(emitter->writer->stage, stmt->check);
    if (!is_kept && !hst_emits_checks(emitter, stmt->value))
        return;
    const char *condition = hst_emit_operand(emitter, stmt->value);
    if (is_kept)
        hst_emit_failure(emitter, stmt->check, hst_spell(emitter->writer, "!%s", condition), "0",
                         "0");
}

static const char *spell_return(hst_emitter *emitter, const hst_ir_expr *result)
{
    const char *value = hst_emit_value(emitter, result);
    return hst_spell(emitter->writer, "return %s%s;",
                     hst_spell_twin_assignment(emitter, "result[0]", "=", result), value);
}

static const char *spell_simple(hst_emitter *emitter, const hst_ir_stmt *stmt)
{
    hst_writer *writer = emitter->writer;
    switch (stmt->kind) {
    case HST_IR_DECLARE:
        return hst_spell(writer, "%s;", spell_declare(emitter, stmt));
    case HST_IR_ASSIGN:
        return hst_spell(writer, "%s;", spell_assign(emitter, stmt));
    case HST_IR_ATOMIC_ADD:
        return hst_spell(writer, "%s;", spell_add(emitter, stmt));
    case HST_IR_BREAK:
        return "break;";
    case HST_IR_CONTINUE:
        if (emitter->was_skipped)
            *emitter->was_skipped = true;
        return emitter->skip;
    default:
        return stmt->value ? spell_return(emitter, stmt->value) : "return;";
    }
}

void hst_emit_block(hst_emitter *emitter, const hst_ir_stmt *block)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        if (stmt->opens && stmt->opens == emitter->empty_loop)
            continue;
        if (stmt->kind == HST_IR_CALL) {
            emit_call(emitter, stmt);
        } else if (stmt->kind == HST_IR_CHECK || stmt->kind == HST_IR_EVALUATE) {
            emit_check(emitter, stmt);
        } else if (stmt->kind == HST_IR_BLOCK) {
            hst_line(emitter, "{");
            hst_emit_block(emitter, stmt->body);
            hst_line(emitter, "}");
        } else if (stmt->kind == HST_IR_IF) {
            emit_if(emitter, stmt);
        } else if (stmt->kind == HST_IR_LOOP) {
            emit_loop(emitter, stmt);
        } else if (stmt->kind == HST_IR_SWITCH) {
            emit_switch(emitter, stmt);
        } else {
            const char *line = spell_simple(emitter, stmt);
            hst_line_from(emitter, stmt->position);
            hst_line(emitter, "%s", line);
        }
    }
}
