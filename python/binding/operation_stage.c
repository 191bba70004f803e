/* A user's stage as an operation. Its settings name each operand, in order. */
#include "operation.h"

typedef struct stage_settings {
    build_request build;
    int64_t index;
    const char **inputs;
    const char **outputs;
    const char **negatives; /* the integers are these, and then those that are unsigned */
    const char **naturals;
    const char **numbers;
} stage_settings;

static bool read_stage(PyObject *dict, void *settings)
{
    static const field fields[] = {
        FIELD_WITH("build", stage_settings, build, build_request_from),
        FIELD(stage_settings, index),
        FIELD_WITH("inputs", stage_settings, inputs, strings_from),
        FIELD_WITH("outputs", stage_settings, outputs, strings_from),
        FIELD_WITH("negatives", stage_settings, negatives, strings_from),
        FIELD_WITH("naturals", stage_settings, naturals, strings_from),
        FIELD_WITH("numbers", stage_settings, numbers, strings_from),
        {0},
    };
    return fields_read(dict, fields, settings);
}

static void release_stage(void *settings)
{
    stage_settings *self = settings;
    build_request_release(&self->build);
    PyMem_Free((void *)self->inputs);
    PyMem_Free((void *)self->outputs);
    PyMem_Free((void *)self->negatives);
    PyMem_Free((void *)self->naturals);
    PyMem_Free((void *)self->numbers);
}

static hst_status plan_stage(const void *settings, const operands *first, void **plan,
                             hst_error *error)
{
    const stage_settings *self = settings;
    hst_program *program = NULL;
    hst_status status = build_request_run(&self->build, first->device, &program, error);
    *plan = program;
    return status;
}

static hst_status bind(const stage_settings *self, const operands *given, hst_call *call,
                       hst_error *error)
{
    size_t negatives = strings_count(self->negatives);
    hst_status status = operands_expect(
        given, strings_count(self->inputs), strings_count(self->outputs),
        negatives + strings_count(self->naturals), strings_count(self->numbers), error);
    for (size_t i = 0; status == HST_OK && i < given->input_count; i++)
        status = hst_call_set_array(call, self->inputs[i], &given->inputs[i], error);
    for (size_t i = 0; status == HST_OK && i < given->output_count; i++)
        status = hst_call_set_array(call, self->outputs[i], &given->outputs[i], error)
                     ?: hst_call_discard(call, self->outputs[i], error);
    for (size_t i = 0; status == HST_OK && i < given->integer_count; i++)
        status = i < negatives
                     ? hst_call_set_integer(call, self->negatives[i], given->integers[i], error)
                     : hst_call_set_unsigned(call, self->naturals[i - negatives],
                                             (uint64_t)given->integers[i], error);
    for (size_t i = 0; status == HST_OK && i < given->number_count; i++)
        status = hst_call_set_real(call, self->numbers[i], given->numbers[i], error);
    return status;
}

/* A run-time check that fails must be heard of, so a launch that keeps one is waited for. */
static hst_status run_stage(const void *settings, void *plan, const operands *given,
                            hst_error *error)
{
    const stage_settings *self = settings;
    HST_SCOPED(call) call = NULL;
    hst_status status =
        hst_call_create(hst_program_stage_at(plan, (size_t)self->index), &call, error)
            ?: bind(self, given, call, error) ?: hst_call_launch(call, given->stream, error);
    return status == HST_OK && hst_call_can_fail(call) ? hst_call_wait(call, error) : status;
}

static void free_stage(void *plan)
{
    hst_program_free(plan);
}

const operation_kind stage_kind = {
    "stage", sizeof(stage_settings), read_stage, release_stage, plan_stage, run_stage, free_stage,
    NULL,
};
