/* What is known of <math.h> and of the random numbers. docs/verify.md lists these facts.
 *
 * Devices differ in their last bits, and a compiler may fold one call and not another, so a call
 * that is not exact everywhere gives a new unknown each time. */
#include "prove/machine.h"

/* 1, and eight units in a float's last place. */
static const double nearly_one = 1 + 0x1p-20;

static hst_term *real(hst_terms *terms, const hst_term *like, double value)
{
    return hst_term_constant(terms, like->dtype, (hst_ir_value){.f = value});
}

static hst_term *at_least(hst_terms *terms, hst_term *a, double least)
{
    return hst_term_at_most(terms, real(terms, a, least), a);
}

static hst_term *between(hst_terms *terms, hst_term *a, double least, double greatest)
{
    hst_term *from = at_least(terms, a, least);
    return hst_term_and(terms, from, hst_term_at_most(terms, a, real(terms, a, greatest)));
}

static hst_term *is_nan(hst_terms *terms, hst_term *a)
{
    return hst_term_unary(terms, HST_TERM_IS_NAN, a);
}

static hst_term *size_of(hst_terms *terms, hst_term *a)
{
    return hst_term_unary(terms, HST_TERM_ABS, a);
}

static void given(hst_machine *machine, hst_term *result, hst_term *premise, hst_term *conclusion)
{
    hst_machine_define(machine, result, hst_term_implies(machine->terms, premise, conclusion));
}

/* The sign of a zero is left open. */
static void define_extreme(hst_machine *machine, hst_term *result, bool is_least, hst_term *a,
                           hst_term *b)
{
    hst_terms *terms = machine->terms;
    hst_term *wins = is_least ? hst_term_less(terms, a, b) : hst_term_less(terms, b, a);
    hst_term *chosen = hst_term_select(terms, hst_term_or(terms, wins, is_nan(terms, b)), a, b);
    hst_term *is_number = hst_term_not(terms, is_nan(terms, chosen));
    given(machine, result, is_number, hst_term_equal(terms, result, chosen));
}

static void define_root(hst_machine *machine, hst_term *result, hst_term *a)
{
    hst_terms *terms = machine->terms;
    hst_term *is_small = between(terms, a, 0, 1);
    given(machine, result, is_small, between(terms, result, 0, 1));
    hst_term *is_large = at_least(terms, a, 1);
    hst_term *from = at_least(terms, result, 1);
    given(machine, result, is_large, hst_term_and(terms, from, hst_term_at_most(terms, result, a)));
}

static void define_modulus(hst_machine *machine, hst_term *result, hst_term *a, hst_term *b)
{
    hst_terms *terms = machine->terms;
    hst_term *size = size_of(terms, b);
    hst_term *divides = hst_term_less(terms, real(terms, b, 0), size);
    hst_term *is_defined =
        hst_term_and(terms, divides, hst_term_unary(terms, HST_TERM_IS_FINITE, a));
    given(machine, result, is_defined, hst_term_less(terms, size_of(terms, result), size));
    hst_term *is_natural = hst_term_and(terms, is_defined, at_least(terms, a, 0));
    given(machine, result, is_natural, at_least(terms, result, 0));
}

static void define(hst_machine *machine, hst_term *result, hst_ir_builtin builtin, hst_term *a,
                   hst_term *b)
{
    hst_terms *terms = machine->terms;
    double edge = result->dtype == HST_F32 ? 0x1p-24 : 0x1p-33;
    hst_term *premise = NULL;
    switch (builtin) {
    case HST_IR_FMIN:
    case HST_IR_FMAX:
        define_extreme(machine, result, builtin == HST_IR_FMIN, a, b);
        break;
    case HST_IR_SQRT:
        define_root(machine, result, a);
        break;
    case HST_IR_FMOD:
        define_modulus(machine, result, a, b);
        break;
    case HST_IR_SIN:
    case HST_IR_COS:
    case HST_IR_TANH:
        premise = hst_term_unary(terms, HST_TERM_IS_FINITE, a);
        given(machine, result, premise, between(terms, result, -nearly_one, nearly_one));
        break;
    case HST_IR_EXP:
    case HST_IR_EXP2:
        premise = hst_term_not(terms, is_nan(terms, a));
        given(machine, result, premise, at_least(terms, result, 0));
        break;
    case HST_IR_UNIFORM:
        hst_machine_define(machine, result, between(terms, result, edge, 1 - edge));
        break;
    case HST_IR_NORMAL:
        /* sqrt(-2 log 2^-33) is 6.77. */
        hst_machine_define(machine, result, between(terms, result, -7, 7));
        break;
    default:
        break;
    }
}

hst_term *hst_machine_builtin(hst_machine *machine, const hst_ir_expr *call, hst_term **operands)
{
    hst_terms *terms = machine->terms;
    hst_term *a = operands[0];
    hst_term *result = NULL;
    switch (call->builtin) {
    case HST_IR_FABS:
        return size_of(terms, a);
    case HST_IR_FLOOR:
    case HST_IR_CEIL:
    case HST_IR_TRUNC:
    case HST_IR_ROUND:
    case HST_IR_RINT:
        return hst_term_round(terms, call->builtin, a);
    case HST_IR_ISNAN:
        return is_nan(terms, a);
    case HST_IR_ISFINITE:
        return hst_term_unary(terms, HST_TERM_IS_FINITE, a);
    case HST_IR_ISINF:
        result = hst_term_unary(terms, HST_TERM_IS_FINITE, a);
        return hst_term_not(terms, hst_term_or(terms, result, is_nan(terms, a)));
    default:
        result = hst_term_variable(terms, call->type->dtype);
        define(machine, result, call->builtin, a, operands[1]);
        return result;
    }
}
