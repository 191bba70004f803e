/* Puts a shim before each function that the library looks up in CUDA, NVRTC or OpenCL. The shim can
 * fail the call, and counts the objects that are made and given back. */
#include "device/cuda/driver.h"
#include "device/opencl/driver.h"
#include "fault.h"
#include "wrap.h"

#include <string.h>

/* Every parameter is an integer or a pointer, which a 64-bit Linux passes in a word of its own, so
 * one signature carries them all. */
typedef intptr_t word;
#define WORDS(type)                                                                         \
    type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k, \
        type l, type m, type n
#define FIFTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) count
#define COUNT(...) FIFTEENTH(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define FUNCTIONS(X) HST_CUDA_FUNCTIONS(X) HST_NVRTC_FUNCTIONS(X) HST_OPENCL_FUNCTIONS(X)

typedef word any_function(WORDS(word));

typedef struct entry {
    const char *name;
    any_function *shim;
    int parameter_count;
    bool gives_pointer; /* and its status through its last parameter */
} entry;

enum { CUDA_ERROR_ILLEGAL_ADDRESS = 700 };

#define NUMBER(result, name, parameters) AT_##name,
enum { FUNCTIONS(NUMBER) FUNCTION_COUNT };

static word call(int index, WORDS(word));

#define SHIM(result, name, parameters)   \
    static word shim_##name(WORDS(word)) \
    {                                    \
        return call(AT_##name, WORDS()); \
    }
FUNCTIONS(SHIM)

/* NOLINTBEGIN(bugprone-sizeof-expression,bugprone-macro-parentheses) */
#define ENTRY(result, name, parameters) \
    {#name, shim_##name, COUNT parameters, sizeof(result) == sizeof(void *)},
static const entry entries[] = {FUNCTIONS(ENTRY)};
/* NOLINTEND(bugprone-sizeof-expression,bugprone-macro-parentheses) */

static any_function *originals[FUNCTION_COUNT];
static atomic_long held;
static atomic_long downloads;

long held_driver_objects(void)
{
    return held;
}

long downloads_in_flight(void)
{
    return downloads;
}

static bool has_any(const char *name, const char *const *parts)
{
    for (; *parts; parts++)
        if (strstr(name, *parts))
            return true;
    return false;
}

#define HAS(name, ...) has_any(name, (const char *[]){__VA_ARGS__, NULL})

static bool gives_back(const char *name)
{
    return HAS(name, "Release", "Destroy", "Free", "Unload");
}

static bool makes_object(const char *name, word last)
{
    bool gives_event = HAS(name, "clEnqueue") && !HAS(name, "MapBuffer") && last;
    return gives_event || HAS(name, "Create", "Alloc", "ModuleLoad", "clRetain");
}

/* A real driver has done with the object, or with the queued work, when such a call fails. */
static bool acts_when_failing(const char *name)
{
    return gives_back(name) || HAS(name, "Synchronize", "clFinish", "clWait", "CtxPop");
}

/* A context that a kernel has ruined can still be made current, and its faults still have names. */
static bool strikes(const char *name)
{
    if (HAS(name, "GetError") || (fault_struck() && HAS(name, "CtxGet", "CtxPush", "CtxPop")))
        return false;
    return fault_strikes(FAULT_DRIVER, name);
}

static word refuse(const entry *function, word last)
{
    if (HAS(function->name, "nvrtc"))
        return NVRTC_ERROR_OUT_OF_MEMORY;
    if (strncmp(function->name, "cu", 2) == 0)
        return HAS(function->name, "Alloc") ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_ILLEGAL_ADDRESS;
    if (!function->gives_pointer)
        return CL_OUT_OF_RESOURCES;
    cl_int *status = NULL;
    memcpy(&status, &last, sizeof status);
    *status = CL_OUT_OF_RESOURCES;
    return 0;
}

static word call(int index, WORDS(word))
{
    const entry *function = &entries[index];
    const char *name = function->name;
    word last = (word[]){WORDS()}[function->parameter_count - 1];
    bool fails = strikes(name);
    if (fails && !acts_when_failing(name))
        return refuse(function, last);
    word result = originals[index](WORDS());
    bool succeeded = function->gives_pointer ? result != 0 : (int)result == 0;
    held += (succeeded && makes_object(name, last)) - gives_back(name);
    downloads += succeeded && HAS(name, "clEnqueueRead");
    if (HAS(name, "clFinish", "clWait"))
        downloads = 0;
    return fails ? refuse(function, last) : result;
}

WRAP(void *, dlsym, void *library, const char *name)
{
    void *address = __real_dlsym(library, name);
    for (int index = 0; address && index < FUNCTION_COUNT; index++) {
        if (strcmp(name, entries[index].name) == 0) {
            memcpy(&originals[index], &address, sizeof address);
            memcpy(&address, &entries[index].shim, sizeof address);
        }
    }
    return address;
}
