/* Where a stage's findings come from: the disk cache, a certificate or the solver. */
#include "prove/prove.h"

#include "base/error.h"
#include "base/file.h"
#include "device/cache.h"
#include "prove/findings.h"
#include "prove/fingerprint.h"
#include "prove/prover.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A change to what is proved, or how, must change this, or the cache keeps the old findings. */
static const char cache_name[] = "hurstle findings 6";

enum { DEFAULT_SECONDS = 30, MAX_SECONDS = 1000000 };

typedef struct proof_task {
    const hst_ir_program *program;
    const hst_ir_function *stage;
    hst_prove_options options;
    hst_findings *findings;
    char path[HST_PATH_SIZE]; /* of the certificate */
    hst_bytes certificate;
    bool was_slow;
    bool is_transient; /* the findings come of a solver's failure, and are not worth keeping */
    bool lacked_memory;
} proof_task;

__attribute__((format(printf, 2, 3))) static void note(proof_task *task, const char *format, ...)
{
    char line[HST_PATH_SIZE + 512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    task->lacked_memory |= !hst_bytes_print(&task->findings->notes, "%s\n", line);
}

static hst_status read_options(const hst_prove_options *given, hst_prove_options *options,
                               hst_error *error)
{
    *options = given ? *given : (hst_prove_options){0};
    if (!options->solver)
        options->solver = hst_environment("HURSTLE_SOLVER");
    if (!options->solver)
        options->solver = "z3";
    const char *text = hst_environment("HURSTLE_SOLVER_SECONDS");
    int64_t seconds = DEFAULT_SECONDS;
    if (options->seconds == 0 && text && (!hst_parse_count(text, &seconds) || seconds == 0))
        return HST_FAIL(error, HST_INVALID,
                        "HURSTLE_SOLVER_SECONDS is '%s', not a whole number above 0", text);
    if (options->seconds == 0)
        options->seconds = (double)seconds;
    if (!(options->seconds > 0 && options->seconds <= MAX_SECONDS))
        return HST_FAIL(error, HST_INVALID,
                        "the solver's time limit is %g s, and must be above 0 and at most %d",
                        options->seconds, MAX_SECONDS);
    return HST_OK;
}

static hst_goal *goal_at(hst_prover *prover, int index)
{
    return index < prover->program->check_count ? &prover->checks[index] : &prover->race;
}

static bool has_proved_all(const proof_task *task, hst_prover *prover)
{
    for (int i = 0; i <= task->findings->check_count; i++)
        if (hst_findings_at(task->findings, i)->is_obligation &&
            goal_at(prover, i)->verdict != HST_VERDICT_PROVED)
            return false;
    return true;
}

static void finish_solver(proof_task *task, hst_solver *solver)
{
    task->findings->queries += solver->queries;
    task->lacked_memory |= solver->lacked_memory;
    hst_solver_finish(solver);
}

/* Withdraws every proof unless the second solver also finds each query unsatisfiable. */
static void confirm(proof_task *task, hst_prover *prover)
{
    hst_solver *solver = &prover->solver;
    finish_solver(task, solver);
    hst_solver_start(solver, task->options.recheck, task->options.seconds);
    hst_answer answer = HST_ANSWER_UNSAT;
    for (size_t i = 0; i < prover->asked.count && answer == HST_ANSWER_UNSAT; i++)
        if (prover->asked.items[i].text)
            answer =
                hst_solver_ask(solver, prover->asked.items[i].text, prover->asked.items[i].is_hard);
    if (answer == HST_ANSWER_UNSAT) {
        note(task, "%s: %s confirmed all %d queries", task->stage->name, solver->name,
             solver->queries);
        return;
    }
    const char *reason =
        answer == HST_ANSWER_SAT
            ? hst_region_print(&prover->region, "%s found a query satisfiable", solver->name)
            : solver->failure;
    reason = hst_region_print(&prover->region, "the proof was not confirmed: %s", reason);
    for (int i = 0; i <= task->findings->check_count; i++) {
        hst_goal *goal = goal_at(prover, i);
        if (goal->verdict == HST_VERDICT_PROVED &&
            hst_findings_at(task->findings, i)->is_obligation)
            *goal = (hst_goal){.position = goal->position, .reason = reason};
    }
}

static hst_status take_findings(proof_task *task, hst_prover *prover, const char *unknown_reason,
                                hst_error *error)
{
    for (int i = 0; i <= task->findings->check_count; i++) {
        hst_finding *finding = hst_findings_at(task->findings, i);
        const hst_goal *goal = prover ? goal_at(prover, i) : &(hst_goal){0};
        bool is_assumed = i < task->findings->check_count && task->program->checks[i]->is_assumed;
        hst_verdict verdict =
            finding->is_obligation || is_assumed ? goal->verdict : HST_VERDICT_PROVED;
        const char *reason = is_assumed     ? "it is a condition of the launch"
                             : goal->reason ? goal->reason
                                            : unknown_reason;
        if (goal->position.file)
            finding->position = goal->position;
        if (!hst_finding_set(finding, verdict, reason, goal->inputs))
            return HST_FAIL_MEMORY(error, "the findings");
    }
    return HST_OK;
}

static hst_status save_certificate(proof_task *task, hst_prover *prover, hst_error *error)
{
    const char *text = hst_certificate_text(prover);
    HST_TRY(hst_folder_create(task->options.certificates, error));
    HST_TRY(hst_file_write(task->path, text, strlen(text), error));
    note(task, "%s: saved the certificate %s", task->stage->name, task->path);
    return HST_OK;
}

static bool follow_certificate(proof_task *task, hst_prover *prover)
{
    const char *preamble = hst_certificate_preamble(&prover->region, task->stage);
    if (strncmp(task->certificate.data, preamble, strlen(preamble)) != 0)
        return false;
    prover->certificate = task->certificate.data + strlen(preamble);
    hst_prover_decide(prover);
    return !prover->is_contradictory && has_proved_all(task, prover) &&
           prover->certificate == task->certificate.data + task->certificate.size;
}

/* `is_done` stays false if the certificate is refused. */
static hst_status attempt(proof_task *task, hst_prover *prover, bool by_certificate, bool *is_done,
                          hst_error *error)
{
    const hst_ir_function *stage = task->stage;
    prover->checks =
        hst_region_allocate(&prover->region, (size_t)task->program->check_count, sizeof(hst_goal));
    if (by_certificate && !follow_certificate(task, prover))
        return HST_OK;
    *is_done = true;
    if (by_certificate)
        note(task, "%s: used the certificate %s", stage->name, task->path);
    else
        hst_prover_decide(prover);
    if (prover->is_contradictory)
        return HST_FAIL(error, HST_COMPILE_ERROR,
                        "%s:%d:%d: error: the HST_REQUIREs and extents of %s contradict each "
                        "other, so no launch would be accepted",
                        stage->position.file->name, stage->position.line, stage->position.column,
                        stage->name);
    if (prover->false_proof)
        return HST_FAIL(error, HST_UNSUPPORTED,
                        "the prover or its solver is at fault, for what was proved failed: %s",
                        prover->false_proof);
    if (prover->may_be_vacuous)
        note(task, "%s: no launch that meets its conditions was found", stage->name);
    task->was_slow = prover->solver.was_slow;
    task->is_transient = prover->solver.failures > 0;
    const char *unknown_reason = hst_prover_unknown_reason(prover, HST_ANSWER_NONE);
    if (task->options.recheck)
        confirm(task, prover);
    if (!by_certificate && task->options.save_certificate && has_proved_all(task, prover))
        HST_TRY(save_certificate(task, prover, error));
    return take_findings(task, prover, unknown_reason, error);
}

static hst_status attempt_or_escape(proof_task *task, hst_prover *prover, bool by_certificate,
                                    bool *is_done, hst_error *error)
{
    switch (setjmp(prover->escape)) {
    case 0:
        return attempt(task, prover, by_certificate, is_done, error);
    case HST_REGION_TOO_LARGE:
        *is_done = !by_certificate;
        return take_findings(task, NULL, "the stage is too large for the prover", error);
    default:
        return HST_FAIL_MEMORY(error, "a proof");
    }
}

static hst_status run_prover(proof_task *task, bool by_certificate, bool *is_done, hst_error *error)
{
    hst_prover *prover = calloc(1, sizeof *prover);
    if (!prover)
        return HST_FAIL_MEMORY(error, "a proof");
    prover->region.escape = prover->scratch.escape = &prover->escape;
    prover->program = task->program;
    prover->stage = task->stage;
    hst_solver_start(&prover->solver, task->options.solver, task->options.seconds);
    hst_status status = attempt_or_escape(task, prover, by_certificate, is_done, error);
    finish_solver(task, &prover->solver);
    hst_region_free(&prover->region);
    hst_region_free(&prover->scratch);
    free(prover);
    return status;
}

static hst_status read_certificate(proof_task *task, hst_error *error)
{
    const char *folder = task->options.certificates;
    task->options.save_certificate = task->options.save_certificate && folder;
    if (!folder)
        return HST_OK;
    if (!hst_format(task->path, sizeof task->path, "%s/%s.smt2", folder, task->stage->name))
        return HST_FAIL(error, HST_INVALID, "the path of %s's certificate is too long",
                        task->stage->name);
    hst_file_info file;
    if (!hst_file_describe(task->path, &file))
        return HST_OK;
    if (!file.is_regular)
        return HST_FAIL(error, HST_IO_ERROR, "the certificate %s is not a file", task->path);
    return hst_file_read(task->path, &task->certificate, error);
}

/* The key includes the certificate, so a build without it never gets findings that relied on it.
 */
static hst_digest cache_key(const proof_task *task, const hst_digest *fingerprint)
{
    hst_hash hash = hst_hash_start();
    hst_hash_add(&hash, fingerprint, sizeof *fingerprint);
    hst_hash_add(&hash, hst_version(), strlen(hst_version()) + 1);
    if (task->certificate.data) {
        hst_hash_add(&hash, task->path, strlen(task->path) + 1);
        hst_hash_add(&hash, task->certificate.data, task->certificate.size);
    }
    hst_digest digest = hst_hash_finish(&hash);
    char text[HST_DIGEST_TEXT_SIZE];
    hst_digest_text(&digest, text);
    return hst_cache_key(cache_name, text, task->options.solver);
}

static hst_status begin_findings(proof_task *task, hst_digest *fingerprint, hst_error *error)
{
    const hst_ir_program *program = task->program;
    hst_findings *findings = task->findings;
    bool *is_reached = calloc((size_t)program->function_count, sizeof *is_reached);
    findings->checks = calloc((size_t)program->check_count + 1, sizeof *findings->checks);
    if (!is_reached || !findings->checks) {
        free(is_reached);
        return HST_FAIL_MEMORY(error, "the findings");
    }
    findings->check_count = program->check_count;
    *fingerprint = hst_fingerprint(program, task->stage, is_reached);
    for (int i = 0; i < program->check_count; i++) {
        const hst_ir_check *check = program->checks[i];
        findings->checks[i].position = check->position;
        findings->checks[i].is_obligation =
            !check->is_assumed && check->function && is_reached[check->function->id];
    }
    findings->race = (hst_finding){.is_obligation = true, .position = task->stage->position};
    free(is_reached);
    return HST_OK;
}

static hst_status try_certificate(proof_task *task, bool *is_done, hst_error *error)
{
    long version = hst_certificate_version(task->certificate.data);
    if (version > HST_CERTIFICATE_VERSION) {
        /* The release that wrote it still needs it. */
        task->options.save_certificate = false;
        note(task,
             "%s: refused the certificate %s, and left it: it is of version %ld, and this release "
             "reads %d; upgrade hurstle",
             task->stage->name, task->path, version, HST_CERTIFICATE_VERSION);
        return HST_OK;
    }
    HST_TRY(run_prover(task, true, is_done, error));
    if (!*is_done)
        note(task, "%s: refused the certificate %s, which does not match the source",
             task->stage->name, task->path);
    return HST_OK;
}

static hst_status find(proof_task *task, hst_error *error)
{
    hst_digest fingerprint;
    HST_TRY(begin_findings(task, &fingerprint, error));
    HST_TRY(read_certificate(task, error));
    hst_digest key = cache_key(task, &fingerprint);
    bool uses_cache = !task->options.save_certificate && !task->options.recheck;
    if (uses_cache &&
        hst_findings_load(task->findings, task->program, &key, !task->options.retry_slow))
        return HST_OK;
    bool is_done = false;
    if (task->certificate.data)
        HST_TRY(try_certificate(task, &is_done, error));
    if (!is_done)
        HST_TRY(run_prover(task, false, &is_done, error));
    if (task->lacked_memory)
        return HST_FAIL_MEMORY(error, "a proof");
    if (uses_cache && !task->is_transient)
        hst_findings_store(task->findings, task->program, &key, task->was_slow);
    return HST_OK;
}

hst_status hst_prove(const hst_ir_program *program, const hst_ir_function *stage,
                     const hst_prove_options *options, hst_findings *findings, hst_error *error)
{
    *findings = (hst_findings){0};
    proof_task task = {.program = program, .stage = stage, .findings = findings};
    HST_TRY(read_options(options, &task.options, error));
    hst_status status = find(&task, error);
    hst_bytes_free(&task.certificate);
    if (status != HST_OK)
        hst_findings_free(findings);
    return status;
}
