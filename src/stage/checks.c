/* Which checks a program keeps, and what it has to say about them. */
#include "base/error.h"
#include "prove/prove.h"
#include "stage/program.h"

#include <stdlib.h>

static bool report_check(hst_bytes *report, const hst_ir_function *stage, const hst_ir_check *check,
                         const hst_finding *finding)
{
    hst_ir_position where = check->position;
    const char *fate = check->kind == HST_IR_CHECK_UNSET
                           ? "is not proved, so the variable starts at 0"
                       : check->at_launch ? "is made at each launch"
                                          : "is kept";
    return hst_bytes_print(
        report, "%s:%d:%d: %s: the %s check of '%s' %s: %s%s\n", where.file->name, where.line,
        where.column, stage->name, hst_ir_check_name(check->kind), check->text, fate,
        finding->verdict == HST_VERDICT_REFUTED ? "it can fail:\n" : "", finding->reason);
}

static hst_status keep_all(hst_program *program, hst_error *error)
{
    static char reason[] = "all checks were asked for";
    const hst_finding finding = {.reason = reason};
    for (int id = 0; id < program->form->check_count; id++) {
        const hst_ir_check *check = program->form->checks[id];
        program->kept[id] = !check->is_assumed;
        if (program->kept[id] && !report_check(&program->report, check->function, check, &finding))
            return HST_FAIL_MEMORY(error, "the report of the checks");
    }
    return HST_OK;
}

hst_status hst_program_choose_checks(hst_program *program, const char *certificates,
                                     hst_error *error)
{
    program->kept = calloc((size_t)program->form->check_count + 1, sizeof *program->kept);
    if (!program->kept)
        return HST_FAIL_MEMORY(error, "a program");
    if (program->checks == HST_CHECKS_NONE)
        return HST_OK;
    if (program->checks == HST_CHECKS_PROVED)
        return HST_FAIL(error, HST_UNSUPPORTED, "this build has no prover");
    (void)certificates;
    return keep_all(program, error);
}
