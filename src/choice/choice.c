/* What "auto" means for a job: the device on which it would end sooner. */
#include "base/error.h"
#include "base/machine.h"
#include "base/size.h"
#include "choice/cost.h"
#include "device/cpu/pool.h"
#include "device/device.h"

#include <math.h>
#include <string.h>

static const double gpu_start_seconds = 0.3;
static const double launch_seconds = 3e-5;
static const double transfer_seconds = 3e-5;
static const double waking_seconds = 2e-4; /* of the pool; short work wakes few of it */
/* The start is shared by so many repeats of a large job. */
static const double repeats = 20;
static const double values_of_a_large_job = 1e8;
/* The C library maps a block this large afresh, so its pages fault as they are written. */
static const double fresh_bytes = 32 << 20;

static hst_status read_job(const hst_job *given, hst_job *job, hst_error *error)
{
    HST_TRY(hst_options_read(given, job, sizeof *job, "hst_job", error));
    if ((unsigned)job->kind > HST_JOB_PIPELINE || hst_dtype_size(job->dtype) == 0)
        return HST_FAIL(error, HST_INVALID, "the job's kind or dtype is out of range");
    if ((job->series | job->length | job->kept | job->components | job->window) < 0)
        return HST_FAIL(error, HST_INVALID, "a size of the job is negative");
    return HST_OK;
}

static double cpu_seconds(const hst_job *job, const hst_cost *cost, double threads)
{
    double series = (double)job->series;
    double each = cost->seconds * (double)job->length;
    double writing = cost->out_bytes * (cost->out_bytes > fresh_bytes ? 0.9e-9 : 0.2e-9);
    bool wakes = threads > 1 && series > cost->cpu_latency;
    return each * fmax(series / threads, cost->cpu_latency) + writing / threads +
           (wakes ? fmin(waking_seconds, each * series / 2) : 0);
}

static double bus_seconds(double bytes, double threads)
{
    bool is_relayed = bytes >= HST_RELAY_BYTES && threads >= HST_MIN_RELAY_THREADS;
    return (bytes > 0 ? transfer_seconds : 0) +
           bytes * (is_relayed ? fmax(0.053e-9, 0.3e-9 / threads) : 0.11e-9);
}

static double gpu_seconds(const hst_job *job, const hst_cost *cost, double threads)
{
    double series = (double)job->series;
    double each = cost->seconds * (double)job->length;
    double faults = cost->out_bytes > fresh_bytes ? 0.45e-9 * cost->out_bytes / threads : 0;
    double start = gpu_start_seconds;
    if (!job->is_shard && hst_device_has_started_gpu())
        start = 0;
    else if (job->may_repeat && series * (double)job->length >= values_of_a_large_job)
        start /= repeats;
    return start + launch_seconds + bus_seconds(cost->in_bytes, threads) +
           bus_seconds(cost->out_bytes, threads) + faults +
           each * fmax(series / cost->gpu_speed, cost->gpu_latency);
}

/* Shards must agree, so their choice rests on the job and the machine, and not on the process. */
static bool repays_gpu(const hst_job *job)
{
    hst_cost cost = hst_cost_of(job);
    double threads = job->is_shard ? hst_machine_online_cores() : hst_pool_threads();
    return gpu_seconds(job, &cost, threads) < cpu_seconds(job, &cost, threads);
}

bool hst_job_repays_gpu(const hst_job *job)
{
    hst_job own;
    return read_job(job, &own, NULL) == HST_OK && repays_gpu(&own);
}

static hst_status stay_home(const char *name, hst_device *home, hst_error *error)
{
    if (strcmp(name, "auto") == 0 || strcmp(name, hst_device_name(home)) == 0 ||
        strcmp(name, hst_device_kind_name(hst_device_limits_of(home)->kind)) == 0)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID, "device is '%.100s', but an array is on %s", name,
                    hst_device_name(home));
}

hst_status hst_device_choose(const char *name, const hst_job *job, hst_device **device,
                             hst_error *error)
{
    if (!device)
        return HST_FAIL_NULL(error, "the place for the device");
    *device = NULL;
    if (!name)
        return HST_FAIL_NULL(error, "the device's name");
    hst_job own;
    HST_TRY(read_job(job, &own, error));
    if (own.home && hst_device_limits_of(own.home)->kind != HST_DEVICE_CPU) {
        HST_TRY(stay_home(name, own.home, error));
        *device = own.home;
        return HST_OK;
    }
    if (strcmp(name, "auto") != 0)
        return hst_device_open(name, device, error);
    if (repays_gpu(&own)) {
        HST_TRY(hst_device_open(name, device, error));
        /* Nobody asked for this GPU, so its lack of f64 is no reason to fail. */
        if (own.dtype != HST_F64 || hst_device_limits_of(*device)->has_f64)
            return HST_OK;
    }
    return hst_device_open("cpu", device, error);
}
