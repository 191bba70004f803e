/* Jobs for the prover. */
#include "base/error.h"
#include "base/file.h"
#include "job.h"

#define SOURCE(index)                                               \
    "#include <hurstle/stage.h>\n"                                  \
    "HST_STAGE void copy(int n, const float in[n], float out[n])\n" \
    "{ HST_PARALLEL for (int i = 0; i < n; i++) out[i] = in[" index "]; }\n"

static hst_status verify(job_run *run, const char *source, const char *certificates,
                         hst_verdict expected)
{
    const hst_verify_options options = {
        .size = sizeof options, .source = source, .certificates = certificates, .seconds = 600};
    HST_SCOPED(proof) proof = NULL;
    STEP(hst_verify("copy.c", &options, &proof, &run->error));
    for (size_t i = 0; i < hst_proof_obligation_count(proof); i++) {
        const hst_obligation *obligation = hst_proof_obligation_at(proof, i);
        job_keep_text(run, obligation->reason);
        if (obligation->verdict == HST_VERDICT_UNKNOWN)
            return HST_FAIL(&run->error, HST_UNSUPPORTED, "unknown: %s", obligation->reason);
    }
    if (hst_proof_verdict(proof) != expected || !certificates != !*hst_proof_notes(proof))
        return HST_FAIL(&run->error, HST_INVALID, "the verdict or its notes are wrong");
    return HST_OK;
}

/* The second proof is by the certificate that the first saves. */
hst_status verify_safe(job_run *run)
{
    hst_folder_remove(JOB_CERTIFICATES);
    HST_TRY(verify(run, SOURCE("n - 1 - i"), JOB_CERTIFICATES, HST_VERDICT_PROVED));
    return verify(run, SOURCE("n - 1 - i"), JOB_CERTIFICATES, HST_VERDICT_PROVED);
}

/* The second verdict is the cache's. */
hst_status verify_unsafe(job_run *run)
{
    HST_TRY(verify(run, SOURCE("i + 1"), NULL, HST_VERDICT_REFUTED));
    return verify(run, SOURCE("i + 1"), NULL, HST_VERDICT_REFUTED);
}

/* The fault that the replay is meant to find is its success. */
static hst_status replay(hst_error *error)
{
    const hst_verify_options options = {.size = sizeof options, .source = SOURCE("i + 1")};
    hst_status status = hst_verify_replay("copy.c", &options, "copy", "n=3 in[*]=1", error);
    if (status == HST_OK)
        return HST_FAIL(error, HST_INVALID, "the replay did not fail");
    return status == HST_DEVICE_FAULT ? HST_OK : status;
}

hst_status replay_inputs(job_run *run)
{
    STEP(replay(&run->error));
    job_keep_text(run, run->error.message);
    return HST_OK;
}
