/* The host's side of examples/latbol/latbol.c. */
#include "version.h"

#include <hurstle.h>

static hst_error *const error = &bench_error;
static hst_stream *stream;
static hst_call *advance;
static hst_buffer *solid;
static hst_array lattices[2];
static int now;

static void open_version(const job *given)
{
    int64_t h = given->height, w = given->width;
    hst_device *device = given->device;
    const hst_program_options options = {.size = sizeof options, .checks = given->checks};
    HST_SCOPED(program) program = NULL;
    MUST(hst_program_build_file(device, project_path("examples/latbol/latbol.c"), &options,
                                &program, error));
    MUST(hst_call_create(hst_program_stage_at(program, 0), &advance, error));
    MUST(hst_stream_create(device, &stream, error));
    for (int i = 0; i < 2; i++) {
        lattices[i] = (hst_array){NULL, 0, device, NULL, HST_F32, 3, {9, h, w}, {h * w, w, 1}};
        MUST(hst_buffer_create(device, 36 * h * w, NULL, &lattices[i].buffer, error));
        lattices[i].data = hst_buffer_data(lattices[i].buffer);
    }
    MUST(hst_buffer_write(lattices[now].buffer, 0, given->input, 36 * h * w, NULL, error));
    MUST(hst_buffer_create(device, h * w, NULL, &solid, error));
    MUST(hst_buffer_write(solid, 0, given->solid, h * w, NULL, error));
    hst_array walls = hst_buffer_matrix(solid, HST_U8, h, w);
    MUST(hst_call_set_array(advance, "solid", &walls, error));
    MUST(hst_call_set_real(advance, "omega", given->omega, error));
    MUST(hst_call_set_real(advance, "force", given->force, error));
}

static void run(int times)
{
    for (int i = 0; i < times; i++, now = !now) {
        MUST(hst_call_set_array(advance, "in", &lattices[now], error));
        MUST(hst_call_set_array(advance, "out", &lattices[!now], error));
        MUST(hst_call_launch(advance, stream, error));
    }
    MUST(hst_call_wait(advance, error));
}

static void close_version(void *result)
{
    hst_buffer *last = lattices[now].buffer;
    MUST(hst_buffer_read(last, 0, result, hst_buffer_size(last), NULL, error));
    hst_call_free(advance);
    hst_buffer_free(solid);
    hst_buffer_free(lattices[0].buffer);
    hst_buffer_free(lattices[1].buffer);
    hst_stream_free(stream);
}

const version latbol_hurstle = {open_version, run, close_version};
