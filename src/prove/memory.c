#include "prove/memory.h"

#include "prove/arithmetic.h"

hst_term *hst_memory_unknown(hst_terms *terms, int parameter)
{
    hst_term node = hst_term_node(HST_TERM_UNKNOWN, HST_BOOL, NULL, NULL, NULL);
    node.value.i = parameter + 1;
    return hst_term_intern(terms, node);
}

int hst_memory_parameter(const hst_term *unknown)
{
    return (int)unknown->value.i - 1;
}

hst_term *hst_memory_filled(hst_terms *terms, bool ones)
{
    hst_term node = hst_term_node(HST_TERM_FILLED, HST_BOOL, NULL, NULL, NULL);
    node.value.i = ones;
    return hst_term_intern(terms, node);
}

hst_term *hst_memory_store(hst_terms *terms, hst_term *memory, hst_term *index, hst_term *value)
{
    if (memory->op == HST_TERM_FILLED && hst_term_is(value, memory->value.i))
        return memory;
    if (memory->op == HST_TERM_STORE && memory->operands[1] == index)
        memory = memory->operands[0];
    return hst_term_intern(terms, hst_term_node(HST_TERM_STORE, HST_BOOL, memory, index, value));
}

/* An element has one type, so a store of another is to some other element. */
static hst_term *stores_there(hst_terms *terms, const hst_term *store, hst_term *index,
                              hst_dtype dtype)
{
    if (store->operands[2]->dtype != dtype)
        return hst_term_truth(terms, false);
    return hst_index_equal(terms, index, store->operands[1]);
}

hst_term *hst_memory_read(hst_terms *terms, hst_term *memory, hst_term *index, hst_dtype dtype)
{
    while (memory->op == HST_TERM_STORE &&
           hst_term_is(stores_there(terms, memory, index, dtype), false))
        memory = memory->operands[0];
    if (memory->op == HST_TERM_FILLED)
        return hst_term_number(terms, dtype, memory->value.i);
    if (memory->op == HST_TERM_UNKNOWN)
        return hst_term_intern(terms, hst_term_node(HST_TERM_READ, dtype, memory, index, NULL));
    /* Branches share their past, so without this record a read could take exponential time. */
    hst_term *lookup =
        hst_term_intern(terms, hst_term_node(HST_TERM_LOOKUP, dtype, memory, index, NULL));
    if (lookup->note)
        return lookup->note;
    hst_term *const *parts = memory->operands;
    if (memory->op == HST_TERM_MERGE) {
        hst_term *first = hst_memory_read(terms, parts[1], index, dtype);
        hst_term *second = hst_memory_read(terms, parts[2], index, dtype);
        lookup->note = hst_term_select(terms, parts[0], first, second);
        return lookup->note;
    }
    hst_term *there = stores_there(terms, memory, index, dtype);
    if (hst_term_is(there, true))
        return parts[2];
    hst_term *before = hst_memory_read(terms, parts[0], index, dtype);
    lookup->note = hst_term_select(terms, there, parts[2], before);
    return lookup->note;
}

hst_term *hst_index_extend(hst_terms *terms, hst_term *outer, hst_term *next)
{
    if (!outer)
        return next;
    return hst_term_intern(terms, hst_term_node(HST_TERM_PAIR, HST_BOOL, outer, next, NULL));
}

hst_term *hst_index_equal(hst_terms *terms, hst_term *a, hst_term *b)
{
    if (a->op != HST_TERM_PAIR)
        return hst_term_equal(terms, a, b);
    hst_term *outer = hst_index_equal(terms, a->operands[0], b->operands[0]);
    if (hst_term_is(outer, false))
        return outer;
    return hst_term_and(terms, outer, hst_term_equal(terms, a->operands[1], b->operands[1]));
}
