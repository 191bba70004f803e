/* Finding, opening and describing devices. docs/runtime.md is the guide to the runtime.
 *
 * Every call here is thread-safe and blocking. */
#ifndef HURSTLE_DEVICE_H
#define HURSTLE_DEVICE_H

#include <hurstle/array.h>

HST_BEGIN_DECLS

typedef enum hst_device_kind {
    HST_DEVICE_CPU = 0,
    HST_DEVICE_CUDA = 1,
    HST_DEVICE_OPENCL = 2,
} hst_device_kind;

/* Gives "cpu", "cuda" or "opencl", or NULL for no such kind. */
HST_API const char *hst_device_kind_name(hst_device_kind kind);

/* Counts the devices of a kind, which are named "cuda:0", "cuda:1" and so on. It starts their
 * driver.
 * count: gets the number, which is 0 on failure.
 * Returns HST_UNSUPPORTED if there are none, with a message that says why and what to install. */
HST_API hst_status hst_device_count(hst_device_kind kind, int *count, hst_error *error);

/* Opens a device. Opening the CPU loads no GPU library and starts no thread.
 * name: "cpu", "cuda[:i]", "opencl[:i]" or "auto", which is the first of CUDA, an OpenCL GPU and
 *   the CPU that can run and compile code.
 * device: gets the process's one handle for it, which is never freed.
 * Returns HST_INVALID for an unknown name, and HST_UNSUPPORTED for a device that is missing. */
HST_API hst_status hst_device_open(const char *name, hst_device **device, hst_error *error);

/* As hst_device_open, but "auto" is the CPU for under 1e8 values. It suits work that keeps its
 * arrays on the device that it gets; for arrays that lie somewhere, call hst_device_choose.
 * values: how many the job reads or makes. */
HST_API hst_status hst_device_open_for(const char *name, int64_t values, hst_device **device,
                                       hst_error *error);

typedef enum hst_job_kind {
    HST_JOB_SIMULATE = 0,
    HST_JOB_DIFF = 1,
    HST_JOB_STAGE = 2,    /* it is taken to do little work on each value */
    HST_JOB_PIPELINE = 3, /* stages whose copies overlap their work */
} hst_job_kind;

/* A job in outline, which is all that the choice of its device rests on. */
typedef struct hst_job {
    size_t size; /* sizeof(hst_job) */
    hst_job_kind kind;
    hst_dtype dtype;
    hst_device *home; /* the GPU that holds any of its arrays; NULL if all are on the host */
    /* The name of its model, or "direct" for that method of differencing. NULL or an unknown name
     * is a usual one. */
    const char *method;
    int64_t series;     /* or paths */
    int64_t length;     /* values in a series, or steps */
    int64_t window;     /* of a filter, or 0 for a short one */
    int64_t kept;       /* of a simulation, the values in a component; 0 is one a step */
    int64_t components; /* of a simulation; 0 is the model's own */
    bool is_shard;      /* other processes do parts of it, and must all make the same choice */
    bool may_repeat;    /* more like it may follow, and from 1e8 values share the GPU's start */
    bool reserved[6];   /* zero */
} hst_job;

/* Opens the device for a job. Arrays on a GPU stay there.
 * name: as for hst_device_open. For arrays on the host, "auto" is a GPU only if
 *   hst_job_repays_gpu says so and there is one that has the job's precision.
 * device: gets the process's one handle for it.
 * Returns what hst_device_open does, and HST_INVALID if `name` is not the job's `home`. */
HST_API hst_status hst_device_choose(const char *name, const hst_job *job, hst_device **device,
                                     hst_error *error);

/* Whether a job with its arrays on the host should end sooner on a GPU than on the CPU's threads.
 * It counts the copies, and the GPU's start if this process has not made it. It starts nothing and
 * does not know whether there is a GPU. False for a job that makes no sense. */
HST_API bool hst_job_repays_gpu(const hst_job *job);

/* Gives the name that opens the device, such as "cuda:0". NULL is the host, "cpu". */
HST_API const char *hst_device_name(const hst_device *device);

/* Gives the device's CUcontext (its primary context) or cl_context, which stays the library's;
 * NULL for the CPU. */
HST_API void *hst_device_native(const hst_device *device);

typedef struct hst_device_info {
    size_t size; /* set to sizeof(hst_device_info) before the call */
    hst_device_kind kind;
    bool is_gpu;
    bool has_f64;
    bool has_compiler;
    int32_t compute_major; /* CUDA's compute capability; 0.0 elsewhere */
    int32_t compute_minor;
    int32_t multiprocessors; /* compute units; on the CPU, the threads that it uses */
    int32_t max_threads;     /* in a block */
    int64_t max_shared_bytes;
    int64_t max_buffer_bytes;
    int64_t total_bytes; /* on the CPU, no more than the control group's limit */
    int64_t free_bytes;  /* -1 where the driver does not say */
    char model[256];     /* such as "NVIDIA H100 80GB HBM3" */
    char driver[256];    /* its version; on the CPU, the vector level in use */
    char compiler[512];  /* what compiles modules; without one, why not and what to install */
} hst_device_info;

/* Describes a device and its compiler. A missing compiler is no failure.
 * info: gets the description. Set its `size` first. */
HST_API hst_status hst_device_describe(hst_device *device, hst_device_info *info, hst_error *error);

/* Sets how many threads later work on the CPU uses, for the whole process.
 * threads: 1 to 1024, or 0 for the cores that the process may use, given its affinity and its
 *   control group's quota.
 * Returns HST_INVALID for any other number. */
HST_API hst_status hst_cpu_set_threads(int threads, hst_error *error);

/* `HST_SCOPED(buffer) values = NULL;` declares a handle that is freed when it leaves its scope. It
 * takes every handle that has a call to free it. */
#if defined(__GNUC__)
#define HST_SCOPED(noun) __attribute__((cleanup(hst_##noun##_cleanup), unused)) hst_##noun *
#endif

HST_END_DECLS

#endif
