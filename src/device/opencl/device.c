/* Listing, opening and describing OpenCL devices: those of every platform, GPUs first. */
#include "base/size.h"
#include "device/opencl/driver.h"

#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, MAX_DIMENSIONS = 16, TEXT_SIZE = 1024 };

static hst_once once = HST_ONCE_INIT;
static hst_error failure;
static hst_opencl_device cards[MAX_DEVICES];
static int card_count;

static hst_status read_property(cl_device_id id, cl_uint name, size_t size, void *value,
                                hst_error *error)
{
    return HST_OPENCL(error, clGetDeviceInfo, id, name, size, value, NULL);
}

/* A version reads "OpenCL <major>.<minor> ...". */
static bool is_usable(cl_device_id id)
{
    char version[TEXT_SIZE];
    cl_bool is_available = CL_FALSE;
    return read_property(id, CL_DEVICE_VERSION, sizeof version, version, NULL) == HST_OK &&
           strncmp(version, "OpenCL 1.0", 10) != 0 && strncmp(version, "OpenCL 1.1", 10) != 0 &&
           read_property(id, CL_DEVICE_AVAILABLE, sizeof is_available, &is_available, NULL) ==
               HST_OK &&
           is_available;
}

/* A platform that fails is passed over, so that it does not hide the others. */
static void add_devices(cl_platform_id platform, bool gpus)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    cl_ulong types = CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR;
    if (hst_opencl.clGetDeviceIDs(platform, types, MAX_DEVICES, ids, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MAX_DEVICES && card_count < MAX_DEVICES; i++) {
        cl_ulong type = 0;
        if (read_property(ids[i], CL_DEVICE_TYPE, sizeof type, &type, NULL) != HST_OK)
            continue;
        /* A simulator claims to be of every type. */
        bool is_gpu = (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU);
        if (is_gpu == gpus && is_usable(ids[i]))
            cards[card_count++] =
                (hst_opencl_device){.platform = platform, .id = ids[i], .is_gpu = is_gpu};
    }
}

static void list_devices(void)
{
    if (hst_opencl_load(&failure) != HST_OK)
        return;
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    hst_error listing;
    if (HST_OPENCL(&listing, clGetPlatformIDs, MAX_PLATFORMS, platforms, &count) == HST_OK) {
        for (int gpus = 1; gpus >= 0; gpus--)
            for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
                add_devices(platforms[i], gpus);
        hst_error_set(&listing, HST_UNSUPPORTED, "no platform has one for OpenCL 1.2 or later");
    }
    if (card_count == 0)
        hst_error_set(&failure, HST_UNSUPPORTED,
                      "no OpenCL device (%s); install your GPU's OpenCL driver, or pocl-opencl-icd "
                      "for the CPU",
                      listing.message);
}

/* A driver for the CPU starts its threads now, and will keep each kernel's locals on their stacks.
 */
static void start_drivers(void)
{
    hst_with_large_default_stack(list_devices);
}

static hst_status count_devices(int *count, hst_error *error)
{
    hst_run_once(&once, start_drivers);
    *count = card_count;
    return card_count > 0 ? HST_OK : HST_FAIL(error, HST_UNSUPPORTED, "%s", failure.message);
}

static bool is_gpu(int index)
{
    return cards[index].is_gpu;
}

static hst_status read_names(hst_opencl_device *card, hst_error *error)
{
    char model[TEXT_SIZE];
    char platform[TEXT_SIZE];
    char version[TEXT_SIZE];
    char driver[TEXT_SIZE];
    HST_TRY(read_property(card->id, CL_DEVICE_NAME, sizeof model, model, error));
    HST_TRY(read_property(card->id, CL_DEVICE_VERSION, sizeof version, version, error));
    HST_TRY(read_property(card->id, CL_DRIVER_VERSION, sizeof driver, driver, error));
    HST_TRY(HST_OPENCL(error, clGetPlatformInfo, card->platform, CL_PLATFORM_NAME, sizeof platform,
                       platform, NULL));
    hst_format(card->model, sizeof card->model, "%s", model);
    hst_format(card->driver, sizeof card->driver, "%s %s (%.10s)", platform, driver, version);
    return HST_OK;
}

static hst_status read_limits(hst_device *device, hst_opencl_device *card, hst_error *error)
{
    cl_uint units = 0;
    cl_bool has_compiler = CL_FALSE;
    size_t threads = 0;
    size_t block[MAX_DIMENSIONS] = {0};
    cl_ulong doubles = 0;
    cl_ulong singles = 0;
    hst_device_limits *limits = &device->limits;
    const struct {
        cl_uint name;
        size_t size;
        void *value;
    } properties[] = {
        {CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units},
        {CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof threads, &threads},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof block, block},
        {CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles},
        {CL_DEVICE_SINGLE_FP_CONFIG, sizeof singles, &singles},
        {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof(cl_ulong), &limits->max_constant_bytes},
        {CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &device->total_bytes},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &limits->max_buffer_bytes},
        {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof(cl_ulong), &limits->cache_bytes},
        {CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), &limits->max_shared_bytes},
    };
    for (size_t i = 0; i < sizeof properties / sizeof *properties; i++)
        HST_TRY(read_property(card->id, properties[i].name, properties[i].size, properties[i].value,
                              error));
    card->has_compiler = has_compiler;
    limits->is_gpu = card->is_gpu;
    limits->has_f64 = doubles != 0 && !hst_environment("HURSTLE_OPENCL_NO_F64");
    const cl_ulong ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    limits->lacks_ieee_f32 = (singles & ieee) != ieee;
    limits->multiprocessors = (int)units;
    limits->max_threads = (int)hst_min((int64_t)threads, INT32_MAX);
    for (int axis = 0; axis < 3; axis++) {
        device->max_block[axis] = hst_min((int64_t)block[axis], INT32_MAX);
        device->max_grid[axis] = INT32_MAX;
    }
    return HST_OK;
}

static hst_status open_device(hst_device *device, hst_error *error)
{
    hst_opencl_device *card = &cards[device->index];
    HST_TRY(read_names(card, error));
    HST_TRY(read_limits(device, card, error));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)card->platform, 0};
    cl_int result = CL_SUCCESS;
    cl_context context = hst_opencl.clCreateContext(properties, 1, &card->id, NULL, NULL, &result);
    HST_TRY(hst_opencl_check(result, "clCreateContext", error));
    card->service = hst_opencl.clCreateCommandQueue(context, card->id, 0, &result);
    if (result == CL_SUCCESS)
        device->default_stream.native =
            hst_opencl.clCreateCommandQueue(context, card->id, CL_QUEUE_PROFILING_ENABLE, &result);
    if (result != CL_SUCCESS) {
        if (card->service)
            hst_opencl.clReleaseCommandQueue(card->service);
        hst_opencl.clReleaseContext(context);
        return hst_opencl_check(result, "clCreateCommandQueue", error);
    }
    device->default_stream.state = &card->default_counts;
    device->native = context;
    device->state = card;
    return HST_OK;
}

static hst_status describe(hst_device *device, hst_device_info *info, hst_error *error)
{
    (void)error;
    const hst_opencl_device *card = device->state;
    hst_format(info->model, sizeof info->model, "%s", card->model);
    hst_format(info->driver, sizeof info->driver, "%s", card->driver);
    return HST_OK;
}

const hst_backend hst_opencl_backend = {
    .count = count_devices,
    .is_gpu = is_gpu,
    .open = open_device,
    .describe = describe,
    .memory = &hst_opencl_memory,
    .streams = &hst_opencl_streams,
    .modules = &hst_opencl_modules,
};
