/* Proving stages safe. docs/verify.md says what is proved and what is trusted.
 *
 * All calls block and are thread-safe. A proof never changes. */
#ifndef HURSTLE_VERIFY_H
#define HURSTLE_VERIFY_H

#include <hurstle/status.h>

HST_BEGIN_DECLS

typedef struct hst_proof hst_proof;

typedef enum hst_verdict {
    HST_VERDICT_UNKNOWN = 0,
    HST_VERDICT_PROVED = 1,  /* for every launch that is accepted */
    HST_VERDICT_REFUTED = 2, /* by inputs that were replayed and failed */
} hst_verdict;

/* Wherever it is taken, NULL means all zeros. */
typedef struct hst_verify_options {
    size_t size;                        /* sizeof(hst_verify_options) */
    const char *source;                 /* if set, it stands for the text of the file */
    const char *const *defines;         /* "NAME" or "NAME=VALUE", as -D; ends in NULL */
    const char *const *include_folders; /* as -I; ends in NULL */
    const char *solver;                 /* Z3 or cvc5; else $HURSTLE_SOLVER, else "z3" */
    double seconds;                     /* for each stage; else $HURSTLE_SOLVER_SECONDS, else 30 */
    const char *certificates;           /* a folder in which proofs are looked for and saved */
    const char *recheck;                /* a second solver, which must confirm each proof */
} hst_verify_options;

/* Owned by the proof. Members may be added at its end. */
typedef struct hst_obligation {
    const char *stage;
    const char *kind; /* a word such as "index", "overflow" or "race" */
    const char *text; /* what is checked, as the source has it */
    const char *file;
    int32_t line;
    int32_t column;
    hst_verdict verdict;
    const char *reason; /* why it is unknown, or how it fails; empty if proved */
    const char *inputs; /* if refuted, the smallest found, as hst_verify_replay takes them */
} hst_obligation;

/* Proves or refutes the obligations of every stage in a file.
 * path: the file, or just its name in messages if the options have the source.
 * proof: gets the verdicts. The caller frees it.
 * Returns HST_OK for a refutation too, and if the solver is missing, fails or is slow. Refused
 * source, a file without a stage and contradictory launch conditions give HST_COMPILE_ERROR. */
HST_API hst_status hst_verify(const char *path, const hst_verify_options *options,
                              hst_proof **proof, hst_error *error);

/* Frees a proof and its obligations. Accepts NULL. */
HST_API void hst_proof_free(hst_proof *proof);

/* Returns refuted if any obligation is, else unknown if any is, else proved. */
HST_API hst_verdict hst_proof_verdict(const hst_proof *proof);

/* Returns the number of obligations, over all the stages. */
HST_API size_t hst_proof_obligation_count(const hst_proof *proof);

/* Returns the obligation at `index`, or NULL past the end. They come stage by stage, and a
 * stage's last is its freedom from races. */
HST_API const hst_obligation *hst_proof_obligation_at(const hst_proof *proof, size_t index);

/* Returns lines that say which certificates were used, saved or refused. The proof owns them. */
HST_API const char *hst_proof_notes(const hst_proof *proof);

/* Runs a stage in the interpreter, with every check and a race detector, for up to a million
 * steps, which is ten times what any counterexample needs.
 * path, options: as for hst_verify. No solver runs.
 * stage: its name.
 * inputs: such as "n=3 x[*]=1 x[2]=0": a scalar, all of an array, and an element by its flat
 *     index. Whatever is not given is 0.
 * Returns HST_DEVICE_FAULT, with the place, if the stage fails. Inputs that a launch would
 * refuse give HST_OK. */
HST_API hst_status hst_verify_replay(const char *path, const hst_verify_options *options,
                                     const char *stage, const char *inputs, hst_error *error);

/* For HST_SCOPED. */
static inline void hst_proof_cleanup(hst_proof **proof)
{
    hst_proof_free(*proof);
}

HST_END_DECLS

#endif
