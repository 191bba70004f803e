/* What "auto" means for a job: the device on which it would end sooner. */
#include "base/error.h"
#include "base/machine.h"
#include "base/size.h"
#include "choice/cost.h"
#include "device/cpu/pool.h"
#include "device/device.h"

#include <math.h>
#include <string.h>

static const double gpu_start_seconds = 0.35;
static const double gpu_call_seconds = 1e-4;
static const double bus_bytes_a_second = 8e9; /* from and to ordinary host memory */
static const double values_of_a_large_job = 1e8;

static hst_status read_job(const hst_job *given, hst_job *job, hst_error *error)
{
    HST_TRY(hst_options_read(given, job, sizeof *job, "hst_job", error));
    if ((unsigned)job->kind > HST_JOB_PIPELINE || hst_dtype_size(job->dtype) == 0)
        return HST_FAIL(error, HST_INVALID, "the job's kind or dtype is out of range");
    if ((job->series | job->length | job->kept | job->components | job->window) < 0)
        return HST_FAIL(error, HST_INVALID, "a size of the job is negative");
    return HST_OK;
}

static bool repays_gpu(const hst_job *job)
{
    hst_cost cost = hst_cost_of(job);
    double series = (double)job->series;
    double each = cost.seconds * (double)job->length;
    if (cost.gpu_speed == 0)
        return false;
    /* Shards must agree, so theirs rests on the job and the machine, and not on the process. */
    double threads = job->is_shard ? hst_machine_online_cores() : hst_pool_threads();
    bool is_start_free = (!job->is_shard && hst_device_has_started_gpu()) ||
                         (job->may_repeat && series * (double)job->length >= values_of_a_large_job);
    double on_cpu = each * fmax(series / threads, cost.cpu_latency);
    double on_gpu = (is_start_free ? 0 : gpu_start_seconds) + gpu_call_seconds +
                    cost.bytes / bus_bytes_a_second +
                    each * fmax(series / cost.gpu_speed, cost.gpu_latency);
    return on_gpu < on_cpu;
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
        bool measures = own.kind >= HST_JOB_UNITROOT && own.kind <= HST_JOB_ORDER;
        if ((own.dtype != HST_F64 && !measures) || hst_device_limits_of(*device)->has_f64)
            return HST_OK;
    }
    return hst_device_open("cpu", device, error);
}
