/* Running a measure's kernel, in which a block of threads takes one series at a time. */
#ifndef HST_ESTIMATE_GPU_LAUNCH_H
#define HST_ESTIMATE_GPU_LAUNCH_H

#include "device/device.h"
#include "estimate/gpu/portable/launch.h"

#include <hurstle/estimate.h>

/* What a measure asks for. */
typedef struct hst_team_job {
    hst_team_launch launch;
    const char *source;
    int table_blocks; /* of each of the two launches that make the common tables, or 0 */
} hst_team_job;

/* Kernels count a transform's points in an int. */
#define HST_TEAM_MAX_LENGTH ((int64_t)1 << 28)

/* The threads of a team where OpenCL runs on a CPU: 1, or for a test a power of two from 8. */
extern int hst_team_threads_on_cpu;

/* A job for these rows, with no options or room yet. */
hst_team_job hst_team_job_start(const hst_array *rows);

/* Sets the members for a periodogram of up to `longest` values, whose fitter has `options`. */
void hst_team_job_add_fitter(hst_team_job *job, const hst_estimate_options *options,
                             int64_t longest);

/* Queues it on a resolved stream, for matrices on that stream's GPU. */
hst_status hst_team_job_queue(hst_team_job *job, hst_device *device, const hst_array *rows,
                              const hst_array *out, hst_stream *stream, hst_error *error);

#endif
