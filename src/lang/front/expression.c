/* The grammar of expressions, from the comma down to the binary operators. */
#include "lang/front/parser.h"

#include "lang/front/operator.h"

/* An operand that is evaluated only sometimes. */
typedef struct branch {
    hst_block effects;
    const hst_ir_expr *value; /* NULL if void */
    hst_span span;
} branch;

static hst_operand joined(const hst_parser *p, hst_operand first, const hst_token *at)
{
    return (hst_operand){.span = hst_span_from(p, first.span.first, at),
                         .first_access = first.first_access};
}

/* Ends the block that was opened for the branch. */
static branch close_branch(hst_parser *p, hst_block outer, hst_operand operand)
{
    branch result = {.span = operand.span};
    if (operand.expr)
        result.value = hst_operand_value(p, operand);
    result.effects = hst_block_close(p, outer);
    return result;
}

static const hst_ir_stmt *run_branch(hst_parser *p, branch taken, const hst_variable *result)
{
    const hst_block outer = hst_block_open(p);
    hst_block_append(p, taken.effects);
    if (result)
        hst_emit_assign(p, taken.span.first, hst_build_variable(p, taken.span, result),
                        taken.value);
    else
        hst_operand_discard(p, (hst_operand){.expr = taken.value, .span = taken.span});
    return hst_block_close(p, outer).first;
}

/* The effects of the right side of && or || happen only if the left side does not decide. */
static const hst_ir_expr *lower_lazy(hst_parser *p, hst_span span, hst_ir_op op,
                                     const hst_ir_expr *left, branch right)
{
    if (!right.effects.first)
        return hst_build_binary(p, span, op, left, right.value);
    const hst_ir_expr *place =
        hst_emit_temporary(p, span, op == HST_IR_AND ? "both" : "either", "", left);
    const hst_variable *result = hst_variable_of(place->variable);
    const hst_ir_expr *test = hst_build_load(p, span, hst_build_variable(p, span, result));
    if (op == HST_IR_OR)
        test = hst_build_unary(p, span, HST_IR_NOT, test);
    hst_emit(p, span.at,
             (hst_ir_stmt){HST_IR_IF, .value = test, .body = run_branch(p, right, result)});
    return hst_build_load(p, span, place);
}

static hst_operand parse_lazy(hst_parser *p, hst_operand left, hst_operator found)
{
    const hst_ir_expr *test = hst_operand_condition(p, left);
    const hst_token *token = hst_take(p);
    const hst_block outer = hst_block_open(p);
    const hst_operand operand = hst_parse_binary(p, found.precedence + 1);
    branch right = {.value = hst_operand_condition(p, operand), .span = operand.span};
    right.effects = hst_block_close(p, outer);
    hst_operand result = joined(p, left, token);
    result.expr = lower_lazy(p, result.span, found.op, test, right);
    result.is_truth = true;
    return result;
}

static hst_operand parse_eager(hst_parser *p, hst_operand left, hst_operator found)
{
    const hst_ir_expr *a = hst_operand_scalar(p, left);
    const hst_token *token = hst_take(p);
    const hst_operand right = hst_parse_binary(p, found.precedence + 1);
    const hst_ir_expr *b = hst_operand_scalar(p, right);
    hst_access_check(p, left.first_access, right.first_access);
    hst_operand result = joined(p, left, token);
    result.expr = hst_operands_combine(p, result.span, found.op, a, b);
    result.is_truth = hst_op_is_comparison(found.op);
    return result;
}

/* binary: unary (operator unary)* */
hst_operand hst_parse_binary(hst_parser *p, int least_precedence)
{
    hst_operand left = hst_parse_unary(p);
    for (hst_operator found;
         (found = hst_operator_find(p->token)).precedence >= least_precedence;) {
        const bool is_lazy = found.op == HST_IR_AND || found.op == HST_IR_OR;
        /* An operator within another's right side is a level of nesting, even without brackets. */
        if (least_precedence > 1)
            hst_front_enter(p->front, p->token);
        left = is_lazy ? parse_lazy(p, left, found) : parse_eager(p, left, found);
        if (least_precedence > 1)
            hst_front_leave(p->front);
    }
    return left;
}

static const hst_ir_expr *lower_choice(hst_parser *p, hst_span span, const hst_ir_expr *test,
                                       branch yes, branch no)
{
    const hst_ir_type *type = yes.value && no.value ? yes.value->type : NULL;
    if (type && hst_is_scalar(type) && hst_is_scalar(no.value->type)) {
        type = hst_ir_scalar_type(hst_dtype_common(type->dtype, no.value->type->dtype));
        yes.value = hst_build_convert(p, yes.span, yes.value, type->dtype);
        no.value = hst_build_convert(p, no.span, no.value, type->dtype);
        if (!yes.effects.first && !no.effects.first)
            return hst_build_select(p, span, test, yes.value, no.value);
    } else if (type && type != no.value->type) {
        hst_refuse(p->front, span.at, "the two sides of '?:' have different types, '%s' and '%s'",
                   hst_type_text(p, type), hst_type_text(p, no.value->type));
    }
    const hst_variable *result = type ? hst_temporary_create(p, span.at, "chosen", "", type) : NULL;
    if (result)
        hst_emit(p, span.at,
                 (hst_ir_stmt){HST_IR_DECLARE, .variable = &result->ir, .is_zeroed = true});
    hst_ir_stmt *choice = hst_emit(p, span.at, (hst_ir_stmt){HST_IR_IF, .value = test});
    choice->body = run_branch(p, yes, result);
    choice->otherwise = run_branch(p, no, result);
    return result ? hst_build_variable(p, span, result) : NULL;
}

static hst_operand parse_conditional(hst_parser *p);

static hst_operand parse_choice(hst_parser *p, hst_operand first)
{
    const hst_ir_expr *test = hst_operand_condition(p, first);
    const hst_token *token = hst_take(p);
    hst_front_enter(p->front, token);
    hst_block outer = hst_block_open(p);
    const branch yes = close_branch(p, outer, hst_parse_expression(p));
    hst_expect_closing(p, ":", token);
    outer = hst_block_open(p);
    const branch no = close_branch(p, outer, parse_conditional(p));
    hst_front_leave(p->front);
    hst_operand result = joined(p, first, token);
    result.expr = lower_choice(p, result.span, test, yes, no);
    return result;
}

/* conditional: binary ("?" expression ":" conditional)? */
static hst_operand parse_conditional(hst_parser *p)
{
    const hst_operand first = hst_parse_binary(p, 1);
    return hst_at(p, "?") ? parse_choice(p, first) : first;
}

static hst_operand parse_store(hst_parser *p, hst_operand left, hst_operator compound)
{
    const hst_token *token = hst_take(p);
    const hst_ir_expr *target = hst_operand_target(p, left, token);
    const bool is_variable = target->op == HST_IR_VARIABLE;
    /* The store is sequenced after the right side, so a helper there may write the same array. */
    const bool is_element = !is_variable && p->access_count > left.first_access &&
                            &p->accesses[p->access_count - 1].variable->ir == target->variable &&
                            !p->accesses[p->access_count - 1].is_write;
    p->access_count -= is_element;
    const size_t last_write = p->last_write;
    hst_front_enter(p->front, token);
    const hst_operand right = hst_parse_assignment(p);
    hst_front_leave(p->front);
    hst_operand result = joined(p, left, token);
    result.expr = target;
    if (compound.precedence) {
        const hst_ir_expr *b = hst_operand_scalar(p, right);
        left.expr = hst_build_copy(p, left.span, target, NULL);
        const hst_ir_expr *sum =
            hst_operands_combine(p, result.span, compound.op, hst_operand_scalar(p, left), b);
        result.stored = hst_build_convert(p, result.span, sum, target->type->dtype);
    } else {
        result.stored = hst_operand_as(p, right, target->type);
    }
    if (!is_variable || p->last_write != last_write)
        hst_access_check(p, left.first_access, right.first_access);
    hst_access_note(p, left.span.first, hst_variable_of(target->variable), true);
    if (!hst_is_scalar(target->variable->type))
        hst_access_note_part(p, &(hst_operand){target, .span = left.span}, false);
    return result;
}

/* assignment: conditional (("=" | compound-operator) assignment)? */
hst_operand hst_parse_assignment(hst_parser *p)
{
    const hst_operand left = parse_conditional(p);
    const hst_operator compound = hst_operator_find_compound(p->token);
    return compound.precedence || hst_at(p, "=") ? parse_store(p, left, compound) : left;
}

/* expression: assignment ("," assignment)* */
hst_operand hst_parse_expression(hst_parser *p)
{
    hst_operand left = hst_parse_assignment(p);
    while (hst_at(p, ",")) {
        hst_operand_discard(p, left);
        hst_take(p);
        hst_operand right = hst_parse_assignment(p);
        right.span.first = left.span.first;
        right.first_access = left.first_access;
        right.is_assignable = false;
        left = right;
    }
    return left;
}

const hst_ir_expr *hst_parse_pure_integer(hst_parser *p, const char *what)
{
    const hst_token *first = p->token;
    const bool wanted_constant = p->wants_constant;
    const hst_block outer = hst_block_open(p);
    p->wants_constant = true;
    const hst_ir_expr *value = hst_operand_integer(p, parse_conditional(p), what);
    p->wants_constant = wanted_constant;
    if (hst_block_close(p, outer).first)
        hst_refuse(p->front, first, "%s cannot call a helper or change a variable; use a macro",
                   what);
    return value;
}

const hst_ir_expr *hst_parse_constant(hst_parser *p, const char *what)
{
    const hst_token *first = p->token;
    const hst_ir_expr *value = hst_parse_pure_integer(p, what);
    if (!hst_is_constant(value))
        hst_refuse(p->front, first, "%s must be a constant, without overflow or division by zero",
                   what);
    return value;
}
