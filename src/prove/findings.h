/* Making findings, and keeping them in the disk cache. */
#ifndef HST_PROVE_FINDINGS_H
#define HST_PROVE_FINDINGS_H

#include "base/hash.h"
#include "prove/prove.h"

/* The checks, and after them the race. */
hst_finding *hst_findings_at(hst_findings *findings, int index);

/* Copies the texts, either of which may be NULL. False without memory. */
bool hst_finding_set(hst_finding *finding, hst_verdict verdict, const char *reason,
                     const char *inputs);

void hst_findings_store(hst_findings *findings, const hst_ir_program *program,
                        const hst_digest *key, bool was_slow);

/* Fills in the verdicts, the texts and the notes. After a miss it may have set some of them. */
bool hst_findings_load(hst_findings *findings, const hst_ir_program *program, const hst_digest *key,
                       bool accepts_slow);

#endif
