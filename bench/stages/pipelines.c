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
    make_picture(side / 2);
    printf("\n| %d pictures of %d x %d through edges | ms each | GB/s each way | Upload, ms | "
           "Stage, ms | Download, ms |\n| --- | --- | --- | --- | --- | --- |\n",
           ITEMS, stream.side, stream.side);
    for (int kind = HST_DEVICE_CUDA; kind <= HST_DEVICE_OPENCL; kind++) {
        if (!devices[kind])
            continue;
        HST_SCOPED(program) program = build_sobel(devices[kind]);
        double serial = time_stream(hst_program_stage_at(program, 1), 1);
        double overlapped = time_stream(hst_program_stage_at(program, 1), 0);
        bar_add("A transfer-bound pipeline, overlapped", devices[kind], "x serial",
                serial / overlapped, 1.6, false);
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
