#include "prove/arithmetic.h"

/* Past any type's range, and small enough to add to. */
static const hst_wide huge = (hst_wide)1 << 100;

typedef struct range {
    hst_wide least;
    hst_wide greatest;
} range;

static hst_wide magnitude(const hst_term *a)
{
    return hst_wide_max(-a->least, a->greatest);
}

static hst_wide product(hst_wide a, hst_wide b)
{
    /* Each is at most 2^64 in size. */
    bool is_large = (a > huge >> 50 || a < -(huge >> 50)) && (b > huge >> 50 || b < -(huge >> 50));
    if (is_large)
        return (a < 0) == (b < 0) ? huge : -huge;
    return a * b;
}

static range span(hst_wide a, hst_wide b, hst_wide c, hst_wide d)
{
    return (range){hst_wide_min(hst_wide_min(a, b), hst_wide_min(c, d)),
                   hst_wide_max(hst_wide_max(a, b), hst_wide_max(c, d))};
}

static range product_range(const hst_term *a, hst_wide least, hst_wide greatest)
{
    return span(product(a->least, least), product(a->least, greatest), product(a->greatest, least),
                product(a->greatest, greatest));
}

static range quotient_range(const hst_term *a, const hst_term *b)
{
    if (b->least > 0 || b->greatest < 0)
        return span(a->least / b->least, a->least / b->greatest, a->greatest / b->least,
                    a->greatest / b->greatest);
    return (range){a->least >= 0 && b->least >= 0 ? 0 : -magnitude(a), magnitude(a)};
}

static range remainder_range(const hst_term *a, const hst_term *b)
{
    if (a->least == a->greatest && b->least == b->greatest && b->least != 0)
        return (range){a->least % b->least, a->least % b->least};
    hst_wide most = hst_wide_max(magnitude(b) - 1, 0);
    return (range){hst_wide_min(0, hst_wide_max(a->least, -most)),
                   hst_wide_max(0, hst_wide_min(a->greatest, most))};
}

static range shift_range(hst_term_op op, const hst_term *a, const hst_term *b)
{
    int top = hst_ir_bits(a->dtype) - 1;
    int fewest = (int)hst_wide_min(hst_wide_max(b->least, 0), top);
    int most = (int)hst_wide_min(hst_wide_max(b->greatest, 0), top);
    if (op == HST_TERM_SHIFT_LEFT)
        return product_range(a, (hst_wide)1 << fewest, (hst_wide)1 << most);
    return span(a->least >> fewest, a->least >> most, a->greatest >> fewest, a->greatest >> most);
}

static range bitwise_range(hst_term_op op, const hst_term *a, const hst_term *b)
{
    if (a->least == a->greatest && b->least == b->greatest) {
        hst_wide value = op == HST_TERM_BIT_AND  ? a->least & b->least
                         : op == HST_TERM_BIT_OR ? a->least | b->least
                                                 : a->least ^ b->least;
        return (range){value, value};
    }
    if (op == HST_TERM_BIT_AND && (a->least >= 0 || b->least >= 0))
        return (range){0, hst_wide_min(a->least >= 0 ? a->greatest : huge,
                                       b->least >= 0 ? b->greatest : huge)};
    if (a->least < 0 || b->least < 0)
        return (range){hst_ir_least(a->dtype), hst_ir_greatest(a->dtype)};
    hst_wide ones = 0;
    while (ones < a->greatest || ones < b->greatest)
        ones = 2 * ones + 1;
    return (range){op == HST_TERM_BIT_OR ? hst_wide_max(a->least, b->least) : 0, ones};
}

/* Of the mathematical result, where the operation is defined. */
static range result_range(hst_term_op op, const hst_term *a, const hst_term *b)
{
    switch (op) {
    case HST_TERM_ADD:
        return (range){a->least + b->least, a->greatest + b->greatest};
    case HST_TERM_SUBTRACT:
        return (range){a->least - b->greatest, a->greatest - b->least};
    case HST_TERM_MULTIPLY:
        if (a == b)
            return (range){0, product(magnitude(a), magnitude(a))};
        return product_range(a, b->least, b->greatest);
    case HST_TERM_DIVIDE:
        return quotient_range(a, b);
    case HST_TERM_REMAINDER:
        return remainder_range(a, b);
    case HST_TERM_SHIFT_LEFT:
    case HST_TERM_SHIFT_RIGHT:
        return shift_range(op, a, b);
    default:
        return bitwise_range(op, a, b);
    }
}

/* Whether the operation is defined for all its operands' values, overflow of its result apart. */
static bool is_always_defined(hst_term_op op, const hst_term *a, const hst_term *b)
{
    if (op == HST_TERM_DIVIDE || op == HST_TERM_REMAINDER)
        return b->least > 0 || b->greatest < -1;
    if (op == HST_TERM_SHIFT_LEFT && a->least < 0)
        return false;
    if (op == HST_TERM_SHIFT_LEFT || op == HST_TERM_SHIFT_RIGHT)
        return b->least >= 0 && b->greatest < hst_ir_bits(a->dtype);
    return true;
}

static hst_term *finish(hst_terms *terms, hst_term node, range result, bool wraps)
{
    node.is_exact = result.least >= node.least && result.greatest <= node.greatest;
    if (node.is_exact && node.is_total && result.least == result.greatest)
        return hst_term_number(terms, node.dtype, result.least);
    node.is_total = node.is_total && (node.is_exact || wraps);
    bool overlaps = result.least <= node.greatest && result.greatest >= node.least;
    if (node.is_exact || (!wraps && overlaps)) {
        node.least = hst_wide_max(node.least, result.least);
        node.greatest = hst_wide_min(node.greatest, result.greatest);
    }
    return hst_term_intern(terms, node);
}

static hst_term *fold_unsigned(hst_terms *terms, hst_term_op op, const hst_term *a,
                               const hst_term *b)
{
    uint64_t value = op == HST_TERM_ADD        ? a->value.u + b->value.u
                     : op == HST_TERM_SUBTRACT ? a->value.u - b->value.u
                                               : a->value.u * b->value.u;
    return hst_term_number(terms, a->dtype, value & hst_ir_greatest(a->dtype));
}

hst_term *hst_term_binary(hst_terms *terms, hst_term_op op, hst_term *a, hst_term *b)
{
    hst_term node = hst_term_node(op, a->dtype, a, b, NULL);
    if (hst_ir_is_float(a->dtype))
        return hst_term_intern(terms, node);
    if (((op == HST_TERM_ADD || op == HST_TERM_SUBTRACT) && hst_term_is(b, 0)) ||
        ((op == HST_TERM_MULTIPLY || op == HST_TERM_DIVIDE) && hst_term_is(b, 1)))
        return a;
    if ((op == HST_TERM_ADD && hst_term_is(a, 0)) || (op == HST_TERM_MULTIPLY && hst_term_is(a, 1)))
        return b;
    bool wraps = !hst_ir_is_signed(a->dtype);
    if (wraps && op <= HST_TERM_MULTIPLY && a->op == HST_TERM_CONSTANT && b->op == a->op)
        return fold_unsigned(terms, op, a, b);
    node.is_total = is_always_defined(op, a, b);
    return finish(terms, node, result_range(op, a, b), wraps);
}

hst_term *hst_term_unary(hst_terms *terms, hst_term_op op, hst_term *a)
{
    hst_dtype dtype = op == HST_TERM_IS_NAN || op == HST_TERM_IS_FINITE ? HST_BOOL : a->dtype;
    return hst_term_intern(terms, hst_term_node(op, dtype, a, NULL, NULL));
}

hst_term *hst_term_round(hst_terms *terms, hst_ir_builtin how, hst_term *a)
{
    hst_term node = hst_term_node(HST_TERM_ROUND, a->dtype, a, NULL, NULL);
    node.value.u = how;
    return hst_term_intern(terms, node);
}

hst_term *hst_term_convert(hst_terms *terms, hst_dtype dtype, hst_term *a)
{
    hst_ir_value folded;
    if (a->dtype == dtype)
        return a;
    if (a->op == HST_TERM_CONSTANT && hst_ir_value_convert(a->dtype, a->value, dtype, &folded))
        return hst_term_constant(terms, dtype, folded);
    if (dtype == HST_BOOL)
        return hst_term_not(terms, hst_term_equal(terms, a, hst_term_number(terms, a->dtype, 0)));
    if (a->dtype == HST_BOOL) {
        hst_term *one = hst_term_number(terms, dtype, 1);
        return hst_term_select(terms, a, one, hst_term_number(terms, dtype, 0));
    }
    hst_term node = hst_term_node(HST_TERM_CONVERT, dtype, a, NULL, NULL);
    if (hst_ir_is_float(dtype) || hst_ir_is_float(a->dtype)) {
        node.is_total = hst_ir_is_float(dtype);
        return hst_term_intern(terms, node);
    }
    if (a->op == HST_TERM_CONVERT && a->is_exact && hst_term_is_integer(a->operands[0]))
        return hst_term_convert(terms, dtype, a->operands[0]);
    return finish(terms, node, (range){a->least, a->greatest}, true);
}

hst_term *hst_term_fits(hst_terms *terms, hst_term *operation)
{
    if (operation->op == HST_TERM_VARIABLE && !operation->is_exact)
        return hst_term_variable(terms, HST_BOOL);
    /* Anything else is an operand that the operation folded to, as x + 0 does. */
    hst_term_op op = operation->op;
    bool can_overflow =
        (op >= HST_TERM_ADD && op <= HST_TERM_MULTIPLY) || op == HST_TERM_SHIFT_LEFT;
    if (!can_overflow || operation->is_exact)
        return hst_term_truth(terms, true);
    return hst_term_intern(terms, hst_term_node(HST_TERM_FITS, HST_BOOL, operation, NULL, NULL));
}

hst_term *hst_term_narrow(hst_terms *terms, hst_term *a, hst_wide least, hst_wide greatest)
{
    hst_term *inner = a->op == HST_TERM_NARROW ? a->operands[0] : a;
    hst_term node = hst_term_node(HST_TERM_NARROW, a->dtype, inner, NULL, NULL);
    node.least = hst_wide_max(a->least, least);
    node.greatest = hst_wide_min(a->greatest, greatest);
    if (node.least > node.greatest || (node.least == a->least && node.greatest == a->greatest))
        return a;
    if (node.least == node.greatest)
        return hst_term_number(terms, a->dtype, node.least);
    return hst_term_intern(terms, node);
}

/* Gives both integers one type. False if that may wrap a negative one, which is then unsigned. */
static bool unify(hst_terms *terms, hst_term **a, hst_term **b)
{
    hst_dtype dtype = hst_term_within(*a, (*b)->dtype)                   ? (*b)->dtype
                      : hst_term_within(*b, (*a)->dtype)                 ? (*a)->dtype
                      : (*a)->dtype == HST_U64 || (*b)->dtype == HST_U64 ? HST_U64
                                                                         : HST_I64;
    bool is_exact = hst_term_within(*a, dtype) && hst_term_within(*b, dtype);
    *a = hst_term_convert(terms, dtype, *a);
    *b = hst_term_convert(terms, dtype, *b);
    return is_exact;
}

static hst_term *is_negative(hst_terms *terms, hst_term *a)
{
    return hst_term_less(terms, a, hst_term_number(terms, a->dtype, 0));
}

hst_term *hst_term_equal(hst_terms *terms, hst_term *a, hst_term *b)
{
    if (hst_ir_is_float(a->dtype))
        return hst_term_intern(terms, hst_term_node(HST_TERM_EQUAL, HST_BOOL, a, b, NULL));
    if (a == b || a->greatest < b->least || b->greatest < a->least)
        return hst_term_truth(terms, a == b);
    if (a->dtype == HST_BOOL)
        return hst_term_select(terms, a, b, hst_term_not(terms, b));
    if (a->dtype != b->dtype) {
        hst_term *sign = is_negative(terms, hst_ir_is_signed(a->dtype) ? a : b);
        bool is_exact = unify(terms, &a, &b);
        hst_term *same = hst_term_equal(terms, a, b);
        return is_exact ? same : hst_term_and(terms, hst_term_not(terms, sign), same);
    }
    if (a->op == HST_TERM_SELECT && b->op == HST_TERM_CONSTANT && a->operands[1]->op == b->op &&
        a->operands[2]->op == b->op)
        return hst_term_select(terms, a->operands[0], hst_term_truth(terms, a->operands[1] == b),
                               hst_term_truth(terms, a->operands[2] == b));
    return hst_term_intern(terms, hst_term_node(HST_TERM_EQUAL, HST_BOOL, a, b, NULL));
}

hst_term *hst_term_less(hst_terms *terms, hst_term *a, hst_term *b)
{
    if (!hst_ir_is_float(a->dtype) && (a == b || a->greatest < b->least || a->least >= b->greatest))
        return hst_term_truth(terms, a->greatest < b->least);
    if (a->dtype == HST_BOOL)
        return hst_term_and(terms, hst_term_not(terms, a), b);
    if (a->dtype == b->dtype)
        return hst_term_intern(terms, hst_term_node(HST_TERM_LESS, HST_BOOL, a, b, NULL));
    bool first_is_signed = hst_ir_is_signed(a->dtype);
    hst_term *sign = is_negative(terms, first_is_signed ? a : b);
    bool is_exact = unify(terms, &a, &b);
    hst_term *less = hst_term_less(terms, a, b);
    if (is_exact)
        return less;
    return first_is_signed ? hst_term_or(terms, sign, less)
                           : hst_term_and(terms, hst_term_not(terms, sign), less);
}

hst_term *hst_term_at_most(hst_terms *terms, hst_term *a, hst_term *b)
{
    if (hst_ir_is_float(a->dtype))
        return hst_term_intern(terms, hst_term_node(HST_TERM_LESS_EQUAL, HST_BOOL, a, b, NULL));
    return hst_term_not(terms, hst_term_less(terms, b, a));
}

void hst_term_begin_substitution(hst_terms *terms)
{
    terms->substitution++;
}

void hst_term_replace(hst_terms *terms, hst_term *variable, hst_term *replacement)
{
    variable->substitution = terms->substitution;
    variable->image = replacement;
}

static hst_term *rebuild(hst_terms *terms, const hst_term *term, hst_term *a, hst_term *b,
                         hst_term *c)
{
    switch (term->op) {
    case HST_TERM_NARROW:
        return hst_term_narrow(terms, a, term->least, term->greatest);
    case HST_TERM_SELECT:
        return hst_term_select(terms, a, b, c);
    case HST_TERM_NOT:
        return hst_term_not(terms, a);
    case HST_TERM_AND:
        return hst_term_and(terms, a, b);
    case HST_TERM_OR:
        return hst_term_or(terms, a, b);
    case HST_TERM_EQUAL:
        return hst_term_equal(terms, a, b);
    case HST_TERM_LESS:
        return hst_term_less(terms, a, b);
    case HST_TERM_FITS:
        return hst_term_fits(terms, a);
    case HST_TERM_CONVERT:
        return hst_term_convert(terms, term->dtype, a);
    default:
        break;
    }
    if (term->op >= HST_TERM_ADD && term->op <= HST_TERM_BIT_XOR)
        return hst_term_binary(terms, term->op, a, b);
    hst_term node = hst_term_node(term->op, term->dtype, a, b, c);
    node.value = term->value;
    node.least = term->least;
    node.greatest = term->greatest;
    return hst_term_intern(terms, node);
}

hst_term *hst_term_substitute(hst_terms *terms, hst_term *term, int first)
{
    if (!term || term->newest < first)
        return term;
    if (term->substitution != terms->substitution) {
        hst_term *a = hst_term_substitute(terms, term->operands[0], first);
        hst_term *b = hst_term_substitute(terms, term->operands[1], first);
        hst_term *c = hst_term_substitute(terms, term->operands[2], first);
        hst_term_replace(terms, term, rebuild(terms, term, a, b, c));
    }
    return term->image;
}
