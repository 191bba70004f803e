/* Running a plan: checks the output, and stages it where a driver cannot reach it. */
#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "numeric/rows.h"
#include "simulate/block.h"
#include "simulate/mix/mix.h"
#include "simulate/sinks/element.h"

#include <inttypes.h>

static hst_status run_driver(const hst_simulation *plan, const hst_values *values,
                             uint64_t first_path, const hst_array *block, hst_stream *stream,
                             hst_error *error)
{
    hst_paths paths = {values->seed, first_path, hst_block_first_component(block),
                       block->strides[1], .values = values};
    HST_TRY(values->driver->run(values->driver, &paths, stream, error));
    /* A noise alone is NaN already, through its exponent. */
    if (!values->may_be_invalid || !hst_simulation_needs_steps(plan, values))
        return HST_OK;
    hst_draws draws = {values->seed, first_path, (uint64_t)plan->setup.paths_per_draw,
                       block->shape[0], .spacing = 1};
    return hst_drawn_mark_invalid(values, draws, block, stream, error);
}

static hst_status run_finished(const hst_simulation *plan, const hst_values *values,
                               uint64_t first_path, const hst_array *block, hst_stream *stream,
                               hst_error *error)
{
    HST_SCOPED(buffer) scratch = NULL;
    hst_array made = *block;
    if (hst_dtype_is_half(block->dtype))
        HST_TRY(
            hst_finish_scratch(&plan->finish, block->shape[0], 0, stream, &scratch, &made, error));
    HST_TRY(run_driver(plan, values, first_path, &made, stream, error));
    return hst_finish_run(&plan->finish, &made, NULL, block, stream, error);
}

static hst_status run_in_reach(const hst_simulation *plan, const hst_values *values,
                               uint64_t first_path, const hst_array *block, hst_stream *stream,
                               hst_error *error)
{
    HST_TRY(hst_array_use(block, stream, error));
    if (plan->mix)
        return hst_mix_run(plan, values, first_path, block, stream, error);
    if (!hst_needs_finish(plan))
        return run_driver(plan, values, first_path, block, stream, error);
    int64_t at_once = hst_finish_batch_paths(&plan->finish, 1);
    for (int64_t done = 0; done < block->shape[0]; done += at_once) {
        hst_array part = hst_rows_slice(block, done, at_once);
        HST_TRY(run_finished(plan, values, first_path + (uint64_t)done, &part, stream, error));
    }
    return HST_OK;
}

static hst_status run_staged(const hst_simulation *plan, const hst_values *values,
                             uint64_t first_path, const hst_array *block, hst_stream *stream,
                             hst_error *error)
{
    HST_SCOPED(buffer) buffer = NULL;
    hst_array staged;
    HST_TRY(hst_block_stage(block, plan->device, stream, &buffer, &staged, error));
    HST_TRY(run_in_reach(plan, values, first_path, &staged, stream, error));
    return hst_array_copy(block, &staged, stream, error);
}

static hst_status make_paths(const hst_simulation *plan, const hst_values *values,
                             const hst_array *out, hst_stream *stream, hst_error *error)
{
    hst_array block;
    HST_TRY(hst_block_read(plan, values, out, "the output", true, &block, error));
    int64_t count = block.shape[0];
    hst_array rows = hst_block_first_component(&block);
    bool in_reach = hst_rows_in_reach(&rows, plan->device);
    rows.shape[1] *= block.shape[1];
    int64_t at_once = in_reach ? count : hst_rows_a_stage(&rows);
    for (int64_t done = 0; done < count; done += at_once) {
        hst_array part = hst_rows_slice(&block, done, at_once);
        HST_TRY((in_reach ? run_in_reach : run_staged)(
            plan, values, values->first_path + (uint64_t)done, &part, stream, error));
    }
    return HST_OK;
}

static hst_status label_part(const hst_values *values, hst_draws draws, const hst_array *rows,
                             hst_stream *stream, hst_error *error)
{
    HST_SCOPED(buffer) buffer = NULL;
    draws.paths = rows->shape[0];
    HST_TRY(hst_drawn_make(values, 0, (int)rows->shape[1], draws, stream, &buffer, error));
    hst_array made = hst_buffer_matrix(buffer, rows->dtype, rows->shape[0], rows->shape[1]);
    made.strides[0] = 1;
    made.strides[1] = rows->shape[0];
    return hst_array_copy(rows, &made, stream, error);
}

/* The values' `first_path` counts units of which `sharing` make a draw. */
static hst_status label_draws(const hst_simulation *plan, const hst_values *values,
                              uint64_t sharing, const hst_array *out, hst_stream *stream,
                              hst_error *error)
{
    const hst_setup *setup = values->setup;
    hst_array rows;
    HST_TRY(hst_rows_of_output(out, "the output", plan->device, setup->grid.dtype, &rows, error));
    int labels = plan->mix ? plan->mix->label_count : 0;
    for (int i = 0; i < setup->label_count; i++)
        labels += !setup->values[setup->labels[i]].is_scalar;
    if (rows.shape[1] != labels)
        return HST_FAIL(error, HST_INVALID,
                        "the output's rows have %" PRId64 " values, but a draw has %d labels",
                        rows.shape[1], labels);
    int64_t count = labels > 0 ? rows.shape[0] : 0;
    HST_TRY(hst_check_indices(values, "draw", values->first_path / sharing, count, 1, error));
    /* From inside a draw, the last row's path could pass 2^64. */
    uint64_t first = values->first_path - (values->position ? 0 : values->first_path % sharing);
    for (int64_t done = 0; done < count; done += hst_rows_a_stage(&rows)) {
        hst_array part = hst_rows_slice(&rows, done, hst_rows_a_stage(&rows));
        hst_draws draws = {values->seed, first + (uint64_t)done * sharing, sharing,
                           .spacing = sharing, .shows_invalid = true};
        HST_TRY(plan->mix ? hst_mix_run_labels(plan, values, draws, &part, stream, error)
                          : label_part(values, draws, &part, stream, error));
    }
    return HST_OK;
}

typedef enum output { PATHS, LABELS_FROM_PATH, LABELS_FROM_DRAW } output;

static hst_status run(hst_simulation *plan, const hst_simulation_inputs *inputs, output wanted,
                      const hst_array *out, hst_stream *stream, hst_error *error)
{
    if (!plan)
        return HST_FAIL_NULL(error, "the simulation");
    hst_simulation_inputs own;
    hst_stream *resolved = NULL;
    HST_TRY(hst_options_read(inputs, &own, sizeof own, "hst_simulation_inputs", error));
    HST_TRY(hst_stream_resolve(plan->device, stream, &resolved, error));
    hst_values values;
    hst_status status = hst_values_open(plan, &own, stream, resolved, &values, error);
    uint64_t sharing = wanted == LABELS_FROM_DRAW ? 1 : (uint64_t)plan->setup.paths_per_draw;
    if (status == HST_OK)
        status = wanted == PATHS ? make_paths(plan, &values, out, resolved, error)
                                 : label_draws(plan, &values, sharing, out, resolved, error);
    hst_values_close(&values);
    return hst_rows_finish(status, stream, resolved, error);
}

hst_status hst_simulation_run(hst_simulation *simulation, uint64_t seed, uint64_t first_path,
                              const hst_array *out, hst_stream *stream, hst_error *error)
{
    hst_simulation_inputs inputs = {.size = sizeof inputs, .seed = seed, .first_path = first_path};
    return run(simulation, &inputs, PATHS, out, stream, error);
}

hst_status hst_simulation_run_with(hst_simulation *simulation, const hst_simulation_inputs *inputs,
                                   const hst_array *out, hst_stream *stream, hst_error *error)
{
    return run(simulation, inputs, PATHS, out, stream, error);
}

hst_status hst_simulation_label(hst_simulation *simulation, uint64_t seed, uint64_t first_draw,
                                const hst_array *out, hst_stream *stream, hst_error *error)
{
    hst_simulation_inputs inputs = {.size = sizeof inputs, .seed = seed, .first_path = first_draw};
    return run(simulation, &inputs, LABELS_FROM_DRAW, out, stream, error);
}

hst_status hst_simulation_label_with(hst_simulation *simulation,
                                     const hst_simulation_inputs *inputs, const hst_array *out,
                                     hst_stream *stream, hst_error *error)
{
    return run(simulation, inputs, LABELS_FROM_PATH, out, stream, error);
}
