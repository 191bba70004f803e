/* What is the same in every step of a path, such as exp(-kappa * dt), is worked out at its start.
 * A C compiler does not move a call of a vector function out of a loop.
 *
 * Such an expression has no check, not even a proved one, so it may be worked out whether or not
 * the step would reach it. */
#include "lang/emit/writer.h"

#include <stdlib.h>

typedef struct search {
    hst_emitter *emitter;
    hst_hoisted *hoisted;
    const hst_ir_type *real;
    bool *is_invariant; /* by variable id */
} search;

static bool is_invariant(const search *in, const hst_ir_expr *expr)
{
    if (expr->check || expr->overflow)
        return false;
    if (expr->op == HST_IR_LOAD) {
        const hst_ir_variable *variable = hst_loaded_variable(expr);
        return variable && variable->storage != HST_IR_TABLE && in->is_invariant[variable->id];
    }
    for (int i = 0; i < expr->operand_count; i++)
        if (!is_invariant(in, expr->operands[i]))
            return false;
    return expr->op > HST_IR_MEMBER;
}

static void search_expression(search *in, const hst_ir_expr *expr)
{
    hst_hoisted *hoisted = in->hoisted;
    if (!expr || expr->op == HST_IR_LOAD || expr->op == HST_IR_CONSTANT ||
        hoisted->count == HST_MAX_HOISTED)
        return;
    if (expr->type != in->real || !is_invariant(in, expr)) {
        for (int i = 0; i < expr->operand_count; i++)
            search_expression(in, expr->operands[i]);
        return;
    }
    const char *place =
        hst_spell(in->emitter->writer, "hst_values[%d]", hoisted->first + hoisted->count);
    hst_line(in->emitter, "%s%s = %s;", hst_spell_twin_assignment(in->emitter, place, "=", expr),
             place, hst_emit_value(in->emitter, expr));
    hoisted->exprs[hoisted->count++] = expr;
}

static void declare_if_invariant(search *in, const hst_ir_stmt *stmt)
{
    hst_writer *writer = in->emitter->writer;
    const hst_ir_variable *variable = stmt->variable;
    if (variable->is_assigned || variable->type->kind != HST_IR_SCALAR || !stmt->value ||
        !is_invariant(in, stmt->value))
        return;
    in->is_invariant[variable->id] = true;
    hst_line(in->emitter, "const %s = %s%s;",
             hst_spell_declaration(writer, variable->type, hst_spell_variable(writer, variable)),
             hst_emit_value(in->emitter, stmt->value),
             hst_spell_twin_declarator(in->emitter, variable, stmt->value));
}

static void search_block(search *in, const hst_ir_stmt *block)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        search_block(in, stmt->init);
        search_block(in, stmt->head);
        search_expression(in, stmt->value);
        if (stmt->kind == HST_IR_DECLARE)
            declare_if_invariant(in, stmt);
        for (int i = 0; stmt->kind == HST_IR_CALL && i < stmt->callee->parameter_count; i++)
            search_expression(in, stmt->arguments[i]);
        search_block(in, stmt->body);
        search_block(in, stmt->otherwise);
        for (const hst_ir_case *label = stmt->cases; label; label = label->next)
            search_block(in, label->body);
    }
}

void hst_emit_hoisted(hst_emitter *emitter, hst_hoisted *hoisted)
{
    const hst_ir_function *step = emitter->function;
    search in = {emitter, hoisted, step->variables[HST_IR_TIME]->type,
                 calloc((size_t)step->variable_count, sizeof(bool))};
    emitter->writer->lacks_memory |= !in.is_invariant;
    if (!in.is_invariant)
        return;
    for (int id = HST_IR_TIME_STEP; id < step->parameter_count; id++)
        in.is_invariant[id] = !step->variables[id]->is_assigned;
    search_block(&in, step->body);
    free(in.is_invariant);
}

const char *hst_spell_hoisted(hst_emitter *emitter, const hst_ir_expr *expr)
{
    const hst_hoisted *hoisted = emitter->hoisted;
    for (int i = 0; hoisted && i < hoisted->count; i++)
        if (hoisted->exprs[i] == expr)
            return hst_spell(emitter->writer, "hst_values[%d]", hoisted->first + i);
    return NULL;
}
