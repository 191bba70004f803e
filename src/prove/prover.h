/* One attempt to prove one stage.
 *
 * The search for a proof looks at nothing of an answer but whether it is "unsatisfiable". So the
 * queries that were, in their order, are all that is needed to repeat it: they are the certificate.
 */
#ifndef HST_PROVE_PROVER_H
#define HST_PROVE_PROVER_H

#include "base/hash.h"
#include "prove/inputs.h"
#include "prove/prove.h"
#include "prove/query.h"
#include "prove/solver.h"
#include "prove/trace.h"

typedef struct hst_asked {
    hst_digest digest;
    hst_answer answer;
    const char *text; /* if unsatisfiable */
    bool is_hard;
} hst_asked;

/* The verdict so far on one check, or on the absence of races. */
typedef struct hst_goal {
    hst_verdict verdict;
    hst_ir_position position;
    const char *reason;
    const char *inputs;
} hst_goal;

typedef struct hst_prover {
    jmp_buf escape;
    hst_region region;
    hst_region scratch; /* for one query at a time */
    const hst_ir_program *program;
    const hst_ir_function *stage;
    hst_trace *trace;

    hst_solver solver;
    const char *certificate; /* if set, the part of it that is left answers in the solver's place */
    HST_LIST(hst_asked) asked;

    hst_goal *checks;
    hst_goal race;
    bool is_contradictory;
    bool may_be_vacuous;
    const char *false_proof; /* a replay that failed what had been proved */
} hst_prover;

/* That the terms cannot all be true. */
typedef struct hst_claim {
    hst_term_list terms;
    HST_LIST(hst_fact) definitions; /* each counts only if its subject comes up */
    /* The iterations in which a model would fail. */
    int nest;
    int iteration_count;
    hst_term *counters[2][HST_IR_MAX_LOOPS];
} hst_claim;

/* claim.c. Beginning a claim ends the one before, and frees the scratch space. */
hst_claim hst_claim_begin(hst_prover *prover);
void hst_claim_add(hst_prover *prover, hst_claim *claim, hst_term *term);
/* Adds that an iteration reaches `point`. The second to do so has variables of its own, by the
 * current substitution. */
void hst_claim_reach(hst_prover *prover, hst_claim *claim, hst_trace_point point);
void hst_claim_launch(hst_prover *prover, hst_claim *claim);
/* The terms to assert. With `reads` it lists those that come up, and adds that reads at equal
 * indices are equal. */
hst_term_list hst_claim_terms(hst_prover *prover, const hst_claim *claim, hst_term_list *reads);

/* oracle.c */
hst_query hst_prover_encode(hst_prover *prover, const hst_term_list *asserted,
                            const hst_term_list *wanted, hst_encoding encoding);
bool hst_prover_shows_easily(hst_prover *prover, const hst_claim *claim);
/* Tries the harder encodings, and looks for inputs that refute `target` where it is not NULL. */
bool hst_prover_shows(hst_prover *prover, const hst_claim *claim, hst_goal *target);
/* Why the latest claim was not shown, if no counterexample is found. */
const char *hst_prover_unknown_reason(hst_prover *prover, hst_answer answer);

/* certificate.c */
enum { HST_CERTIFICATE_VERSION = 1 };
/* That of a certificate's text, or 0 if it names none. */
long hst_certificate_version(const char *text);
const char *hst_certificate_preamble(hst_region *region, const hst_ir_function *stage);
const char *hst_certificate_entry(hst_region *region, const char *query);
const char *hst_certificate_text(hst_prover *prover);

/* decide.c */
void hst_prover_decide(hst_prover *prover);
bool hst_prover_has_open_goals(hst_prover *prover);

/* race.c */
void hst_prover_decide_races(hst_prover *prover, bool tries_hard);

/* refute.c. Each records what it refutes. */
void hst_refute_by_trials(hst_prover *prover);
void hst_refute_by_models(hst_prover *prover, const hst_claim *claim, hst_encoding encoding,
                          const hst_goal *target);

#endif
