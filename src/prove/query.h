/* Terms to SMT-LIB. A query that is unsatisfiable shows that its terms cannot all be true.
 *
 * Names are numbered in order of use, so a query depends on nothing but its terms. All that is
 * asserted besides them is a variable's range, or holds for any values of the operands. */
#ifndef HST_PROVE_QUERY_H
#define HST_PROVE_QUERY_H

#include "prove/term.h"

typedef enum hst_encoding {
    HST_ENCODING_LINEAR,    /* integers and reals, with a name and lemmas for each product */
    HST_ENCODING_FAR,       /* the same, with lemmas for indices that are several rows apart */
    HST_ENCODING_NONLINEAR, /* as the first, and each product is what it says */
    HST_ENCODING_BITS,      /* bit-vectors and floating point */
} hst_encoding;

typedef struct hst_query {
    const char *text; /* declarations and assertions */
    /* An expression for each wanted term, for get-value. Outside HST_ENCODING_BITS a float has
     * two: whether it is NaN, and a real. */
    const char *wanted;
    bool has_products;   /* so the next two encodings may do better than the first */
    bool is_approximate; /* it has floats or bitwise operations, so HST_ENCODING_BITS may */
} hst_query;

/* The query is made in `region`. A wanted float must be a variable or a read. */
hst_query hst_query_numbers(hst_region *region, hst_terms *terms, const hst_term_list *asserted,
                            const hst_term_list *wanted, hst_encoding encoding);
hst_query hst_query_bits(hst_region *region, hst_terms *terms, const hst_term_list *asserted,
                         const hst_term_list *wanted);

/* Reads the reply to get-value into a value for each wanted term. A real is rounded. */
bool hst_query_read_values(const char *reply, hst_encoding encoding, const hst_term_list *wanted,
                           hst_ir_value *values);

#endif
