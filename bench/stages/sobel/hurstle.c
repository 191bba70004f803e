/* The host's side of examples/sobel/sobel.c. */
#include "version.h"

#include <hurstle.h>

static hst_error *const error = &bench_error;
static hst_stream *stream;
static hst_buffer *rgb;
static hst_call *grey, *edges;

static void open_version(const job *given)
{
    int64_t h = given->height, w = given->width;
    const hst_program_options options = {.size = sizeof options, .checks = given->checks};
    HST_SCOPED(program) program = NULL;
    MUST(hst_program_build_file(given->device, project_path("examples/sobel/sobel.c"), &options,
                                &program, error));
    MUST(hst_call_create(hst_program_stage_at(program, 0), &grey, error));
    MUST(hst_call_create(hst_program_stage_at(program, 1), &edges, error));
    MUST(hst_stream_create(given->device, &stream, error));
    MUST(hst_buffer_create(given->device, 3 * h * w, NULL, &rgb, error));
    MUST(hst_buffer_write(rgb, 0, given->input, 3 * h * w, NULL, error));
    hst_array in = {hst_buffer_data(rgb), 0, given->device, rgb, HST_U8, 3, {h, w, 3},
                    {3 * w, 3, 1}};
    MUST(hst_call_set_array(grey, "rgb", &in, error));
}

static void run(int times)
{
    hst_array luma;
    for (int i = 0; i < times; i++) {
        MUST(hst_call_launch(grey, stream, error));
        MUST(hst_call_output(grey, "luma", &luma, error));
        MUST(hst_call_set_array(edges, "in", &luma, error));
        MUST(hst_call_launch(edges, stream, error));
    }
    MUST(hst_call_wait(grey, error));
    MUST(hst_call_wait(edges, error));
}

static void close_version(void *result)
{
    hst_array out;
    MUST(hst_call_output(edges, "out", &out, error));
    hst_array host = hst_array_matrix(result, NULL, HST_U8, out.shape[0], out.shape[1]);
    MUST(hst_array_copy(&host, &out, NULL, error));
    hst_call_free(grey);
    hst_call_free(edges);
    hst_buffer_free(rgb);
    hst_stream_free(stream);
}

const version sobel_hurstle = {open_version, run, close_version};
