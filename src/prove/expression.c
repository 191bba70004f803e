/* Symbolic values of expressions, and the condition of each check. */
#include "prove/machine.h"

static hst_term *differs(hst_terms *terms, hst_term *a, hst_wide value)
{
    return hst_term_not(terms, hst_term_equal(terms, a, hst_term_number(terms, a->dtype, value)));
}

static hst_term *is_natural(hst_terms *terms, hst_term *a)
{
    return hst_term_at_most(terms, hst_term_number(terms, a->dtype, 0), a);
}

/* least - 1 < a < greatest + 1. The upper end is a power of two. The lower rounds to `least` where
 * no float lies between them. */
static hst_term *truncation_fits(hst_terms *terms, hst_term *a, hst_dtype to)
{
    hst_term *least = hst_term_number(terms, a->dtype, hst_ir_least(to));
    hst_term *below = hst_term_number(terms, a->dtype, (hst_wide)hst_ir_least(to) - 1);
    hst_term *above = hst_term_number(terms, a->dtype, (hst_wide)hst_ir_greatest(to) + 1);
    hst_term *from =
        below == least ? hst_term_at_most(terms, least, a) : hst_term_less(terms, below, a);
    return hst_term_and(terms, from, hst_term_less(terms, a, above));
}

static hst_term *unary(hst_machine *machine, const hst_ir_expr *expr, hst_term *a)
{
    hst_terms *terms = machine->terms;
    hst_dtype dtype = expr->type->dtype;
    if (expr->op == HST_IR_NOT)
        return hst_term_not(terms, a);
    if (expr->op == HST_IR_CONVERT) {
        if (expr->check)
            hst_machine_check(machine, expr->check, truncation_fits(terms, a, dtype));
        return hst_term_convert(terms, dtype, a);
    }
    if (hst_ir_is_float(dtype))
        return hst_term_unary(terms, HST_TERM_NEGATE, a);
    if (expr->op == HST_IR_COMPLEMENT) {
        hst_wide ones = hst_ir_is_signed(dtype) ? -1 : (hst_wide)hst_ir_greatest(dtype);
        return hst_term_binary(terms, HST_TERM_SUBTRACT, hst_term_number(terms, dtype, ones), a);
    }
    hst_machine_check(machine, expr->overflow, differs(terms, a, hst_ir_least(dtype)));
    hst_term *negated =
        hst_term_binary(terms, HST_TERM_SUBTRACT, hst_term_number(terms, dtype, 0), a);
    if (expr->op == HST_IR_NEGATE)
        return negated;
    hst_term *size = hst_term_select(terms, is_natural(terms, a), a, negated);
    return hst_term_narrow(terms, size, 0, size->greatest);
}

static hst_term *divide(hst_machine *machine, const hst_ir_expr *expr, hst_term *a, hst_term *b)
{
    hst_terms *terms = machine->terms;
    if (expr->check)
        hst_machine_check(machine, expr->check, differs(terms, b, 0));
    if (expr->overflow) {
        hst_term *dividend = differs(terms, a, hst_ir_least(a->dtype));
        hst_machine_check(machine, expr->overflow,
                          hst_term_or(terms, dividend, differs(terms, b, -1)));
    }
    return hst_term_binary(terms, expr->op == HST_IR_DIVIDE ? HST_TERM_DIVIDE : HST_TERM_REMAINDER,
                           a, b);
}

static hst_term *shift(hst_machine *machine, const hst_ir_expr *expr, hst_term *a, hst_term *count)
{
    hst_terms *terms = machine->terms;
    if (count->dtype == HST_BOOL)
        count = hst_term_convert(terms, HST_I32, count);
    hst_term *bits = hst_term_number(terms, count->dtype, hst_ir_bits(a->dtype));
    hst_term *below = hst_term_less(terms, count, bits);
    hst_machine_check(machine, expr->check, hst_term_and(terms, is_natural(terms, count), below));
    hst_term_op op = expr->op == HST_IR_SHIFT_LEFT ? HST_TERM_SHIFT_LEFT : HST_TERM_SHIFT_RIGHT;
    hst_term *result = hst_term_binary(terms, op, a, hst_term_convert(terms, a->dtype, count));
    if (expr->overflow) {
        hst_term *fits = hst_term_fits(terms, result);
        hst_machine_check(machine, expr->overflow, hst_term_and(terms, is_natural(terms, a), fits));
    }
    return result;
}

static hst_term *compare(hst_machine *machine, hst_ir_op op, hst_term *a, hst_term *b)
{
    hst_terms *terms = machine->terms;
    if (hst_term_is_integer(a)) {
        HST_PUSH(terms->region, machine->compared, a);
        HST_PUSH(terms->region, machine->compared, b);
    }
    switch (op) {
    case HST_IR_EQUAL:
        return hst_term_equal(terms, a, b);
    case HST_IR_NOT_EQUAL:
        return hst_term_not(terms, hst_term_equal(terms, a, b));
    case HST_IR_LESS:
        return hst_term_less(terms, a, b);
    case HST_IR_LESS_EQUAL:
        return hst_term_at_most(terms, a, b);
    case HST_IR_GREATER:
        return hst_term_less(terms, b, a);
    default:
        return hst_term_at_most(terms, b, a);
    }
}

static hst_term *binary(hst_machine *machine, const hst_ir_expr *expr, hst_term *a, hst_term *b)
{
    static const hst_term_op plain[] = {
        [HST_IR_ADD] = HST_TERM_ADD,           [HST_IR_SUBTRACT] = HST_TERM_SUBTRACT,
        [HST_IR_MULTIPLY] = HST_TERM_MULTIPLY, [HST_IR_BIT_AND] = HST_TERM_BIT_AND,
        [HST_IR_BIT_OR] = HST_TERM_BIT_OR,     [HST_IR_BIT_XOR] = HST_TERM_BIT_XOR,
    };
    if (expr->op == HST_IR_DIVIDE || expr->op == HST_IR_REMAINDER)
        return divide(machine, expr, a, b);
    if (expr->op == HST_IR_SHIFT_LEFT || expr->op == HST_IR_SHIFT_RIGHT)
        return shift(machine, expr, a, b);
    if (expr->op > HST_IR_BIT_XOR)
        return compare(machine, expr->op, a, b);
    hst_term *result = hst_term_binary(machine->terms, plain[expr->op], a, b);
    if (expr->overflow)
        hst_machine_check(machine, expr->overflow, hst_term_fits(machine->terms, result));
    return result;
}

/* An operand that C evaluates only where `condition` holds. */
static hst_term *evaluate_if(hst_machine *machine, hst_term *condition, const hst_ir_expr *expr)
{
    if (hst_term_is(condition, false))
        return hst_term_number(machine->terms, expr->type->dtype, 0);
    hst_term *path = machine->state.path;
    machine->state.path = hst_term_and(machine->terms, path, condition);
    hst_term *value = hst_machine_evaluate(machine, expr);
    machine->state.path = path;
    return value;
}

static hst_term *lazy(hst_machine *machine, const hst_ir_expr *expr)
{
    hst_terms *terms = machine->terms;
    hst_term *first = hst_machine_evaluate(machine, expr->operands[0]);
    hst_term *otherwise = hst_term_not(terms, first);
    if (expr->op == HST_IR_OR)
        return hst_term_or(terms, first, evaluate_if(machine, otherwise, expr->operands[1]));
    hst_term *second = evaluate_if(machine, first, expr->operands[1]);
    if (expr->op == HST_IR_AND)
        return hst_term_and(terms, first, second);
    return hst_term_select(terms, first, second,
                           evaluate_if(machine, otherwise, expr->operands[2]));
}

hst_term *hst_machine_evaluate(hst_machine *machine, const hst_ir_expr *expr)
{
    machine->steps++;
    if (expr->op == HST_IR_CONSTANT)
        return hst_term_constant(machine->terms, expr->type->dtype, expr->value);
    if (expr->op == HST_IR_LOAD)
        return hst_location_load(machine, expr);
    if (expr->op == HST_IR_AND || expr->op == HST_IR_OR || expr->op == HST_IR_SELECT)
        return lazy(machine, expr);
    hst_term *first = hst_machine_evaluate(machine, expr->operands[0]);
    hst_term *operands[3] = {first, first, first};
    for (int i = 1; i < expr->operand_count; i++)
        operands[i] = hst_machine_evaluate(machine, expr->operands[i]);
    if (expr->op == HST_IR_BUILTIN)
        return hst_machine_builtin(machine, expr, operands);
    return expr->operand_count == 1 ? unary(machine, expr, first)
                                    : binary(machine, expr, first, operands[1]);
}
