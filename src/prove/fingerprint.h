/* A digest of all that a stage's findings depend on. */
#ifndef HST_PROVE_FINGERPRINT_H
#define HST_PROVE_FINGERPRINT_H

#include "base/hash.h"
#include "lang/ir.h"

/* It covers the text of the files, and the IR, which macros given from outside shape too.
 * `is_reached`, by function id, starts all false and is set for the stage and its helpers. */
hst_digest hst_fingerprint(const hst_ir_program *program, const hst_ir_function *stage,
                           bool *is_reached);

#endif
