/* Symbolic values of C's scalar types. Equal terms are one object.
 *
 * A term whose operation C leaves undefined, such as a signed sum that overflows, has no meaning:
 * its range and each encoding may say anything of it. That is sound because the operation's check
 * is assumed wherever the term is used, and no encoding asserts a range that it derived. */
#ifndef HST_PROVE_TERM_H
#define HST_PROVE_TERM_H

#include "lang/builtin.h"
#include "prove/region.h"

typedef __int128 hst_wide;

typedef enum hst_term_op {
    HST_TERM_CONSTANT,
    HST_TERM_VARIABLE, /* any value in its range */
    HST_TERM_READ,     /* of an HST_TERM_UNKNOWN memory, at an index */
    HST_TERM_NARROW,   /* its operand, which facts have shown to be within this term's range */
    HST_TERM_SELECT,   /* condition ? first : second */

    HST_TERM_NOT,
    HST_TERM_AND,
    HST_TERM_OR,
    HST_TERM_EQUAL,
    HST_TERM_LESS,
    HST_TERM_LESS_EQUAL, /* of floats */
    HST_TERM_FITS,       /* the operand, a signed +, -, * or <<, does not overflow */
    HST_TERM_IS_NAN,
    HST_TERM_IS_FINITE,

    HST_TERM_CONVERT,
    HST_TERM_ADD,
    HST_TERM_SUBTRACT,
    HST_TERM_MULTIPLY,
    HST_TERM_DIVIDE,
    HST_TERM_REMAINDER,
    HST_TERM_SHIFT_LEFT, /* both operands have one type */
    HST_TERM_SHIFT_RIGHT,
    HST_TERM_BIT_AND,
    HST_TERM_BIT_OR,
    HST_TERM_BIT_XOR,

    /* Of floats. */
    HST_TERM_NEGATE,
    HST_TERM_ABS,
    HST_TERM_ROUND, /* to an integer, as the hst_ir_builtin in `value` does */

    /* See prove/memory.h. None of these reaches a solver. */
    HST_TERM_PAIR,
    HST_TERM_UNKNOWN,
    HST_TERM_FILLED,
    HST_TERM_STORE,
    HST_TERM_MERGE,
    HST_TERM_LOOKUP,
} hst_term_op;

typedef struct hst_term {
    hst_term_op op;
    hst_dtype dtype;
    struct hst_term *operands[3];
    hst_ir_value value;
    hst_wide least; /* the range of an integer or a bool */
    hst_wide greatest;

    int id;
    int newest; /* the id of the latest variable or unknown memory in it, or -1 */
    int depth;
    bool is_exact; /* by its operands' ranges, its operation neither wraps nor overflows */
    bool is_total; /* it has a meaning whichever checks have passed */

    size_t fact; /* 1 more than the place in the trace of a fact that states it, or 0 */
    int pass;    /* `note` belongs to this pass over the terms */
    void *note;
    int substitution; /* and `image` to this substitution */
    struct hst_term *image;
    struct hst_term *next; /* in its bucket */
} hst_term;

typedef HST_LIST(hst_term *) hst_term_list;

typedef struct hst_terms {
    hst_region *region;
    hst_term **buckets;
    int count;
    int pass; /* a walk over terms adds 1, which voids all notes */
    int substitution;
} hst_terms;

static inline hst_wide hst_wide_min(hst_wide a, hst_wide b)
{
    return a < b ? a : b;
}

static inline hst_wide hst_wide_max(hst_wide a, hst_wide b)
{
    return a > b ? a : b;
}

/* An integer's value, and back. */
static inline hst_wide hst_wide_of(hst_dtype dtype, hst_ir_value value)
{
    return hst_ir_is_signed(dtype) ? (hst_wide)value.i : (hst_wide)value.u;
}

static inline hst_ir_value hst_wide_value(hst_wide value)
{
    return (hst_ir_value){.u = (uint64_t)value};
}

static inline bool hst_term_within(const hst_term *term, hst_dtype dtype)
{
    return term->least >= hst_ir_least(dtype) && term->greatest <= hst_ir_greatest(dtype);
}

static inline bool hst_term_is_integer(const hst_term *term)
{
    return term->op < HST_TERM_PAIR && term->dtype != HST_BOOL && !hst_ir_is_float(term->dtype);
}

static inline bool hst_term_is(const hst_term *term, hst_wide value)
{
    return term->op == HST_TERM_CONSTANT && !hst_ir_is_float(term->dtype) && term->least == value;
}

/* A term to be interned: exact and total, over its type's whole range. */
hst_term hst_term_node(hst_term_op op, hst_dtype dtype, hst_term *a, hst_term *b, hst_term *c);

/* The one term like `node`. One that is too deep to recurse over becomes a new unknown, which is
 * not exact. */
hst_term *hst_term_intern(hst_terms *terms, hst_term node);

hst_term *hst_term_constant(hst_terms *terms, hst_dtype dtype, hst_ir_value value);
hst_term *hst_term_number(hst_terms *terms, hst_dtype dtype, hst_wide value); /* of any type */
hst_term *hst_term_variable(hst_terms *terms, hst_dtype dtype);
/* The range must not be empty. */
hst_term *hst_term_ranged(hst_terms *terms, hst_dtype dtype, hst_wide least, hst_wide greatest);

hst_term *hst_term_truth(hst_terms *terms, bool value);
hst_term *hst_term_not(hst_terms *terms, hst_term *a);
hst_term *hst_term_and(hst_terms *terms, hst_term *a, hst_term *b);
hst_term *hst_term_or(hst_terms *terms, hst_term *a, hst_term *b);
hst_term *hst_term_implies(hst_terms *terms, hst_term *a, hst_term *b);
hst_term *hst_term_select(hst_terms *terms, hst_term *condition, hst_term *a, hst_term *b);

#endif
