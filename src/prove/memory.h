/* The contents of arrays and structs, as terms. A read is resolved at once, down to the values that
 * were stored and to HST_TERM_READs, so a solver needs no theory of arrays.
 *
 * An index is an integer, or for a stage's array, pairs of the indices so far and the next. */
#ifndef HST_PROVE_MEMORY_H
#define HST_PROVE_MEMORY_H

#include "prove/term.h"

/* Any contents. `parameter` is the stage's array that they are the first contents of, or -1. */
hst_term *hst_memory_unknown(hst_terms *terms, int parameter);
int hst_memory_parameter(const hst_term *unknown);

/* All zeros, or all ones. */
hst_term *hst_memory_filled(hst_terms *terms, bool ones);

hst_term *hst_memory_store(hst_terms *terms, hst_term *memory, hst_term *index, hst_term *value);
hst_term *hst_memory_read(hst_terms *terms, hst_term *memory, hst_term *index, hst_dtype dtype);

/* `outer` is NULL for the first dimension. */
hst_term *hst_index_extend(hst_terms *terms, hst_term *outer, hst_term *next);
hst_term *hst_index_equal(hst_terms *terms, hst_term *a, hst_term *b);

#endif
