/* A simulation and its gradient as operations.
 *
 * The inputs are the parameters that are arrays, any offset of the seed, any offset of the first
 * path, and for a gradient the cotangent. The numbers are parameters too, and the integers are the
 * count of paths, the seed and the first path. The outputs are the paths and any labels. */
#include "operation.h"

#include <stdlib.h>
#include <string.h>

enum { PATHS, SEED, FIRST_PATH, INTEGERS };

typedef struct simulate_settings {
    simulation_request planned;
    const char **given; /* the names of the parameters that come with each run */
    const char *roles;  /* for each, 'n' if it is the next number and 'a' if the next array */
    size_t given_count;
    bool has_seed_offset;
    bool has_path_offset;
    bool has_labels;
    int64_t wanted; /* a bit for each array that gets a gradient; 0 in the forward pass */
} simulate_settings;

typedef struct simulate_plan {
    hst_simulation *simulation;
    hst_gradient *gradient;
} simulate_plan;

static bool read_simulate(PyObject *dict, void *settings)
{
    static const field fields[] = {
        FIELD_WITH("planned", simulate_settings, planned, simulation_request_from),
        FIELD_WITH("given", simulate_settings, given, strings_from),
        FIELD(simulate_settings, roles),
        FIELD(simulate_settings, has_seed_offset),
        FIELD(simulate_settings, has_path_offset),
        FIELD(simulate_settings, has_labels),
        FIELD(simulate_settings, wanted),
        {0},
    };
    simulate_settings *self = settings;
    if (!fields_read(dict, fields, self))
        return false;
    self->given_count = strings_count(self->given);
    if (!self->roles || strlen(self->roles) != self->given_count ||
        self->given_count > MAX_OPERANDS)
        return PyErr_Format(PyExc_ValueError, "no model has %zu parameters", self->given_count);
    return true;
}

static void release_simulate(void *settings)
{
    simulate_settings *self = settings;
    simulation_request_release(&self->planned);
    PyMem_Free((void *)self->given);
}

static void free_simulate(void *plan)
{
    simulate_plan *self = plan;
    hst_gradient_free(self->gradient);
    hst_simulation_free(self->simulation);
    free(self);
}

static hst_status plan_gradient(const simulate_settings *self, simulate_plan *plan,
                                hst_error *error)
{
    const char *names[MAX_OPERANDS];
    hst_gradient_options options = {.size = sizeof options, .parameters = names};
    for (size_t i = 0, array = 0; i < self->given_count; i++)
        if (self->roles[i] == 'a' && self->wanted >> array++ & 1)
            names[options.parameter_count++] = self->given[i];
    return hst_gradient_create(plan->simulation, &options, &plan->gradient, error);
}

static hst_status plan_simulate(const void *settings, const operands *first, void **plan,
                                hst_error *error)
{
    const simulate_settings *self = settings;
    simulate_plan *made = calloc(1, sizeof *made);
    if (!made)
        return fail(error, HST_OUT_OF_MEMORY, "no memory for a plan");
    hst_status status =
        hst_simulation_create(first->device, &self->planned.options, &made->simulation, error);
    if (status == HST_OK && self->wanted)
        status = plan_gradient(self, made, error);
    if (status == HST_OK)
        *plan = made;
    else
        free_simulate(made);
    return status;
}

/* JAX has no 64-bit integers by default, so it gives the two halves of one. */
static const hst_array *as_integer(const hst_array *given, hst_array *room)
{
    *room = *given;
    if (given->dtype == HST_U32 && given->rank == 1 && given->shape[0] == 2 &&
        given->strides[0] == 1) {
        room->dtype = HST_U64;
        room->rank = 0;
    }
    return room;
}

static hst_status run_simulate(const void *settings, void *plan, const operands *call,
                               hst_error *error)
{
    const simulate_settings *self = settings;
    hst_parameter parameters[MAX_OPERANDS];
    size_t arrays = 0;
    size_t numbers = 0;
    for (size_t i = 0; i < self->given_count; i++) {
        parameters[i] = (hst_parameter){.name = self->given[i]};
        if (self->roles[i] == 'a')
            parameters[i].array = &call->inputs[arrays++];
        else if (numbers++ < call->number_count)
            parameters[i].value = call->numbers[numbers - 1];
    }
    size_t inputs = arrays + self->has_seed_offset + self->has_path_offset + (self->wanted != 0);
    int outputs =
        self->wanted ? __builtin_popcountll((uint64_t)self->wanted) : 1 + self->has_labels;
    hst_status status = operands_expect(call, inputs, (size_t)outputs, INTEGERS, numbers, error);
    if (status != HST_OK)
        return status;

    hst_array offsets[2];
    const hst_array *next = call->inputs + arrays;
    hst_simulation_inputs run = {.size = sizeof run,
                                 .seed = (uint64_t)call->integers[SEED],
                                 .first_path = (uint64_t)call->integers[FIRST_PATH],
                                 .parameters = parameters,
                                 .parameter_count = self->given_count};
    run.seed_offset = self->has_seed_offset ? as_integer(next++, &offsets[0]) : NULL;
    run.path_offset = self->has_path_offset ? as_integer(next++, &offsets[1]) : NULL;
    const simulate_plan *plans = plan;
    if (self->wanted)
        return hst_gradient_run(plans->gradient, &run, next, call->outputs, call->stream, error);
    status = hst_simulation_run_with(plans->simulation, &run, call->outputs, call->stream, error);
    if (status != HST_OK || !self->has_labels)
        return status;
    return hst_simulation_label_with(plans->simulation, &run, call->outputs + 1, call->stream,
                                     error);
}

const operation_kind simulate_kind = {
    .name = "simulate",
    .settings_size = sizeof(simulate_settings),
    .read = read_simulate,
    .release = release_simulate,
    .plan = plan_simulate,
    .run = run_simulate,
    .free = free_simulate,
};
