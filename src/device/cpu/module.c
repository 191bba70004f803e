/* CPU modules: C compiled by the system's compiler to a shared object. cpu_prelude.h has the
 * calling convention. */
#include "base/elf.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "base/library.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/signals.h"
#include "base/size.h"
#include "device/cache.h"
#include "device/cpu/cpu.h"
#include "device/cpu/cpu_prelude.h"
#include "device/cpu/level.h"
#include "device/cpu/pool.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, MAX_ARGUMENT_BYTES = 1 << 20, RUNS_PER_WORKER = 16 };

extern const char hst_source_cpu_prelude[];

static const char common_flags[] = "-std=c11 -O3 -fPIC -shared -fvisibility=hidden -fno-math-errno "
                                   "-Werror=implicit-function-declaration -Wl,-z,defs";
static const char *const level_flags[] = {
    [HST_LEVEL_BASELINE] = "",
    [HST_LEVEL_AVX2] = "-mavx2 -mfma",
    [HST_LEVEL_AVX512] = "-mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma",
};

/* One allocation: this, the arguments' places, then their bytes. */
typedef struct queued_launch {
    hst_kernel *kernel;
    hst_launch launch;
    int64_t blocks;
    int64_t run_length; /* blocks that a worker takes at a time */
    char *shared;
    atomic_long refused;
    atomic_ulong refused_size;
    size_t count;
    hst_cpu_value arguments[];
} queued_launch;

static hst_status find_compiler(char path[HST_PATH_SIZE], hst_error *error)
{
    const char *name = hst_environment("HURSTLE_CC");
    if (hst_program_find(name ? name : "cc", path))
        return HST_OK;
    return HST_FAIL(error, HST_UNSUPPORTED,
                    "the C compiler '%s' was not found; install gcc or clang, or set HURSTLE_CC",
                    name ? name : "cc");
}

static void name_target(const hst_device *device, char text[HST_COMPILER_TEXT_SIZE])
{
    (void)device;
    hst_digest digest = hst_cache_key("", hst_source_cpu_prelude, common_flags);
    char convention[HST_DIGEST_TEXT_SIZE];
    hst_digest_text(&digest, convention);
    hst_format(text, HST_COMPILER_TEXT_SIZE, "%s %s", hst_level_name(hst_cpu_level()), convention);
}

/* Asking for its version would take longer than loading a cached module, so the compiler is known
 * by its file's size and date. */
static hst_status name_compiler(hst_device *device, char text[HST_COMPILER_TEXT_SIZE],
                                hst_error *error)
{
    (void)device;
    char path[HST_PATH_SIZE];
    HST_TRY(find_compiler(path, error));
    hst_file_info file = {0};
    hst_file_describe(path, &file);
    hst_format(text, HST_COMPILER_TEXT_SIZE, "%.512s for %s\n%lld %lld", path,
               hst_level_name(hst_cpu_level()), (long long)file.bytes, (long long)file.modified);
    return HST_OK;
}

static hst_status write_source(const char *path, const char *source, hst_error *error)
{
    const char *parts[] = {hst_source_cpu_prelude, "#line 1 \"source\"\n", source, "\n"};
    hst_bytes text = {0};
    hst_status status = HST_OK;
    for (size_t i = 0; i < sizeof parts / sizeof *parts && status == HST_OK; i++)
        if (!hst_bytes_append(&text, parts[i], strlen(parts[i])))
            status = HST_FAIL_MEMORY(error, "the source");
    if (status == HST_OK)
        status = hst_file_write(path, text.data, text.size, error);
    hst_bytes_free(&text);
    return status;
}

static hst_status list_arguments(hst_argv *argv, hst_level level, const char *input,
                                 const char *output, const char *options, hst_error *error)
{
    char compiler[HST_PATH_SIZE];
    HST_TRY(find_compiler(compiler, error));
    HST_TRY(hst_argv_add(argv, compiler, error));
    HST_TRY(hst_argv_split(argv, common_flags, error));
    HST_TRY(hst_argv_split(argv, level_flags[level], error));
    HST_TRY(hst_argv_add(argv, input, error));
    HST_TRY(hst_argv_split(argv, options, error));
    HST_TRY(hst_argv_split(argv, "-lm -o", error));
    return hst_argv_add(argv, output, error);
}

static hst_status compile_in_folder(hst_level level, const char *source, const char *options,
                                    hst_bytes *image, hst_error *error)
{
    char folder[HST_PATH_SIZE];
    HST_TRY(hst_folder_create_temporary(folder, error));
    char input[HST_PATH_SIZE + sizeof "/module.c"];
    char output[HST_PATH_SIZE + sizeof "/module.so"];
    hst_format(input, sizeof input, "%s/module.c", folder);
    hst_format(output, sizeof output, "%s/module.so", folder);
    hst_argv argv = {0};
    hst_bytes log = {0};
    bool succeeded = false;
    hst_status status = write_source(input, source, error);
    if (status == HST_OK)
        status = list_arguments(&argv, level, input, output, options, error);
    if (status == HST_OK)
        status = hst_program_run(argv.items, folder, &log, &succeeded, error);
    if (status == HST_OK && succeeded && hst_file_describe(output, &(hst_file_info){0}))
        status = hst_file_read(output, image, error);
    else if (status == HST_OK)
        status = HST_FAIL(error, HST_COMPILE_ERROR, "the source does not compile for the CPU:\n%s",
                          log.data ? log.data : "the compiler gave no reason");
    hst_bytes_free(&log);
    hst_argv_free(&argv);
    hst_folder_remove(folder);
    return status;
}

/* A process that is asked to end removes the folder first. */
hst_status hst_cpu_compile(hst_level level, const char *source, const char *options,
                           hst_bytes *image, hst_error *error)
{
    hst_signals_hold();
    hst_status status = compile_in_folder(level, source, options, image, error);
    hst_signals_release();
    return status;
}

static hst_status compile(hst_module *module, const char *source, const char *options,
                          hst_error *error)
{
    return hst_cpu_compile(hst_cpu_level(), source, options, &module->image, error);
}

/* Kernels are bound here rather than at first use, so that no lock of theirs is held at a fork. */
static hst_status add_kernels(hst_module *module, const hst_elf *elf, hst_error *error)
{
    size_t skipped = strlen(HST_KERNEL_PREFIX);
    hst_elf_function function;
    for (size_t cursor = 0; hst_elf_next_function(elf, ".dynsym", &cursor, &function);) {
        if (strncmp(function.name, HST_KERNEL_PREFIX, skipped) != 0)
            continue;
        hst_kernel *kernel = NULL;
        HST_TRY(hst_module_add_kernel(module, function.name + skipped,
                                      strlen(function.name) - skipped, &kernel, error));
        if (hst_library_find(&(hst_library){module->native}, function.name, &kernel->native,
                             NULL) != HST_OK)
            return HST_FAIL(error, HST_INVALID, "the module does not export %s", function.name);
        atomic_store(&kernel->is_bound, true);
    }
    return HST_OK;
}

static hst_status load(hst_module *module, hst_error *error)
{
    hst_elf elf;
    HST_TRY(hst_elf_open(&module->image, &elf, error));
    hst_library library;
    hst_error failure;
    hst_status status =
        hst_library_open_image(module->image.data, module->image.size, &library, &failure);
    if (status != HST_OK)
        return HST_FAIL(error, status, "the image does not load on the CPU: %s", failure.message);
    module->native = library.handle;
    return add_kernels(module, &elf, error);
}

static void unload(hst_module *module)
{
    hst_library_close(&(hst_library){module->native});
}

static int64_t padded(size_t size)
{
    return hst_round_up((int64_t)size, ALIGNMENT);
}

static void run_blocks(void *context, int64_t run, int worker)
{
    queued_launch *work = context;
    const hst_launch *launch = &work->launch;
    void (*function)(hst_cpu_block * block) = NULL;
    memcpy(&function, &work->kernel->native, sizeof function);
    hst_cpu_block block = {.shared = work->shared + worker * padded(launch->shared_bytes),
                           .arguments = work->arguments,
                           .argument_count = (long)work->count,
                           .refused = -1};
    for (int axis = 0; axis < 3; axis++) {
        block.grid[axis] = launch->grid[axis];
        block.size[axis] = launch->block[axis];
    }
    int64_t first = run * work->run_length;
    int64_t end = first + hst_min(work->run_length, work->blocks - first);
    hst_float_mode mode;
    hst_float_mode_enter(&mode);
    for (int64_t i = first; i < end && block.refused < 0; i++) {
        block.index[0] = i % launch->grid[0];
        block.index[1] = i / launch->grid[0] % launch->grid[1];
        block.index[2] = i / launch->grid[0] / launch->grid[1];
        function(&block);
    }
    hst_float_mode_leave(&mode);
    long none = -1;
    if (block.refused >= 0 && atomic_compare_exchange_strong(&work->refused, &none, block.refused))
        atomic_store(&work->refused_size, block.refused_size);
}

static hst_status run_launch(void *context, hst_error *error)
{
    queued_launch *work = context;
    int workers = (int)hst_min(hst_pool_threads(), work->blocks);
    work->shared = hst_allocate(workers, (size_t)padded(work->launch.shared_bytes));
    if (!work->shared)
        return HST_FAIL_MEMORY(error, "a launch's shared bytes");
    work->run_length = hst_divide_up(work->blocks, (int64_t)workers * RUNS_PER_WORKER);
    hst_parallel_for(hst_divide_up(work->blocks, work->run_length), workers, run_blocks, work);
    free(work->shared);
    long refused = atomic_load(&work->refused);
    if (refused < 0)
        return HST_OK;
    if ((size_t)refused >= work->count)
        return HST_FAIL(error, HST_INVALID, "%s takes more arguments, but is given %zu",
                        work->kernel->name, work->count);
    return HST_FAIL(error, HST_INVALID, "argument %ld of %s has %lu bytes, but it takes %lu",
                    refused, work->kernel->name, work->arguments[refused].size,
                    atomic_load(&work->refused_size));
}

static void release_launch(void *context)
{
    queued_launch *work = context;
    hst_module_free(work->kernel->module);
    free(work);
}

static hst_status launch_kernel(hst_kernel *kernel, const hst_launch *launch,
                                const hst_argument *arguments, size_t count, hst_stream *stream,
                                hst_error *error)
{
    int64_t head = padded(sizeof(queued_launch) + count * sizeof(hst_cpu_value));
    int64_t bytes = head;
    for (size_t i = 0; i < count; i++) {
        if (arguments[i].size > MAX_ARGUMENT_BYTES)
            return HST_FAIL(error, HST_INVALID, "argument %zu of %s has %zu bytes; the most is %d",
                            i, kernel->name, arguments[i].size, MAX_ARGUMENT_BYTES);
        bytes += padded(arguments[i].size);
    }
    queued_launch *work = hst_allocate(bytes, 1);
    if (!work)
        return HST_FAIL_MEMORY(error, "a launch");
    *work = (queued_launch){.kernel = kernel,
                            .launch = *launch,
                            .blocks = launch->grid[0] * launch->grid[1] * launch->grid[2],
                            .refused = -1,
                            .count = count};
    char *next = (char *)work + head;
    for (size_t i = 0; i < count; i++) {
        memcpy(next, arguments[i].value, arguments[i].size);
        work->arguments[i] = (hst_cpu_value){next, arguments[i].size};
        next += padded(arguments[i].size);
    }
    atomic_fetch_add(&kernel->module->references, 1);
    return hst_stream_run(stream, run_launch, release_launch, work, error);
}

const hst_module_calls hst_cpu_modules = {
    .compiler = name_compiler,
    .target = name_target,
    .compile = compile,
    .load = load,
    .launch = launch_kernel,
    .unload = unload,
};
