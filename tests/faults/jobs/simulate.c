/* Jobs for each driver of simulations. */
#include "base/error.h"
#include "device/device.h"
#include "job.h"

enum { PATHS = 3, MAX_VALUES = 1 << 15 };

static hst_status run_plan(job_run *run, hst_simulation *plan, int64_t paths)
{
    double values[MAX_VALUES];
    hst_simulation_info info = {.size = sizeof info};
    STEP(hst_simulation_describe(plan, &info, &run->error));
    int64_t components = (int64_t)info.component_count;
    if (paths * components * info.length > MAX_VALUES)
        return HST_FAIL(&run->error, HST_INVALID, "the job has no room for its paths");
    hst_array out = {.data = values,
                     .rank = 3,
                     .shape = {paths, components, info.length},
                     .strides = {components * info.length, info.length, 1}};
    STEP(hst_simulation_run(plan, 1, 0, &out, NULL, &run->error));
    job_keep(run, values, (size_t)(paths * out.strides[0]) * sizeof *values);
    if (info.label_count == 0)
        return HST_OK;
    out = hst_array_matrix(values, NULL, HST_F64, paths, (int64_t)info.label_count);
    STEP(hst_simulation_label(plan, 1, 0, &out, NULL, &run->error));
    job_keep(run, values, (size_t)paths * info.label_count * sizeof *values);
    return HST_OK;
}

static hst_status simulate(job_run *run, hst_simulation_options options, int64_t paths)
{
    HST_SCOPED(simulation) plan = NULL;
    options.size = sizeof options;
    STEP(hst_simulation_create(run->device, &options, &plan, &run->error));
    return run_plan(run, plan, paths);
}

hst_status simulate_noise(job_run *run)
{
    const hst_parameter hurst = {"hurst", .text = "0.1..0.4"};
    HST_TRY(simulate(run, (hst_simulation_options){.model = "fgn", .steps = 64}, PATHS));
    hst_simulation_options ranged = {
        .model = "fbm", .parameters = &hurst, .parameter_count = 1, .steps = 64, .every = 4};
    return simulate(run, ranged, PATHS);
}

hst_status simulate_long_path(job_run *run)
{
    return simulate(run, (hst_simulation_options){.model = "fbm", .steps = 1 << 14}, 1);
}

/* A run that replaces each kind of value, in a form that its plan has not met. */
static hst_status replace_values(job_run *run, const char *model, const hst_parameter *given,
                                 size_t count)
{
    double values[PATHS][17];
    HST_SCOPED(simulation) plan = NULL;
    hst_simulation_options options = {
        .size = sizeof options, .model = model, .steps = 16, .components = count > 1 ? "s" : NULL};
    hst_simulation_inputs inputs = {sizeof inputs, .parameters = given, .parameter_count = count};
    hst_array out = hst_array_matrix(values, NULL, HST_F64, PATHS, 17);
    STEP(hst_simulation_create(run->device, &options, &plan, &run->error));
    STEP(hst_simulation_run_with(plan, &inputs, &out, NULL, &run->error));
    job_keep(run, values, sizeof values);
    return HST_OK;
}

hst_status simulate_stepped(job_run *run)
{
    double exponents[PATHS] = {0.1, 0.2, 0.3};
    const hst_array array = {.data = exponents, .rank = 1, .shape = {PATHS}, .strides = {1}};
    const hst_parameter parameters[] = {{"hurst", .array = &array},
                                        {"xi0", .text = "0:0.04,1:0.05"}};
    hst_simulation_options rough = {.model = "rbergomi",
                                    .parameters = parameters,
                                    .parameter_count = 2,
                                    .steps = 16,
                                    .times = (double[]){0.5, 1},
                                    .time_count = 2};
    HST_TRY(simulate(run, rough, PATHS));
    HST_TRY(replace_values(run, "rbergomi", parameters, 2));
    HST_TRY(replace_values(run, "fbm", parameters, 1));
    HST_TRY(replace_values(run, "fbm", &(hst_parameter){"hurst", .value = 0.3}, 1));
    return simulate(run, (hst_simulation_options){.model = "fou", .steps = 16, .noise = true},
                    PATHS);
}

/* On CUDA, enough paths for their steps to go on side streams. */
hst_status simulate_in_slices(job_run *run)
{
    const hst_device_limits *limits = hst_device_limits_of(run->device);
    int64_t paths = limits->kind == HST_DEVICE_CUDA ? 800L * limits->multiprocessors + 4096 : PATHS;
    hst_simulation_options options = {
        .size = sizeof options, .model = "fou", .steps = 256, .every = 256};
    HST_SCOPED(simulation) plan = NULL;
    HST_SCOPED(buffer) buffer = NULL;
    double last[2];
    STEP(hst_simulation_create(run->device, &options, &plan, &run->error));
    STEP(hst_buffer_create(run->device, paths * (int64_t)sizeof last, NULL, &buffer, &run->error));
    hst_array out = hst_buffer_matrix(buffer, HST_F64, paths, 2);
    STEP(hst_simulation_run(plan, 1, 0, &out, NULL, &run->error));
    STEP(hst_buffer_read(buffer, (paths - 1) * (int64_t)sizeof last, last, sizeof last, NULL,
                         &run->error));
    job_keep(run, last, sizeof last);
    return HST_OK;
}

hst_status simulate_events(job_run *run)
{
    return simulate(run, (hst_simulation_options){.model = "hawkes", .steps = 16, .events = 5},
                    PATHS);
}

static const char walk[] = "#include <hurstle/stage.h>\n"
                           "HST_MODEL void walk(hst_real x[1], const hst_real dw[1], hst_real t,\n"
                           "                    hst_real dt, hst_real size)\n"
                           "{ HST_ASSERT(t < 2); x[0] += size * dw[0]; }\n";

hst_status simulate_own(job_run *run)
{
    hst_simulation_options options = {
        .model_source = walk,
        .model_options =
            &(hst_program_options){sizeof(hst_program_options), .checks = HST_CHECKS_ALL},
        .parameters = &(hst_parameter){"size", .text = "1..2"},
        .parameter_count = 1,
        .steps = 16};
    return simulate(run, options, PATHS);
}

hst_status simulate_mix(job_run *run)
{
    const hst_parameter drawn[] = {{"omega", .text = "choice:1,2"},
                                   {"beta", .text = "0.1..0.2,0.3"}};
    const hst_simulation_options members[] = {
        {sizeof members[0], "garch", drawn, .parameter_count = 2},
        {sizeof members[0], .model = "gbm"},
    };
    const hst_simulation_options options = {
        .steps = 16,
        .times = (double[]){0.5, 0.75, 1},
        .time_count = 3,
        .mix = (const hst_simulation_options *[]){&members[0], &members[1]},
        .mix_count = 2,
        .standardize = 1};
    return simulate(run, options, 9);
}

/* In the options' one parameter, whose gradient has so many rows and columns. */
static hst_status pull_back(job_run *run, hst_simulation_options options, int64_t rows,
                            int64_t columns)
{
    HST_SCOPED(simulation) plan = NULL;
    HST_SCOPED(gradient) gradient = NULL;
    double slopes[4] = {0};
    options.size = sizeof options;
    options.parameter_count = 1;
    options.steps = 8;
    const hst_gradient_options wanted = {sizeof wanted, &options.parameters->name, 1};
    hst_simulation_info info = {.size = sizeof info};
    STEP(hst_simulation_create(run->device, &options, &plan, &run->error));
    STEP(hst_simulation_describe(plan, &info, &run->error));
    STEP(hst_gradient_create(plan, &wanted, &gradient, &run->error));
    const hst_simulation_inputs inputs = {.size = sizeof inputs};
    const hst_array ones = {.data = &(double){1}, .rank = 2, .shape = {PATHS, info.length}};
    hst_array result = hst_array_matrix(slopes, NULL, HST_F64, rows, columns);
    result.rank = (int)columns;
    STEP(hst_gradient_run(gradient, &inputs, &ones, &result, NULL, &run->error));
    job_keep(run, slopes, sizeof slopes);
    return HST_OK;
}

hst_status simulate_gradients(job_run *run)
{
    if (hst_device_limits_of(run->device)->kind == HST_DEVICE_OPENCL)
        return simulate_noise(run);
    const hst_parameter given[] = {{"hurst", .value = 0.3},
                                   {"hurst", .text = "0:0.3,1:0.4"},
                                   {"autocovariance", .text = "1,0.3"},
                                   {"size", .value = 1}};
    HST_TRY(
        pull_back(run, (hst_simulation_options){.model = "fou", .parameters = given}, PATHS, 1));
    HST_TRY(
        pull_back(run, (hst_simulation_options){.model = "mbm", .parameters = given + 1}, 2, 2));
    HST_TRY(pull_back(run, (hst_simulation_options){.model = "stationary", .parameters = given + 2},
                      2, 1));
    return pull_back(run, (hst_simulation_options){.model_source = walk, .parameters = given + 3},
                     1, 1);
}

hst_status simulate_every_model(job_run *run)
{
    for (size_t i = 0; i < hst_model_count(); i++)
        HST_TRY(
            simulate(run, (hst_simulation_options){.model = hst_model_at(i)->name, .steps = 8}, 1));
    return HST_OK;
}
