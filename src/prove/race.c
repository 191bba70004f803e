/* A nest is race-free if no two of its iterations touch one element of an output, unless both read
 * it or both add to it. Outputs overlap no other array, and nests run one after another. */
#include "prove/arithmetic.h"
#include "prove/memory.h"
#include "prove/prover.h"

static bool has_component(const hst_term *a, const hst_term *b, const hst_term *counter)
{
    for (; a->op == HST_TERM_PAIR; a = a->operands[0], b = b->operands[0])
        if (a->operands[1] == counter && b->operands[1] == counter)
            return true;
    return a == counter && b == counter;
}

/* Whether both accesses have each parallel counter, unchanged, as the same index. */
static bool is_own_element(const hst_trace_nest *nest, const hst_term *a, const hst_term *b)
{
    for (int i = 0; i < HST_IR_MAX_LOOPS && nest->counters[i]; i++)
        if (!has_component(a, b, nest->counters[i]))
            return false;
    return true;
}

static bool may_conflict(const hst_trace_access *a, const hst_trace_access *b)
{
    return a->point.nest == b->point.nest && a->array == b->array &&
           (a->kind != b->kind || a->kind == HST_IR_WRITES);
}

/* An earlier access has fewer facts, so what is shown of it holds of this one. */
static bool is_repeated(const hst_trace_access *accesses, size_t at)
{
    const hst_trace_access *a = &accesses[at];
    for (const hst_trace_access *b = accesses; b < a; b++)
        if (a->point.nest == b->point.nest && a->array == b->array && a->kind == b->kind &&
            a->index == b->index && a->point.path == b->point.path)
            return true;
    return false;
}

static bool are_apart(hst_prover *prover, const hst_trace_access *a, const hst_trace_access *b,
                      bool tries_hard)
{
    hst_terms *terms = &prover->trace->terms;
    const hst_trace_nest *nest = &prover->trace->nests[a->point.nest];
    if (is_own_element(nest, a->index, b->index))
        return true;
    hst_term *other = hst_term_substitute(terms, b->index, nest->first_term);
    hst_term *meet = hst_index_equal(terms, a->index, other);
    if (hst_term_is(meet, false))
        return true;
    hst_claim claim = hst_claim_begin(prover);
    hst_claim_reach(prover, &claim, a->point);
    hst_claim_reach(prover, &claim, b->point);
    hst_term *same = hst_term_truth(terms, true);
    for (int i = 0; i < HST_IR_MAX_LOOPS && nest->counters[i]; i++)
        same = hst_term_and(terms, same,
                            hst_term_equal(terms, claim.counters[0][i], claim.counters[1][i]));
    hst_claim_add(prover, &claim, hst_term_not(terms, same));
    hst_claim_add(prover, &claim, meet);
    return tries_hard ? hst_prover_shows(prover, &claim, &prover->race)
                      : hst_prover_shows_easily(prover, &claim);
}

void hst_prover_decide_races(hst_prover *prover, bool tries_hard)
{
    enum { MAX_ACCESSES = 4000, MAX_FAILURES = 4 };
    hst_trace *trace = prover->trace;
    /* A model's stage has one iteration. */
    if (prover->stage->step) {
        prover->race.verdict = HST_VERDICT_PROVED;
        return;
    }
    if (trace->accesses.count > MAX_ACCESSES) {
        prover->race.reason = "the stage has too many accesses to its outputs";
        return;
    }
    HST_LIST(hst_trace_access) distinct = {0};
    for (size_t i = 0; i < trace->accesses.count; i++)
        if (!is_repeated(trace->accesses.items, i))
            HST_PUSH(&prover->region, distinct, trace->accesses.items[i]);
    /* Nests share no variables, so one substitution names the second iteration of every nest. */
    hst_term_begin_substitution(&trace->terms);
    int failures = 0;
    for (size_t i = 0; i < distinct.count; i++) {
        for (size_t j = 0; j <= i; j++) {
            const hst_trace_access *a = &distinct.items[j];
            const hst_trace_access *b = &distinct.items[i];
            if (!may_conflict(a, b) || are_apart(prover, a, b, tries_hard))
                continue;
            /* Another pair may yet give a counterexample. */
            if (!tries_hard || prover->race.verdict == HST_VERDICT_REFUTED ||
                ++failures == MAX_FAILURES)
                return;
        }
    }
    if (failures == 0)
        prover->race.verdict = HST_VERDICT_PROVED;
}
