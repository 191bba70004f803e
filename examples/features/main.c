/* Simulates, differences, applies a stage of yours and writes CSV:
 *
 *     features STAGE.c OUT.csv [DEVICE]
 *
 * Eight long fractional Brownian paths are made on the device and passed on in pieces. Differencing
 * carries its history from piece to piece, and only the stage's results come to the host. The stage
 * is the first in its file, and takes and gives float[paths][n], as volatility.c does. */
#include <hurstle.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { PATHS = 8, STEPS = (1 << 17) - 1, PIECE = 1 << 13 };

typedef struct table {
    const char *path;
    FILE *file;
} table;

static hst_status fail(hst_error *error, const char *what, const char *why)
{
    snprintf(error->message, sizeof error->message, "%.3000s: %s", what, why);
    return HST_IO_ERROR;
}

static hst_status write_rows(void *context, int64_t index, const hst_array *arrays, size_t count,
                             hst_error *error)
{
    table *out = context;
    if (count != 1 || arrays->dtype != HST_F32 || arrays->rank != 2 || arrays->shape[0] != PATHS)
        return fail(error, out->path, "the stage must give one array, float[paths][n]");
    if (index == 0 && !(out->file = fopen(out->path, "w")))
        return fail(error, out->path, strerror(errno));
    for (int path = 0; index == 0 && path < PATHS; path++)
        fprintf(out->file, "path_%d%c", path, path + 1 < PATHS ? ',' : '\n');
    const float *values = arrays->data;
    int64_t length = arrays->shape[1];
    for (int64_t time = 0; time < length; time++)
        for (int path = 0; path < PATHS; path++)
            fprintf(out->file, "%.9g%c", values[path * length + time],
                    path + 1 < PATHS ? ',' : '\n');
    return fflush(out->file) || ferror(out->file) ? fail(error, out->path, strerror(errno))
                                                  : HST_OK;
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 4) {
        fputs("usage: features STAGE.c OUT.csv [auto|cpu|cuda|opencl]\n", stderr);
        return 2;
    }
    const hst_parameter hurst = {"hurst", .value = 0.1};
    const hst_simulation_options model = {.size = sizeof model,
                                          .model = "fbm",
                                          .parameters = &hurst,
                                          .parameter_count = 1,
                                          .steps = STEPS,
                                          .dtype = HST_F32};
    const hst_path_options paths = {
        .size = sizeof paths, .seed = 1, .paths = PATHS, .batch = PATHS, .piece = PIECE};
    const hst_diff_options filter = {
        .size = sizeof filter, .d = 0.4, .warmup = HST_WARMUP_PARTIAL, .dtype = HST_F32};
    table out = {.path = argv[2]};
    hst_error error;
    hst_device *device = NULL;
    HST_SCOPED(program) program = NULL;
    HST_SCOPED(pipeline) pipeline = NULL;
    bool failed =
        hst_device_open(argc > 3 ? argv[3] : "auto", &device, &error) ||
        hst_program_build_file(device, argv[1], NULL, &program, &error) ||
        hst_pipeline_create(device, NULL, &pipeline, &error) ||
        hst_pipeline_add_simulation(pipeline, &model, &paths, &error) ||
        hst_pipeline_add_diff(pipeline, &filter, HST_SPAN_PIECE, &error) ||
        hst_pipeline_add_stage(pipeline, hst_program_stage_at(program, 0), NULL, 0, &error) ||
        hst_pipeline_run(pipeline, write_rows, &out, &error);
    if (out.file && fclose(out.file) != 0 && !failed)
        failed = fail(&error, out.path, strerror(errno));
    if (failed)
        fprintf(stderr, "features: %s\n", error.message);
    else
        printf("%son %s\n%s", hst_program_warnings(program), hst_device_name(device),
               hst_pipeline_report(pipeline));
    return failed;
}
