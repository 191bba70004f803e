/* Choosing the facts that a query may assume. */
#include "prove/arithmetic.h"
#include "prove/memory.h"
#include "prove/prover.h"

#include <limits.h>

enum { MAX_PAIRS = 300 };

hst_claim hst_claim_begin(hst_prover *prover)
{
    hst_region_free(&prover->scratch);
    return (hst_claim){.nest = -1};
}

void hst_claim_add(hst_prover *prover, hst_claim *claim, hst_term *term)
{
    if (!hst_term_is(term, true))
        HST_PUSH(&prover->scratch, claim->terms, term);
}

/* A check that is proved follows from the other facts. An assertion may be meant as a hint. */
static bool is_redundant(const hst_trace *trace, const hst_fact *fact)
{
    if (fact->kind != HST_FACT_CHECK)
        return false;
    const hst_trace_obligation *obligation = &trace->obligations.items[fact->index];
    return obligation->is_proved && obligation->check->kind != HST_IR_CHECK_ASSERT;
}

/* Variables from `first` on are renamed. */
static void add_fact(hst_prover *prover, hst_claim *claim, hst_fact fact, int first)
{
    hst_terms *terms = &prover->trace->terms;
    if (is_redundant(prover->trace, &fact))
        return;
    fact.path = hst_term_substitute(terms, fact.path, first);
    fact.condition = hst_term_substitute(terms, fact.condition, first);
    fact.subject = hst_term_substitute(terms, fact.subject, first);
    if (fact.kind == HST_FACT_DEFINITION) {
        HST_PUSH(&prover->scratch, claim->definitions, fact);
    } else if (fact.kind == HST_FACT_INVARIANT) {
        const hst_trace_loop *loop = &prover->trace->loops.items[fact.index];
        for (size_t i = 0; i < loop->invariants.count; i++) {
            if (loop->invariants.items[i].is_dropped)
                continue;
            hst_term *holds = hst_term_substitute(terms, loop->invariants.items[i].at_head, first);
            hst_claim_add(prover, claim, hst_term_implies(terms, fact.path, holds));
        }
    } else {
        hst_claim_add(prover, claim, hst_term_implies(terms, fact.path, fact.condition));
    }
}

void hst_claim_reach(hst_prover *prover, hst_claim *claim, hst_trace_point point)
{
    hst_trace *trace = prover->trace;
    bool is_second = claim->iteration_count > 0;
    size_t shared = point.nest < 0 ? point.facts : trace->prologue_facts;
    for (size_t i = 0; i < shared && !is_second; i++)
        add_fact(prover, claim, trace->facts.items[i], INT_MAX);
    int first = INT_MAX;
    if (point.nest >= 0) {
        const hst_trace_nest *nest = &trace->nests[point.nest];
        first = is_second ? nest->first_term : INT_MAX;
        for (size_t i = nest->first_fact; i < point.facts; i++)
            add_fact(prover, claim, trace->facts.items[i], first);
        for (int i = 0; i < HST_IR_MAX_LOOPS; i++)
            claim->counters[is_second][i] =
                hst_term_substitute(&trace->terms, nest->counters[i], first);
        claim->nest = point.nest;
        claim->iteration_count++;
    }
    hst_claim_add(prover, claim, hst_term_substitute(&trace->terms, point.path, first));
}

void hst_claim_launch(hst_prover *prover, hst_claim *claim)
{
    for (size_t i = 0; i < prover->trace->prologue_facts; i++) {
        hst_fact fact = prover->trace->facts.items[i];
        if (fact.kind == HST_FACT_LAUNCH || fact.kind == HST_FACT_DEFINITION)
            add_fact(prover, claim, fact, INT_MAX);
    }
}

static void mark(hst_prover *prover, hst_term *term, hst_term_list *reads)
{
    if (!term || term->pass == prover->trace->terms.pass)
        return;
    term->pass = prover->trace->terms.pass;
    if (term->op == HST_TERM_READ && !reads)
        return;
    if (term->op == HST_TERM_READ)
        HST_PUSH(&prover->scratch, *reads, term);
    for (int i = 0; i < 3; i++)
        mark(prover, term->operands[i], reads);
}

static hst_term *are_alike(hst_terms *terms, hst_term *a, hst_term *b)
{
    hst_term *equal = hst_term_equal(terms, a, b);
    if (!hst_ir_is_float(a->dtype))
        return equal;
    hst_term *first = hst_term_unary(terms, HST_TERM_IS_NAN, a);
    hst_term *second = hst_term_unary(terms, HST_TERM_IS_NAN, b);
    return hst_term_or(terms, equal, hst_term_and(terms, first, second));
}

static void relate_reads(hst_prover *prover, const hst_term_list *reads, hst_term_list *asserted)
{
    hst_terms *terms = &prover->trace->terms;
    size_t most = asserted->count + MAX_PAIRS;
    for (size_t i = 0; i < reads->count; i++) {
        for (size_t j = 0; j < i && asserted->count < most; j++) {
            hst_term *a = reads->items[i];
            hst_term *b = reads->items[j];
            if (a->operands[0] != b->operands[0] || a->dtype != b->dtype)
                continue;
            hst_term *same = hst_index_equal(terms, a->operands[1], b->operands[1]);
            if (!hst_term_is(same, false))
                HST_PUSH(&prover->scratch, *asserted,
                         hst_term_implies(terms, same, are_alike(terms, a, b)));
        }
    }
}

hst_term_list hst_claim_terms(hst_prover *prover, const hst_claim *claim, hst_term_list *reads)
{
    hst_term_list asserted = {0};
    int pass = ++prover->trace->terms.pass;
    for (size_t i = 0; i < claim->terms.count; i++) {
        HST_PUSH(&prover->scratch, asserted, claim->terms.items[i]);
        mark(prover, claim->terms.items[i], reads);
    }
    /* A definition can bring up only subjects that were defined before it. */
    for (size_t i = claim->definitions.count; i-- > 0;) {
        const hst_fact *definition = &claim->definitions.items[i];
        if (definition->subject->pass != pass)
            continue;
        HST_PUSH(&prover->scratch, asserted, definition->condition);
        mark(prover, definition->condition, reads);
    }
    if (reads)
        relate_reads(prover, reads, &asserted);
    return asserted;
}
