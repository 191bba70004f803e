/* The table that the CPU, CUDA and OpenCL each fill in, and the objects that they share. The code
 * above the table checks arguments, so a back end only talks to its driver. */
#ifndef HST_DEVICE_BACKEND_H
#define HST_DEVICE_BACKEND_H

#include "base/text.h"
#include "base/thread.h"
#include "device/device.h"

#include <stdatomic.h>

enum { HST_MEMORY_KINDS = 2, HST_MAX_ARGUMENTS = 256, HST_COMPILER_TEXT_SIZE = 1024 };

typedef struct hst_allocator hst_allocator;
typedef struct hst_backend hst_backend;

struct hst_stream {
    hst_device *device;
    void *native;
    void *state; /* the back end's own */
    bool is_adopted;
    bool is_urgent;
    atomic_bool is_exposed; /* the caller has the native stream, and may queue on it unseen */
    unsigned generation;    /* of fork */

    /* timeline.c's */
    atomic_int references;
    _Atomic uint64_t issued;
    _Atomic uint64_t passed;
    hst_mutex lock;
    void *fence;
    uint64_t fence_ticket;
    bool is_closed;

    /* capture.c's */
    bool is_captured; /* its work is a graph's, so its tickets pass only when the graph is gone */
    uint64_t capture_id; /* the driver's, for that graph */
    hst_stream *capture; /* what stood for this stream in its latest capture; under `lock` */
};

struct hst_device {
    const hst_backend *backend;
    int index;
    char name[32];
    unsigned generation; /* of fork */

    /* The back end's `open` sets these, and the default stream's native and state. */
    hst_device_limits limits;
    int64_t total_bytes;
    int64_t max_grid[3];
    int64_t max_block[3];
    void *native;
    void *state;

    hst_stream default_stream;
    hst_allocator *allocators[HST_MEMORY_KINDS];
    hst_mutex builtin_lock;
    struct hst_builtin *_Atomic builtins;
};

struct hst_kernel {
    hst_module *module;
    char *name;
    int parameter_count;       /* -1 if unknown */
    uint32_t *parameter_sizes; /* NULL if unknown */
    hst_mutex lock;
    atomic_bool is_bound;
    void *native;
    int max_threads;         /* 0 if only the driver knows */
    atomic_int shared_limit; /* the dynamic shared memory that CUDA has been told to allow */
};

struct hst_module {
    hst_device *device;
    hst_bytes image;
    bool was_cached;
    void *native;
    hst_kernel *kernels;
    size_t kernel_count;
    atomic_int references;
    atomic_bool is_in_graph; /* which holds one reference for good */
};

/* Memory from a driver. */
typedef struct hst_block {
    void *data;
    void *handle; /* what else the back end needs to free it */
} hst_block;

/* One end of a transfer. */
typedef struct hst_place {
    void *data;
    int64_t offset;
    int64_t pitch;
    bool on_host;
} hst_place;

/* Copies `rows` rows of `width` bytes. At least one end is on the GPU. There are several rows only
 * if the other is on the host, and then width <= pitch <= INT32_MAX. */
typedef struct hst_transfer {
    hst_place to;
    hst_place from;
    int64_t width;
    int64_t rows;
} hst_transfer;

typedef struct hst_fill {
    void *data;
    int64_t offset;
    int64_t bytes;
    size_t pattern_size;
    unsigned char pattern[8];
} hst_fill;

typedef struct hst_memory_calls {
    hst_status (*allocate)(hst_device *device, hst_memory_kind kind, int64_t bytes,
                           hst_block *block, hst_error *error);
    hst_status (*release)(hst_device *device, hst_memory_kind kind, hst_block block,
                          hst_error *error);
    /* The rest are for GPUs alone: host memory is handled above the table. */
    hst_status (*transfer)(hst_stream *stream, const hst_transfer *transfer, hst_error *error);
    hst_status (*fill)(hst_stream *stream, const hst_fill *fill, hst_error *error);
    /* Whether the bytes from `low` up to `high` of a caller's `data` are the device's. */
    hst_status (*check)(hst_device *device, void *data, int64_t low, int64_t high, const char *role,
                        hst_error *error);
} hst_memory_calls;

/* A mark is the back end's event. */
typedef struct hst_stream_calls {
    /* Makes the native stream, or checks an adopted one. */
    hst_status (*open)(hst_stream *stream, hst_error *error);
    void (*close)(hst_stream *stream);
    hst_status (*wait)(hst_stream *stream, hst_error *error);
    /* True only if all its work is known to be done. It blocks only if the driver fails. */
    bool (*is_idle)(hst_stream *stream);
    /* Creates the mark if it is NULL, else moves it. */
    hst_status (*mark)(hst_stream *stream, bool timed, void **mark, hst_error *error);
    hst_status (*follow)(hst_stream *stream, void *mark, hst_error *error);
    /* Work that failed is done too. */
    hst_status (*query_mark)(hst_device *device, void *mark, bool *done, hst_error *error);
    hst_status (*wait_mark)(hst_device *device, void *mark, hst_error *error);
    hst_status (*elapsed)(hst_device *device, void *start, void *end, double *seconds,
                          hst_error *error);
    void (*free_mark)(hst_device *device, void *mark);
    /* These two are NULL for a driver without graphs. The first gives the graph into which the
     * stream's work is being captured and the capture's number, or NULL. */
    void *(*graph_of)(hst_stream *stream, uint64_t *id);
    /* `end` is called once, after a failure too: on any thread, when the graph and all that was
     * made from it are destroyed and done. It must not call the driver. */
    hst_status (*watch_graph)(hst_device *device, void *graph, void (*end)(void *context),
                              void *context, hst_error *error);
} hst_stream_calls;

typedef struct hst_module_calls {
    /* Names the compiler, its version and its target. The first line is for people, and the whole
     * is for the cache's key. */
    hst_status (*compiler)(hst_device *device, char text[HST_COMPILER_TEXT_SIZE], hst_error *error);
    /* Names what decides whether compiled code runs on the device, and needs no compiler. With it,
     * a machine that has none can use the cache. It may be NULL. */
    void (*target)(const hst_device *device, char text[HST_COMPILER_TEXT_SIZE]);
    /* Sets the image. It may also set `native`, to spare `load` the work. */
    hst_status (*compile)(hst_module *module, const char *source, const char *options,
                          hst_error *error);
    /* Sets `native` from the image, and adds the kernels. */
    hst_status (*load)(hst_module *module, hst_error *error);
    /* At a kernel's first use, unless `load` has set `is_bound`. */
    hst_status (*bind)(hst_kernel *kernel, hst_error *error);
    /* Every size is at least 1 and within the device's limits, and every argument is a value. */
    hst_status (*launch)(hst_kernel *kernel, const hst_launch *launch,
                         const hst_argument *arguments, size_t count, hst_stream *stream,
                         hst_error *error);
    void (*unload)(hst_module *module);
} hst_module_calls;

struct hst_backend {
    hst_status (*count)(int *count, hst_error *error);
    /* Whether a device is a GPU, without opening it. */
    bool (*is_gpu)(int index);
    hst_status (*open)(hst_device *device, hst_error *error);
    /* Sets what the limits do not hold: model, driver, free bytes and compute capability. */
    hst_status (*describe)(hst_device *device, hst_device_info *info, hst_error *error);
    const hst_memory_calls *memory;
    const hst_stream_calls *streams;
    const hst_module_calls *modules;
};

extern const hst_backend hst_cpu_backend;
extern const hst_backend hst_cuda_backend;
extern const hst_backend hst_opencl_backend;

static inline bool hst_device_is_host(const hst_device *device)
{
    return !device || device->limits.kind == HST_DEVICE_CPU;
}

/* Refuses NULL, and a GPU that was opened before a fork. */
hst_status hst_device_check(const hst_device *device, hst_error *error);

/* Adds a kernel whose parameters are unknown. The pointer lasts until the next is added. */
hst_status hst_module_add_kernel(hst_module *module, const char *name, size_t length,
                                 hst_kernel **kernel, hst_error *error);

#endif
