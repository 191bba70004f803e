/* What every command that computes shares: the choice of device, and the line on how it went. */
#ifndef HURSTLE_CLI_SUPPORT_COMPUTE_H
#define HURSTLE_CLI_SUPPORT_COMPUTE_H

#include <hurstle.h>

typedef struct compute {
    const char *device_name;
    int64_t threads;
    bool verbose;
    hst_device *device;
    double started;
} compute;

/* Rows for a command's table of flags. */
// clang-format off
#define COMPUTE_FLAGS(c)                                                                  \
    {"--device", "NAME", "auto (default), cpu, cuda[:i] or opencl[:i]",                   \
     .text = &(c)->device_name},                                                          \
    {"--threads", "K", "threads on the CPU (default: every core)",                        \
     .count = &(c)->threads, .most = 1024},                                               \
    {"--verbose", NULL, "say which device did the work, and how fast", .given = &(c)->verbose}
// clang-format on

/* Starts the clock that compute_report reads. */
void compute_start(compute *c);

/* Opens the device for a job, whose `size` it fills in. */
hst_status compute_open(compute *c, hst_job job, hst_error *error);

/* For a `command` that only the CPU does. Any other device that is named is refused. */
hst_status compute_open_cpu(compute *c, const char *command, hst_error *error);

/* With --verbose, says that `values` were made by `method`. */
void compute_report(const compute *c, const char *method, int64_t values, hst_dtype dtype);

#endif
