/* The process's devices: naming, choosing, opening and describing them. */
#include "device/device.h"

#include "base/error.h"
#include "device/allocator.h"
#include "device/backend.h"
#include "device/cpu/level.h"
#include "device/timeline.h"

#include <stdlib.h>
#include <string.h>

enum { KINDS = 3, MAX_DEVICES = 64 };

/* A GPU takes a few hundred milliseconds to start, in which the CPU gets through about this much.
 */
static const int64_t values_worth_a_gpu = 100000000;

static const char *const kind_names[KINDS] = {"cpu", "cuda", "opencl"};
static const hst_backend *const backends[KINDS] = {&hst_cpu_backend, &hst_cuda_backend,
                                                   &hst_opencl_backend};

/* The CPU is opened without `gpu_lock`, which a fork can leave locked for good. */
static hst_once cpu_once = HST_ONCE_INIT;
static hst_mutex gpu_lock[KINDS] = {HST_MUTEX_INIT, HST_MUTEX_INIT, HST_MUTEX_INIT};
static hst_device *devices[KINDS][MAX_DEVICES];
/* The generation of fork that first called each driver, or 0. */
static atomic_uint first_users[KINDS];
static atomic_uint gpu_starter; /* the one that opened a GPU */

const char *hst_device_kind_name(hst_device_kind kind)
{
    return (unsigned)kind < KINDS ? kind_names[kind] : NULL;
}

const char *hst_device_name(const hst_device *device)
{
    return device ? device->name : kind_names[HST_DEVICE_CPU];
}

void *hst_device_native(const hst_device *device)
{
    return device ? device->native : NULL;
}

const hst_device_limits *hst_device_limits_of(const hst_device *device)
{
    return &device->limits;
}

static hst_status refuse_fork(const char *name, hst_error *error)
{
    return HST_FAIL(
        error, HST_UNSUPPORTED,
        "%s cannot be used after fork, since the parent process had started its driver; "
        "use the CPU, or start workers with spawn or exec",
        name);
}

hst_status hst_device_check(const hst_device *device, hst_error *error)
{
    if (!device)
        return HST_FAIL_NULL(error, "the device");
    if (!hst_device_is_host(device) && device->generation != hst_fork_generation())
        return refuse_fork(device->name, error);
    return HST_OK;
}

hst_status hst_device_count(hst_device_kind kind, int *count, hst_error *error)
{
    if (!count)
        return HST_FAIL_NULL(error, "the place for the count");
    *count = 0;
    if (!hst_device_kind_name(kind))
        return HST_FAIL(error, HST_INVALID, "%d is no kind of device", (int)kind);
    unsigned first_user = 0;
    if (kind != HST_DEVICE_CPU &&
        !atomic_compare_exchange_strong(&first_users[kind], &first_user, hst_fork_generation()) &&
        first_user != hst_fork_generation())
        return refuse_fork(kind_names[kind], error);
    hst_status status = backends[kind]->count(count, error);
    if (status != HST_OK) {
        /* A driver that did not start is no harm to a child, which gets the same answer. */
        atomic_store(&first_users[kind], 0);
        return status;
    }
    if (*count > MAX_DEVICES)
        *count = MAX_DEVICES;
    return HST_OK;
}

static hst_status start(hst_device *device, hst_device_kind kind, int index, hst_error *error)
{
    device->backend = backends[kind];
    device->index = index;
    device->generation = hst_fork_generation();
    device->limits.kind = kind;
    if (kind == HST_DEVICE_CPU)
        hst_format(device->name, sizeof device->name, "%s", kind_names[kind]);
    else
        hst_format(device->name, sizeof device->name, "%s:%d", kind_names[kind], index);
    hst_mutex_init(&device->builtin_lock);
    hst_timeline_start(&device->default_stream, device);
    HST_TRY(hst_allocators_create(device, error));
    HST_TRY(device->backend->open(device, error));
    hst_allocators_start(device);
    devices[kind][index] = device;
    if (device->limits.is_gpu)
        gpu_starter = device->generation;
    return HST_OK;
}

bool hst_device_has_started_gpu(void)
{
    return gpu_starter == hst_fork_generation();
}

static hst_status create_gpu(hst_device_kind kind, int index, hst_error *error)
{
    hst_device *device = calloc(1, sizeof *device);
    if (!device)
        return HST_FAIL_MEMORY(error, "a device");
    hst_status status = start(device, kind, index, error);
    if (status != HST_OK) {
        hst_allocators_free(device);
        free(device);
    }
    return status;
}

/* It is tried only once, so it uses nothing that can run out. */
static void create_cpu(void)
{
    static hst_device cpu;
    start(&cpu, HST_DEVICE_CPU, 0, NULL);
}

static hst_status open_cpu(hst_device **device, hst_error *error)
{
    HST_TRY(hst_level_check(error));
    hst_run_once(&cpu_once, create_cpu);
    *device = devices[HST_DEVICE_CPU][0];
    return HST_OK;
}

static hst_status open_gpu(hst_device_kind kind, int64_t index, hst_device **device,
                           hst_error *error)
{
    int count = 0;
    HST_TRY(hst_device_count(kind, &count, error));
    if (index >= count)
        return HST_FAIL(error, HST_UNSUPPORTED, "there is no %s:%lld; the last is %s:%d",
                        kind_names[kind], (long long)index, kind_names[kind], count - 1);
    hst_lock(&gpu_lock[kind]);
    hst_status status = devices[kind][index] ? HST_OK : create_gpu(kind, (int)index, error);
    *device = devices[kind][index];
    hst_unlock(&gpu_lock[kind]);
    return status;
}

static hst_device *first_usable_gpu(hst_device_kind kind)
{
    int count = 0;
    hst_device_count(kind, &count, NULL);
    for (int index = 0; index < count; index++) {
        hst_device *device = NULL;
        char compiler[HST_COMPILER_TEXT_SIZE];
        if (backends[kind]->is_gpu(index) && open_gpu(kind, index, &device, NULL) == HST_OK &&
            backends[kind]->modules->compiler(device, compiler, NULL) == HST_OK)
            return device;
    }
    return NULL;
}

hst_status hst_device_open_for(const char *name, int64_t values, hst_device **device,
                               hst_error *error)
{
    if (!device)
        return HST_FAIL_NULL(error, "the place for the device");
    *device = NULL;
    if (!name)
        return HST_FAIL_NULL(error, "the device's name");
    bool is_auto = strcmp(name, "auto") == 0;
    if (is_auto && values >= values_worth_a_gpu) {
        *device = first_usable_gpu(HST_DEVICE_CUDA);
        if (!*device)
            *device = first_usable_gpu(HST_DEVICE_OPENCL);
        if (*device)
            return HST_OK;
    }
    if (is_auto || strcmp(name, "cpu") == 0)
        return open_cpu(device, error);
    for (hst_device_kind kind = HST_DEVICE_CUDA; kind <= HST_DEVICE_OPENCL; kind++) {
        size_t length = strlen(kind_names[kind]);
        int64_t index = 0;
        if (strncmp(name, kind_names[kind], length) == 0 &&
            (!name[length] || (name[length] == ':' && hst_parse_count(name + length + 1, &index))))
            return open_gpu(kind, index, device, error);
    }
    return HST_FAIL(error, HST_INVALID,
                    "unknown device '%s'; use auto, cpu, cuda[:i] or opencl[:i]", name);
}

hst_status hst_device_open(const char *name, hst_device **device, hst_error *error)
{
    return hst_device_open_for(name, INT64_MAX, device, error);
}

hst_status hst_device_describe(hst_device *device, hst_device_info *info, hst_error *error)
{
    HST_TRY(hst_device_check(device, error));
    const hst_device_limits *limits = &device->limits;
    hst_device_info full = {
        .kind = limits->kind,
        .is_gpu = limits->is_gpu,
        .has_f64 = limits->has_f64,
        .multiprocessors = limits->multiprocessors,
        .max_threads = limits->max_threads,
        .max_shared_bytes = limits->max_shared_bytes,
        .max_buffer_bytes = limits->max_buffer_bytes,
        .total_bytes = device->total_bytes,
        .free_bytes = -1,
    };
    HST_TRY(device->backend->describe(device, &full, error));
    char compiler[HST_COMPILER_TEXT_SIZE];
    hst_error missing;
    full.has_compiler = device->backend->modules->compiler(device, compiler, &missing) == HST_OK;
    /* Only the first line is for people. */
    const char *text = full.has_compiler ? compiler : missing.message;
    hst_format(full.compiler, sizeof full.compiler, "%.*s", (int)strcspn(text, "\n"), text);
    return hst_info_write(info, &full, sizeof full, "hst_device_info", error);
}
