/* Putting a claim to the solver, or to a certificate, in ever harder encodings. */
#include "prove/prover.h"

#include <string.h>

hst_query hst_prover_encode(hst_prover *prover, const hst_term_list *asserted,
                            const hst_term_list *wanted, hst_encoding encoding)
{
    hst_terms *terms = &prover->trace->terms;
    if (encoding == HST_ENCODING_BITS)
        return hst_query_bits(&prover->scratch, terms, asserted, wanted);
    return hst_query_numbers(&prover->scratch, terms, asserted, wanted, encoding);
}

static hst_answer consult_certificate(hst_prover *prover, const char *query)
{
    const char *entry = hst_certificate_entry(&prover->scratch, query);
    size_t length = strlen(entry);
    if (strncmp(prover->certificate, entry, length) != 0)
        return HST_ANSWER_NONE;
    prover->certificate += length;
    return HST_ANSWER_UNSAT;
}

static hst_answer ask(hst_prover *prover, const char *query, bool is_hard)
{
    hst_hash hash = hst_hash_start();
    hst_hash_add(&hash, query, strlen(query));
    hst_asked asked = {.digest = hst_hash_finish(&hash), .is_hard = is_hard};
    for (size_t i = 0; i < prover->asked.count; i++)
        if (memcmp(&prover->asked.items[i].digest, &asked.digest, sizeof asked.digest) == 0)
            return prover->asked.items[i].answer;
    asked.answer = prover->certificate ? consult_certificate(prover, query)
                                       : hst_solver_ask(&prover->solver, query, is_hard);
    if (asked.answer == HST_ANSWER_UNSAT)
        asked.text = hst_region_print(&prover->region, "%s", query);
    HST_PUSH(&prover->region, prover->asked, asked);
    return asked.answer;
}

static bool is_plain(const hst_claim *claim)
{
    for (size_t i = 0; i < claim->terms.count; i++)
        if (hst_term_is(claim->terms.items[i], false))
            return true;
    return false;
}

static hst_answer try_encoding(hst_prover *prover, const hst_term_list *asserted,
                               hst_encoding encoding, hst_query *query)
{
    *query = (hst_query){0};
    if (prover->solver.has_stopped)
        return HST_ANSWER_NONE;
    *query = hst_prover_encode(prover, asserted, &(hst_term_list){0}, encoding);
    return ask(prover, query->text, encoding == HST_ENCODING_BITS);
}

bool hst_prover_shows_easily(hst_prover *prover, const hst_claim *claim)
{
    if (is_plain(claim))
        return true;
    hst_query query;
    hst_term_list alone = hst_claim_terms(prover, claim, NULL);
    if (try_encoding(prover, &alone, HST_ENCODING_LINEAR, &query) == HST_ANSWER_UNSAT)
        return true;
    hst_term_list related = hst_claim_terms(prover, claim, &(hst_term_list){0});
    return related.count > alone.count &&
           try_encoding(prover, &related, HST_ENCODING_LINEAR, &query) == HST_ANSWER_UNSAT;
}

const char *hst_prover_unknown_reason(hst_prover *prover, hst_answer answer)
{
    if (answer == HST_ANSWER_SAT && !prover->solver.has_stopped)
        return "it does not follow from what is known of the loops, the data and the floats, yet "
               "no "
               "inputs were found that fail it";
    return hst_region_print(&prover->region, "%s",
                            prover->solver.failure[0] ? prover->solver.failure
                                                      : "the solver could not decide it");
}

static bool is_refuted(const hst_prover *prover)
{
    for (int id = 0; id < prover->program->check_count; id++)
        if (prover->checks[id].verdict == HST_VERDICT_REFUTED)
            return true;
    return prover->race.verdict == HST_VERDICT_REFUTED;
}

static bool is_worth_trying(const hst_query *linear, hst_encoding encoding)
{
    if (encoding == HST_ENCODING_LINEAR)
        return !linear->has_products;
    return encoding == HST_ENCODING_BITS ? linear->is_approximate : linear->has_products;
}

bool hst_prover_shows(hst_prover *prover, const hst_claim *claim, hst_goal *target)
{
    if (hst_prover_shows_easily(prover, claim))
        return true;
    hst_term_list asserted = hst_claim_terms(prover, claim, &(hst_term_list){0});
    hst_query linear;
    try_encoding(prover, &asserted, HST_ENCODING_LINEAR, &linear);
    for (hst_encoding encoding = HST_ENCODING_LINEAR; encoding <= HST_ENCODING_BITS; encoding++) {
        if (!is_worth_trying(&linear, encoding))
            continue;
        /* Hard queries take seconds. A race is worth them, since no run-time check finds one. */
        if (encoding >= HST_ENCODING_NONLINEAR && target && target != &prover->race &&
            is_refuted(prover)) {
            target->reason = "it was not tried hard, since the stage is refuted elsewhere";
            return false;
        }
        hst_query query;
        hst_answer answer = try_encoding(prover, &asserted, encoding, &query);
        if (answer == HST_ANSWER_UNSAT)
            return true;
        if (!target)
            continue;
        target->reason = hst_prover_unknown_reason(prover, answer);
        if (!prover->certificate && encoding != HST_ENCODING_FAR)
            hst_refute_by_models(prover, claim, encoding, target);
        if (target->verdict == HST_VERDICT_REFUTED)
            return false;
    }
    return false;
}
