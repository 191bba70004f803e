/* The error message for the record that a kernel leaves when a check fails. */
#include "base/error.h"
#include "lang/interpret.h"
#include "stage/program.h"

static hst_ir_value operand_value(hst_dtype dtype, int64_t recorded)
{
    if (dtype == HST_F32)
        return hst_ir_value_read(dtype, &(uint32_t){(uint32_t)recorded}, 0);
    return (hst_ir_value){.i = recorded};
}

hst_status hst_stage_describe_fault(const hst_stage *stage, const hst_fault *fault,
                                    hst_error *error)
{
    const hst_program *program = stage->program;
    if (fault->check >= (uint32_t)program->ir->check_count ||
        fault->nest >= (uint32_t)stage->function->nest_count)
        return HST_FAIL(error, HST_DEVICE_FAULT, "a check of %s failed, and its record is damaged",
                        stage->function->name);
    const hst_ir_check *check = program->ir->checks[fault->check];
    hst_ir_outcome outcome = {.verdict = HST_IR_CHECK_FAILED,
                              .position = check->position,
                              .iteration.nest = (int)fault->nest,
                              .check = check};
    for (int loop = 0; loop < HST_IR_MAX_LOOPS; loop++)
        outcome.iteration.counters[loop].i = fault->counters[loop];
    const hst_ir_expr *expr = program->analysis.checked[fault->check];
    outcome.operand_count = expr ? expr->operand_count : 0;
    for (int i = 0; i < outcome.operand_count; i++) {
        const hst_ir_expr *operand = expr->operands[i];
        if (expr->op == HST_IR_INDEX)
            operand = i == 0 ? expr->operands[1] : expr->operands[0]->type->extent;
        outcome.operand_types[i] = operand->type->dtype;
        outcome.operands[i] = operand_value(operand->type->dtype, fault->operands[i]);
    }
    char text[HST_MESSAGE_SIZE];
    hst_ir_outcome_describe(stage->function, &outcome, text, sizeof text);
    return HST_FAIL(error, HST_DEVICE_FAULT, "%s", text);
}
