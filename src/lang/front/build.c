/* Making expressions of the IR: folding constants, and deciding which checks a node needs. */
#include "lang/front/parser.h"

#include "lang/arithmetic.h"
#include "lang/front/operator.h"

hst_ir_check *hst_check_create(hst_parser *p, hst_span span, hst_ir_check_kind kind)
{
    hst_check_site *site = hst_front_keep(p->front, sizeof *site);
    site->ir.kind = kind;
    site->ir.position = hst_token_site(span.at);
    site->span = span;
    return &site->ir;
}

static bool is_below(const hst_ir_expr *expr, uint64_t limit)
{
    /* A negative value is huge in `u`. */
    return expr && hst_is_constant(expr) && expr->value.u < limit;
}

static bool differs_from(const hst_ir_expr *expr, int64_t value)
{
    return expr && hst_is_constant(expr) && expr->value.i != value;
}

/* Whether it is unset is known only once the whole program has been read. */
static bool may_need_setting(const hst_ir_variable *variable)
{
    if (variable->storage == HST_IR_PARAMETER)
        return variable->type->rank > 0;
    return variable->storage == HST_IR_LOCAL && !variable->is_temporary;
}

static bool needs_check(const hst_ir_expr *node, hst_ir_check_kind *kind)
{
    const hst_ir_expr *a = node->operands[0];
    const hst_ir_expr *b = node->operands[1];
    if (!a)
        return false;
    switch (node->op) {
    case HST_IR_INDEX:
        *kind = HST_IR_CHECK_INDEX;
        return !is_below(b, hst_is_constant(a->type->extent) ? a->type->extent->value.u : 1);
    case HST_IR_LOAD:
        *kind = HST_IR_CHECK_UNSET;
        return may_need_setting(a->variable);
    case HST_IR_CONVERT:
        *kind = HST_IR_CHECK_CONVERSION;
        return !hst_is_integer(a->type) && hst_is_integer(node->type) &&
               node->type->dtype != HST_BOOL;
    case HST_IR_DIVIDE:
    case HST_IR_REMAINDER:
        *kind = HST_IR_CHECK_DIVISOR;
        return hst_is_integer(node->type) && !differs_from(b, 0);
    case HST_IR_SHIFT_LEFT:
    case HST_IR_SHIFT_RIGHT:
        *kind = HST_IR_CHECK_SHIFT;
        return !is_below(b, (uint64_t)hst_ir_bits(node->type->dtype));
    default:
        return false;
    }
}

static bool may_overflow(const hst_ir_expr *node)
{
    const hst_dtype dtype = node->type->dtype;
    if (!hst_ir_is_signed(dtype))
        return false;
    switch (node->op) {
    case HST_IR_NEGATE:
    case HST_IR_ABS:
    case HST_IR_ADD:
    case HST_IR_SUBTRACT:
    case HST_IR_MULTIPLY:
    case HST_IR_SHIFT_LEFT:
        return true;
    case HST_IR_DIVIDE:
    case HST_IR_REMAINDER:
        return !differs_from(node->operands[1], -1) &&
               !differs_from(node->operands[0], hst_ir_least(dtype));
    default:
        return false;
    }
}

/* NULL unless constants decide the node. One that would fail a check stays, as it may never run. */
static const hst_ir_expr *fold(hst_parser *p, hst_span span, const hst_ir_expr *node)
{
    const hst_ir_expr *first = node->operands[0];
    if (!first || !hst_is_constant(first))
        return NULL;
    if (node->op == HST_IR_SELECT)
        return node->operands[first->value.u ? 1 : 2];
    if (node->op == HST_IR_AND || node->op == HST_IR_OR)
        return first->value.u == (node->op == HST_IR_OR) ? first : node->operands[1];
    hst_ir_value values[3] = {{0}};
    for (int i = 0; i < node->operand_count; i++) {
        if (!hst_is_constant(node->operands[i]))
            return NULL;
        values[i] = node->operands[i]->value;
    }
    hst_ir_value result;
    if (hst_ir_apply(node, values, &result) != HST_IR_NO_FAULT)
        return NULL;
    return hst_build_constant(p, span, node->type->dtype, result);
}

const hst_ir_expr *hst_build(hst_parser *p, hst_span span, hst_ir_expr node)
{
    node.position = hst_token_site(span.at);
    node.height = 1;
    for (node.operand_count = 0; node.operand_count < 3; node.operand_count++) {
        const hst_ir_expr *operand = node.operands[node.operand_count];
        if (!operand)
            break;
        node.height = operand->height < node.height ? node.height : operand->height + 1;
    }
    if (node.height > HST_IR_MAX_HEIGHT)
        hst_refuse(p->front, span.at,
                   "this expression nests more than %d operations deep; split it into statements, "
                   "or write a loop",
                   HST_IR_MAX_HEIGHT);
    const hst_ir_expr *folded = fold(p, span, &node);
    if (folded)
        return folded;
    hst_ir_check_kind kind = HST_IR_CHECK_INDEX;
    node.check = needs_check(&node, &kind) ? hst_check_create(p, span, kind) : NULL;
    node.overflow = may_overflow(&node) ? hst_check_create(p, span, HST_IR_CHECK_OVERFLOW) : NULL;
    return memcpy(hst_front_keep(p->front, sizeof node), &node, sizeof node);
}

const hst_ir_expr *hst_build_constant(hst_parser *p, hst_span span, hst_dtype dtype,
                                      hst_ir_value value)
{
    hst_ir_expr *node = hst_front_keep(p->front, sizeof *node);
    *node = (hst_ir_expr){HST_IR_CONSTANT, hst_ir_scalar_type(dtype), hst_token_site(span.at),
                          .height = 1, .value = value};
    return node;
}

const hst_ir_expr *hst_build_integer(hst_parser *p, hst_span span, hst_dtype dtype, int64_t value)
{
    return hst_build_constant(p, span, dtype, (hst_ir_value){.i = value});
}

const hst_ir_expr *hst_build_variable(hst_parser *p, hst_span span, const hst_variable *variable)
{
    const hst_ir_variable *ir = &variable->ir;
    return hst_build(p, span, (hst_ir_expr){HST_IR_VARIABLE, ir->type, .variable = ir});
}

const hst_ir_expr *hst_build_index(hst_parser *p, hst_span span, const hst_ir_expr *array,
                                   const hst_ir_expr *index)
{
    return hst_build(p, span,
                     (hst_ir_expr){HST_IR_INDEX, array->type->element, .operands = {array, index},
                                   .variable = array->variable});
}

const hst_ir_expr *hst_build_member(hst_parser *p, hst_span span, const hst_ir_expr *place,
                                    const hst_ir_field *field)
{
    return hst_build(p, span,
                     (hst_ir_expr){HST_IR_MEMBER, field->type, .operands = {place},
                                   .variable = place->variable, .field = field});
}

const hst_ir_expr *hst_build_load(hst_parser *p, hst_span span, const hst_ir_expr *place)
{
    return hst_build_unary(p, span, HST_IR_LOAD, place);
}

const hst_ir_expr *hst_build_convert(hst_parser *p, hst_span span, const hst_ir_expr *value,
                                     hst_dtype dtype)
{
    if (value->type->dtype == dtype)
        return value;
    return hst_build(p, span,
                     (hst_ir_expr){HST_IR_CONVERT, hst_ir_scalar_type(dtype), .operands = {value}});
}

const hst_ir_expr *hst_build_unary(hst_parser *p, hst_span span, hst_ir_op op, const hst_ir_expr *a)
{
    return hst_build(p, span, (hst_ir_expr){op, a->type, .operands = {a}});
}

const hst_ir_expr *hst_build_binary(hst_parser *p, hst_span span, hst_ir_op op,
                                    const hst_ir_expr *a, const hst_ir_expr *b)
{
    hst_dtype left = hst_dtype_common(a->type->dtype, b->type->dtype);
    hst_dtype right = left;
    if (op == HST_IR_AND || op == HST_IR_OR) {
        left = right = HST_BOOL;
    } else if (hst_op_is_shift(op)) {
        left = hst_dtype_promoted(a->type->dtype);
        right = hst_dtype_promoted(b->type->dtype);
    }
    a = hst_build_convert(p, span, a, left);
    b = hst_build_convert(p, span, b, right);
    const hst_ir_type *type = hst_ir_scalar_type(hst_op_is_comparison(op) ? HST_BOOL : left);
    return hst_build(p, span, (hst_ir_expr){op, type, .operands = {a, b}});
}

const hst_ir_expr *hst_build_select(hst_parser *p, hst_span span, const hst_ir_expr *test,
                                    const hst_ir_expr *yes, const hst_ir_expr *no)
{
    return hst_build(p, span, (hst_ir_expr){HST_IR_SELECT, yes->type, .operands = {test, yes, no}});
}

const hst_ir_expr *hst_build_copy(hst_parser *p, hst_span span, const hst_ir_expr *expr,
                                  const hst_ir_expr *const *arguments)
{
    const hst_ir_variable *loaded = expr->op == HST_IR_LOAD ? expr->operands[0]->variable : NULL;
    if (arguments && loaded && loaded->storage == HST_IR_PARAMETER)
        return hst_build_copy(p, span, arguments[loaded->id], NULL);
    const hst_ir_check *check = expr->check ? expr->check : expr->overflow;
    hst_ir_expr node = *expr;
    for (int i = 0; i < expr->operand_count; i++)
        node.operands[i] = hst_build_copy(p, span, expr->operands[i], arguments);
    return hst_build(p, check ? ((const hst_check_site *)check)->span : span, node);
}

const hst_ir_expr *hst_build_unchecked(const hst_ir_expr *expr)
{
    hst_ir_expr *node = (hst_ir_expr *)expr;
    node->check = node->overflow = NULL;
    for (int i = 0; i < expr->operand_count; i++)
        hst_build_unchecked(expr->operands[i]);
    return expr;
}

bool hst_has_checks(const hst_ir_expr *expr)
{
    for (int i = 0; i < expr->operand_count; i++) {
        if (hst_has_checks(expr->operands[i]))
            return true;
    }
    return expr->overflow || (expr->check && expr->check->kind != HST_IR_CHECK_UNSET);
}

void hst_checks_assume(const hst_ir_expr *expr)
{
    if (expr->check)
        ((hst_ir_check *)expr->check)->is_assumed = true;
    if (expr->overflow)
        ((hst_ir_check *)expr->overflow)->is_assumed = true;
    for (int i = 0; i < expr->operand_count; i++)
        hst_checks_assume(expr->operands[i]);
}
