/* A verdict for each check of a stage, and for its races.
 *
 * A proof of one check assumes that those before it in its iteration passed, in the order that
 * lang/ir.h gives. So code that drops proved checks must end an iteration at a kept check that
 * fails, before anything later in it is loaded, stored or divided. Unset locals are not assumed
 * away, and may hold anything. */
#ifndef HST_PROVE_PROVE_H
#define HST_PROVE_PROVE_H

#include "base/text.h"
#include "lang/ir.h"

#include <hurstle/verify.h>

/* Wherever it is taken, NULL means all zeros. The first four are as in hst_verify_options. */
typedef struct hst_prove_options {
    const char *solver;
    double seconds;
    const char *certificates;
    const char *recheck;
    bool save_certificate;
    bool retry_slow; /* do not take from the cache a result that the time limit cut short */
} hst_prove_options;

typedef struct hst_finding {
    hst_verdict verdict;
    /* False for a launch condition, which is unknown, and for a check that is not in the stage or
     * its helpers, which is proved. */
    bool is_obligation;
    hst_ir_position position; /* the check's; the stage's, or the access's in a refuted race */
    /* NULL if proved. If unknown, a clause such as "the solver z3 was not found". If refuted, the
     * replay's message, of several lines, which begins with the position. */
    char *reason;
    char *inputs; /* NULL unless refuted; see prove/inputs.h */
} hst_finding;

typedef struct hst_findings {
    /* By check id, for this stage alone: a helper that two stages call may drop a check only if
     * both prove it. */
    hst_finding *checks;
    int check_count;
    hst_finding race;
    hst_bytes notes; /* lines about the certificate; `data` may be NULL */
    int queries;     /* how many were sent to a solver */
} hst_findings;

/* Thread-safe. It takes the findings from the disk cache or a certificate if it can, and else runs
 * the solver, for no longer than the time limit. A solver that is missing, fails or is slow gives
 * HST_OK and unknown verdicts. Contradictory launch conditions give HST_COMPILE_ERROR. After
 * HST_OK the caller frees the findings. */
hst_status hst_prove(const hst_ir_program *program, const hst_ir_function *stage,
                     const hst_prove_options *options, hst_findings *findings, hst_error *error);

/* Accepts a zeroed struct. */
void hst_findings_free(hst_findings *findings);

/* Over the obligations and the race: refuted if any is, else unknown if any is. */
hst_verdict hst_findings_verdict(const hst_findings *findings);

#endif
