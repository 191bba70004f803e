/* The order of the work: invariants, easy queries, trial runs, and then hard queries.
 *
 * Nothing is circular. An obligation assumes only what comes before it in its iteration. Races are
 * decided with every check in and with loads from outputs unknown. Only then may a load be taken to
 * give what its iteration stored. */
#include "prove/arithmetic.h"
#include "prove/prover.h"

static hst_claim claim_at(hst_prover *prover, hst_trace_point point, hst_term *condition)
{
    hst_claim claim = hst_claim_begin(prover);
    hst_claim_reach(prover, &claim, point);
    hst_claim_add(prover, &claim, hst_term_not(&prover->trace->terms, condition));
    return claim;
}

/* Drops those of the guesses from `first` to `end` that do not hold, and says whether any went. */
static bool drop_unproved(hst_prover *prover, hst_trace_loop *loop, bool at_entry, size_t first,
                          size_t end)
{
    hst_terms *terms = &prover->trace->terms;
    hst_invariant *guesses = loop->invariants.items;
    hst_term *all = hst_term_truth(terms, true);
    for (size_t i = first; i < end; i++)
        if (!guesses[i].is_dropped)
            all = hst_term_and(terms, all, at_entry ? guesses[i].at_entry : guesses[i].at_next);
    hst_claim claim = claim_at(prover, at_entry ? loop->entry : loop->next, all);
    if (hst_term_is(all, true) ||
        (!hst_term_is(all, false) && hst_prover_shows_easily(prover, &claim)))
        return false;
    if (end - first == 1) {
        guesses[first].is_dropped = true;
        return true;
    }
    bool has_dropped = false;
    for (size_t i = first; i < end; i++)
        has_dropped |= drop_unproved(prover, loop, at_entry, i, i + 1);
    return has_dropped;
}

/* Houdini (Flanagan and Leino, 2001): what remains holds on entry and is kept by a round, each
 * given all that remains, and so holds by induction on the steps of a run. */
static void find_invariants(hst_prover *prover)
{
    for (bool has_dropped = true; has_dropped;) {
        has_dropped = false;
        for (size_t i = 0; i < prover->trace->loops.count; i++) {
            hst_trace_loop *loop = &prover->trace->loops.items[i];
            has_dropped |= drop_unproved(prover, loop, true, 0, loop->invariants.count);
            has_dropped |= drop_unproved(prover, loop, false, 0, loop->invariants.count);
        }
    }
}

static hst_goal *goal_of(hst_prover *prover, const hst_trace_obligation *obligation)
{
    return &prover->checks[obligation->check->id];
}

/* A check is proved when all of its obligations are, one for each time that it is reached. */
static void mark_proved(hst_prover *prover)
{
    size_t count = (size_t)prover->program->check_count;
    bool *is_open = hst_region_allocate(&prover->region, count, sizeof *is_open);
    for (size_t i = 0; i < prover->trace->obligations.count; i++) {
        const hst_trace_obligation *obligation = &prover->trace->obligations.items[i];
        is_open[obligation->check->id] |= !obligation->is_proved;
    }
    for (size_t id = 0; id < count; id++) {
        hst_goal *goal = &prover->checks[id];
        if (is_open[id] || prover->program->checks[id]->is_assumed)
            continue;
        if (goal->verdict == HST_VERDICT_REFUTED)
            prover->false_proof = goal->reason;
        goal->verdict = HST_VERDICT_PROVED;
    }
}

static void decide_checks(hst_prover *prover, bool tries_hard)
{
    size_t count = (size_t)prover->program->check_count;
    bool *has_failed = hst_region_allocate(&prover->region, count, sizeof *has_failed);
    for (size_t i = 0; i < prover->trace->obligations.count; i++) {
        hst_trace_obligation *obligation = &prover->trace->obligations.items[i];
        hst_goal *goal = goal_of(prover, obligation);
        obligation->is_proved |= goal->verdict == HST_VERDICT_PROVED;
        if (obligation->is_proved || goal->verdict == HST_VERDICT_REFUTED ||
            has_failed[obligation->check->id])
            continue;
        hst_claim claim = claim_at(prover, obligation->point, obligation->condition);
        obligation->is_proved = tries_hard ? hst_prover_shows(prover, &claim, goal)
                                           : hst_prover_shows_easily(prover, &claim);
        has_failed[obligation->check->id] = !obligation->is_proved;
    }
    mark_proved(prover);
}

static bool has_open_checks(hst_prover *prover)
{
    for (size_t i = 0; i < prover->trace->obligations.count; i++)
        if (goal_of(prover, &prover->trace->obligations.items[i])->verdict == HST_VERDICT_UNKNOWN)
            return true;
    return false;
}

bool hst_prover_has_open_goals(hst_prover *prover)
{
    return prover->race.verdict == HST_VERDICT_UNKNOWN || has_open_checks(prover);
}

static bool reads_outputs(const hst_trace *trace)
{
    for (int i = 0; i < trace->stage->nest_count; i++)
        if (trace->nests[i].reads_outputs)
            return true;
    return false;
}

static void trace_stage(hst_prover *prover, bool is_race_free)
{
    prover->trace = hst_trace_stage(&prover->region, prover->stage, is_race_free);
    if (prover->trace->obligations.count > 0 || prover->trace->accesses.count > 0)
        find_invariants(prover);
    decide_checks(prover, false);
}

/* Whether some launch is accepted. Most are shown by an example. */
static void look_for_launch(hst_prover *prover)
{
    if (hst_inputs_find_launch(&prover->region, prover->stage))
        return;
    hst_claim claim = hst_claim_begin(prover);
    hst_claim_launch(prover, &claim);
    prover->is_contradictory = hst_prover_shows(prover, &claim, NULL);
    if (prover->is_contradictory || prover->certificate)
        return;
    hst_term_list asserted = hst_claim_terms(prover, &claim, NULL);
    hst_query query =
        hst_prover_encode(prover, &asserted, &(hst_term_list){0}, HST_ENCODING_NONLINEAR);
    prover->may_be_vacuous = hst_solver_ask(&prover->solver, query.text, false) != HST_ANSWER_SAT;
}

void hst_prover_decide(hst_prover *prover)
{
    trace_stage(prover, false);
    look_for_launch(prover);
    if (prover->is_contradictory)
        return;
    hst_prover_decide_races(prover, false);
    if (!prover->certificate && !prover->solver.has_stopped)
        hst_refute_by_trials(prover);
    if (prover->race.verdict == HST_VERDICT_UNKNOWN)
        hst_prover_decide_races(prover, true);
    if (prover->race.verdict == HST_VERDICT_PROVED && has_open_checks(prover) &&
        reads_outputs(prover->trace))
        trace_stage(prover, true);
    decide_checks(prover, true);
}
