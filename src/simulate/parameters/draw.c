#include "simulate/parameters/draw.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "numeric/cpu/job.h"
#include "numeric/rows.h"
#include "simulate/parameters/portable/draw_group.h"
#include "simulate/values.h"

#include <float.h>
#include <math.h>

extern const char hst_source_draw_values[];

enum { THREADS = 128, VALUES_AN_ITEM = 4096, GROUP_ARGUMENTS = 2 + GROUP_LABELS };

_Static_assert(GROUP_LIMITS == HST_MAX_LIMITS, "a group holds every limit");

/* FNV-1a. */
uint32_t hst_drawn_hash(const char *name)
{
    uint32_t hash = 0x811C9DC5U;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x01000193U;
    return hash;
}

hst_status hst_law_check(const char *name, const hst_value *value, hst_dtype dtype,
                         hst_error *error)
{
    /* Half of the low end must be a normal number. */
    double least = 2 * (dtype == HST_F32 ? FLT_MIN : DBL_MIN);
    double most = dtype == HST_F32 ? FLT_MAX : DBL_MAX;
    if (value->law == LAW_LOG_UNIFORM && (value->low < least || value->high > most))
        return HST_FAIL(error, HST_INVALID,
                        "the log-uniform range of %s runs from %.15g to %.15g; it must be above 0, "
                        "and within what %s holds",
                        name, value->low, value->high, hst_dtype_name(dtype));
    if (value->law == LAW_CHOICE && value->count > INT32_MAX)
        return HST_FAIL(error, HST_INVALID, "%s has over 2^31 - 1 choices", name);
    return HST_OK;
}

double hst_law_octaves(int law, double low, double high)
{
    return law == LAW_LOG_UNIFORM ? log2(high) - log2(low) : 0;
}

static void draw_item(const void *tables, const void *arguments, int64_t item, void *scratch)
{
    (void)tables;
    (void)scratch;
    const hst_draw_row *row = arguments;
    HST_PICK_VARIANT(hst_draw_function, hst_draw_values, row->variant)
    (row, item * VALUES_AN_ITEM, hst_min((item + 1) * VALUES_AN_ITEM, row->draws.paths));
}

static hst_status fill_on_cpu(const hst_values *values, int label, hst_draws draws,
                              const hst_array *out, hst_stream *stream, hst_error *error)
{
    const hst_drawn *drawn = &values->drawn[label];
    hst_draw_row row = {{hst_cpu_level(), out->dtype},
                        draws,
                        drawn->name_hash,
                        drawn->low,
                        drawn->high,
                        drawn->array.data,
                        drawn->is_of_run ? values->first_path / draws.paths_per_draw : 0,
                        hst_rows_address(out, 0),
                        drawn->law,
                        (uint32_t)drawn->array.shape[0]};
    HST_TRY(hst_array_use(out, stream, error));
    HST_TRY(hst_cpu_job_use(drawn->array.buffer, stream, error));
    hst_cpu_job job = {.run = draw_item,
                       .arguments = &row,
                       .argument_bytes = sizeof row,
                       .items = hst_divide_up(draws.paths, VALUES_AN_ITEM),
                       .item_values = VALUES_AN_ITEM};
    return hst_cpu_job_queue(values->device, &job, stream, error);
}

static hst_status find_kernel(hst_device *device, hst_dtype dtype, const char *name,
                              hst_gpu_kernel *kernel, hst_error *error)
{
    *kernel = (hst_gpu_kernel){.threads = THREADS};
    return hst_gpu_kernel_build(device, hst_source_draw_values, name, dtype, &kernel->kernel, error,
                                "-DTHREADS=%d", THREADS);
}

hst_status hst_drawn_prepare(hst_device *device, hst_dtype dtype, hst_error *error)
{
    hst_gpu_kernel kernel;
    return hst_device_limits_of(device)->kind == HST_DEVICE_CPU
               ? HST_OK
               : find_kernel(device, dtype, "draw_values", &kernel, error);
}

static hst_draw_label describe_label(const hst_values *values, int label, bool shows_invalid)
{
    const hst_drawn *drawn = &values->drawn[label];
    hst_dtype dtype = values->setup->grid.dtype;
    double stand_in = shows_invalid ? NAN : values->setup->lows[values->setup->labels[label]];
    return (hst_draw_label){
        .low = hst_real_bits(drawn->low, dtype),
        .high = hst_real_bits(drawn->high, dtype),
        .octaves = hst_real_bits(hst_law_octaves(drawn->law, drawn->low, drawn->high), dtype),
        .stand_in = hst_real_bits(stand_in, dtype),
        .offset = hst_element_offset(&drawn->array),
        .stride = drawn->array.strides[0],
        .count = (uint64_t)drawn->array.shape[0],
        .name_hash = drawn->name_hash,
        .element_bits = drawn->array.data ? 8 * (int)hst_dtype_size(drawn->array.dtype) : 0,
        .is_of_run = drawn->is_of_run,
        .law = drawn->law,
    };
}

/* The model's limits hold for a group that has every label. */
static void describe_group(const hst_values *values, int first, int count, hst_draws draws,
                           hst_draw_group *group)
{
    const hst_setup *setup = values->setup;
    *group = (hst_draw_group){draws.seed,           draws.first_path,
                              draws.paths_per_draw, draws.spacing,
                              values->first_path,   draws.paths,
                              .label_count = count, .is_positioned = values->position != NULL};
    for (int i = 0; i < count; i++)
        group->labels[i] = describe_label(values, first + i, draws.shows_invalid);
    for (int j = 0; j < GROUP_LIMITS && values->has_limits && count == setup->label_count; j++) {
        const hst_limit *limit = &values->limits[j];
        double most = limit->most;
        for (size_t place = 0; place < setup->model->parameter_count; place++) {
            int label = hst_setup_label_of(setup, (int64_t)place);
            if (label < 0)
                most -= limit->weights[place] * setup->lows[place];
            else
                group->labels[label].weights[j] =
                    hst_real_bits(limit->weights[place], setup->grid.dtype);
        }
        group->most[j] = hst_real_bits(most, setup->grid.dtype);
    }
}

/* Launches a kernel that takes GROUP_PARAMETERS, the memory of `out`, and then `sizes`. */
static hst_status launch_group(const char *name, const hst_values *values, int first, int count,
                               hst_draws draws, const hst_array *out, const int64_t *sizes,
                               size_t size_count, hst_stream *stream, hst_error *error)
{
    hst_gpu_kernel kernel;
    hst_draw_group group;
    HST_TRY(find_kernel(values->device, values->setup->grid.dtype, name, &kernel, error));
    describe_group(values, first, count, draws, &group);
    /* The kernel does not read memory that it has no use for, so any will do. */
    hst_argument arguments[GROUP_ARGUMENTS + 8] = {HST_VALUE(group)};
    for (int i = 1; i <= GROUP_ARGUMENTS; i++)
        arguments[i] = (hst_argument)HST_MEMORY(out);
    if (values->position)
        arguments[1] = (hst_argument)HST_BUFFER(values->position);
    for (int i = 0; i < count; i++) {
        const hst_array *array = &values->drawn[first + i].array;
        if (!array->data)
            continue;
        HST_TRY(hst_array_use(array, stream, error));
        arguments[2 + i] = (hst_argument)HST_MEMORY(array);
    }
    for (size_t i = 0; i < size_count; i++)
        arguments[GROUP_ARGUMENTS + 1 + i] = (hst_argument)HST_VALUE(sizes[i]);
    return hst_gpu_kernel_launch(&kernel, hst_divide_up(draws.paths, THREADS), arguments,
                                 GROUP_ARGUMENTS + 1 + size_count, stream, error);
}

hst_status hst_drawn_make(const hst_values *values, int first, int count, hst_draws draws,
                          hst_stream *stream, hst_buffer **matrix, hst_error *error)
{
    hst_dtype dtype = values->setup->grid.dtype;
    int64_t row_bytes = draws.paths * (int64_t)hst_dtype_size(dtype);
    HST_TRY(hst_buffer_create(values->device, count * row_bytes, stream, matrix, error));
    hst_array rows = hst_buffer_matrix(*matrix, dtype, count, draws.paths);
    bool on_cpu = hst_device_limits_of(values->device)->kind == HST_DEVICE_CPU;
    int at_once = on_cpu ? 1 : GROUP_LABELS;
    for (int done = 0; done < count; done += at_once) {
        hst_array part = hst_rows_slice(&rows, done, at_once);
        int64_t offset = hst_element_offset(&part);
        HST_TRY(on_cpu ? fill_on_cpu(values, first + done, draws, &part, stream, error)
                       : launch_group("draw_values", values, first + done, (int)part.shape[0],
                                      draws, &part, &offset, 1, stream, error));
    }
    return HST_OK;
}

hst_status hst_drawn_mark_invalid(const hst_values *values, hst_draws draws, const hst_array *block,
                                  hst_stream *stream, hst_error *error)
{
    int64_t words = (int64_t)hst_dtype_size(block->dtype) / 2;
    const int64_t sizes[] = {block->offset / 2, block->strides[0] * words,
                             block->strides[1] * words, block->shape[1], block->shape[2] * words};
    int count = values->setup->label_count;
    for (int done = 0; done < count; done += GROUP_LABELS)
        HST_TRY(launch_group("mark_invalid", values, done, (int)hst_min(GROUP_LABELS, count - done),
                             draws, block, sizes, HST_COUNT(sizes), stream, error));
    return HST_OK;
}

hst_status hst_drawn_position(hst_device *device, hst_dtype dtype, const hst_array *seed,
                              const hst_array *path, hst_stream *stream, hst_buffer **position,
                              hst_error *error)
{
    hst_gpu_kernel kernel;
    HST_TRY(find_kernel(device, dtype, "gather_position", &kernel, error));
    HST_TRY(hst_buffer_create(device, 2 * sizeof(uint64_t), stream, position, error));
    int64_t seed_index = seed ? hst_element_offset(seed) : -1;
    int64_t path_index = path ? hst_element_offset(path) : -1;
    seed = seed ? seed : path;
    path = path ? path : seed;
    HST_TRY(hst_array_use(seed, stream, error));
    HST_TRY(hst_array_use(path, stream, error));
    hst_argument arguments[] = {HST_MEMORY(seed), HST_VALUE(seed_index), HST_MEMORY(path),
                                HST_VALUE(path_index), HST_BUFFER(*position)};
    return hst_gpu_kernel_launch(&kernel, 1, arguments, HST_COUNT(arguments), stream, error);
}
