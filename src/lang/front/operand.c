/* Using a parsed expression: as a value of some kind, as a target, or for its effects alone. */
#include "lang/front/parser.h"

#include "lang/front/operator.h"

hst_operand hst_operand_flush(hst_parser *p, hst_operand operand)
{
    if (!operand.stored)
        return operand;
    const hst_span span = operand.span;
    const hst_ir_expr *target = operand.expr;
    const char *name = target->variable->name;
    const hst_ir_expr *value = operand.stored;
    if (operand.yields_old) {
        const hst_ir_expr *old = hst_build_load(p, span, hst_build_copy(p, span, target, NULL));
        operand.expr = hst_emit_temporary(p, span, name, "_old", old);
    } else {
        operand.expr = hst_emit_temporary(p, span, name, "_new", value);
        value = hst_build_load(p, span, hst_build_copy(p, span, operand.expr, NULL));
    }
    hst_emit_assign(p, span.first, target, value);
    operand.stored = NULL;
    return operand;
}

const hst_ir_expr *hst_operand_value(hst_parser *p, hst_operand operand)
{
    const hst_ir_expr *expr = hst_operand_flush(p, operand).expr;
    if (!expr)
        hst_refuse(p->front, operand.span.first, "'%s' has no value",
                   hst_span_text(p->front, operand.span));
    if (expr->type->kind == HST_IR_ARRAY)
        hst_refuse(p->front, operand.span.first,
                   "'%s' is an array, and Stage C has no pointers for it to decay to; index it, "
                   "or pass it to a helper that takes an array",
                   hst_span_text(p->front, operand.span));
    if (!hst_is_place(expr))
        return expr;
    const hst_span span = {operand.span.first, operand.span.first, operand.span.last};
    return hst_build_load(p, span, expr);
}

const hst_ir_expr *hst_operand_scalar(hst_parser *p, hst_operand operand)
{
    const hst_ir_expr *value = hst_operand_value(p, operand);
    if (!hst_is_scalar(value->type))
        hst_refuse(p->front, operand.span.first,
                   "a number is needed here, and '%s' is a '%s'; use its members",
                   hst_span_text(p->front, operand.span), hst_type_text(p, value->type));
    return value;
}

const hst_ir_expr *hst_operand_integer(hst_parser *p, hst_operand operand, const char *what)
{
    const hst_ir_expr *value = hst_operand_scalar(p, operand);
    if (!hst_is_integer(value->type))
        hst_refuse(p->front, operand.span.first,
                   "%s must be an integer, and this is a '%s'; convert it with (int)", what,
                   hst_type_text(p, value->type));
    return hst_build_convert(p, operand.span, value, hst_dtype_promoted(value->type->dtype));
}

const hst_ir_expr *hst_operand_as(hst_parser *p, hst_operand operand, const hst_ir_type *type)
{
    const hst_ir_expr *value = hst_operand_value(p, operand);
    if (hst_is_scalar(type) && hst_is_scalar(value->type))
        return hst_build_convert(p, operand.span, value, type->dtype);
    if (value->type != type)
        hst_refuse(p->front, operand.span.first, "cannot convert '%s' to '%s'",
                   hst_type_text(p, value->type), hst_type_text(p, type));
    return value;
}

const hst_ir_expr *hst_operand_condition(hst_parser *p, hst_operand operand)
{
    return hst_build_convert(p, operand.span, hst_operand_scalar(p, operand), HST_BOOL);
}

/* A place that is only named is not read, but its indices are evaluated. */
static void discard(hst_parser *p, hst_span span, const hst_ir_expr *expr)
{
    if (expr->op == HST_IR_INDEX && expr->type->rank == 0 && hst_has_checks(expr))
        expr = hst_build_load(p, span, expr);
    for (int i = 0; hst_is_place(expr) && i < expr->operand_count; i++)
        discard(p, span, expr->operands[i]);
    if (!hst_is_place(expr) && hst_has_checks(expr))
        hst_emit(p, span.first, (hst_ir_stmt){HST_IR_EVALUATE, .value = expr});
}

void hst_operand_discard(hst_parser *p, hst_operand operand)
{
    if (operand.stored)
        hst_emit_assign(p, operand.span.first, operand.expr, operand.stored);
    else if (operand.call)
        operand.call->variable = NULL;
    else if (operand.expr)
        discard(p, operand.span, operand.expr);
}

const hst_ir_expr *hst_operand_target(hst_parser *p, hst_operand operand, const hst_token *token)
{
    const hst_span span = operand.span;
    if (!operand.is_assignable)
        hst_refuse(p->front, span.first,
                   "'%s' cannot change '%s', which is not a variable, an "
                   "element or a member",
                   token->name->text, hst_span_text(p->front, span));
    if (operand.expr->type->kind == HST_IR_ARRAY)
        hst_refuse(p->front, span.first, "'%s' is an array; write its elements one by one",
                   hst_span_text(p->front, span));
    hst_check_write(p, span.first, hst_variable_of(operand.expr->variable));
    return operand.expr;
}

const hst_ir_expr *hst_operands_combine(hst_parser *p, hst_span span, hst_ir_op op,
                                        const hst_ir_expr *left, const hst_ir_expr *right)
{
    const bool takes_floats = hst_op_is_comparison(op) || op == HST_IR_ADD ||
                              op == HST_IR_SUBTRACT || op == HST_IR_MULTIPLY || op == HST_IR_DIVIDE;
    if (!takes_floats && (!hst_is_integer(left->type) || !hst_is_integer(right->type)))
        hst_refuse(p->front, span.at, "'%s' needs integers, and has '%s' and '%s'%s",
                   span.at->name->text, hst_type_text(p, left->type), hst_type_text(p, right->type),
                   op == HST_IR_REMAINDER ? "; call fmod"
                   : op == HST_IR_BIT_XOR ? "; for a power, call pow"
                                          : "");
    return hst_build_binary(p, span, op, left, right);
}
