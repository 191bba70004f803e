/* Jobs for buffers, streams, events and modules. */
#include "base/error.h"
#include "job.h"

enum { ROWS = 4, COLUMNS = 48, BYTES = ROWS * COLUMNS * (int)sizeof(double), STREAMS = 6 };

hst_status copy_buffers(job_run *run)
{
    hst_error *error = &run->error;
    double sent[ROWS * COLUMNS];
    double received[ROWS * COLUMNS] = {0};
    job_walk(sent, sizeof sent / sizeof *sent);
    HST_SCOPED(buffer) first = NULL;
    HST_SCOPED(buffer) second = NULL;
    STEP(hst_device_describe(run->device, &(hst_device_info){.size = sizeof(hst_device_info)},
                             error));
    STEP(hst_buffer_create(run->device, BYTES, NULL, &first, error));
    STEP(hst_buffer_create(run->device, BYTES, NULL, &second, error));
    STEP(hst_buffer_write(first, 0, sent, BYTES, NULL, error));
    STEP(hst_buffer_fill(first, 8, 32, &(double){0.1}, 8, NULL, error));
    STEP(hst_buffer_copy(second, 0, first, 0, BYTES, NULL, error));

    hst_array far = hst_buffer_matrix(second, HST_F64, ROWS, COLUMNS);
    hst_array near = hst_array_matrix(received, NULL, HST_F64, ROWS, COLUMNS);
    far.shape[1] = near.shape[1] = COLUMNS - 8;
    STEP(hst_array_copy(&near, &far, NULL, error));
    job_keep(run, received, BYTES);
    far = hst_buffer_matrix(second, HST_F64, 1, COLUMNS);
    near = hst_array_matrix(received, NULL, HST_F64, 1, COLUMNS);
    near.strides[1] = 2;
    STEP(hst_array_copy(&near, &far, NULL, error));
    job_keep(run, received, BYTES);
    STEP(hst_memory_trim(run->device, error));
    return HST_OK;
}

typedef struct relay {
    hst_stream *streams[STREAMS];
    hst_event *start;
    hst_event *end;
} relay;

/* One buffer goes from stream to stream, and is freed while they are at work on it. */
static hst_status pass_along(hst_device *device, const relay *team, hst_buffer *result,
                             hst_error *error)
{
    HST_SCOPED(buffer) baton = NULL;
    HST_TRY(hst_buffer_create(device, BYTES, team->streams[0], &baton, error));
    HST_TRY(hst_event_record(team->start, team->streams[0], error));
    for (int i = 0; i < STREAMS; i++) {
        int64_t offset = 8 * (int64_t)i;
        HST_TRY(hst_stream_wait_event(team->streams[i], team->end, error));
        HST_TRY(
            hst_buffer_fill(baton, offset, BYTES - offset, &(int){i}, 4, team->streams[i], error));
        if (i == STREAMS - 1)
            HST_TRY(hst_buffer_copy(result, 0, baton, 0, BYTES, team->streams[i], error));
        HST_TRY(hst_event_record(team->end, team->streams[i], error));
    }
    return HST_OK;
}

static hst_status pass_and_wait(hst_device *device, const relay *team, hst_buffer *result,
                                hst_error *error)
{
    HST_TRY(pass_along(device, team, result, error));
    HST_TRY(hst_memory_trim(device, error));
    HST_TRY(hst_event_elapsed(team->start, team->end, &(double){0}, error));
    return hst_stream_wait(team->streams[STREAMS - 1], error);
}

static hst_status run_relay(job_run *run, relay *team)
{
    hst_error *error = &run->error;
    char values[BYTES];
    HST_SCOPED(buffer) result = NULL;
    for (int i = 0; i < STREAMS; i++)
        STEP(hst_stream_create(run->device, &team->streams[i], error));
    STEP(hst_event_create(run->device, &team->start, error));
    STEP(hst_event_create(run->device, &team->end, error));
    STEP(hst_buffer_create(run->device, BYTES, NULL, &result, error));
    STEP(pass_and_wait(run->device, team, result, error));
    STEP(hst_buffer_read(result, 0, values, BYTES, team->streams[STREAMS - 1], error));
    STEP(hst_stream_wait(team->streams[STREAMS - 1], error));
    job_keep(run, values, BYTES);
    return HST_OK;
}

hst_status cross_streams(job_run *run)
{
    relay team = {0};
    hst_status status = run_relay(run, &team);
    for (int i = 0; i < STREAMS; i++)
        hst_stream_free(team.streams[i]);
    hst_event_free(team.start);
    hst_event_free(team.end);
    return status;
}

hst_status compile_module(job_run *run)
{
    static const char *const sources[] = {
        [HST_DEVICE_CPU] = "HST_KERNEL(set) { HST_ARGUMENT(0, int *, x); *x = VALUE; }",
        [HST_DEVICE_CUDA] = "extern \"C\" __global__ void set(int *x) { *x = VALUE; }",
        [HST_DEVICE_OPENCL] = "kernel void set(global int *x) { *x = VALUE; }"};
    hst_error *error = &run->error;
    hst_device_info info = {.size = sizeof info};
    hst_kernel *set = NULL;
    HST_SCOPED(module) compiled = NULL;
    HST_SCOPED(module) loaded = NULL;
    HST_SCOPED(buffer) buffer = NULL;
    int value = 0;
    size_t size = 0;
    STEP(hst_device_describe(run->device, &info, error));
    STEP(hst_module_compile(run->device, sources[info.kind], "-DVALUE=7", &compiled, error));
    const void *image = hst_module_image(compiled, &size);
    STEP(hst_module_load(run->device, image, size, &loaded, error));
    STEP(hst_module_kernel(loaded, "set", &set, error));
    STEP(hst_buffer_create(run->device, sizeof value, NULL, &buffer, error));
    STEP(hst_kernel_launch(set, &(hst_launch){0}, &(hst_argument){.buffer = buffer}, 1, NULL,
                           error));
    STEP(hst_buffer_read(buffer, 0, &value, sizeof value, NULL, error));
    job_keep(run, &value, sizeof value);
    return HST_OK;
}
