/* Small, whole uses of the library: each makes its handles, works, and frees them again. */
#ifndef HST_TESTS_JOB_H
#define HST_TESTS_JOB_H

#include "base/hash.h"

#include <hurstle.h>

typedef struct job_run {
    const char *device_name;
    /* Sees the outcome of each step, and says whether to take it again. It may be NULL. */
    bool (*repeats)(struct job_run *run, hst_status status, const char *step);
    hst_device *device;
    hst_hash results;
    hst_error error;
} job_run;

typedef struct job {
    const char *name;
    hst_status (*work)(job_run *run);
    bool is_host_only; /* another device would show nothing more */
    bool is_cold;      /* it is for what happens when the disk cache has nothing */
} job;

extern const job jobs[];
extern const size_t job_count;

/* Opens the device, and does the job. Its results are hashed afresh. */
hst_status job_do(const job *what, job_run *run);

/* Takes a step that reports to `run->error`, and returns from the job if it fails. */
#define STEP(step)                                                  \
    do {                                                            \
        hst_status stepped_ = HST_OK;                               \
        do                                                          \
            stepped_ = (step);                                      \
        while (run->repeats && run->repeats(run, stepped_, #step)); \
        if (stepped_ != HST_OK)                                     \
            return stepped_;                                        \
    } while (0)

void job_keep(job_run *run, const void *result, size_t size);
void job_keep_text(job_run *run, const char *text);

/* A positive random walk that is always the same. */
void job_walk(double *values, int64_t count);

/* Writes certificates under this name in the working folder. */
#define JOB_CERTIFICATES "certificates"

hst_status copy_buffers(job_run *run);
hst_status cross_streams(job_run *run);
hst_status compile_module(job_run *run);

hst_status simulate_noise(job_run *run);
hst_status simulate_long_path(job_run *run);
hst_status simulate_stepped(job_run *run);
hst_status simulate_in_slices(job_run *run);
hst_status simulate_events(job_run *run);
hst_status simulate_own(job_run *run);
hst_status simulate_mix(job_run *run);
hst_status simulate_gradients(job_run *run);
hst_status simulate_every_model(job_run *run);

hst_status diff_directly(job_run *run);
hst_status diff_by_fft(job_run *run);
hst_status diff_expanding(job_run *run);
hst_status diff_in_ticks(job_run *run);
hst_status diff_with_orders(job_run *run);
hst_status diff_and_invert(job_run *run);

hst_status estimate_memory(job_run *run);
hst_status test_unit_roots(job_run *run);
hst_status queue_estimates(job_run *run);
hst_status find_least_order(job_run *run);

hst_status arrange_tables(job_run *run);
hst_status walk_long_table(job_run *run);
hst_status continue_history(job_run *run);
hst_status filter_live(job_run *run);

hst_status translate_stages(job_run *run);
hst_status launch_stages(job_run *run);
hst_status load_image(job_run *run);
hst_status verify_safe(job_run *run);
hst_status verify_unsafe(job_run *run);
hst_status replay_inputs(job_run *run);

hst_status pipe_from_host(job_run *run);
hst_status pipe_from_simulation(job_run *run);

/* Builds stages.c for `device`, which may be NULL, with every check. */
hst_status job_build_stages(job_run *run, hst_device *device, hst_program **program);

#endif
