/* Jobs for Stage C: translating, launching, and loading what was compiled ahead. */
#include "base/error.h"
#include "base/file.h"
#include "job.h"
#include "stage/image.h"

#include <stdlib.h>

enum { LENGTH = 16 };

hst_status job_build_stages(job_run *run, hst_device *device, hst_program **program)
{
    const hst_program_options options = {.size = sizeof options,
                                         .defines = (const char *[]){"TAPS=2", NULL},
                                         .checks = HST_CHECKS_ALL};
    STEP(hst_program_build_file(device, STAGES_FILE, &options, program, &run->error));
    job_keep_text(run, hst_program_report(*program));
    return HST_OK;
}

hst_status translate_stages(job_run *run)
{
    HST_SCOPED(program) program = NULL;
    HST_TRY(job_build_stages(run, NULL, &program));
    const hst_emit_kind kinds[] = {HST_EMIT_CUDA, HST_EMIT_C};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const hst_emit_options options = {.size = sizeof options, .kind = kinds[i]};
        char *bytes = NULL;
        size_t size = 0;
        STEP(hst_program_emit(program, &options, &bytes, &size, &run->error));
        job_keep(run, bytes, size);
        free(bytes);
    }
    return HST_OK;
}

static hst_status launch_and_wait(hst_call *call, hst_stream *stream, hst_error *error)
{
    hst_status status = hst_call_launch(call, stream, error);
    hst_status finished = hst_call_wait(call, status == HST_OK ? error : NULL);
    if (finished != HST_OK)
        hst_stream_wait(stream, NULL); /* a CPU stream keeps its fault until it is waited for */
    return status == HST_OK ? finished : status;
}

hst_status launch_stages(job_run *run)
{
    hst_error *error = &run->error;
    double levels[LENGTH];
    double results[LENGTH] = {0};
    job_walk(levels, LENGTH);
    hst_array in = {.data = levels, .rank = 1, .shape = {LENGTH}, .strides = {1}};
    hst_array out = {.data = results, .rank = 1, .shape = {LENGTH}, .strides = {1}};
    hst_array made;
    const hst_stage *stage = NULL;
    HST_SCOPED(program) program = NULL;
    HST_SCOPED(stream) stream = NULL;
    HST_SCOPED(call) call = NULL;
    HST_TRY(job_build_stages(run, run->device, &program));
    STEP(hst_program_stage(program, "smooth", &stage, error));
    STEP(hst_call_create(stage, &call, error));
    STEP(hst_call_set_text(call, "by", "0.5", error));
    STEP(hst_call_set_array(call, "in", &in, error));
    STEP(hst_call_launch(call, NULL, error));
    STEP(hst_call_output(call, "out", &made, error));
    STEP(hst_array_copy(&out, &made, NULL, error));
    job_keep(run, results, sizeof results);

    STEP(hst_stream_create(run->device, &stream, error));
    STEP(hst_call_set_real(call, "by", 2, error));
    STEP(hst_call_set_array(call, "out", &out, error));
    STEP(launch_and_wait(call, stream, error));
    job_keep(run, results, sizeof results);
    return HST_OK;
}

static hst_status save_image(const char *path, hst_error *error)
{
    static const char source[] =
        "#include <hurstle/stage.h>\n"
        "HST_STAGE void set(int x[2]) { HST_PARALLEL for (int i = 0; i < 2; i++) x[i] = ONE; }\n";
    const hst_program_options options = {.size = sizeof options,
                                         .defines = (const char *[]){"ONE=1", NULL},
                                         .checks = HST_CHECKS_ALL};
    HST_SCOPED(program) program = NULL;
    hst_bytes image = {0};
    hst_bytes lacks = {0};
    HST_TRY(hst_program_build(NULL, source, &options, &program, error));
    hst_status status = hst_program_pack(program, &(hst_emit_options){0}, &image, &lacks, error);
    if (status == HST_OK)
        status = hst_file_write(path, image.data, image.size, error);
    hst_bytes_free(&image);
    hst_bytes_free(&lacks);
    return status;
}

static hst_status load(hst_device *device, const char *path, hst_program **program,
                       hst_error *error)
{
    hst_bytes image;
    HST_TRY(hst_file_read(path, &image, error));
    hst_status status = hst_program_load(device, image.data, image.size, program, error);
    hst_bytes_free(&image);
    return status;
}

/* The job's first run makes the image. */
hst_status load_image(job_run *run)
{
    HST_SCOPED(program) program = NULL;
    if (!hst_file_describe("image", &(hst_file_info){0}))
        HST_TRY(save_image("image", &run->error));
    STEP(load(run->device, "image", &program, &run->error));
    job_keep_text(run, hst_program_report(program));
    return HST_OK;
}
