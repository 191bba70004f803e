/* A Stage C stage as a step. Each lane has a call of its own, so that a failed check is known by
 * its item. */
#include "base/error.h"
#include "base/text.h"
#include "device/array.h"
#include "pipeline/pipeline.h"
#include "stage/program.h"

#include <stdlib.h>
#include <string.h>

/* The parameters that an item's arrays go to or come from, in their declared order. */
typedef struct port_parameters {
    const hst_stage_parameter *at[HST_MAX_PORTS];
    size_t count;
} port_parameters;

typedef struct stage_step {
    hst_step base;
    hst_device *device;
    bool is_elementwise;
    hst_call *calls[HST_LANES];
    port_parameters inputs;
    port_parameters outputs;
    size_t copy_count;
    hst_buffer *copies[]; /* of the bound inputs */
} stage_step;

static hst_status bind_inputs(const stage_step *step, hst_call *call, const hst_array *arrays,
                              hst_error *error)
{
    for (size_t i = 0; i < step->outputs.count; i++)
        HST_TRY(hst_call_set_array(call, step->outputs.at[i]->name, NULL, error));
    for (size_t i = 0; i < step->inputs.count; i++)
        HST_TRY(hst_call_set_array(call, step->inputs.at[i]->name, &arrays[i], error));
    return HST_OK;
}

static hst_status find_outputs(const stage_step *step, hst_call *call, hst_ports *ports,
                               hst_error *error)
{
    for (size_t i = 0; i < step->outputs.count; i++) {
        hst_array shape;
        HST_TRY(hst_call_shape(call, step->outputs.at[i]->name, &shape, error));
        ports->at[i] = hst_port_of(&shape);
    }
    return HST_OK;
}

static hst_status launch(hst_step *base, int lane, const hst_batch *in, hst_batch *out,
                         hst_stream *stream, hst_error *error)
{
    const stage_step *step = (const stage_step *)base;
    hst_call *call = step->calls[lane];
    hst_ports ports;
    HST_TRY(bind_inputs(step, call, in->arrays, error));
    HST_TRY(find_outputs(step, call, &ports, error));
    for (size_t i = 0; i < step->outputs.count; i++) {
        const char *name = step->outputs.at[i]->name;
        HST_TRY(hst_batch_add(out, &ports.at[i], step->device, stream, error));
        HST_TRY(hst_call_set_array(call, name, &out->arrays[i], error));
        HST_TRY(hst_call_discard(call, name, error));
    }
    return hst_call_launch(call, stream, error);
}

static hst_status verdict(hst_step *base, int lane, hst_error *error)
{
    return hst_call_wait(((stage_step *)base)->calls[lane], error);
}

static void free_step(hst_step *base)
{
    stage_step *step = (stage_step *)base;
    for (int lane = 0; lane < HST_LANES; lane++)
        hst_call_free(step->calls[lane]);
    for (size_t i = 0; i < step->copy_count; i++)
        hst_buffer_free(step->copies[i]);
    free(step);
}

static const hst_stage_parameter *find_parameter(const hst_stage *stage, const char *name)
{
    const hst_stage_parameter *parameter = NULL;
    for (size_t i = 0; (parameter = hst_stage_parameter_at(stage, i)); i++)
        if (strcmp(parameter->name, name) == 0)
            break;
    return parameter;
}

static hst_status copy_to_device(stage_step *step, const hst_array *array, hst_array *copy,
                                 hst_error *error)
{
    hst_port port = hst_port_of(array);
    hst_batch batch = {.count = 0};
    HST_TRY(hst_batch_add(&batch, &port, step->device, NULL, error));
    *copy = batch.arrays[0];
    step->copies[step->copy_count++] = copy->buffer;
    return hst_array_copy(copy, array, NULL, error);
}

/* A launch would copy any other output to the device and back for every item. */
static hst_status check_kept_output(const hst_pipeline *pipeline, const hst_parameter *fixed,
                                    hst_error *error)
{
    const hst_array *array = fixed->array;
    if (pipeline->on_host ? hst_array_on_host(array) : array->device == pipeline->device)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID, "the output %s is bound on %s, but the pipeline is on %s",
                    fixed->name, hst_device_name(array->device), hst_device_name(pipeline->device));
}

static hst_status bind_fixed(stage_step *step, const hst_pipeline *pipeline, const hst_stage *stage,
                             const hst_parameter *fixed, hst_error *error)
{
    const char *name = fixed->name;
    const hst_stage_parameter *parameter = find_parameter(stage, name);
    hst_array array = {0};
    if (fixed->array) {
        HST_TRY(hst_array_check(fixed->array, name, error));
        array = *fixed->array;
        if (parameter && parameter->role == HST_ROLE_INPUT)
            HST_TRY(copy_to_device(step, fixed->array, &array, error));
        if (parameter && parameter->role == HST_ROLE_OUTPUT)
            HST_TRY(check_kept_output(pipeline, fixed, error));
    }
    for (int lane = 0; lane < HST_LANES; lane++) {
        hst_call *call = step->calls[lane];
        HST_TRY(fixed->array  ? hst_call_set_array(call, name, &array, error)
                : fixed->text ? hst_call_set_text(call, name, fixed->text, error)
                              : hst_call_set_real(call, name, fixed->value, error));
    }
    return HST_OK;
}

static bool is_bound(const char *name, const hst_parameter *fixed, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(fixed[i].name, name) == 0)
            return true;
    return false;
}

static hst_status find_unbound(stage_step *step, const hst_stage *stage, const hst_parameter *fixed,
                               size_t count, hst_error *error)
{
    const hst_stage_parameter *parameter = NULL;
    for (size_t i = 0; (parameter = hst_stage_parameter_at(stage, i)); i++) {
        if (parameter->role == HST_ROLE_SCALAR || is_bound(parameter->name, fixed, count))
            continue;
        port_parameters *side = parameter->role == HST_ROLE_INPUT ? &step->inputs : &step->outputs;
        if (side->count == HST_MAX_PORTS)
            return HST_FAIL(error, HST_INVALID, "an item cannot have more than %d arrays",
                            HST_MAX_PORTS);
        side->at[side->count++] = parameter;
    }
    return HST_OK;
}

/* Every array of an element-wise stage has the shape of the first that comes in. */
static hst_port port_of_parameter(const stage_step *step, const hst_stage_parameter *parameter,
                                  const hst_ports *given)
{
    hst_port port = {.rank = parameter->rank};
    memcpy(port.shape, parameter->shape, sizeof port.shape);
    if (step->is_elementwise && given->count > 0)
        port = given->at[0];
    port.dtype = parameter->dtype;
    return port;
}

static bool mentions(const hst_ir_expr *expr, const hst_ir_variable *scalar)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (mentions(expr->operands[i], scalar))
            return true;
    return expr->op == HST_IR_VARIABLE && expr->variable == scalar;
}

/* Refuses a scalar that is neither bound nor in the shape of an array that the stage is given. */
static hst_status check_scalars(const hst_stage *stage, const hst_parameter *fixed, size_t count,
                                hst_error *error)
{
    const hst_ir_function *function = stage->function;
    for (int id = 0; id < function->parameter_count; id++) {
        const hst_stage_parameter *scalar = &stage->parameters[id];
        bool is_given = scalar->rank > 0 || is_bound(scalar->name, fixed, count);
        for (int other = id + 1; other < function->parameter_count; other++) {
            const hst_stage_parameter *array = &stage->parameters[other];
            if (array->role != HST_ROLE_INPUT && !is_bound(array->name, fixed, count))
                continue;
            const hst_ir_type *type = function->variables[other]->type;
            for (; type->kind == HST_IR_ARRAY; type = type->element)
                is_given |= mentions(type->extent, function->variables[id]);
        }
        if (!is_given)
            return HST_FAIL(error, HST_INVALID, "%s is not given, and no shape determines it",
                            scalar->declaration);
    }
    return HST_OK;
}

static hst_status match_inputs(const stage_step *step, const hst_ports *given, const char *producer,
                               hst_error *error)
{
    size_t count = step->inputs.count;
    if (given->count != count)
        return HST_FAIL(error, HST_INVALID, "it has %zu unbound input%s, but %s gives %zu array%s",
                        count, count == 1 ? "" : "s", producer, given->count,
                        given->count == 1 ? "" : "s");
    for (size_t i = 0; i < count; i++) {
        hst_port taken = port_of_parameter(step, step->inputs.at[i], given);
        char text[HST_PORT_TEXT_SIZE];
        if (!hst_ports_agree(&taken, &given->at[i]))
            return HST_FAIL(error, HST_INVALID, "it takes %s, but %s gives %s",
                            step->inputs.at[i]->declaration, producer,
                            hst_port_text(&given->at[i], text));
    }
    return HST_OK;
}

/* Where every length that comes in is fixed, so is every one that goes out, and what a launch would
 * refuse is refused now. */
static hst_status derive_ports(stage_step *step, const hst_ports *given, hst_error *error)
{
    hst_ports *gives = &step->base.gives;
    gives->count = step->outputs.count;
    for (size_t i = 0; i < gives->count; i++)
        gives->at[i] = port_of_parameter(step, step->outputs.at[i], given);
    hst_array views[HST_MAX_PORTS];
    for (size_t i = 0; i < given->count; i++) {
        if (!hst_port_is_fixed(&given->at[i]))
            return HST_OK;
        HST_TRY(hst_port_view(&given->at[i], &views[i], error));
    }
    HST_TRY(bind_inputs(step, step->calls[0], views, error));
    return find_outputs(step, step->calls[0], gives, error);
}

static hst_status set_up(stage_step *step, const hst_pipeline *pipeline, const hst_stage *stage,
                         const hst_parameter *fixed, size_t count, hst_error *error)
{
    hst_device *device = hst_stage_device(stage);
    if (device != pipeline->device)
        return HST_FAIL(error, HST_INVALID, "it was built for %s, but the pipeline is on %s",
                        device ? hst_device_name(device) : "no device",
                        hst_device_name(pipeline->device));
    for (int lane = 0; lane < HST_LANES; lane++)
        HST_TRY(hst_call_create(stage, &step->calls[lane], error));
    for (size_t i = 0; i < count; i++) {
        if (!fixed[i].name)
            return HST_FAIL(error, HST_INVALID, "the name of fixed parameter %zu is NULL", i);
        if (is_bound(fixed[i].name, fixed, i))
            return HST_FAIL(error, HST_INVALID, "%s is bound twice", fixed[i].name);
        HST_TRY(bind_fixed(step, pipeline, stage, &fixed[i], error));
    }
    const hst_ports *given = hst_pipeline_ports(pipeline, pipeline->step_count);
    HST_TRY(find_unbound(step, stage, fixed, count, error));
    HST_TRY(
        match_inputs(step, given, hst_pipeline_producer(pipeline, pipeline->step_count), error));
    HST_TRY(check_scalars(stage, fixed, count, error));
    return derive_ports(step, given, error);
}

hst_status hst_pipeline_add_stage(hst_pipeline *pipeline, const hst_stage *stage,
                                  const hst_parameter *fixed, size_t count, hst_error *error)
{
    HST_TRY(hst_pipeline_check(pipeline, true, error));
    if (!stage || (count > 0 && !fixed))
        return HST_FAIL_NULL(error, stage ? "the list of fixed parameters" : "the stage");
    size_t max_copies = hst_stage_parameter_count(stage);
    stage_step *step = calloc(1, sizeof *step + max_copies * sizeof(hst_buffer *));
    if (!step)
        return HST_FAIL_MEMORY(error, "a stage");
    step->base = (hst_step){.launch = launch, .verdict = verdict, .free = free_step};
    step->device = pipeline->device;
    step->is_elementwise = stage->function->is_elementwise;
    hst_format(step->base.name, sizeof step->base.name, "stage '%.80s'", hst_stage_name(stage));
    hst_status status = set_up(step, pipeline, stage, fixed, count, error);
    if (status != HST_OK && error)
        hst_error_set(error, status, "%s: %s", step->base.name, error->message);
    return hst_pipeline_append(pipeline, &step->base, status, error);
}
