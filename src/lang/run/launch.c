/* Interpreting a stage: its extents, its prologue and its nests. */
#include "lang/run/machine.h"

#include "base/error.h"
#include "base/size.h"

#include <stdlib.h>
#include <string.h>

/* The values of a nest's counters are start + k * step, for k below count. */
typedef struct axis {
    uint64_t start;
    uint64_t step;
    uint64_t count;
} axis;

static axis make_axis(const hst_ir_parallel *loop, hst_ir_value start, hst_ir_value limit,
                      hst_ir_value step)
{
    const bool is_empty =
        hst_ir_is_signed(loop->counter->type->dtype) ? start.i >= limit.i : start.u >= limit.u;
    return (axis){start.u, step.u, is_empty || !step.u ? 0 : (limit.u - start.u - 1) / step.u + 1};
}

uint64_t hst_ir_parallel_count(const hst_ir_parallel *loop, const hst_ir_value *values)
{
    hst_ir_value start;
    hst_ir_value limit;
    hst_ir_value step;
    hst_ir_evaluate(loop->start, values, &start, NULL);
    hst_ir_evaluate(loop->limit, values, &limit, NULL);
    hst_ir_evaluate(loop->step, values, &step, NULL);
    return make_axis(loop, start, limit, step).count;
}

/* Bounds have no checks, and neither have extents once they have passed. */
static hst_ir_value known_value(hst_interpreter *machine, const hst_ir_expr *expr)
{
    const int64_t frame = machine->frame;
    hst_ir_value value;
    machine->frame = 0;
    hst_interpreter_evaluate(machine, expr, &value);
    machine->frame = frame;
    return value;
}

static axis axis_of(hst_interpreter *machine, const hst_ir_parallel *loop)
{
    return make_axis(loop, known_value(machine, loop->start), known_value(machine, loop->limit),
                     known_value(machine, loop->step));
}

void hst_interpreter_explain_race(hst_interpreter *machine, hst_place place, uint64_t other)
{
    hst_ir_outcome *outcome = machine->outcome;
    const hst_ir_type *types[HST_MAX_RANK];
    int rank = 0;
    for (const hst_ir_type *type = place.root->type; type->rank; type = type->element)
        types[rank++] = type;
    outcome->array = place.root;
    for (int64_t offset = place.offset; rank-- > 0;) {
        const int64_t extent = known_value(machine, types[rank]->extent).i;
        outcome->indices[rank] = offset % extent;
        offset /= extent;
    }
    if (machine->options.only_count) {
        outcome->other_iteration = machine->options.only[other - 1];
        return;
    }
    const hst_ir_nest *nest = &machine->stage->nests[outcome->iteration.nest];
    outcome->other_iteration.nest = outcome->iteration.nest;
    uint64_t rest = other - 1;
    for (int i = nest->loop_count; i-- > 0;) {
        const axis along = axis_of(machine, &nest->loops[i]);
        if (along.count == 0)
            return;
        outcome->other_iteration.counters[i].u = along.start + rest % along.count * along.step;
        rest /= along.count;
    }
}

static bool check_shape(hst_interpreter *machine, const hst_ir_variable *array, int64_t *shape)
{
    hst_ir_outcome *outcome = machine->outcome;
    int64_t bytes = hst_ir_bits(array->type->dtype) / 8;
    for (const hst_ir_type *type = array->type; type->rank; type = type->element) {
        hst_ir_value extent;
        if (!hst_interpreter_evaluate(machine, type->extent, &extent))
            return false;
        if (extent.i <= 0 || !hst_checked_multiply(bytes, extent.i, &bytes)) {
            outcome->verdict = HST_IR_BAD_EXTENT;
            outcome->position = array->position;
            outcome->array = array;
            outcome->operand_count = 1;
            outcome->operands[0] = extent;
            outcome->operand_types[0] = type->extent->type->dtype;
            return false;
        }
        if (shape)
            *shape++ = extent.i;
    }
    return true;
}

static bool begin(hst_interpreter *machine)
{
    *machine->outcome = (hst_ir_outcome){.iteration.nest = -1};
    machine->result = -1;
    return hst_interpreter_push(machine, machine->stage);
}

static void set_parameter(hst_interpreter *machine, int index, hst_ir_value value)
{
    const hst_ir_variable *parameter = machine->stage->variables[index];
    const hst_dtype dtype = parameter->type->dtype;
    hst_cell *cell = &machine->stack[index];
    *cell = (hst_cell){.root = parameter, .is_set = true};
    if (parameter->type->rank == 0)
        hst_ir_value_convert(dtype, value, dtype, &cell->value);
}

static bool run_prologue(hst_interpreter *machine, int64_t (*shapes)[HST_MAX_RANK])
{
    const hst_ir_function *stage = machine->stage;
    for (int i = 0; i < stage->parameter_count; i++) {
        if (!check_shape(machine, stage->variables[i], shapes ? shapes[i] : NULL))
            return false;
    }
    return hst_interpreter_execute(machine, stage->body) != HST_FLOW_STOP;
}

static hst_status end(hst_interpreter *machine, hst_status status, hst_error *error)
{
    free(machine->stack);
    free(machine->records);
    return machine->is_out_of_memory ? HST_FAIL_MEMORY(error, "interpreting the stage") : status;
}

hst_status hst_ir_launch_evaluate(const hst_ir_function *stage, hst_ir_value *values,
                                  int64_t (*shapes)[HST_MAX_RANK], int64_t step_limit,
                                  hst_ir_outcome *outcome, hst_error *error)
{
    hst_interpreter machine = {stage, .options.step_limit = step_limit, .outcome = outcome};
    if (!begin(&machine))
        return end(&machine, HST_OK, error);
    for (int i = 0; i < stage->parameter_count; i++)
        set_parameter(&machine, i, stage->variables[i]->is_uniform ? values[i] : (hst_ir_value){0});
    run_prologue(&machine, shapes);
    for (int i = 0; i < stage->variable_count; i++) {
        if (stage->variables[i]->is_uniform && stage->variables[i]->type->kind == HST_IR_SCALAR)
            values[i] = machine.stack[i].value;
    }
    return end(&machine, HST_OK, error);
}

/* The one that the outcome names. */
static bool run_iteration(hst_interpreter *machine)
{
    const hst_ir_iteration *iteration = &machine->outcome->iteration;
    const hst_ir_nest *nest = &machine->stage->nests[iteration->nest];
    for (int i = 0; i < nest->loop_count; i++)
        machine->stack[nest->loops[i].counter->slot] =
            (hst_cell){iteration->counters[i], NULL, true};
    return hst_interpreter_step(machine, nest->loops[0].position) &&
           hst_interpreter_execute(machine, nest->body) != HST_FLOW_STOP;
}

static bool run_nest(hst_interpreter *machine, int index)
{
    const hst_ir_nest *nest = &machine->stage->nests[index];
    axis axes[HST_IR_MAX_LOOPS];
    machine->empty_loop = NULL;
    for (int i = 0; i < HST_IR_MAX_LOOPS; i++) {
        axes[i] = i < nest->loop_count ? axis_of(machine, &nest->loops[i]) : (axis){.count = 1};
        if (axes[i].count == 0 && !machine->empty_loop) {
            if (!hst_ir_has_prefix(nest, i))
                return true;
            machine->empty_loop = nest->loops[i].counter;
        }
        if (machine->empty_loop)
            axes[i].count = 1;
    }
    hst_ir_iteration *iteration = &machine->outcome->iteration;
    iteration->nest = index;
    machine->serial = 0;
    uint64_t rounds[HST_IR_MAX_LOOPS] = {0};
    for (int moved = 0; moved >= 0;) {
        for (int i = 0; i < HST_IR_MAX_LOOPS; i++)
            iteration->counters[i].u = axes[i].start + rounds[i] * axes[i].step;
        machine->serial++;
        if (!run_iteration(machine))
            return false;
        for (moved = HST_IR_MAX_LOOPS - 1; moved >= 0 && ++rounds[moved] == axes[moved].count;)
            rounds[moved--] = 0;
    }
    return true;
}

static bool has_iteration(hst_interpreter *machine, const hst_ir_iteration *iteration)
{
    if (iteration->nest < 0 || iteration->nest >= machine->stage->nest_count)
        return false;
    const hst_ir_nest *nest = &machine->stage->nests[iteration->nest];
    for (int i = 0; i < nest->loop_count; i++) {
        const axis along = axis_of(machine, &nest->loops[i]);
        const uint64_t distance = iteration->counters[i].u - along.start;
        if (along.count == 0 || distance % along.step != 0 || distance / along.step >= along.count)
            return false;
    }
    return true;
}

static hst_status run_chosen(hst_interpreter *machine, hst_error *error)
{
    const hst_ir_iteration *only = machine->options.only;
    for (size_t i = 0; i < machine->options.only_count; i++) {
        if (!has_iteration(machine, &only[i]))
            return HST_FAIL(error, HST_INVALID,
                            "stage %s has no such iteration as number %zu of "
                            "those chosen",
                            machine->stage->name, i);
        /* An iteration that is chosen twice does not race with itself. */
        const size_t size =
            (size_t)machine->stage->nests[only[i].nest].loop_count * sizeof(hst_ir_value);
        size_t first = 0;
        while (only[first].nest != only[i].nest ||
               memcmp(only[first].counters, only[i].counters, size) != 0)
            first++;
        machine->serial = first + 1;
        machine->outcome->iteration = only[i];
        if (!run_iteration(machine))
            break;
    }
    return HST_OK;
}

hst_status hst_ir_run(const hst_ir_function *stage, const hst_ir_argument *arguments,
                      const hst_ir_run_options *options, hst_ir_outcome *outcome, hst_error *error)
{
    hst_interpreter machine = {stage, arguments, .outcome = outcome};
    if (options)
        machine.options = *options;
    if (!begin(&machine))
        return end(&machine, HST_OK, error);
    for (int i = 0; i < stage->parameter_count; i++)
        set_parameter(&machine, i, arguments[i].scalar);
    bool is_running = run_prologue(&machine, NULL);
    if (is_running && machine.options.only_count)
        return end(&machine, run_chosen(&machine, error), error);
    for (int i = 0; is_running && i < stage->nest_count; i++)
        is_running = run_nest(&machine, i);
    return end(&machine, HST_OK, error);
}
