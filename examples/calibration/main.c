/* Makes a training set for calibrating rough Bergomi:
 *
 *     calibration smile.c DRAWS OUT.csv [DEVICE]
 *
 * Each draw of the four parameters gets its own paths, which the stages of smile.c turn into
 * implied volatilities on the device. Only those come to the host. The file has a row for each
 * draw, maturity and strike.
 *
 * A rough model's bias depends on the number of steps to a maturity, however near that is. So each
 * maturity has a grid of its own. The seed gives them all the same draws. */
#include "grid.h"

#include <hurstle.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEED = 1, LABELS = 4, MATURITIES = 5, STEPS = 512, DRAWS_PER_BATCH = 16 };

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
                                             .steps = STEPS,
                                             .dtype = HST_F32,
                                             .paths_per_draw = PATHS_PER_DRAW,
                                             .antithetic = true,

                                             .components = "s"};

typedef struct smile {
    float volatility[STRIKES];
    float error[STRIKES];
    bool reached[STRIKES];
} smile;

typedef struct table {
    int64_t draws;
    float (*labels)[LABELS];
    smile (*smiles)[MATURITIES];
    int maturity; /* the one that is being made */
} table;

static hst_status keep_smiles(void *context, int64_t batch, const hst_array *arrays, size_t count,
                              hst_error *error)
{
    (void)count;
    (void)error;
    const table *out = context;
    for (int64_t i = 0; i < arrays->shape[0]; i++) {
        smile *to = &out->smiles[batch * DRAWS_PER_BATCH + i][out->maturity];
        memcpy(to->volatility, (const float *)arrays[0].data + i * STRIKES, sizeof to->volatility);
        memcpy(to->error, (const float *)arrays[1].data + i * STRIKES, sizeof to->error);
        memcpy(to->reached, (const bool *)arrays[2].data + i * STRIKES, sizeof to->reached);
    }
    return HST_OK;
}

static bool make_smiles(hst_device *device, hst_program *program, table *out, hst_error *error)
{
    hst_simulation_options to_maturity = model;
    to_maturity.horizon = times[out->maturity];
    to_maturity.times = &times[out->maturity];
    to_maturity.time_count = 1;
    const hst_path_options paths = {.size = sizeof paths,
                                    .seed = SEED,
                                    .paths = out->draws * PATHS_PER_DRAW,
                                    .batch = (int64_t)DRAWS_PER_BATCH * PATHS_PER_DRAW};
    const hst_array strike_list = {
        .data = (void *)strikes, .dtype = HST_F32, .rank = 1, .shape = {STRIKES}, .strides = {1}};
    const hst_parameter grid[] = {{"strikes", .array = &strike_list},
                                  {"maturity", .value = times[out->maturity]}};
    HST_SCOPED(pipeline) pipeline = NULL;
    if (hst_pipeline_create(device, NULL, &pipeline, error) ||
        hst_pipeline_add_simulation(pipeline, &to_maturity, &paths, error) ||
        hst_pipeline_add_stage(pipeline, hst_program_stage_at(program, 0), grid, 1, error) ||
        hst_pipeline_add_stage(pipeline, hst_program_stage_at(program, 1), grid, 2, error) ||
        hst_pipeline_run(pipeline, keep_smiles, out, error))
        return false;
    printf("maturity %g on %s\n%s", to_maturity.horizon, hst_device_name(device),
           hst_pipeline_report(pipeline));
    return true;
}

static bool fill_table(const char *stages, const char *device_name, table *out, hst_error *error)
{
    hst_device *device = NULL;
    HST_SCOPED(simulation) labeller = NULL;
    HST_SCOPED(program) program = NULL;
    hst_array labels = hst_array_matrix(out->labels, NULL, HST_F32, out->draws, LABELS);
    if (hst_device_open(device_name, &device, error) ||
        hst_simulation_create(device, &model, &labeller, error) ||
        hst_simulation_label(labeller, SEED, 0, &labels, NULL, error) ||
        hst_program_build_file(device, stages, NULL, &program, error))
        return false;
    fputs(hst_program_warnings(program), stdout);
    for (out->maturity = 0; out->maturity < MATURITIES; out->maturity++)
        if (!make_smiles(device, program, out, error))
            return false;
    return true;
}

static bool write_table(const char *path, const table *out, hst_error *error)
{
    FILE *file = fopen(path, "w");
    if (file)
        fputs("draw,hurst,eta,rho,xi0,maturity,strike,volatility,error,reached\n", file);
    for (int64_t i = 0; file && i < out->draws * MATURITIES * STRIKES; i++) {
        int64_t draw = i / STRIKES / MATURITIES;
        int64_t m = i / STRIKES % MATURITIES;
        int64_t k = i % STRIKES;
        const float *own = out->labels[draw];
        const smile *found = &out->smiles[draw][m];
        fprintf(file, "%lld,%.9g,%.9g,%.9g,%.9g,%g,%g,%.7g,%.3g,%d\n", (long long)draw, own[0],
                own[1], own[2], own[3], times[m], strikes[k], found->volatility[k], found->error[k],
                found->reached[k]);
    }
    bool is_written = file && !ferror(file);
    if (file && fclose(file) == 0 && is_written)
        return true;
    snprintf(error->message, sizeof error->message, "%.3000s: %s", path, strerror(errno));
    return false;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long draws = argc == 4 || argc == 5 ? strtol(argv[2], &end, 10) : 0;
    if (draws < 1 || draws > INT32_MAX || *end) {
        fputs("usage: calibration smile.c DRAWS OUT.csv [auto|cpu|cuda|opencl]\n", stderr);
        return 2;
    }
    table out = {.draws = draws,
                 .labels = calloc((size_t)draws, sizeof *out.labels),
                 .smiles = calloc((size_t)draws, sizeof *out.smiles)};
    hst_error error = {.message = "no memory for so many draws"};
    bool is_done = out.labels && out.smiles &&
                   fill_table(argv[1], argc > 4 ? argv[4] : "auto", &out, &error) &&
                   write_table(argv[3], &out, &error);
    if (!is_done)
        fprintf(stderr, "calibration: %s\n", error.message);
    free(out.labels);
    free(out.smiles);
    return !is_done;
}
