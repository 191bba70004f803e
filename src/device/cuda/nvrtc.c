#include "device/cuda/nvrtc.h"

#include "base/library.h"
#include "device/cuda/driver.h"

#include <limits.h>
#include <string.h>

enum { RELEASES = 3, MAX_ARCHITECTURES = 128 };

typedef struct hst_nvrtc {
    HST_NVRTC_FUNCTIONS(HST_DECLARE_FUNCTION)
    bool was_sought;
    bool is_loaded;
    int major;
    int minor;
    int architecture_count;
    int architectures[MAX_ARCHITECTURES];
    hst_file_info file;
} hst_nvrtc;

#define IMPORT(result, name, parameters) {#name, offsetof(hst_nvrtc, name)},
static const hst_import imports[] = {HST_NVRTC_FUNCTIONS(IMPORT)};

static const struct {
    int major;
    const char *soname;
} releases[RELEASES] = {{13, "libnvrtc.so.13"}, {12, "libnvrtc.so.12"}, {11, "libnvrtc.so.11.2"}};

static hst_mutex lock = HST_MUTEX_INIT;
static hst_nvrtc compilers[RELEASES];

/* NVRTC opens its built-ins by soname, which the system finds outside its own folders only if the
 * library is loaded already. Where this fails, compiling says so. */
static void load_builtins(const hst_nvrtc *compiler, const char *path)
{
    const char *slash = strrchr(path, '/');
    char builtins[HST_PATH_SIZE];
    hst_library library;
    if (slash && hst_format(builtins, sizeof builtins, "%.*s/libnvrtc-builtins.so.%d.%d",
                            (int)(slash - path), path, compiler->major, compiler->minor))
        hst_library_open(builtins, &library, NULL);
}

static bool load(hst_nvrtc *compiler, const char *name)
{
    hst_library library;
    if (hst_library_open(name, &library, NULL) != HST_OK)
        return false;
    char path[HST_PATH_SIZE];
    if (hst_library_import(&library, imports, sizeof imports / sizeof *imports, compiler, NULL) !=
            HST_OK ||
        compiler->nvrtcVersion(&compiler->major, &compiler->minor) != NVRTC_SUCCESS ||
        compiler->nvrtcGetNumSupportedArchs(&compiler->architecture_count) != NVRTC_SUCCESS ||
        compiler->architecture_count > MAX_ARCHITECTURES ||
        compiler->nvrtcGetSupportedArchs(compiler->architectures) != NVRTC_SUCCESS ||
        !hst_library_path(&library, path)) {
        hst_library_close(&library);
        return false;
    }
    hst_file_describe(path, &compiler->file);
    load_builtins(compiler, path);
    return true;
}

static bool load_under(hst_nvrtc *compiler, const char *root, const char *soname)
{
    static const char *const folders[] = {"", "/lib64", "/lib"};
    for (size_t i = 0; root && i < sizeof folders / sizeof *folders; i++) {
        char path[HST_PATH_SIZE];
        if (hst_format(path, sizeof path, "%s%s/%s", root, folders[i], soname) &&
            load(compiler, path))
            return true;
    }
    return false;
}

/* pip puts the command in a prefix's bin/, and NVIDIA's wheels under the same prefix. */
static bool load_from_wheel(hst_nvrtc *compiler, const char *soname)
{
    char pattern[HST_PATH_SIZE];
    char path[HST_PATH_SIZE];
    return hst_format(pattern, sizeof pattern, "../lib*/python3*/*-packages/nvidia/*/lib/%s",
                      soname) &&
           hst_library_beside_program(pattern, path) && load(compiler, path);
}

static bool search(hst_nvrtc *compiler, const char *soname)
{
    const char *chosen = hst_environment("HURSTLE_NVRTC");
    hst_file_info file;
    if (chosen && hst_file_describe(chosen, &file) && !file.is_folder)
        return load(compiler, chosen);
    if (chosen)
        return load_under(compiler, chosen, soname);
    return load_from_wheel(compiler, soname) || load(compiler, soname) ||
           load_under(compiler, hst_environment("CUDA_HOME"), soname) ||
           load_under(compiler, hst_environment("CUDA_PATH"), soname) ||
           load_under(compiler, "/usr/local/cuda", soname);
}

static const hst_nvrtc *find_release(int release)
{
    hst_nvrtc *compiler = &compilers[release];
    hst_lock(&lock);
    if (!compiler->was_sought)
        compiler->is_loaded = search(compiler, releases[release].soname);
    compiler->was_sought = true;
    hst_unlock(&lock);
    return compiler->is_loaded ? compiler : NULL;
}

hst_status hst_nvrtc_choose(int architecture, int driver_major, hst_nvrtc_target *target,
                            hst_error *error)
{
    for (int release = 0; release < RELEASES; release++) {
        const hst_nvrtc *compiler =
            releases[release].major <= driver_major ? find_release(release) : NULL;
        if (!compiler || compiler->major > driver_major)
            continue;
        int nearest = 0;
        for (int i = 0; i < compiler->architecture_count; i++)
            if (compiler->architectures[i] <= architecture && compiler->architectures[i] > nearest)
                nearest = compiler->architectures[i];
        *target = (hst_nvrtc_target){compiler, nearest, nearest != architecture};
        if (nearest > 0)
            return HST_OK;
    }
    int newest = driver_major < releases[0].major ? driver_major : releases[0].major;
    const char *chosen = hst_environment("HURSTLE_NVRTC");
    if (chosen)
        return HST_FAIL(error, HST_UNSUPPORTED,
                        "HURSTLE_NVRTC is %s, which has no NVRTC of CUDA %d or earlier for sm_%d",
                        chosen, newest, architecture);
    return HST_FAIL(
        error, HST_UNSUPPORTED,
        "no NVRTC (libnvrtc) of CUDA %d or earlier for sm_%d was found; install the CUDA "
        "toolkit or NVIDIA's nvidia-cuda-nvrtc wheel, and if it is not on the library "
        "path set HURSTLE_NVRTC to its folder",
        newest, architecture);
}

void hst_nvrtc_name(const hst_nvrtc_target *target, char *text, size_t size)
{
    const hst_nvrtc *compiler = target->compiler;
    hst_format(text, size, "NVRTC %d.%d for %s_%d\n%lld %lld", compiler->major, compiler->minor,
               target->is_ptx ? "compute" : "sm", target->architecture,
               (long long)compiler->file.bytes, (long long)compiler->file.modified);
}

static hst_status status_of(nvrtcResult result)
{
    if (result == NVRTC_ERROR_OUT_OF_MEMORY)
        return HST_OUT_OF_MEMORY;
    return result == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE ? HST_UNSUPPORTED : HST_COMPILE_ERROR;
}

static hst_status check(const hst_nvrtc *compiler, nvrtcResult result, const char *call,
                        hst_error *error)
{
    if (result == NVRTC_SUCCESS)
        return HST_OK;
    return HST_FAIL(error, status_of(result), "%s failed with %s", call,
                    compiler->nvrtcGetErrorString(result));
}

#define NVRTC(compiler, error, name, ...) \
    check(compiler, (compiler)->name(__VA_ARGS__), #name, error)

static hst_status refuse_source(const hst_nvrtc *compiler, nvrtcProgram program, nvrtcResult result,
                                hst_error *error)
{
    size_t size = 0;
    hst_bytes log = {0};
    bool has_log = compiler->nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS &&
                   hst_bytes_create(&log, size) &&
                   compiler->nvrtcGetProgramLog(program, log.data) == NVRTC_SUCCESS;
    hst_error_set(error, status_of(result), "nvrtcCompileProgram failed with %s:\n%s",
                  compiler->nvrtcGetErrorString(result), has_log ? log.data : "it left no log");
    hst_bytes_free(&log);
    return status_of(result);
}

static hst_status take_image(const hst_nvrtc *compiler, nvrtcProgram program, hst_bytes *image,
                             hst_error *error)
{
    /* There is no cubin for a virtual architecture, which the caller's options may name too. */
    size_t size = 0;
    HST_TRY(NVRTC(compiler, error, nvrtcGetCUBINSize, program, &size));
    bool is_ptx = size == 0;
    if (is_ptx)
        HST_TRY(NVRTC(compiler, error, nvrtcGetPTXSize, program, &size));
    if (!hst_bytes_create(image, size))
        return HST_FAIL_MEMORY(error, "a compiled image");
    return is_ptx ? NVRTC(compiler, error, nvrtcGetPTX, program, image->data)
                  : NVRTC(compiler, error, nvrtcGetCUBIN, program, image->data);
}

static hst_status list_options(const hst_nvrtc_target *target, const char *options, hst_argv *argv,
                               hst_error *error)
{
    HST_TRY(hst_argv_split(argv, options, error));
    for (size_t i = 0; i < argv->count; i++)
        if (strncmp(argv->items[i], "-arch", 5) == 0 ||
            strncmp(argv->items[i], "--gpu-architecture", 18) == 0)
            return HST_OK;
    char architecture[64];
    hst_format(architecture, sizeof architecture, "--gpu-architecture=%s_%d",
               target->is_ptx ? "compute" : "sm", target->architecture);
    return hst_argv_add(argv, architecture, error);
}

hst_status hst_nvrtc_compile(const hst_nvrtc_target *target, const char *source,
                             const char *options, hst_bytes *image, hst_error *error)
{
    const hst_nvrtc *compiler = target->compiler;
    hst_argv argv = {0};
    nvrtcProgram program = NULL;
    hst_status status = list_options(target, options, &argv, error);
    if (status == HST_OK)
        status =
            NVRTC(compiler, error, nvrtcCreateProgram, &program, source, "source", 0, NULL, NULL);
    if (status == HST_OK) {
        nvrtcResult result = compiler->nvrtcCompileProgram(program, (int)argv.count,
                                                           (const char *const *)argv.items);
        status = result == NVRTC_SUCCESS ? take_image(compiler, program, image, error)
                                         : refuse_source(compiler, program, result, error);
        compiler->nvrtcDestroyProgram(&program);
    }
    hst_argv_free(&argv);
    return status;
}

hst_status hst_nvrtc_check(const char *source, const char *options, int architecture,
                           hst_error *error)
{
    hst_nvrtc_target target;
    HST_TRY(hst_nvrtc_choose(architecture, INT_MAX, &target, error));
    if (target.is_ptx)
        return HST_FAIL(error, HST_UNSUPPORTED, "NVRTC %d.%d does not know sm_%d",
                        target.compiler->major, target.compiler->minor, architecture);
    hst_bytes image = {0};
    hst_status status = hst_nvrtc_compile(&target, source, options, &image, error);
    hst_bytes_free(&image);
    return status;
}
