/* Listing a program's stages and their parameters. */
#include "base/error.h"
#include "base/size.h"
#include "device/backend.h"
#include "stage/program.h"

#include <stdlib.h>
#include <string.h>

/* A kernel's own arguments: three for each loop, and two for the checks. */
enum { OWN_ARGUMENTS = 3 * HST_IR_MAX_LOOPS + 2 };

static int precedence(const hst_ir_expr *expr)
{
    if (expr->op == HST_IR_CONVERT)
        return precedence(expr->operands[0]);
    if (expr->operand_count < 2 || expr->op == HST_IR_BUILTIN)
        return 3;
    if (expr->op >= HST_IR_MULTIPLY && expr->op <= HST_IR_REMAINDER)
        return 2;
    return expr->op == HST_IR_ADD || expr->op == HST_IR_SUBTRACT;
}

static bool print_extent(hst_bytes *text, const hst_ir_expr *extent);

static bool print_operand(hst_bytes *text, const hst_ir_expr *operand, int least)
{
    bool needs_parentheses = precedence(operand) < least;
    return hst_bytes_print(text, "%s", needs_parentheses ? "(" : "") &&
           print_extent(text, operand) && hst_bytes_print(text, "%s", needs_parentheses ? ")" : "");
}

static bool print_extent(hst_bytes *text, const hst_ir_expr *extent)
{
    const hst_ir_expr *const *operands = extent->operands;
    const char *spelling = hst_ir_op_spelling(extent->op);
    if (extent->op == HST_IR_CONSTANT) {
        char value[HST_IR_VALUE_TEXT_SIZE];
        hst_ir_value_text(extent->type->dtype, extent->value, value);
        return hst_bytes_print(text, "%s", value);
    }
    if (hst_loaded_variable(extent))
        return hst_bytes_print(text, "%s", hst_loaded_variable(extent)->name);
    if (extent->op == HST_IR_CONVERT)
        return print_extent(text, operands[0]);
    if (extent->op == HST_IR_SELECT)
        return print_operand(text, operands[0], 0) && hst_bytes_print(text, " ? ") &&
               print_operand(text, operands[1], 1) && hst_bytes_print(text, " : ") &&
               print_operand(text, operands[2], 1);
    if (!spelling)
        return hst_bytes_print(text, "...");
    if (extent->operand_count == 1)
        return hst_bytes_print(text, "%s", spelling) && print_operand(text, operands[0], 3);
    int own = precedence(extent);
    return print_operand(text, operands[0], own ? own : 1) &&
           hst_bytes_print(text, " %s ", spelling) && print_operand(text, operands[1], own + 1);
}

static bool describe(const hst_ir_variable *variable, hst_stage_parameter *parameter)
{
    const hst_ir_type *type = variable->type;
    *parameter =
        (hst_stage_parameter){.name = variable->name, .dtype = type->dtype, .rank = type->rank};
    if (type->rank > 0)
        parameter->role = variable->is_const ? HST_ROLE_INPUT : HST_ROLE_OUTPUT;
    hst_bytes text = {0};
    bool has_memory =
        hst_bytes_print(&text, "%s%s %s", parameter->role == HST_ROLE_INPUT ? "const " : "",
                        hst_ir_dtype_spelling(type->dtype), variable->name);
    for (int axis = 0; has_memory && type->kind == HST_IR_ARRAY; type = type->element, axis++) {
        parameter->shape[axis] = type->extent->op == HST_IR_CONSTANT ? type->extent->value.i : 0;
        has_memory = hst_bytes_print(&text, "[") && print_extent(&text, type->extent) &&
                     hst_bytes_print(&text, "]");
    }
    parameter->declaration = text.data;
    return has_memory;
}

static hst_status count_arguments(const hst_analysis *analysis, const hst_ir_function *stage,
                                  hst_error *error)
{
    for (int nest = 0; nest < stage->nest_count; nest++) {
        int count = 0;
        for (int id = 0; id < stage->variable_count; id++)
            if (analysis->stages[stage->id].nests[nest].uses[id])
                count += stage->variables[id]->is_uniform +
                         2 * hst_is_array_parameter(stage->variables[id]);
        if (count > HST_MAX_ARGUMENTS - OWN_ARGUMENTS) {
            hst_ir_position where = stage->nests[nest].loops[0].position;
            return HST_FAIL(error, HST_COMPILE_ERROR,
                            "%s:%d:%d: error: this nest uses %d values from outside it, counting "
                            "an array twice, and the most is %d; put some in an array",
                            where.file->name, where.line, where.column, count,
                            HST_MAX_ARGUMENTS - OWN_ARGUMENTS);
        }
    }
    return HST_OK;
}

/* A generous bound. The launch recurses over the IR, and a compiler may copy the locals. */
static size_t stack_bytes_of(const hst_program *program, const hst_ir_function *stage)
{
    enum { FIXED_BYTES = 64 << 10, BYTES_PER_LEVEL = 1 << 10, BYTES_PER_SLOT = 32 };
    int64_t slots = 0;
    for (int nest = 0; nest < stage->nest_count; nest++)
        slots = hst_max(slots, program->analysis.stages[stage->id].nests[nest].traits.local_slots);
    const int64_t levels = program->ir->height;
    return (size_t)hst_min(FIXED_BYTES + BYTES_PER_LEVEL * levels + BYTES_PER_SLOT * slots,
                           HST_IR_STACK_BYTES);
}

hst_status hst_program_list_stages(hst_program *program, hst_error *error)
{
    const hst_ir_program *ir = program->ir;
    HST_TRY(hst_analysis_create(ir, program->kept, &program->analysis, error));
    program->stages = calloc((size_t)ir->function_count + 1, sizeof *program->stages);
    if (!program->stages)
        return HST_FAIL_MEMORY(error, "a program");
    for (int i = 0; i < ir->function_count; i++) {
        const hst_ir_function *function = ir->functions[i];
        if (function->kind != HST_IR_STAGE)
            continue;
        HST_TRY(count_arguments(&program->analysis, function, error));
        hst_stage_parameter *parameters =
            calloc((size_t)function->parameter_count + 1, sizeof *parameters);
        program->stages[program->stage_count++] =
            (hst_stage){program, function, parameters, stack_bytes_of(program, function)};
        bool has_memory = parameters != NULL;
        for (int id = 0; has_memory && id < function->parameter_count; id++)
            has_memory = describe(function->variables[id], &parameters[id]);
        if (!has_memory)
            return HST_FAIL_MEMORY(error, "a program");
    }
    if (program->stage_count == 0)
        return HST_FAIL(
            error, HST_COMPILE_ERROR,
            "%s: error: there is no stage or model; put HST_STAGE or HST_MODEL before a "
            "function",
            ir->files[0]->name);
    return HST_OK;
}

size_t hst_program_stage_count(const hst_program *program)
{
    return program ? program->stage_count : 0;
}

const hst_stage *hst_program_stage_at(const hst_program *program, size_t index)
{
    return index < hst_program_stage_count(program) ? &program->stages[index] : NULL;
}

hst_status hst_program_stage(const hst_program *program, const char *name, const hst_stage **stage,
                             hst_error *error)
{
    if (!stage)
        return HST_FAIL_NULL(error, "the place for the stage");
    *stage = NULL;
    if (!program || !name)
        return HST_FAIL_NULL(error, program ? "the stage's name" : "the program");
    for (size_t i = 0; i < program->stage_count; i++) {
        if (strcmp(program->stages[i].function->name, name) == 0) {
            *stage = &program->stages[i];
            return HST_OK;
        }
    }
    hst_error_set(error, HST_INVALID, "%s has no stage '%s'; it has", program->ir->files[0]->name,
                  name);
    for (size_t i = 0; error && i < program->stage_count; i++)
        hst_error_set(error, HST_INVALID, "%s%s %s", error->message, i ? "," : "",
                      program->stages[i].function->name);
    return HST_INVALID;
}

const char *hst_stage_name(const hst_stage *stage)
{
    return stage ? stage->function->name : NULL;
}

hst_device *hst_stage_device(const hst_stage *stage)
{
    return stage ? stage->program->device : NULL;
}

size_t hst_stage_parameter_count(const hst_stage *stage)
{
    return stage ? (size_t)stage->function->parameter_count : 0;
}

const hst_stage_parameter *hst_stage_parameter_at(const hst_stage *stage, size_t index)
{
    return index < hst_stage_parameter_count(stage) ? &stage->parameters[index] : NULL;
}
