#include "simulate/finish/finish.h"

#include "base/error.h"
#include "device/cpu/pool.h"
#include "numeric/cpu/job.h"
#include "simulate/finish/work.h"
#include "simulate/sinks/element.h"

extern const char hst_source_finish_paths[];

enum {
    WARP = 32,
    MAX_THREADS = 256,
    THREAD_VALUES = 16,
    PIECE_VALUES = 16384,
    LINE_VALUES = 32,
    GPU_SCRATCH_BYTES = 512 << 20,
    CORE_SCRATCH_BYTES = 1 << 20,
    CORE_PATHS = 32,
    /* It keeps a launch's blocks, and a mix's rows, within 31 bits. */
    MAX_BATCH_PATHS = 1 << 22,
};

static bool on_cpu(const hst_finish *finish)
{
    return hst_device_limits_of(finish->device)->kind == HST_DEVICE_CPU;
}

hst_dtype hst_finish_working_type(hst_dtype dtype)
{
    return hst_dtype_is_half(dtype) ? HST_F32 : dtype;
}

hst_status hst_finish_build(hst_finish *finish, hst_error *error)
{
    finish->variant = (hst_variant){hst_cpu_level(), hst_finish_working_type(finish->dtype)};
    if (on_cpu(finish))
        return HST_OK;
    int most = (int)hst_min(MAX_THREADS, hst_device_limits_of(finish->device)->max_threads);
    int threads = WARP;
    while (2 * threads <= most && INT64_C(2) * threads * THREAD_VALUES <= finish->length)
        threads *= 2;
    finish->kernel.threads = threads;
    return hst_gpu_kernel_build(finish->device, hst_source_finish_paths, "finish_paths",
                                finish->variant.dtype, &finish->kernel.kernel, error,
                                "-DTHREADS=%d -DSTANDARDIZE=%d%s", threads, finish->standardize,
                                hst_element_define(finish->dtype));
}

/* Long rows start at whole lines of memory, which GPUs write fastest. */
static int64_t row_pitch(int64_t length)
{
    return length > INT64_C(8) * LINE_VALUES ? hst_round_up(length, LINE_VALUES) : length;
}

int64_t hst_finish_batch_paths(const hst_finish *finish, int shares)
{
    int64_t path_bytes = finish->components * row_pitch(finish->length) *
                         (int64_t)hst_dtype_size(finish->variant.dtype);
    int64_t most = hst_device_limits_of(finish->device)->max_buffer_bytes / 4;
    int64_t paths = hst_min(GPU_SCRATCH_BYTES, most) / path_bytes;
    if (on_cpu(finish))
        paths = hst_min(paths, (int64_t)shares * hst_pool_threads() *
                                   hst_round_up(1 + CORE_SCRATCH_BYTES / path_bytes, CORE_PATHS));
    /* Paths are made in pairs, so an even count wastes none. */
    return hst_max(1, hst_min(paths, MAX_BATCH_PATHS) / 2 * 2);
}

hst_status hst_finish_scratch(const hst_finish *finish, int64_t paths, int dropped,
                              hst_stream *stream, hst_buffer **buffer, hst_array *made,
                              hst_error *error)
{
    int64_t length = finish->length + dropped;
    int64_t pitch = row_pitch(length);
    hst_dtype dtype = finish->variant.dtype;
    int64_t bytes = paths * finish->components * pitch * (int64_t)hst_dtype_size(dtype);
    HST_TRY(hst_buffer_create(finish->device, bytes, stream, buffer, error));
    *made = hst_buffer_matrix(*buffer, dtype, paths, finish->components * pitch);
    made->rank = 3;
    made->shape[1] = finish->components;
    made->shape[2] = length;
    made->strides[1] = pitch;
    made->strides[2] = 1;
    return hst_array_use(made, stream, error);
}

static void finish_item(const void *tables, const void *arguments, int64_t item, void *scratch)
{
    (void)tables;
    (void)scratch;
    const hst_finish_work *work = arguments;
    HST_PICK_VARIANT(hst_finish_function, hst_finish_piece, work->variant)(work, item);
}

static hst_finish_layout layout_of(const hst_array *paths)
{
    return (hst_finish_layout){hst_element_offset(paths), paths->strides[0], paths->strides[1]};
}

hst_status hst_finish_run(const hst_finish *finish, const hst_array *made, const hst_array *places,
                          const hst_array *out, hst_stream *stream, hst_error *error)
{
    int64_t piece = finish->standardize ? finish->length : hst_min(finish->length, PIECE_VALUES);
    hst_finish_launch launch = {.from = layout_of(made),
                                .to = layout_of(out),
                                .first_place = places ? hst_element_offset(places) : -1,
                                .components = (int)finish->components,
                                .length = (int)finish->length,
                                .piece = (int)piece,
                                .pieces = (int)hst_divide_up(finish->length, piece)};
    launch.from.offset += made->shape[2] - finish->length;
    int64_t items = made->shape[0] * finish->components * launch.pieces;
    if (!on_cpu(finish)) {
        hst_argument arguments[] = {HST_VALUE(launch), HST_MEMORY(places ? places : made),
                                    HST_MEMORY(made), HST_MEMORY(out)};
        return hst_gpu_kernel_launch(&finish->kernel, items, arguments, HST_COUNT(arguments),
                                     stream, error);
    }
    const hst_finish_work work = {.launch = launch,
                                  .variant = finish->variant,
                                  .dtype = finish->dtype,
                                  .standardize = finish->standardize,
                                  .places = places ? places->data : NULL,
                                  .from = made->data,
                                  .to = out->data};
    const hst_cpu_job job = {.run = finish_item,
                             .arguments = &work,
                             .argument_bytes = sizeof work,
                             .items = items,
                             .item_values = piece};
    return hst_cpu_job_queue(finish->device, &job, stream, error);
}
