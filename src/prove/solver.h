/* An SMT solver in another process: Z3, or cvc5 if its name says so. One process takes all of a
 * stage's queries. Anything but the exact reply that is due counts as the solver's failure. */
#ifndef HST_PROVE_SOLVER_H
#define HST_PROVE_SOLVER_H

#include "base/coprocess.h"

typedef enum hst_answer {
    HST_ANSWER_NONE, /* `failure` says why */
    HST_ANSWER_SAT,
    HST_ANSWER_UNSAT,
} hst_answer;

typedef struct hst_solver {
    const char *name;
    double seconds;
    double deadline;
    hst_coprocess coprocess;
    bool is_cvc5;
    bool needs_reset;
    hst_bytes reply;

    int queries;
    int failures;
    bool was_slow;
    bool has_stopped;   /* no more queries are tried */
    bool lacked_memory; /* in this process, which says nothing of the solver or the stage */
    char failure[512];
} hst_solver;

/* Starts the clock. The process starts with the first query. `name` is kept. */
void hst_solver_start(hst_solver *solver, const char *name, double seconds);

/* `query` is declarations and assertions. A hard one gets a fresh solver with all its
 * preprocessing, which bit-vectors need. Products are better without: Z3 would switch between its
 * methods for them by the clock. */
hst_answer hst_solver_ask(hst_solver *solver, const char *query, bool is_hard);

/* After HST_ANSWER_SAT, the reply to get-value for the expressions, until the next call; or NULL.
 */
const char *hst_solver_values(hst_solver *solver, const char *expressions);

void hst_solver_finish(hst_solver *solver);

#endif
