/* HST_MODEL: the form of its parameters, and the stage that lets it be proved, compiled and run
 * like any other. */
#include "lang/front/parser.h"

#define STEP_SIGNATURE "(hst_real x[1], const hst_real dw[1], hst_real t, hst_real dt, ...)"

static const hst_ir_type *real_type(hst_parser *p, const hst_token *token)
{
    const hst_symbol *symbol = hst_name_of(p->front, "hst_real")->symbol;
    while (symbol && symbol->scope > 0)
        symbol = symbol->shadowed;
    if (!symbol || symbol->kind != HST_SYMBOL_TYPEDEF || !hst_is_scalar(symbol->type.type) ||
        hst_is_integer(symbol->type.type))
        hst_refuse(p->front, token, "a model needs hst_real; include <hurstle/stage.h>");
    return symbol->type.type;
}

static bool fits(const hst_ir_variable *parameter, int place, const hst_ir_type *real)
{
    const hst_ir_type *type = parameter->type;
    if (place == HST_IR_STATE || place == HST_IR_NOISE)
        return type->element == real && parameter->is_const == (place == HST_IR_NOISE);
    return type == real ||
           (place >= HST_IR_MODEL_PARAMETERS && type == hst_ir_scalar_type(HST_I32));
}

void hst_model_declare(hst_parser *p, hst_routine *step)
{
    static const char *const rules[] = {
        [HST_IR_STATE] = "first parameter is its state, such as 'hst_real x[1]'",
        [HST_IR_NOISE] = "second parameter is its noise, such as 'const hst_real dw[1]'",
        [HST_IR_TIME] = "third parameter is the time, 'hst_real t'",
        [HST_IR_TIME_STEP] = "fourth parameter is the step's length, 'hst_real dt'",
        [HST_IR_MODEL_PARAMETERS] = "own parameters are each an 'hst_real' or an 'int'",
    };
    if (p->model && p->model != step)
        hst_refuse_noting(p->front, step->token, p->model->ir.position, "the first is here",
                          "a file has one model; move '%s' to another, or choose with #if",
                          step->ir.name);
    p->model = step;
    const hst_ir_type *real = real_type(p, step->token);
    for (int i = 0; i < (int)step->parameters.count; i++) {
        const hst_variable *parameter = step->parameters.items[i];
        if (!fits(&parameter->ir, i, real))
            hst_refuse(p->front, parameter->token, "a model's %s, but this is '%s%s'",
                       rules[i < HST_IR_MODEL_PARAMETERS ? i : HST_IR_MODEL_PARAMETERS],
                       parameter->ir.is_const ? "const " : "",
                       hst_type_text(p, parameter->ir.type));
    }
    if (step->parameters.count < HST_IR_MODEL_PARAMETERS)
        hst_refuse(p->front, step->token,
                   "'%s' has too few parameters; a model's are " STEP_SIGNATURE, step->ir.name);
}

static const hst_ir_expr *argument_of(hst_parser *p, const hst_routine *stage, size_t index)
{
    const hst_variable *parameter = stage->parameters.items[index];
    const hst_span span = hst_span_at(parameter->token);
    const hst_ir_expr *place = hst_build_variable(p, span, parameter);
    return place->type->rank ? place : hst_build_load(p, span, place);
}

static void require_above_zero(hst_parser *p, const hst_routine *stage, size_t index, hst_ir_op op)
{
    const hst_span span = hst_span_at(((hst_variable *)stage->parameters.items[index])->token);
    const hst_ir_expr *zero = hst_build_integer(p, span, HST_I32, 0);
    hst_emit_check(p, span, HST_IR_CHECK_REQUIRE,
                   hst_build_binary(p, span, op, argument_of(p, stage, index), zero));
}

static hst_ir_parallel single_round(hst_parser *p, const hst_token *token, const char *name,
                                    hst_dtype dtype)
{
    const hst_span span = hst_span_at(token);
    const hst_qualified type = {hst_ir_scalar_type(dtype), false};
    hst_variable *counter = hst_variable_create(p, token, HST_IR_COUNTER, type);
    counter->ir.name = name;
    return (hst_ir_parallel){&counter->ir, hst_build_integer(p, span, dtype, 0),
                             hst_build_integer(p, span, dtype, 1),
                             hst_build_integer(p, span, dtype, 1), counter->ir.position};
}

static void call_step(hst_parser *p, hst_routine *stage)
{
    const size_t count = stage->parameters.count;
    const hst_ir_expr **arguments = hst_front_keep(p->front, count * sizeof(void *));
    hst_span *spans = hst_front_scratch(p->front, count * sizeof *spans);
    for (size_t i = 0; i < count; i++) {
        arguments[i] = argument_of(p, stage, i);
        spans[i] = hst_span_at(stage->token);
    }
    const hst_ir_stmt call = {HST_IR_CALL, .callee = stage->ir.step, .arguments = arguments};
    hst_call_site *site = hst_front_scratch(p->front, sizeof *site);
    *site = (hst_call_site){hst_emit(p, stage->token, call), hst_span_at(stage->token), spans};
    hst_list_add(p->front, &stage->calls, site);
}

void hst_model_add_stage(hst_parser *p)
{
    const hst_routine *step = p->model;
    if (!step)
        return;
    if (!step->is_defined)
        hst_refuse(p->front, step->token, "the model '%s' is never defined", step->ir.name);
    hst_routine *stage = hst_front_keep(p->front, sizeof *stage);
    *stage = (hst_routine){.ir = step->ir, .token = step->token, .is_defined = true};
    stage->ir.kind = HST_IR_STAGE;
    stage->ir.step = &step->ir;
    for (size_t i = 0; i < step->parameters.count; i++) {
        hst_variable *parameter = hst_front_keep(p->front, sizeof *parameter);
        *parameter = *(const hst_variable *)step->parameters.items[i];
        hst_list_add(p->front, &stage->parameters, parameter);
    }
    p->routine = stage;
    hst_block_open(p);
    require_above_zero(p, stage, HST_IR_TIME, HST_IR_GREATER_EQUAL);
    require_above_zero(p, stage, HST_IR_TIME_STEP, HST_IR_GREATER);
    stage->ir.body = hst_block_open(p).first;
    call_step(p, stage);
    hst_ir_nest *nest = hst_front_keep(p->front, sizeof *nest);
    nest->body = hst_block_open(p).first;
    nest->loops[nest->loop_count++] = single_round(p, stage->token, "path", HST_U64);
    nest->loops[nest->loop_count++] = single_round(p, stage->token, "step", HST_I32);
    stage->ir.nests = nest;
    stage->ir.nest_count = 1;
    p->routine = NULL;
    hst_list_add(p->front, &p->routines, stage);
}
