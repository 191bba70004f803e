/* The functions of <hurstle/verify.h>. */
#include <hurstle/verify.h>

#include "base/context.h"
#include "base/error.h"
#include "lang/parse.h"
#include "prove/findings.h"
#include "prove/inputs.h"

#include <stdlib.h>
#include <string.h>

/* Well past the limits under which a counterexample is found. */
enum { REPLAY_STEPS = 1000000 };

struct hst_proof {
    hst_ir_program *program;
    hst_findings *findings; /* by function id */
    hst_obligation *obligations;
    size_t count;
    hst_bytes notes;
};

static size_t length_of(const char *const *list)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

static hst_status parse(const char *path, const hst_verify_options *given,
                        hst_verify_options *options, hst_ir_program **program, hst_error *error)
{
    HST_TRY(hst_options_read(given, options, sizeof *options, "hst_verify_options", error));
    if (!path && !options->source)
        return HST_FAIL_NULL(error, "the path");
    hst_ir_source source = {.path = path,
                            .text = options->source,
                            .defines = options->defines,
                            .define_count = length_of(options->defines),
                            .include_folders = options->include_folders,
                            .include_folder_count = length_of(options->include_folders)};
    return hst_ir_parse(&source, program, error);
}

static hst_status list_findings(hst_proof *proof, const hst_ir_function *stage, hst_error *error)
{
    hst_findings *findings = &proof->findings[stage->id];
    size_t room = proof->count + (size_t)findings->check_count + 1;
    hst_obligation *obligations = realloc(proof->obligations, room * sizeof *obligations);
    if (obligations)
        proof->obligations = obligations;
    if (!obligations ||
        (findings->notes.data &&
         !hst_bytes_append(&proof->notes, findings->notes.data, findings->notes.size)))
        return HST_FAIL_MEMORY(error, "the obligations");
    for (int i = 0; i <= findings->check_count; i++) {
        const hst_finding *finding = hst_findings_at(findings, i);
        const hst_ir_check *check = i < findings->check_count ? proof->program->checks[i] : NULL;
        if (!finding->is_obligation)
            continue;
        obligations[proof->count++] = (hst_obligation){
            .stage = stage->name,
            .kind = check ? hst_ir_check_name(check->kind) : "race",
            .text = check ? check->text : stage->name,
            .file = finding->position.file->name,
            .line = finding->position.line,
            .column = finding->position.column,
            .verdict = finding->verdict,
            .reason = finding->reason ? finding->reason : "",
            .inputs = finding->inputs ? finding->inputs : "",
        };
    }
    return HST_OK;
}

static hst_status prove_stages(hst_proof *proof, const hst_verify_options *options,
                               hst_error *error)
{
    const hst_ir_program *program = proof->program;
    proof->findings = calloc((size_t)program->function_count + 1, sizeof *proof->findings);
    if (!proof->findings)
        return HST_FAIL_MEMORY(error, "a proof");
    hst_prove_options settings = {.solver = options->solver,
                                  .seconds = options->seconds,
                                  .certificates = options->certificates,
                                  .recheck = options->recheck,
                                  .save_certificate = true,
                                  .retry_slow = true};
    for (int i = 0; i < program->function_count; i++) {
        const hst_ir_function *stage = program->functions[i];
        if (stage->kind != HST_IR_STAGE)
            continue;
        HST_TRY(hst_prove(program, stage, &settings, &proof->findings[i], error));
        HST_TRY(list_findings(proof, stage, error));
    }
    if (proof->count == 0)
        return HST_FAIL(error, HST_COMPILE_ERROR,
                        "%s has no HST_STAGE or HST_MODEL function to verify",
                        program->files[0]->name);
    return HST_OK;
}

typedef struct verify_task {
    const char *path;
    const hst_verify_options *options;
    hst_proof *proof;
    const char *stage; /* and the inputs, for a replay */
    const char *inputs;
} verify_task;

static hst_status verify(void *arguments, hst_error *error)
{
    const verify_task *task = arguments;
    hst_verify_options settings;
    HST_TRY(parse(task->path, task->options, &settings, &task->proof->program, error));
    return prove_stages(task->proof, &settings, error);
}

hst_status hst_verify(const char *path, const hst_verify_options *options, hst_proof **proof,
                      hst_error *error)
{
    if (!proof)
        return HST_FAIL_NULL(error, "the place for the proof");
    *proof = NULL;
    hst_proof *made = calloc(1, sizeof *made);
    if (!made)
        return HST_FAIL_MEMORY(error, "a proof");
    verify_task task = {path, options, .proof = made};
    hst_status status = hst_call_in_context(HST_IR_STACK_BYTES, verify, &task, error);
    if (status == HST_OK)
        *proof = made;
    else
        hst_proof_free(made);
    return status;
}

void hst_proof_free(hst_proof *proof)
{
    if (!proof)
        return;
    for (int i = 0; proof->findings && i < proof->program->function_count; i++)
        hst_findings_free(&proof->findings[i]);
    free(proof->findings);
    free(proof->obligations);
    hst_bytes_free(&proof->notes);
    hst_ir_program_free(proof->program);
    free(proof);
}

hst_verdict hst_proof_verdict(const hst_proof *proof)
{
    hst_verdict verdict = proof ? HST_VERDICT_PROVED : HST_VERDICT_UNKNOWN;
    for (size_t i = 0; i < hst_proof_obligation_count(proof) && verdict != HST_VERDICT_REFUTED; i++)
        if (proof->obligations[i].verdict != HST_VERDICT_PROVED)
            verdict = proof->obligations[i].verdict;
    return verdict;
}

size_t hst_proof_obligation_count(const hst_proof *proof)
{
    return proof ? proof->count : 0;
}

const hst_obligation *hst_proof_obligation_at(const hst_proof *proof, size_t index)
{
    return index < hst_proof_obligation_count(proof) ? &proof->obligations[index] : NULL;
}

const char *hst_proof_notes(const hst_proof *proof)
{
    return proof && proof->notes.data ? proof->notes.data : "";
}

static hst_status replay(hst_region *region, const hst_ir_function *stage, const char *text,
                         hst_error *error)
{
    if (setjmp(*region->escape) != 0)
        return HST_FAIL_MEMORY(error, "a replay");
    hst_inputs inputs = hst_inputs_create(region, stage);
    HST_TRY(hst_inputs_parse(region, text, &inputs, error));
    hst_ir_outcome outcome;
    bool fails = hst_inputs_replay(region, &inputs, REPLAY_STEPS, &outcome, NULL);
    if (!fails)
        return HST_OK;
    char message[HST_MESSAGE_SIZE];
    hst_ir_outcome_describe(stage, &outcome, message, sizeof message);
    return HST_FAIL(error, HST_DEVICE_FAULT, "%s", message);
}

static hst_status parse_and_replay(void *arguments, hst_error *error)
{
    const verify_task *task = arguments;
    hst_verify_options settings;
    hst_ir_program *program = NULL;
    HST_TRY(parse(task->path, task->options, &settings, &program, error));
    const hst_ir_function *function = hst_ir_find_stage(program, task->stage);
    jmp_buf escape;
    hst_region region = {.escape = &escape};
    hst_status status = function ? replay(&region, function, task->inputs, error)
                                 : HST_FAIL(error, HST_INVALID, "%s has no stage '%s'",
                                            program->files[0]->name, task->stage);
    hst_region_free(&region);
    hst_ir_program_free(program);
    return status;
}

hst_status hst_verify_replay(const char *path, const hst_verify_options *options, const char *stage,
                             const char *inputs, hst_error *error)
{
    if (!stage || !inputs)
        return HST_FAIL_NULL(error, stage ? "the text of the inputs" : "the stage's name");
    verify_task task = {path, options, .stage = stage, .inputs = inputs};
    return hst_call_in_context(HST_IR_STACK_BYTES, parse_and_replay, &task, error);
}
