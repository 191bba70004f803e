/* Makes a training set for calibrating rough Bergomi:
 *
 *     calibration smile.c DRAWS OUT.csv [DEVICE]
 *
 * Each draw of the four parameters gets its own paths, which the stages of smile.c turn into
 * implied volatilities on the device. Only those come to the host. The file has a row for each
 * draw, maturity and strike. */
#include "grid.h"

#include <hurstle.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEED = 1, LABELS = 4, DRAWS_A_BATCH = 16 };

static const hst_parameter ranges[LABELS] = {{"hurst", .text = "0.03..0.5"},
                                             {"eta", .text = "0.5..3"},
                                             {"rho", .text = "-0.95..-0.1"},
                                             {"xi0", .text = "0.01..0.16"}};
static const double times[MATURITIES] = {0.025, 0.1, 0.5, 1, 2};
static const float strikes[STRIKES] = {0.5F, 0.6F, 0.7F, 0.8F, 0.9F, 1,
                                       1.1F, 1.2F, 1.3F, 1.4F, 1.5F};
static const hst_simulation_options model = {.size = sizeof model,
                                             .model = "rbergomi",
                                             .parameters = ranges,
                                             .parameter_count = LABELS,
                                             .steps = 400,
                                             .horizon = 2,
                                             .dtype = HST_F32,
                                             .paths_per_draw = PATHS_PER_DRAW,
                                             .antithetic = true,
                                             .times = times,
                                             .time_count = MATURITIES,
                                             .components = "s"};

typedef struct table {
    const char *path;
    FILE *file;
    hst_simulation *labeller; /* labels are the same on every device, so this is on the CPU */
} table;

static hst_status fail(const table *out, hst_error *error)
{
    snprintf(error->message, sizeof error->message, "%.3000s: %s", out->path, strerror(errno));
    return HST_IO_ERROR;
}

static hst_status write_rows(void *context, int64_t batch, const hst_array *arrays, size_t count,
                             hst_error *error)
{
    (void)count;
    table *out = context;
    if (batch == 0 && !(out->file = fopen(out->path, "w")))
        return fail(out, error);
    if (batch == 0)
        fputs("draw,hurst,eta,rho,xi0,maturity,strike,volatility,error,reached\n", out->file);
    float labels[DRAWS_A_BATCH][LABELS];
    int64_t first = batch * DRAWS_A_BATCH;
    hst_array rows = hst_array_matrix(labels, NULL, HST_F32, arrays->shape[0], LABELS);
    hst_status status =
        hst_simulation_label(out->labeller, SEED, (uint64_t)first, &rows, NULL, error);
    if (status != HST_OK)
        return status;
    const float *volatility = arrays[0].data;
    const float *errors = arrays[1].data;
    const bool *reached = arrays[2].data;
    for (int64_t i = 0; i < arrays->shape[0] * MATURITIES * STRIKES; i++) {
        int64_t draw = i / STRIKES / MATURITIES;
        const float *own = labels[draw];
        fprintf(out->file, "%lld,%.9g,%.9g,%.9g,%.9g,%g,%g,%.7g,%.3g,%d\n", (long long)first + draw,
                own[0], own[1], own[2], own[3], times[i / STRIKES % MATURITIES],
                strikes[i % STRIKES], volatility[i], errors[i], reached[i]);
    }
    return fflush(out->file) || ferror(out->file) ? fail(out, error) : HST_OK;
}

static hst_array list_of(const void *values, hst_dtype dtype, int64_t count)
{
    return (hst_array){
        .data = (void *)values, .dtype = dtype, .rank = 1, .shape = {count}, .strides = {1}};
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long draws = argc == 4 || argc == 5 ? strtol(argv[2], &end, 10) : 0;
    if (draws < 1 || draws > INT32_MAX || *end) {
        fputs("usage: calibration smile.c DRAWS OUT.csv [auto|cpu|cuda|opencl]\n", stderr);
        return 2;
    }
    const hst_path_options paths = {.size = sizeof paths,
                                    .seed = SEED,
                                    .paths = draws * PATHS_PER_DRAW,
                                    .batch = (int64_t)DRAWS_A_BATCH * PATHS_PER_DRAW};
    const hst_array strike_list = list_of(strikes, HST_F32, STRIKES);
    const hst_array time_list = list_of(times, HST_F64, MATURITIES);
    const hst_parameter grid[] = {{"strikes", .array = &strike_list},
                                  {"times", .array = &time_list}};
    table out = {.path = argv[3]};
    hst_error error;
    hst_device *cpu = NULL;
    hst_device *device = NULL;
    HST_SCOPED(program) program = NULL;
    HST_SCOPED(pipeline) pipeline = NULL;
    bool failed =
        hst_device_open("cpu", &cpu, &error) ||
        hst_simulation_create(cpu, &model, &out.labeller, &error) ||
        hst_device_open(argc > 4 ? argv[4] : "auto", &device, &error) ||
        hst_program_build_file(device, argv[1], NULL, &program, &error) ||
        hst_pipeline_create(device, NULL, &pipeline, &error) ||
        hst_pipeline_add_simulation(pipeline, &model, &paths, &error) ||
        hst_pipeline_add_stage(pipeline, hst_program_stage_at(program, 0), grid, 1, &error) ||
        hst_pipeline_add_stage(pipeline, hst_program_stage_at(program, 1), grid, 2, &error) ||
        hst_pipeline_run(pipeline, write_rows, &out, &error);
    hst_simulation_free(out.labeller);
    if (out.file && fclose(out.file) != 0 && !failed)
        failed = fail(&out, &error);
    if (failed)
        fprintf(stderr, "calibration: %s\n", error.message);
    else
        printf("%son %s\n%s", hst_program_warnings(program), hst_device_name(device),
               hst_pipeline_report(pipeline));
    return failed;
}
