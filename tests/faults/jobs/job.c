#include "job.h"

#include <math.h>
#include <string.h>

#define JOB(function) .name = #function, .work = function

const job jobs[] = {
    {JOB(copy_buffers)},
    {JOB(cross_streams)},
    {JOB(compile_module), .is_cold = true},
    {JOB(simulate_noise)},
    {JOB(simulate_long_path)},
    {JOB(simulate_stepped)},
    {JOB(simulate_in_slices)},
    {JOB(simulate_events)},
    {JOB(simulate_own)},
    {JOB(simulate_mix)},
    {JOB(simulate_gradients)},
    {JOB(simulate_every_model), .is_host_only = true},
    {JOB(diff_directly)},
    {JOB(diff_by_fft)},
    {JOB(diff_expanding)},
    {JOB(diff_in_ticks)},
    {JOB(diff_with_orders)},
    {JOB(diff_and_invert), .is_host_only = true},
    {JOB(estimate_memory), .is_host_only = true},
    {JOB(test_unit_roots)},
    {JOB(queue_estimates)},
    {JOB(find_least_order), .is_host_only = true},
    {JOB(arrange_tables), .is_host_only = true},
    {JOB(walk_long_table), .is_host_only = true},
    {JOB(continue_history)},
    {JOB(filter_live), .is_host_only = true},
    {JOB(translate_stages), .is_host_only = true},
    {JOB(launch_stages)},
    {JOB(load_image), .is_host_only = true},
    {JOB(verify_safe), .is_host_only = true, .is_cold = true},
    {JOB(verify_unsafe), .is_host_only = true, .is_cold = true},
    {JOB(replay_inputs), .is_host_only = true},
    {JOB(pipe_from_host)},
    {JOB(pipe_from_simulation)},
};

const size_t job_count = sizeof jobs / sizeof *jobs;

hst_status job_do(const job *what, job_run *run)
{
    run->results = hst_hash_start();
    STEP(hst_device_open(run->device_name, &run->device, &run->error));
    return what->work(run);
}

void job_keep(job_run *run, const void *result, size_t size)
{
    hst_hash_add(&run->results, result, size);
}

void job_keep_text(job_run *run, const char *text)
{
    job_keep(run, text, strlen(text) + 1);
}

void job_walk(double *values, int64_t count)
{
    uint32_t state = 1;
    double level = 0;
    for (int64_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        level += state * 0x1p-32 - 0.5;
        values[i] = exp(level / 100);
    }
}
