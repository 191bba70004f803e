#include "prove/term.h"

#include <string.h>

enum { BUCKETS = 1 << 13, MAX_TERMS = 400000, MAX_DEPTH = 500 };

hst_term hst_term_node(hst_term_op op, hst_dtype dtype, hst_term *a, hst_term *b, hst_term *c)
{
    hst_term node = {
        .op = op, .dtype = dtype, .operands = {a, b, c}, .is_exact = true, .is_total = true};
    if (!hst_ir_is_float(dtype)) {
        node.least = hst_ir_least(dtype);
        node.greatest = hst_ir_greatest(dtype);
    }
    return node;
}

static size_t bucket_of(const hst_term *term)
{
    const uint64_t multiplier = 0x9E3779B97F4A7C15u;
    uint64_t hash = (term->value.u ^ term->value.u >> 32) + (uint64_t)term->op * 16 + term->dtype;
    for (int i = 0; i < 3 && term->operands[i]; i++)
        hash = hash * multiplier + (uint64_t)term->operands[i]->id;
    return (hash * multiplier >> 40) % BUCKETS;
}

static bool is_same(const hst_term *a, const hst_term *b)
{
    return a->op == b->op && a->dtype == b->dtype && a->value.u == b->value.u &&
           a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1] &&
           a->operands[2] == b->operands[2] && a->least == b->least && a->greatest == b->greatest;
}

static hst_term *create(hst_terms *terms, const hst_term *node)
{
    if (terms->count == MAX_TERMS)
        hst_region_too_large(terms->region);
    hst_term *term = hst_region_allocate(terms->region, 1, sizeof *term);
    memcpy(term, node, sizeof *term);
    term->id = terms->count++;
    return term;
}

hst_term *hst_term_intern(hst_terms *terms, hst_term node)
{
    node.newest = -1;
    for (int i = 0; i < 3 && node.operands[i]; i++) {
        const hst_term *operand = node.operands[i];
        node.newest = operand->newest > node.newest ? operand->newest : node.newest;
        node.depth = operand->depth >= node.depth ? operand->depth + 1 : node.depth;
        node.is_total = node.is_total && operand->is_total;
    }
    if (node.depth > MAX_DEPTH && node.op != HST_TERM_PAIR && node.op != HST_TERM_LOOKUP) {
        hst_term_op op = node.op > HST_TERM_PAIR ? HST_TERM_UNKNOWN : HST_TERM_VARIABLE;
        node = hst_term_node(op, node.dtype, NULL, NULL, NULL);
        node.is_exact = false;
    }
    if (node.op == HST_TERM_VARIABLE || node.op == HST_TERM_UNKNOWN) {
        node.newest = terms->count;
        return create(terms, &node);
    }
    if (!terms->buckets)
        terms->buckets = hst_region_allocate(terms->region, BUCKETS, sizeof(hst_term *));
    hst_term **bucket = &terms->buckets[bucket_of(&node)];
    for (hst_term *term = *bucket; term; term = term->next)
        if (is_same(term, &node))
            return term;
    node.next = *bucket;
    *bucket = create(terms, &node);
    return *bucket;
}

hst_term *hst_term_constant(hst_terms *terms, hst_dtype dtype, hst_ir_value value)
{
    hst_term node = hst_term_node(HST_TERM_CONSTANT, dtype, NULL, NULL, NULL);
    node.value = value;
    if (!hst_ir_is_float(dtype))
        node.least = node.greatest = hst_wide_of(dtype, value);
    return hst_term_intern(terms, node);
}

hst_term *hst_term_number(hst_terms *terms, hst_dtype dtype, hst_wide value)
{
    if (!hst_ir_is_float(dtype))
        return hst_term_constant(terms, dtype, hst_wide_value(value));
    double rounded = dtype == HST_F32 ? (float)value : (double)value;
    return hst_term_constant(terms, dtype, (hst_ir_value){.f = rounded});
}

hst_term *hst_term_variable(hst_terms *terms, hst_dtype dtype)
{
    return hst_term_intern(terms, hst_term_node(HST_TERM_VARIABLE, dtype, NULL, NULL, NULL));
}

hst_term *hst_term_ranged(hst_terms *terms, hst_dtype dtype, hst_wide least, hst_wide greatest)
{
    hst_term *term = hst_term_variable(terms, dtype);
    term->least = least;
    term->greatest = greatest;
    return term;
}

hst_term *hst_term_truth(hst_terms *terms, bool value)
{
    return hst_term_number(terms, HST_BOOL, value);
}

hst_term *hst_term_not(hst_terms *terms, hst_term *a)
{
    if (a->op == HST_TERM_CONSTANT)
        return hst_term_truth(terms, hst_term_is(a, false));
    if (a->op == HST_TERM_NOT)
        return a->operands[0];
    return hst_term_intern(terms, hst_term_node(HST_TERM_NOT, HST_BOOL, a, NULL, NULL));
}

static bool are_opposite(const hst_term *a, const hst_term *b)
{
    return (a->op == HST_TERM_NOT && a->operands[0] == b) ||
           (b->op == HST_TERM_NOT && b->operands[0] == a);
}

hst_term *hst_term_and(hst_terms *terms, hst_term *a, hst_term *b)
{
    if (hst_term_is(a, false) || hst_term_is(b, true) || a == b)
        return a;
    if (hst_term_is(b, false) || hst_term_is(a, true))
        return b;
    if (are_opposite(a, b))
        return hst_term_truth(terms, false);
    return hst_term_intern(terms, hst_term_node(HST_TERM_AND, HST_BOOL, a, b, NULL));
}

hst_term *hst_term_or(hst_terms *terms, hst_term *a, hst_term *b)
{
    if (hst_term_is(a, true) || hst_term_is(b, false) || a == b)
        return a;
    if (hst_term_is(b, true) || hst_term_is(a, false))
        return b;
    if (are_opposite(a, b))
        return hst_term_truth(terms, true);
    /* (p and c) or (p and not c) is p, as where the branches of an `if` join. */
    if (a->op == HST_TERM_AND && b->op == HST_TERM_AND && a->operands[0] == b->operands[0] &&
        are_opposite(a->operands[1], b->operands[1]))
        return a->operands[0];
    return hst_term_intern(terms, hst_term_node(HST_TERM_OR, HST_BOOL, a, b, NULL));
}

hst_term *hst_term_implies(hst_terms *terms, hst_term *a, hst_term *b)
{
    return hst_term_or(terms, hst_term_not(terms, a), b);
}

/* Widens `choice` by what `branch` can be when `condition` is `truth`. */
static void include_branch(hst_term *choice, const hst_term *branch, const hst_term *condition,
                           bool truth)
{
    hst_wide least = branch->least;
    hst_wide greatest = branch->greatest;
    if (condition->op == HST_TERM_LESS) {
        const hst_term *lower = condition->operands[!truth];
        const hst_term *upper = condition->operands[truth];
        if (branch == lower)
            greatest = hst_wide_max(least, hst_wide_min(greatest, upper->greatest - truth));
        if (branch == upper)
            least = hst_wide_min(greatest, hst_wide_max(least, lower->least + truth));
    }
    choice->least = hst_wide_min(choice->least, least);
    choice->greatest = hst_wide_max(choice->greatest, greatest);
}

hst_term *hst_term_select(hst_terms *terms, hst_term *condition, hst_term *a, hst_term *b)
{
    if (hst_term_is(condition, true) || a == b)
        return a;
    if (hst_term_is(condition, false))
        return b;
    if (condition->op == HST_TERM_NOT)
        return hst_term_select(terms, condition->operands[0], b, a);
    if (a->op > HST_TERM_PAIR)
        return hst_term_intern(terms, hst_term_node(HST_TERM_MERGE, HST_BOOL, condition, a, b));
    if (a->dtype == HST_BOOL && hst_term_is(a, true))
        return hst_term_or(terms, condition, b);
    if (a->dtype == HST_BOOL && hst_term_is(b, false))
        return hst_term_and(terms, condition, a);
    hst_term node = hst_term_node(HST_TERM_SELECT, a->dtype, condition, a, b);
    if (hst_term_is_integer(a)) {
        node.least = hst_ir_greatest(a->dtype);
        node.greatest = hst_ir_least(a->dtype);
        include_branch(&node, a, condition, true);
        include_branch(&node, b, condition, false);
    }
    return hst_term_intern(terms, node);
}
