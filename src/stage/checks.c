/* Which checks a program keeps, and what it has to say about them. */
#include "base/error.h"
#include "prove/prove.h"
#include "stage/program.h"

#include <stdlib.h>
#include <string.h>

static bool report_check(hst_bytes *report, const hst_ir_function *stage, const hst_ir_check *check,
                         const hst_finding *finding)
{
    hst_ir_position where = check->position;
    const char *handling = check->kind == HST_IR_CHECK_UNSET
                               ? "is not proved, so the variable starts at 0"
                           : check->at_launch ? "is made at each launch"
                                              : "is kept";
    return hst_bytes_print(
        report, "%s:%d:%d: %s: the %s check of '%s' %s: %s%s\n", where.file->name, where.line,
        where.column, stage->name, hst_ir_check_name(check->kind), check->text, handling,
        finding->verdict == HST_VERDICT_REFUTED ? "it can fail:\n" : "", finding->reason);
}

static hst_status take_findings(hst_program *program, const hst_ir_function *stage,
                                const hst_findings *findings, bool *kept, hst_error *error)
{
    hst_ir_position where = stage->position;
    if (findings->race.verdict == HST_VERDICT_REFUTED)
        return HST_FAIL(
            error, HST_COMPILE_ERROR,
            "%s:%d:%d: error: %s has a data race, which no run-time check can catch:\n%s",
            where.file->name, where.line, where.column, stage->name, findings->race.reason);
    bool has_memory = true;
    if (findings->race.verdict != HST_VERDICT_PROVED)
        has_memory = hst_bytes_print(
            &program->warnings, "%s:%d:%d: warning: %s is not proved free of data races: %s\n",
            where.file->name, where.line, where.column, stage->name, findings->race.reason);
    for (int id = 0; has_memory && id < findings->check_count; id++) {
        const hst_finding *finding = &findings->checks[id];
        if (finding->is_obligation && finding->verdict != HST_VERDICT_PROVED) {
            kept[id] = true;
            has_memory = report_check(&program->report, stage, program->ir->checks[id], finding);
        }
    }
    return has_memory ? HST_OK : HST_FAIL_MEMORY(error, "the report of the checks");
}

static hst_status prove_stages(hst_program *program, const char *certificates, hst_error *error)
{
    const hst_prove_options options = {.certificates = certificates,
                                       .retry_slow = program->checks == HST_CHECKS_PROVED};
    bool *kept = program->kept;
    for (int i = 0; i < program->ir->function_count; i++) {
        const hst_ir_function *stage = program->ir->functions[i];
        if (stage->kind != HST_IR_STAGE)
            continue;
        hst_findings findings = {0};
        HST_TRY(hst_prove(program->ir, stage, &options, &findings, error));
        hst_status status = take_findings(program, stage, &findings, kept, error);
        kept += program->ir->check_count;
        /* A certificate that was passed over may be why something is unproved. */
        if (status == HST_OK && findings.notes.data &&
            hst_findings_verdict(&findings) != HST_VERDICT_PROVED &&
            !hst_bytes_print(&program->report, "%s", findings.notes.data))
            status = HST_FAIL_MEMORY(error, "the report of the checks");
        hst_findings_free(&findings);
        HST_TRY(status);
    }
    if (program->checks == HST_CHECKS_PROVED && (program->warnings.data || program->report.data))
        return HST_FAIL(error, HST_COMPILE_ERROR, "%s: error: not everything is proved:\n%s%s",
                        program->ir->files[0]->name, hst_program_warnings(program),
                        hst_program_report(program));
    return HST_OK;
}

static hst_status keep_all(hst_program *program, hst_error *error)
{
    static char reason[] = "all checks were asked for";
    const hst_finding finding = {.reason = reason};
    memset(program->kept, true, hst_kept_size(program->ir));
    for (int id = 0; id < program->ir->check_count; id++) {
        const hst_ir_check *check = program->ir->checks[id];
        if (!check->is_assumed && !report_check(&program->report, check->function, check, &finding))
            return HST_FAIL_MEMORY(error, "the report of the checks");
    }
    return HST_OK;
}

hst_status hst_program_choose_checks(hst_program *program, const char *certificates,
                                     hst_error *error)
{
    program->kept = calloc(hst_kept_size(program->ir) + 1, sizeof *program->kept);
    if (!program->kept)
        return HST_FAIL_MEMORY(error, "a program");
    if (program->checks == HST_CHECKS_NONE)
        return HST_OK;
    return program->checks == HST_CHECKS_ALL ? keep_all(program, error)
                                             : prove_stages(program, certificates, error);
}
