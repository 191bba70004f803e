#include "simulate/parameters/draw.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "numeric/cpu/job.h"
#include "numeric/rows.h"

extern const char hst_source_draw_values[];

enum { THREADS = 128, VALUES_AN_ITEM = 4096 };

static uint32_t fnv_1a(const char *name)
{
    uint32_t hash = 0x811C9DC5U;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x01000193U;
    return hash;
}

hst_status hst_drawn_create(hst_device *device, hst_dtype dtype, const char *name,
                            const hst_value *value, hst_drawn *drawn, hst_error *error)
{
    *drawn = (hst_drawn){device, dtype, fnv_1a(name), value->low, value->high, NULL, {0}};
    if (value->form == HST_VALUE_ARRAY)
        HST_TRY(hst_gpu_upload_reals(device, value->numbers, value->count, dtype, &drawn->array,
                                     error));
    if (hst_device_limits_of(device)->kind == HST_DEVICE_CPU)
        return HST_OK;
    drawn->kernel.threads = THREADS;
    return hst_gpu_kernel_build(device, hst_source_draw_values, "draw_values", dtype,
                                &drawn->kernel.kernel, error, "-DTHREADS=%d", THREADS);
}

void hst_drawn_free(hst_drawn *drawn)
{
    hst_buffer_free(drawn->array);
}

static void draw_item(const void *tables, const void *arguments, int64_t item, void *scratch)
{
    (void)tables;
    (void)scratch;
    const hst_draw_row *row = arguments;
    HST_PICK_VARIANT(hst_draw_function, hst_draw_values, row->variant)
    (row, item * VALUES_AN_ITEM, hst_min((item + 1) * VALUES_AN_ITEM, row->draws.paths));
}

static hst_status fill_on_cpu(const hst_drawn *drawn, hst_draws draws, const hst_array *out,
                              hst_stream *stream, hst_error *error)
{
    hst_draw_row row = {{hst_cpu_level(), drawn->dtype},
                        draws,
                        drawn->name_hash,
                        drawn->low,
                        drawn->high,
                        hst_buffer_data(drawn->array),
                        hst_rows_address(out, 0)};
    HST_TRY(hst_array_use(out, stream, error));
    HST_TRY(hst_cpu_job_use(drawn->array, stream, error));
    hst_cpu_job job = {.run = draw_item,
                       .arguments = &row,
                       .argument_bytes = sizeof row,
                       .items = hst_divide_up(draws.paths, VALUES_AN_ITEM),
                       .item_values = VALUES_AN_ITEM};
    return hst_cpu_job_queue(drawn->device, &job, stream, error);
}

static hst_status fill_on_gpu(const hst_drawn *drawn, hst_draws draws, const hst_array *out,
                              hst_stream *stream, hst_error *error)
{
    hst_real_argument low = hst_real_of(drawn->low, drawn->dtype);
    hst_real_argument high = hst_real_of(drawn->high, drawn->dtype);
    int is_array = drawn->array != NULL;
    int64_t offset = hst_element_offset(out);
    hst_argument arguments[] = {HST_VALUE(draws.seed),
                                HST_VALUE(draws.first_path),
                                HST_VALUE(draws.paths_per_draw),
                                HST_VALUE(draws.paths),
                                HST_VALUE(drawn->name_hash),
                                HST_REAL(low, drawn->dtype),
                                HST_REAL(high, drawn->dtype),
                                HST_VALUE(is_array),
                                HST_BUFFER(is_array ? drawn->array : out->buffer),
                                HST_BUFFER(out->buffer),
                                HST_VALUE(offset)};
    return hst_gpu_kernel_launch(&drawn->kernel, hst_divide_up(draws.paths, THREADS), arguments,
                                 HST_COUNT(arguments), stream, error);
}

hst_status hst_drawn_make(const hst_drawn *drawn, int count, hst_draws draws, hst_stream *stream,
                          hst_buffer **matrix, hst_error *error)
{
    int64_t row_bytes = draws.paths * (int64_t)hst_dtype_size(drawn->dtype);
    HST_TRY(hst_buffer_create(drawn->device, count * row_bytes, stream, matrix, error));
    hst_array rows = hst_buffer_matrix(*matrix, drawn->dtype, count, draws.paths);
    for (int i = 0; i < count; i++) {
        hst_array row = hst_rows_slice(&rows, i, 1);
        HST_TRY((drawn->kernel.kernel ? fill_on_gpu : fill_on_cpu)(&drawn[i], draws, &row, stream,
                                                                   error));
    }
    return HST_OK;
}
