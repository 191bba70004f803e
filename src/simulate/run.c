/* Running a plan: checks the output, and stages it where a driver cannot reach it. */
#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "numeric/rows.h"
#include "simulate/plan.h"

#include <inttypes.h>

/* The output with the axes (paths, components, length). */
static hst_status read_output(const hst_simulation *plan, const hst_array *out, hst_array *block,
                              hst_error *error)
{
    int64_t components = (int64_t)plan->selection.component_count;
    HST_TRY(hst_array_check(out, "the output", error));
    if (out->rank > 3 || (components > 1 && out->rank < 3) ||
        (out->rank == 3 && out->shape[1] != components))
        return HST_FAIL(error, HST_INVALID,
                        "the output has %d axes; it must be (paths, %" PRId64 ", %" PRId64 ")%s",
                        out->rank, components, plan->selection.length,
                        components == 1 ? ", or have 1 or 2" : "");
    if (hst_array_overlaps_itself(out))
        return HST_FAIL(error, HST_INVALID, "the strides of the output make its elements overlap");
    hst_array first = *out;
    if (out->rank == 3) {
        first.rank = 2;
        first.shape[1] = out->shape[2];
        first.strides[1] = out->strides[2];
    }
    HST_TRY(hst_rows_of_output(&first, "the output", plan->device, plan->setup.grid.dtype, block,
                               error));
    if (block->shape[1] != plan->selection.length)
        return HST_FAIL(error, HST_INVALID,
                        "the output's rows have %" PRId64 " values, but a path has %" PRId64,
                        block->shape[1], plan->selection.length);
    block->rank = 3;
    block->shape[2] = block->shape[1];
    block->strides[2] = block->strides[1];
    block->shape[1] = components;
    block->strides[1] = components > 1 ? out->strides[1] : 0;
    return HST_OK;
}

static hst_array first_component(const hst_array *block)
{
    hst_array rows = *block;
    rows.rank = 2;
    rows.shape[1] = block->shape[2];
    rows.strides[1] = block->strides[2];
    return rows;
}

static hst_status run_in_reach(hst_simulation *plan, uint64_t seed, uint64_t first_path,
                               const hst_array *block, hst_stream *stream, hst_error *error)
{
    hst_paths paths = {seed, first_path, first_component(block), block->strides[1]};
    HST_TRY(hst_array_use(block, stream, error));
    return plan->driver->run(plan->driver, &paths, stream, error);
}

static hst_status run_staged(hst_simulation *plan, uint64_t seed, uint64_t first_path,
                             const hst_array *block, hst_stream *stream, hst_error *error)
{
    HST_SCOPED(buffer) buffer = NULL;
    int64_t bytes = hst_array_count(block) * (int64_t)hst_dtype_size(block->dtype);
    HST_TRY(hst_buffer_create(plan->device, bytes, stream, &buffer, error));
    hst_array staged =
        hst_buffer_matrix(buffer, block->dtype, block->shape[0], block->shape[1] * block->shape[2]);
    staged.rank = 3;
    staged.shape[1] = block->shape[1];
    staged.shape[2] = staged.strides[1] = block->shape[2];
    staged.strides[2] = 1;
    HST_TRY(run_in_reach(plan, seed, first_path, &staged, stream, error));
    return hst_array_copy(block, &staged, stream, error);
}

/* `unit` is "path" or "draw", and so many of it share an array's element. */
static hst_status check_indices(const hst_simulation *plan, const char *unit, uint64_t first,
                                int64_t count, int64_t sharing, hst_error *error)
{
    if (count == 0)
        return HST_OK;
    if ((uint64_t)count - 1 > UINT64_MAX - first)
        return HST_FAIL(error, HST_INVALID,
                        "%" PRId64 " %ss from %s %" PRIu64 " pass the last one, 2^64 - 1", count,
                        unit, unit, first);
    uint64_t last = first + (uint64_t)count - 1;
    for (int i = 0; i < plan->setup.label_count; i++) {
        const hst_value *value = &plan->setup.values[plan->setup.labels[i]];
        if (value->form == HST_VALUE_ARRAY && last / (uint64_t)sharing >= (uint64_t)value->count)
            return HST_FAIL(error, HST_INVALID,
                            "%s %" PRIu64 " needs element %" PRIu64
                            " of the array for %s, which has only %" PRId64,
                            unit, last, last / (uint64_t)sharing, plan->labels[i], value->count);
    }
    return HST_OK;
}

hst_status hst_simulation_run(hst_simulation *simulation, uint64_t seed, uint64_t first_path,
                              const hst_array *out, hst_stream *stream, hst_error *error)
{
    if (!simulation)
        return HST_FAIL_NULL(error, "the simulation");
    hst_stream *resolved = NULL;
    hst_array block;
    HST_TRY(hst_stream_resolve(simulation->device, stream, &resolved, error));
    HST_TRY(read_output(simulation, out, &block, error));
    int64_t count = block.shape[0];
    HST_TRY(check_indices(simulation, "path", first_path, count, simulation->setup.paths_per_draw,
                          error));

    hst_array rows = first_component(&block);
    bool in_reach = hst_rows_in_reach(&rows, simulation->device);
    rows.shape[1] *= block.shape[1];
    int64_t at_once = in_reach ? count : hst_rows_a_stage(&rows);
    hst_status status = HST_OK;
    for (int64_t done = 0; done < count && status == HST_OK; done += at_once) {
        hst_array part = hst_rows_slice(&block, done, at_once);
        status = (in_reach ? run_in_reach : run_staged)(
            simulation, seed, first_path + (uint64_t)done, &part, resolved, error);
    }
    return hst_rows_finish(status, stream, resolved, error);
}

static hst_status label_part(hst_simulation *plan, uint64_t seed, uint64_t first_draw,
                             const hst_array *rows, hst_stream *stream, hst_error *error)
{
    HST_SCOPED(buffer) buffer = NULL;
    hst_draws draws = {seed, first_draw, 1, rows->shape[0]};
    HST_TRY(hst_drawn_make(plan->drawn, plan->setup.label_count, draws, stream, &buffer, error));
    hst_array made = hst_buffer_matrix(buffer, rows->dtype, rows->shape[0], rows->shape[1]);
    made.strides[0] = 1;
    made.strides[1] = rows->shape[0];
    return hst_array_copy(rows, &made, stream, error);
}

hst_status hst_simulation_label(hst_simulation *simulation, uint64_t seed, uint64_t first_draw,
                                const hst_array *out, hst_stream *stream, hst_error *error)
{
    if (!simulation)
        return HST_FAIL_NULL(error, "the simulation");
    hst_stream *resolved = NULL;
    hst_array rows;
    HST_TRY(hst_stream_resolve(simulation->device, stream, &resolved, error));
    HST_TRY(hst_rows_of_output(out, "the output", simulation->device, simulation->setup.grid.dtype,
                               &rows, error));
    if (rows.shape[1] != simulation->setup.label_count)
        return HST_FAIL(error, HST_INVALID,
                        "the output's rows have %" PRId64 " values, but a draw has %d labels",
                        rows.shape[1], simulation->setup.label_count);
    int64_t count = rows.shape[1] > 0 ? rows.shape[0] : 0;
    HST_TRY(check_indices(simulation, "draw", first_draw, count, 1, error));
    hst_status status = HST_OK;
    for (int64_t done = 0; done < count && status == HST_OK; done += hst_rows_a_stage(&rows)) {
        hst_array part = hst_rows_slice(&rows, done, hst_rows_a_stage(&rows));
        status = label_part(simulation, seed, first_draw + (uint64_t)done, &part, resolved, error);
    }
    return hst_rows_finish(status, stream, resolved, error);
}
