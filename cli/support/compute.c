#include "support/compute.h"

#include "support/progress.h"
#include "support/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void compute_start(compute *c)
{
    c->started = clock_seconds();
}

hst_status compute_open(compute *c, hst_job job, hst_error *error)
{
    if (c->threads)
        HST_TRY(hst_cpu_set_threads((int)c->threads, error));
    job.size = sizeof job;
    return hst_device_choose(c->device_name ? c->device_name : "auto", &job, &c->device, error);
}

hst_status compute_open_cpu(compute *c, const char *command, hst_error *error)
{
    const char *name = c->device_name;
    if (name && (strncmp(name, "cuda", 4) == 0 || strncmp(name, "opencl", 6) == 0))
        return HST_FAIL(error, HST_UNSUPPORTED, "%s runs only on the CPU, not on %s", command,
                        name);
    return compute_open(c, (hst_job){0}, error);
}

void compute_report(const compute *c, const char *method, int64_t values, hst_dtype dtype)
{
    double seconds = clock_seconds() - c->started;
    hst_device_info info = {.size = sizeof info};
    if (!c->verbose || hst_device_describe(c->device, &info, NULL) != HST_OK)
        return;
    char detail[sizeof info.driver + 32] = "";
    if (info.kind == HST_DEVICE_CPU)
        snprintf(detail, sizeof detail, ", %s, %d thread%s", info.driver, info.multiprocessors,
                 info.multiprocessors == 1 ? "" : "s");
    notice("%s: %" PRId64 " %s values on %s (%s%s) in %.3g s, %.1f million a second with start-up "
           "and files",
           method, values, hst_dtype_name(dtype), hst_device_name(c->device), info.model, detail,
           seconds, 1e-6 * (double)values / seconds);
}
