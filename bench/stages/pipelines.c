/* A pipeline that is bound by its transfers, overlapped and serial; and loading a cached stage. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 64, CHECKED_ITEMS = 8 };

/* The pictures that go through the stage `edges`. A timed run writes only the first pixels of each,
 * and leaves the rest as the checked run did, so that the source is not what takes the time. */
static struct {
    int side;
    uint8_t *picture;
    uint8_t *edges;
    bool is_checked;
    hst_pipeline *pipeline;
} stream;

static hst_status give(void *context, int64_t index, hst_item *item, hst_error *error)
{
    (void)context;
    if (index == (stream.is_checked ? CHECKED_ITEMS : ITEMS)) {
        hst_item_end(item);
        return HST_OK;
    }
    void *pixels = NULL;
    hst_status status = hst_item_array(item, 0, NULL, &pixels, error);
    size_t side = (size_t)stream.side;
    if (status == HST_OK)
        memcpy(pixels, stream.picture, stream.is_checked ? side * side : 2 * side);
    return status;
}

static hst_status take(void *context, int64_t index, const hst_array *arrays, size_t count,
                       hst_error *error)
{
    (void)context, (void)index, (void)count;
    size_t side = (size_t)stream.side;
    if (memcmp(arrays->data, stream.edges, stream.is_checked ? side * side : side) == 0)
        return HST_OK;
    snprintf(error->message, sizeof error->message, "a wrong result");
    return HST_INVALID;
}

static void run_stream(int times)
{
    for (int i = 0; i < times; i++)
        MUST(hst_pipeline_run(stream.pipeline, take, NULL, &bench_error));
}

static double time_stream(const hst_stage *edges, int depth)
{
    const hst_pipeline_options options = {sizeof options, depth};
    const hst_port port = {HST_U8, 2, {stream.side, stream.side}};
    MUST(hst_pipeline_create(hst_stage_device(edges), &options, &stream.pipeline, &bench_error));
    MUST(hst_pipeline_add_source(stream.pipeline, give, NULL, &port, 1, &bench_error));
    MUST(hst_pipeline_add_stage(stream.pipeline, edges, NULL, 0, &bench_error));
    stream.is_checked = true;
    run_stream(1);
    stream.is_checked = false;
    double seconds = time_of(run_stream);
    printf("| %s, %s | %.3g | %.1f |", hst_device_name(hst_stage_device(edges)),
           depth == 1 ? "serial" : "overlapped", 1e3 * seconds / ITEMS,
           1e-9 * ITEMS * stream.side * stream.side / seconds);
    for (size_t i = 1; i <= 3; i++)
        printf(" %.3g |", 1e3 * hst_pipeline_part_at(stream.pipeline, i)->seconds / ITEMS);
    putchar('\n');
    hst_pipeline_free(stream.pipeline);
    return seconds;
}

static struct {
    hst_stream *stream;
    hst_buffer *host;
    hst_buffer *device;
} ways[2];

static void move_both_ways(int times)
{
    int64_t bytes = hst_buffer_size(ways[0].host);
    for (int i = 0; i < times; i++) {
        MUST(hst_buffer_copy(ways[0].device, 0, ways[0].host, 0, bytes, ways[0].stream,
                             &bench_error));
        MUST(hst_buffer_copy(ways[1].host, 0, ways[1].device, 0, bytes, ways[1].stream,
                             &bench_error));
    }
    for (int way = 0; way < 2; way++)
        MUST(hst_stream_wait(ways[way].stream, &bench_error));
}

/* No pipeline can beat the bus with bare copies going each way at once. */
static void time_bus(hst_device *device)
{
    int64_t bytes = (int64_t)stream.side * stream.side;
    for (int way = 0; way < 2; way++) {
        MUST(hst_stream_create(device, &ways[way].stream, &bench_error));
        MUST(hst_buffer_create_pinned(device, bytes, &ways[way].host, &bench_error));
        MUST(hst_buffer_create(device, bytes, NULL, &ways[way].device, &bench_error));
        MUST(hst_buffer_write(ways[way].device, 0, stream.picture, bytes, NULL, &bench_error));
    }
    double seconds = time_of(move_both_ways);
    printf("| %s, bare copies both ways | %.3g | %.1f | | | |\n", hst_device_name(device),
           1e3 * seconds, 1e-9 * (double)bytes / seconds);
    for (int way = 0; way < 2; way++) {
        hst_buffer_free(ways[way].host);
        hst_buffer_free(ways[way].device);
        hst_stream_free(ways[way].stream);
    }
}

/* A grey pixel's luma is itself, so the reference for all of sobel serves for its second stage. */
static void make_picture(int side)
{
    size_t pixels = (size_t)side * side;
    uint8_t *rgb = allocate(3 * pixels);
    stream.side = side;
    stream.picture = allocate(pixels);
    stream.edges = allocate(pixels);
    fill_randomly(stream.picture, pixels);
    for (size_t i = 0; i < 3 * pixels; i++)
        rgb[i] = stream.picture[i / 3];
    sobel_sequential.open(&(job){side, side, .input = rgb});
    sobel_sequential.run(1);
    sobel_sequential.close(stream.edges);
    free(rgb);
}

static hst_program *build_sobel(hst_device *device)
{
    hst_program *program = NULL;
    MUST(hst_program_build_file(device, project_path("examples/sobel/sobel.c"), NULL, &program,
                                &bench_error));
    return program;
}

void compare_pipelines(int side)
{
    if (!devices[HST_DEVICE_CUDA] && !devices[HST_DEVICE_OPENCL])
        return;
    make_picture(side);
    printf("\n| %d pictures of %d x %d through edges | ms each | GB/s each way | Upload, ms | "
           "Stage, ms | Download, ms |\n| --- | --- | --- | --- | --- | --- |\n",
           ITEMS, stream.side, stream.side);
    for (int kind = HST_DEVICE_CUDA; kind <= HST_DEVICE_OPENCL; kind++) {
        if (!devices[kind])
            continue;
        HST_SCOPED(program) program = build_sobel(devices[kind]);
        double serial = time_stream(hst_program_stage_at(program, 1), 1);
        double overlapped = time_stream(hst_program_stage_at(program, 1), 0);
        time_bus(devices[kind]);
        char work[80];
        snprintf(work, sizeof work, "A transfer-bound pipeline, %d x %d", side, side);
        bar_add(work, devices[kind], "x serial", serial / overlapped, 1.6, false);
    }
    free(stream.picture);
    free(stream.edges);
}

static hst_device *loading;

static void load(int times)
{
    for (int i = 0; i < times; i++)
        hst_program_free(build_sobel(loading));
}

void time_cached_loads(void)
{
    for (int kind = 0; kind < 3; kind++) {
        if (!devices[kind])
            continue;
        loading = devices[kind];
        load(1);
        bar_add("Building sobel.c from the disk cache", loading, " ms", 1e3 * time_of(load), 10,
                true);
    }
}
