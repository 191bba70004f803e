#include "simulate/block.h"

#include "base/error.h"
#include "device/array.h"
#include "numeric/rows.h"

#include <inttypes.h>

hst_status hst_block_read(const hst_simulation *plan, const hst_values *values,
                          const hst_array *array, const char *role, bool is_output,
                          hst_array *block, hst_error *error)
{
    int64_t components = (int64_t)plan->selection.component_count;
    HST_TRY(hst_array_check_any(array, role, error));
    if (array->rank > 3 || (components > 1 && array->rank < 3) ||
        (array->rank == 3 && array->shape[1] != components))
        return HST_FAIL(error, HST_INVALID,
                        "%s has %d axes; it must be (paths, %" PRId64 ", %" PRId64 ")%s", role,
                        array->rank, components, plan->selection.length,
                        components == 1 ? ", or have 1 or 2" : "");
    if (is_output && hst_array_overlaps_itself(array))
        return HST_FAIL(error, HST_INVALID, "the strides of the output make its elements overlap");
    hst_array first = *array;
    if (array->rank == 3) {
        first.rank = 2;
        first.shape[1] = array->shape[2];
        first.strides[1] = array->strides[2];
    }
    HST_TRY((is_output ? hst_rows_of_output : hst_rows_of_input)(
        &first, role, plan->device, is_output ? plan->finish.dtype : plan->setup.grid.dtype, block,
        error));
    if (block->shape[1] != plan->selection.length)
        return HST_FAIL(error, HST_INVALID,
                        "%s's rows have %" PRId64 " values, but a path has %" PRId64, role,
                        block->shape[1], plan->selection.length);
    block->rank = 3;
    block->shape[2] = block->shape[1];
    block->strides[2] = block->strides[1];
    block->shape[1] = components;
    block->strides[1] = components > 1 ? array->strides[1] : 0;
    return hst_check_indices(values, "path", values->first_path, block->shape[0],
                             (uint64_t)plan->setup.paths_per_draw, error);
}

hst_array hst_block_first_component(const hst_array *block)
{
    hst_array rows = *block;
    rows.rank = 2;
    rows.shape[1] = block->shape[2];
    rows.strides[1] = block->strides[2];
    return rows;
}

hst_status hst_block_stage(const hst_array *block, hst_device *device, hst_stream *stream,
                           hst_buffer **buffer, hst_array *staged, hst_error *error)
{
    int64_t bytes = hst_array_count(block) * (int64_t)hst_dtype_size(block->dtype);
    HST_TRY(hst_buffer_create(device, bytes, stream, buffer, error));
    *staged = hst_buffer_matrix(*buffer, block->dtype, block->shape[0],
                                block->shape[1] * block->shape[2]);
    staged->rank = 3;
    staged->shape[1] = block->shape[1];
    staged->shape[2] = staged->strides[1] = block->shape[2];
    staged->strides[2] = 1;
    return HST_OK;
}

hst_status hst_check_indices(const hst_values *values, const char *unit, uint64_t first,
                             int64_t count, uint64_t sharing, hst_error *error)
{
    if (count == 0)
        return HST_OK;
    if ((uint64_t)count - 1 > UINT64_MAX - first)
        return HST_FAIL(error, HST_INVALID,
                        "%" PRId64 " %ss from %s %" PRIu64 " pass the last one, 2^64 - 1", count,
                        unit, unit, first);
    const hst_setup *setup = values->setup;
    uint64_t last = first + (uint64_t)count - 1;
    for (int i = 0; i < setup->label_count; i++) {
        const hst_drawn *drawn = &values->drawn[i];
        uint64_t element = last / sharing - (drawn->is_of_run ? first / sharing : 0);
        /* With a position, only the GPU knows where the run starts. */
        if (values->position)
            element = ((uint64_t)count - 1) / sharing;
        if (hst_drawn_has_end(drawn) && element >= (uint64_t)drawn->array.shape[0])
            return HST_FAIL(error, HST_INVALID,
                            "%s %" PRIu64 " needs element %" PRIu64
                            " of the array for %s, which has only %" PRId64,
                            unit, last, element, setup->model->parameters[setup->labels[i]]->name,
                            drawn->array.shape[0]);
    }
    return HST_OK;
}
