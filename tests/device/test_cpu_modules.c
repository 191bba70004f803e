/* Compiling and loading for the CPU, in a process that forks, closes descriptors or has an odd
 * environment. */
#include "base/file.h"
#include "base/thread.h"
#include "device/backend.h"
#include "harness.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DESCRIPTORS = 256 };
enum { COMPILING, LOADING, LOADED, FAILED };

static hst_module *doubling;
static hst_module *tripling;
static atomic_int progress;

static hst_module *load_copy(const hst_module *module)
{
    size_t size = 0;
    const void *image = hst_module_image(module, &size);
    hst_module *copy = NULL;
    hst_module_load(device, image, size, &copy, NULL);
    return copy;
}

static int count_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < MAX_DESCRIPTORS; descriptor++)
        count += fcntl(descriptor, F_GETFD) != -1;
    return count;
}

static void loaded_modules_hold_no_descriptors(void **state)
{
    (void)state;
    enum { COPIES = 40 };
    const int before = count_descriptors();
    hst_module *copies[COPIES];
    for (int i = 0; i < COPIES; i++)
        copies[i] = load_copy(i % 2 ? tripling : doubling);
    assert_int_equal(count_descriptors(), before);
    for (int i = 0; i < COPIES; i++) {
        assert_ok(check_add(copies[i], 10, (float)(2 + i % 2), NULL));
        hst_module_free(copies[i]);
    }
}

static bool load_as_a_daemon(void)
{
    for (int descriptor = STDERR_FILENO + 1; descriptor < MAX_DESCRIPTORS; descriptor++)
        close(descriptor);
    HST_SCOPED(module) copy = load_copy(tripling);
    return check_add(copy, 10, 3, NULL) == HST_OK && check_add(doubling, 10, 2, NULL) == HST_OK;
}

static void closing_descriptors_does_not_mix_modules_up(void **state)
{
    (void)state;
    assert_child_succeeds(start_child(load_as_a_daemon));
}

/* A debugger opens and reads each library by its name, and would block on a pipe. */
static void a_modules_name_leads_to_no_file(void **state)
{
    (void)state;
    HST_SCOPED(module) copy = load_copy(doubling);
    Dl_info library;
    assert_true(dladdr(kernel_of(copy, "add")->native, &library));
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(access(library.dli_fname, F_OK), -1);
    close(ends[0]);
    close(ends[1]);
}

static bool load_after_the_parent_has(void)
{
    HST_SCOPED(module) copy = load_copy(doubling);
    return atomic_load(&progress) == LOADED && check_add(copy, 10, 2, NULL) == HST_OK;
}

static atomic_bool has_forked;

static void *load_slowly(void *context)
{
    static const char source[] = "int usleep(unsigned);\n"
                                 "__attribute__((constructor)) static void start(void) {\n"
                                 "    *(_Atomic int *)PROGRESS = LOADING;\n"
                                 "    usleep(100000);\n"
                                 "    *(_Atomic int *)PROGRESS = LOADED;\n"
                                 "}\n";
    char options[96];
    hst_format(options, sizeof options, "-DPROGRESS=%p -DLOADING=%d -DLOADED=%d", (void *)&progress,
               LOADING, LOADED);
    if (hst_module_compile(device, source, options, context, NULL) != HST_OK)
        atomic_store(&progress, FAILED);
    /* ThreadSanitizer would take a thread that ended before the fork for the child's leak. */
    while (!atomic_load(&has_forked))
        usleep(1000);
    return NULL;
}

static void a_fork_waits_for_a_module_that_is_loading(void **state)
{
    (void)state;
    hst_module *slow = NULL;
    hst_thread thread;
    assert_true(hst_thread_start(&thread, load_slowly, &slow));
    while (atomic_load(&progress) == COMPILING)
        usleep(1000);
    int child = start_child(load_after_the_parent_has);
    atomic_store(&has_forked, true);
    hst_thread_join(thread);
    hst_module_free(slow);
    assert_child_succeeds(child);
}

static bool compile_in_odd_folders(void)
{
    char folder[HST_PATH_SIZE];
    bool is_right = hst_folder_create_temporary(folder, NULL) == HST_OK && chdir(folder) == 0;
    for (const char *const *name = (const char *[]){"-x", "@y", NULL}; is_right && *name; name++) {
        HST_SCOPED(module) module = NULL;
        setenv("TMPDIR", *name, 1);
        is_right = mkdir(*name, S_IRWXU) == 0 &&
                   hst_module_compile(device, test_kernels, NULL, &module, NULL) == HST_OK &&
                   check_add(module, 10, 1, NULL) == HST_OK && rmdir(*name) == 0;
    }
    return is_right && rmdir(folder) == 0;
}

static void tmpdir_is_never_taken_for_an_option(void **state)
{
    (void)state;
    assert_child_succeeds(start_child(compile_in_odd_folders));
}

static int compile_modules(void **state)
{
    (void)state;
    setenv("HURSTLE_CACHE_BYTES", "0", 1);
    assert_ok(hst_device_open("cpu", &device, &test_error));
    doubling = new_module("-DSCALE=2");
    tripling = new_module("-DSCALE=3");
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loaded_modules_hold_no_descriptors),
        cmocka_unit_test(closing_descriptors_does_not_mix_modules_up),
        cmocka_unit_test(a_modules_name_leads_to_no_file),
        cmocka_unit_test(tmpdir_is_never_taken_for_an_option),
        cmocka_unit_test(a_fork_waits_for_a_module_that_is_loading),
    };
    int failures = cmocka_run_group_tests(tests, compile_modules, NULL);
    hst_module_free(doubling);
    hst_module_free(tripling);
    return failures;
}
