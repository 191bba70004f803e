/* Terms for C's operators. Each folds constants and works out a range from its operands'. */
#ifndef HST_PROVE_ARITHMETIC_H
#define HST_PROVE_ARITHMETIC_H

#include "prove/term.h"

/* HST_TERM_ADD to HST_TERM_BIT_XOR, on operands of one type. */
hst_term *hst_term_binary(hst_terms *terms, hst_term_op op, hst_term *a, hst_term *b);

/* HST_TERM_NEGATE, HST_TERM_ABS, HST_TERM_IS_NAN or HST_TERM_IS_FINITE, on a float. */
hst_term *hst_term_unary(hst_terms *terms, hst_term_op op, hst_term *a);
hst_term *hst_term_round(hst_terms *terms, hst_ir_builtin how, hst_term *a);

hst_term *hst_term_convert(hst_terms *terms, hst_dtype dtype, hst_term *a);
hst_term *hst_term_fits(hst_terms *terms, hst_term *operation);
hst_term *hst_term_narrow(hst_terms *terms, hst_term *a, hst_wide least, hst_wide greatest);

/* Floats must have one type. Integers of two types are compared by their values. */
hst_term *hst_term_equal(hst_terms *terms, hst_term *a, hst_term *b);
hst_term *hst_term_less(hst_terms *terms, hst_term *a, hst_term *b);
hst_term *hst_term_at_most(hst_terms *terms, hst_term *a, hst_term *b);

/* Begins a substitution. Until the next, hst_term_replace names what a
 * variable becomes, and hst_term_substitute applies that to terms. Other variables and unknown
 * memories stay if their id is below `first`, and else become new ones. */
void hst_term_begin_substitution(hst_terms *terms);
void hst_term_replace(hst_terms *terms, hst_term *variable, hst_term *replacement);
hst_term *hst_term_substitute(hst_terms *terms, hst_term *term, int first);

#endif
