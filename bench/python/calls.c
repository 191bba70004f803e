/* The C side of suite/sections/python.py: prints the median seconds of one blocking call, with its
 * plan and its memory made beforehand. */
#include <hurstle.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TRY(call)             \
    do {                      \
        if ((call) != HST_OK) \
            return false;     \
    } while (0)

typedef struct job {
    const char *name;
    hst_simulation *simulation;
    hst_diff *diff;
    hst_call *scale;
    hst_array paths;
    hst_array features;
    hst_error error;
} job;

static bool prepare_stage(job *work, hst_device *device)
{
    hst_program *program;
    const hst_program_options options = {.size = sizeof options, .checks = HST_CHECKS_ALL};
    TRY(hst_program_build_file(device, SCALE_SOURCE, &options, &program, &work->error));
    TRY(hst_call_create(hst_program_stage_at(program, 0), &work->scale, &work->error));
    TRY(hst_call_set_array(work->scale, "in", &work->paths, &work->error));
    return hst_call_set_array(work->scale, "out", &work->features, &work->error) == HST_OK;
}

static bool prepare(job *work, const char *device_name, int64_t paths, int64_t steps)
{
    hst_device *device;
    hst_buffer *buffer;
    hst_error *error = &work->error;
    const hst_simulation_options noise = {.size = sizeof noise,
                                          .model = "fgn",
                                          .steps = steps,
                                          .dtype = HST_F32,
                                          .parameters =
                                              &(hst_parameter){.name = "hurst", .value = 0.1},
                                          .parameter_count = 1};
    const hst_diff_options filter = {
        .size = sizeof filter, .d = 0.4, .window = 16, .dtype = HST_F32, .length = steps};
    int64_t bytes = paths * steps * (int64_t)sizeof(float);
    TRY(hst_device_open(device_name, &device, error));
    TRY(hst_simulation_create(device, &noise, &work->simulation, error));
    TRY(hst_diff_create(device, &filter, &work->diff, error));
    TRY(hst_buffer_create(device, bytes, NULL, &buffer, error));
    work->paths = hst_buffer_matrix(buffer, HST_F32, paths, steps);
    TRY(hst_buffer_create(device, bytes, NULL, &buffer, error));
    work->features = hst_buffer_matrix(buffer, HST_F32, paths, steps);
    TRY(hst_simulation_run(work->simulation, 1, 0, &work->paths, NULL, error));
    return strcmp(work->name, "Stage") != 0 || prepare_stage(work, device);
}

static hst_status call(job *work)
{
    if (strcmp(work->name, "simulate") == 0)
        return hst_simulation_run(work->simulation, 1, 0, &work->paths, NULL, &work->error);
    if (strcmp(work->name, "diff") == 0)
        return hst_diff_run(work->diff, &work->paths, &work->features, NULL, &work->error);
    if (work->scale)
        return hst_call_launch(work->scale, NULL, &work->error);
    const hst_unitroot_options options = {.size = sizeof options};
    hst_array first = work->paths;
    first.shape[0] = 1;
    hst_unitroot_result result;
    return hst_unitroot_run(&options, &first, &result, &work->error);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare(const void *first, const void *second)
{
    double difference = *(const double *)first - *(const double *)second;
    return (difference > 0) - (difference < 0);
}

int main(int count, char **words)
{
    enum { MAX_CALLS = 10000 };
    static double seconds[MAX_CALLS];
    long calls = count == 6 ? strtol(words[5], NULL, 10) : 0;
    if (calls < 1 || calls > MAX_CALLS) {
        fprintf(stderr, "usage: bench_calls simulate|diff|adf|Stage DEVICE PATHS STEPS CALLS\n");
        return 2;
    }
    job work = {.name = words[1]};
    bool is_good = prepare(&work, words[2], strtol(words[3], NULL, 10), strtol(words[4], NULL, 10));
    for (long i = 0; is_good && i < calls; i++) {
        double start = now();
        is_good = call(&work) == HST_OK;
        seconds[i] = now() - start;
    }
    if (!is_good) {
        fprintf(stderr, "bench_calls: %s\n", work.error.message);
        return 1;
    }
    qsort(seconds, (size_t)calls, sizeof *seconds, compare);
    printf("%.9g\n", seconds[calls / 2]);
    return 0;
}
