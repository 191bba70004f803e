/* Which of a user's parameters are differentiable: those in which the step cannot jump. */
#include "simulate/own/own.h"

#include "base/context.h"
#include "base/error.h"
#include "lang/parse.h"
#include "stage/program.h"

#include <string.h>

_Static_assert((int)HST_MAX_PARAMETERS <= (int)HST_JUMP_INPUTS, "each parameter is an input");

static const hst_ir_program *program_of(const hst_own *own)
{
    return own->program->analysis.program;
}

static hst_status find_jumps(void *arguments, hst_error *error)
{
    hst_own *own = arguments;
    hst_step_inputs inputs = {0};
    for (int i = 0; i < own->step_parameters; i++)
        inputs.parameters[i] = 1U << i;
    for (size_t i = 0; i < own->model.info.component_count; i++)
        inputs.states[i] = 1U << (own->step_parameters + (int)i);
    for (size_t i = 0; i < own->model.info.parameter_count; i++)
        inputs.noise |= (uint32_t)(strcmp(own->infos[i].name, "hurst") == 0) << i;
    return hst_ir_find_jumps(program_of(own), own->stage->function->step, &inputs, own->jumps,
                             error);
}

hst_status hst_own_mark_differentiable(hst_own *own, hst_error *error)
{
    HST_TRY(hst_call_in_context(HST_IR_STACK_BYTES, find_jumps, own, error));
    for (size_t i = 0; i < own->model.info.parameter_count; i++)
        own->infos[i].differentiable = own->infos[i].kind == HST_PARAMETER_NUMBER &&
                                       !own->jumps[i] &&
                                       program_of(own)->height <= HST_MAX_TANGENT_HEIGHT;
    return HST_OK;
}

hst_status hst_own_check_direction(const hst_own *own, int place, hst_error *error)
{
    const char *model = own->model.info.name;
    const char *name = own->infos[place].name;
    if (strcmp(name, "hurst") == 0 && own->model.needs.embedded.count == 0)
        return HST_FAIL(error, HST_INVALID,
                        "%s was planned for Brownian noise; give hurst for a gradient in it",
                        model);
    if (own->infos[place].differentiable)
        return HST_OK;
    if (!own->jumps[place])
        return HST_FAIL(error, HST_INVALID,
                        "%s is not differentiable in %s: its statements and expressions nest over "
                        "%d deep; give some of their parts names",
                        model, name, HST_MAX_TANGENT_HEIGHT);
    char where[HST_MESSAGE_SIZE];
    hst_ir_position_describe(own->jumps[place]->position, "note",
                             "this depends on it; write a kink with fmax, fmin or fabs", where,
                             sizeof where);
    return HST_FAIL(error, HST_INVALID,
                    "%s is not differentiable in %s: its paths may jump as that moves, so a "
                    "derivative along the path would be biased\n%s",
                    model, name, where);
}
