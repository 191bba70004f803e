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
static const char cache_name[] = "hurstle findings 5";

enum { DEFAULT_SECONDS = 30, MAX_SECONDS = 1000000 };

typedef struct job {
    const hst_ir_program *program;
    const hst_ir_function *stage;
    hst_prove_options options;
    hst_findings *findings;
    char path[HST_PATH_SIZE]; /* of the certificate */
    hst_bytes certificate;
    bool was_slow;
    bool is_passing; /* the findings come of a solver's failure, and are not worth keeping */
    bool lacked_memory;
} job;

__attribute__((format(printf, 2, 3))) static void note(job *work, const char *format, ...)
{
    char line[HST_PATH_SIZE + 512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    work->lacked_memory |= !hst_bytes_print(&work->findings->notes, "%s\n", line);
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

static hst_standing *standing_at(hst_prover *prover, int index)
{
    return index < prover->program->check_count ? &prover->checks[index] : &prover->race;
}

static bool has_proved_all(const job *work, hst_prover *prover)
{
    for (int i = 0; i <= work->findings->check_count; i++)
        if (hst_findings_at(work->findings, i)->is_obligation &&
            standing_at(prover, i)->verdict != HST_VERDICT_PROVED)
            return false;
    return true;
}

static void finish_solver(job *work, hst_solver *solver)
{
    work->findings->queries += solver->queries;
    work->lacked_memory |= solver->lacked_memory;
    hst_solver_finish(solver);
}

/* Withdraws every proof unless the second solver also finds each query unsatisfiable. */
static void confirm(job *work, hst_prover *prover)
{
    hst_solver *solver = &prover->solver;
    finish_solver(work, solver);
    hst_solver_start(solver, work->options.recheck, work->options.seconds);
    hst_answer answer = HST_ANSWER_UNSAT;
    for (size_t i = 0; i < prover->asked.count && answer == HST_ANSWER_UNSAT; i++)
        if (prover->asked.items[i].text)
            answer =
                hst_solver_ask(solver, prover->asked.items[i].text, prover->asked.items[i].is_hard);
    if (answer == HST_ANSWER_UNSAT) {
        note(work, "%s: %s confirmed all %d queries", work->stage->name, solver->name,
             solver->queries);
        return;
    }
    const char *reason =
        answer == HST_ANSWER_SAT
            ? hst_space_print(&prover->space, "%s found a query satisfiable", solver->name)
            : solver->trouble;
    reason = hst_space_print(&prover->space, "the proof was not confirmed: %s", reason);
    for (int i = 0; i <= work->findings->check_count; i++) {
        hst_standing *standing = standing_at(prover, i);
        if (standing->verdict == HST_VERDICT_PROVED &&
            hst_findings_at(work->findings, i)->is_obligation)
            *standing = (hst_standing){.position = standing->position, .reason = reason};
    }
}

static hst_status take_findings(job *work, hst_prover *prover, const char *excuse, hst_error *error)
{
    for (int i = 0; i <= work->findings->check_count; i++) {
        hst_finding *finding = hst_findings_at(work->findings, i);
        const hst_standing *standing = prover ? standing_at(prover, i) : &(hst_standing){0};
        bool is_assumed = i < work->findings->check_count && work->program->checks[i]->is_assumed;
        hst_verdict verdict =
            finding->is_obligation || is_assumed ? standing->verdict : HST_VERDICT_PROVED;
        const char *reason = is_assumed         ? "it is a condition of the launch"
                             : standing->reason ? standing->reason
                                                : excuse;
        if (standing->position.file)
            finding->position = standing->position;
        if (!hst_finding_set(finding, verdict, reason, standing->inputs))
            return HST_FAIL_MEMORY(error, "the findings");
    }
    return HST_OK;
}

static hst_status save_certificate(job *work, hst_prover *prover, hst_error *error)
{
    const char *text = hst_certificate_text(prover);
    HST_TRY(hst_folder_create(work->options.certificates, error));
    HST_TRY(hst_file_write(work->path, text, strlen(text), error));
    note(work, "%s: saved the certificate %s", work->stage->name, work->path);
    return HST_OK;
}

static bool follow_certificate(job *work, hst_prover *prover)
{
    const char *opening = hst_certificate_opening(&prover->space, work->stage);
    if (strncmp(work->certificate.data, opening, strlen(opening)) != 0)
        return false;
    prover->certificate = work->certificate.data + strlen(opening);
    hst_prover_decide(prover);
    return !prover->is_contradictory && has_proved_all(work, prover) &&
           prover->certificate == work->certificate.data + work->certificate.size;
}

/* `is_done` stays false if the certificate is refused. */
static hst_status attempt(job *work, hst_prover *prover, bool by_certificate, bool *is_done,
                          hst_error *error)
{
    const hst_ir_function *stage = work->stage;
    prover->checks =
        hst_space_take(&prover->space, (size_t)work->program->check_count, sizeof(hst_standing));
    if (by_certificate && !follow_certificate(work, prover))
        return HST_OK;
    *is_done = true;
    if (by_certificate)
        note(work, "%s: used the certificate %s", stage->name, work->path);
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
        note(work, "%s: no launch that meets its conditions was found", stage->name);
    work->was_slow = prover->solver.was_slow;
    work->is_passing = prover->solver.failures > 0;
    const char *excuse = hst_prover_excuse(prover, HST_ANSWER_NONE);
    if (work->options.recheck)
        confirm(work, prover);
    if (!by_certificate && work->options.save_certificate && has_proved_all(work, prover))
        HST_TRY(save_certificate(work, prover, error));
    return take_findings(work, prover, excuse, error);
}

static hst_status attempt_or_escape(job *work, hst_prover *prover, bool by_certificate,
                                    bool *is_done, hst_error *error)
{
    switch (setjmp(prover->escape)) {
    case 0:
        return attempt(work, prover, by_certificate, is_done, error);
    case HST_SPACE_TOO_LARGE:
        *is_done = !by_certificate;
        return take_findings(work, NULL, "the stage is too large for the prover", error);
    default:
        return HST_FAIL_MEMORY(error, "a proof");
    }
}

static hst_status run_prover(job *work, bool by_certificate, bool *is_done, hst_error *error)
{
    hst_prover *prover = calloc(1, sizeof *prover);
    if (!prover)
        return HST_FAIL_MEMORY(error, "a proof");
    prover->space.escape = prover->scratch.escape = &prover->escape;
    prover->program = work->program;
    prover->stage = work->stage;
    hst_solver_start(&prover->solver, work->options.solver, work->options.seconds);
    hst_status status = attempt_or_escape(work, prover, by_certificate, is_done, error);
    finish_solver(work, &prover->solver);
    hst_space_free(&prover->space);
    hst_space_free(&prover->scratch);
    free(prover);
    return status;
}

static hst_status read_certificate(job *work, hst_error *error)
{
    const char *folder = work->options.certificates;
    work->options.save_certificate = work->options.save_certificate && folder;
    if (!folder)
        return HST_OK;
    if (!hst_format(work->path, sizeof work->path, "%s/%s.smt2", folder, work->stage->name))
        return HST_FAIL(error, HST_INVALID, "the path of %s's certificate is too long",
                        work->stage->name);
    hst_file_info file;
    if (!hst_file_describe(work->path, &file))
        return HST_OK;
    if (!file.is_regular)
        return HST_FAIL(error, HST_IO_ERROR, "the certificate %s is not a file", work->path);
    return hst_file_read(work->path, &work->certificate, error);
}

/* What a certificate showed is kept under a key that holds it, so the trust in it goes no further.
 */
static hst_digest cache_key(const job *work, const hst_digest *fingerprint)
{
    hst_hash hash = hst_hash_start();
    hst_hash_add(&hash, fingerprint, sizeof *fingerprint);
    hst_hash_add(&hash, hst_version(), strlen(hst_version()) + 1);
    if (work->certificate.data) {
        hst_hash_add(&hash, work->path, strlen(work->path) + 1);
        hst_hash_add(&hash, work->certificate.data, work->certificate.size);
    }
    hst_digest digest = hst_hash_finish(&hash);
    char text[HST_DIGEST_TEXT_SIZE];
    hst_digest_text(&digest, text);
    return hst_cache_key(cache_name, text, work->options.solver);
}

static hst_status begin_findings(job *work, hst_digest *fingerprint, hst_error *error)
{
    const hst_ir_program *program = work->program;
    hst_findings *findings = work->findings;
    bool *is_reached = calloc((size_t)program->function_count, sizeof *is_reached);
    findings->checks = calloc((size_t)program->check_count + 1, sizeof *findings->checks);
    if (!is_reached || !findings->checks) {
        free(is_reached);
        return HST_FAIL_MEMORY(error, "the findings");
    }
    findings->check_count = program->check_count;
    *fingerprint = hst_fingerprint(program, work->stage, is_reached);
    for (int i = 0; i < program->check_count; i++) {
        const hst_ir_check *check = program->checks[i];
        findings->checks[i].position = check->position;
        findings->checks[i].is_obligation =
            !check->is_assumed && check->function && is_reached[check->function->id];
    }
    findings->race = (hst_finding){.is_obligation = true, .position = work->stage->position};
    free(is_reached);
    return HST_OK;
}

static hst_status try_certificate(job *work, bool *is_done, hst_error *error)
{
    long version = hst_certificate_version(work->certificate.data);
    if (version > HST_CERTIFICATE_VERSION) {
        /* The release that wrote it still needs it. */
        work->options.save_certificate = false;
        note(work,
             "%s: refused the certificate %s, and left it: it is of version %ld, and this release "
             "reads %d; upgrade hurstle",
             work->stage->name, work->path, version, HST_CERTIFICATE_VERSION);
        return HST_OK;
    }
    HST_TRY(run_prover(work, true, is_done, error));
    if (!*is_done)
        note(work, "%s: refused the certificate %s, which does not match the source",
             work->stage->name, work->path);
    return HST_OK;
}

static hst_status find(job *work, hst_error *error)
{
    hst_digest fingerprint;
    HST_TRY(begin_findings(work, &fingerprint, error));
    HST_TRY(read_certificate(work, error));
    hst_digest key = cache_key(work, &fingerprint);
    bool uses_cache = !work->options.save_certificate && !work->options.recheck;
    if (uses_cache &&
        hst_findings_load(work->findings, work->program, &key, !work->options.retry_slow))
        return HST_OK;
    bool is_done = false;
    if (work->certificate.data)
        HST_TRY(try_certificate(work, &is_done, error));
    if (!is_done)
        HST_TRY(run_prover(work, false, &is_done, error));
    if (work->lacked_memory)
        return HST_FAIL_MEMORY(error, "a proof");
    if (uses_cache && !work->is_passing)
        hst_findings_store(work->findings, work->program, &key, work->was_slow);
    return HST_OK;
}

hst_status hst_prove(const hst_ir_program *program, const hst_ir_function *stage,
                     const hst_prove_options *options, hst_findings *findings, hst_error *error)
{
    *findings = (hst_findings){0};
    job work = {.program = program, .stage = stage, .findings = findings};
    HST_TRY(read_options(options, &work.options, error));
    hst_status status = find(&work, error);
    hst_bytes_free(&work.certificate);
    if (status != HST_OK)
        hst_findings_free(findings);
    return status;
}
