#include "base/file.h"
#include "base/size.h"
#include "device/backend.h"
#include "device/cache.h"
#include "device/cacheable.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[HST_PATH_SIZE];

static void start_empty(void)
{
    if (folder[0])
        hst_folder_remove(folder);
    assert_ok(hst_folder_create_temporary(folder, &test_error));
    setenv("HURSTLE_CACHE", folder, 1);
    unsetenv("HURSTLE_CACHE_BYTES");
}

static hst_cache_info describe_cache(void)
{
    hst_cache_info info = {.size = sizeof info};
    assert_ok(hst_cache_describe(&info, &test_error));
    return info;
}

/* Compiles, checks the result, and says where the module came from. */
static bool is_cached(const char *options, float scale)
{
    HST_SCOPED(module) module = new_module(options);
    assert_ok(check_add(module, 100, scale, NULL));
    return module->was_cached;
}

static hst_status note_path(void *context, const char *path, const char *name, hst_error *error)
{
    (void)name;
    (void)error;
    hst_format(context, HST_PATH_SIZE, "%s", path);
    return HST_OK;
}

static void a_second_compile_is_a_hit_unless_something_changed(void **state)
{
    (void)state;
    start_empty();
    assert_false(is_cached(NULL, 1));
    assert_true(is_cached(NULL, 1));
    assert_false(is_cached("-DSCALE=2", 2));
    assert_true(is_cached("-DSCALE=2", 2));
    assert_int_equal(describe_cache().entries, 2);
    assert_string_equal(describe_cache().path, folder);
    const hst_digest keys[] = {hst_cache_key("a", "b", "c"), hst_cache_key("A", "b", "c"),
                               hst_cache_key("a", "B", "c"), hst_cache_key("a", "b", "C"),
                               hst_cache_key("ac", "b", "")};
    for (int i = 1; i < 5; i++)
        assert_memory_not_equal(keys[0].bytes, keys[i].bytes, HST_DIGEST_SIZE);
}

static void a_damaged_entry_is_compiled_again(void **state)
{
    (void)state;
    start_empty();
    assert_false(is_cached(NULL, 1));
    char path[HST_PATH_SIZE];
    hst_bytes entry;
    assert_ok(hst_folder_visit(folder, note_path, path, &test_error));
    assert_ok(hst_file_read(path, &entry, &test_error));
    entry.data[entry.size / 2] ^= 1;
    const size_t sizes[] = {entry.size, entry.size / 2, 0};
    for (int i = 0; i < 3; i++) {
        assert_ok(hst_file_write(path, entry.data, sizes[i], &test_error));
        assert_false(is_cached(NULL, 1));
        assert_true(is_cached(NULL, 1));
    }
    hst_bytes_free(&entry);
}

static void a_changed_header_is_seen(void **state)
{
    (void)state;
    start_empty();
    char path[HST_PATH_SIZE];
    char source[8192];
    hst_format(path, sizeof path, "%s/scale.h", folder);
    assert_true(hst_format(source, sizeof source, "#include \"%s\"\n%s", path, test_kernels));
    for (int scale = 2; scale <= 3; scale++) {
        char header[32];
        hst_format(header, sizeof header, "#define SCALE %d\n", scale);
        assert_ok(hst_file_write(path, header, strlen(header), &test_error));
        HST_SCOPED(module) module = NULL;
        assert_ok(hst_module_compile(device, source, NULL, &module, &test_error));
        assert_false(module->was_cached);
        /* An OpenCL driver has a cache of its own, which is not ours to test. */
        if (device_kind() != HST_DEVICE_OPENCL)
            assert_ok(check_add(module, 100, (float)scale, NULL));
    }
}

static void nothing_that_may_read_a_users_file_is_cached(void **state)
{
    (void)state;
    static const char *const sources[] = {"# /* scale */ include \"k.h\"",
                                          "#inc\\\nlude \"k.h\"",
                                          "%:include \"k.h\"",
                                          "#include <k.h>",
                                          "#include HEADER",
                                          "#import \"k.h\"",
                                          "#if __has_include(<k.h>)"};
    for (size_t i = 0; i < HST_COUNT(sources); i++)
        assert_false(hst_is_self_contained(sources[i], ""));
    static const char *const options[] = {"-iquote .", "--pre-include=k.h", "@flags", "-O2 more.c",
                                          "-lmine",    "-march=native"};
    for (size_t i = 0; i < HST_COUNT(options); i++)
        assert_false(hst_is_self_contained("", options[i]));
    assert_true(hst_is_self_contained("#include <math.h>\n#define JOIN(a, b) a ## \\\n b",
                                      "-O2 -D A -DNO-INLINE -lm"));
}

static void cached_code_needs_no_compiler(void **state)
{
    (void)state;
    if (device_kind() != HST_DEVICE_CPU)
        skip();
    start_empty();
    assert_false(is_cached("-DSCALE=2", 2));
    assert_false(is_cached("-DSCALE=3", 3));
    setenv("HURSTLE_CC", "absent", 1);
    assert_true(is_cached("-DSCALE=2", 2));
    assert_true(is_cached("-DSCALE=3", 3));
    hst_module *module = NULL;
    assert_fails(hst_module_compile(device, test_kernels, "-DSCALE=4", &module, &test_error),
                 HST_UNSUPPORTED, "'absent' was not found");
    /* Where there is a compiler, another one's code is not taken. */
    setenv("HURSTLE_CC", "false", 1);
    assert_fails(hst_module_compile(device, test_kernels, "-DSCALE=2", &module, &test_error),
                 HST_COMPILE_ERROR, "does not compile");
    unsetenv("HURSTLE_CC");
}

static void compiling_goes_on_without_a_cache(void **state)
{
    (void)state;
    start_empty();
    char path[HST_PATH_SIZE];
    hst_format(path, sizeof path, "%s/file", folder);
    assert_ok(hst_file_write(path, "", 0, &test_error));
    /* Not even root can make a folder under a file. */
    hst_format(path, sizeof path, "%s/file/cache", folder);
    setenv("HURSTLE_CACHE", path, 1);
    assert_false(is_cached(NULL, 1));
    assert_false(is_cached(NULL, 1));
    assert_int_equal(describe_cache().entries, 0);
}

static void the_cache_is_private(void **state)
{
    (void)state;
    start_empty();
    assert_int_equal(rmdir(folder), 0);
    assert_false(is_cached(NULL, 1));
    char path[HST_PATH_SIZE];
    struct stat status;
    assert_ok(hst_folder_visit(folder, note_path, path, &test_error));
    assert_int_equal(stat(folder, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(chmod(path, 0666), 0);
    assert_false(is_cached(NULL, 1));
    assert_int_equal(chmod(folder, 0777), 0);
    assert_false(is_cached(NULL, 1));
    assert_fails(hst_cache_clear(&test_error), HST_IO_ERROR, "anyone may write");
}

static void store(const char *name, char fill)
{
    char image[968];
    memset(image, fill, sizeof image);
    hst_digest key = hst_cache_key("", name, "");
    hst_cache_store(&key, &(hst_bytes){image, sizeof image});
}

/* The entry's byte, 0 if it is missing, or -1 if it is a mixture. */
static int load(const char *name)
{
    hst_digest key = hst_cache_key("", name, "");
    hst_bytes image = {0};
    if (!hst_cache_load(&key, &image))
        return 0;
    int fill = strspn(image.data, (char[]){image.data[0], 0}) == 968 ? image.data[0] : -1;
    hst_bytes_free(&image);
    return fill;
}

static void the_cap_evicts_the_least_recently_used(void **state)
{
    (void)state;
    enum { CLOCK_TICK = 20000 };
    start_empty();
    store("first", 1);
    char path[HST_PATH_SIZE];
    struct stat file;
    assert_ok(hst_folder_visit(folder, note_path, path, &test_error));
    assert_int_equal(stat(path, &file), 0);
    /* An entry of 1,000 bytes takes a whole block, on most file systems. */
    const int64_t taken = hst_max(file.st_size, 512 * file.st_blocks);
    char cap[32];
    hst_format(cap, sizeof cap, "%lld", (long long)(5 * taken / 2));
    setenv("HURSTLE_CACHE_BYTES", cap, 1);
    usleep(CLOCK_TICK);
    store("second", 2);
    usleep(CLOCK_TICK);
    assert_int_equal(load("first"), 1);
    usleep(CLOCK_TICK);
    store("third", 3);
    assert_int_equal(describe_cache().bytes, 2 * taken);
    assert_int_equal(load("second"), 0);
    assert_int_equal(load("first") + load("third"), 4);
    setenv("HURSTLE_CACHE_BYTES", "0", 1);
    assert_int_equal(load("first"), 0);
    setenv("HURSTLE_CACHE_BYTES", "1G", 1);
    assert_fails(hst_cache_clear(&test_error), HST_INVALID, "'1G'");
}

static bool store_and_load(void)
{
    for (int i = 0; i < 200; i++) {
        store("shared", (char)(1 + getpid() % 100));
        if (load("shared") <= 0)
            return false;
    }
    return true;
}

static void processes_never_see_half_an_entry(void **state)
{
    (void)state;
    start_empty();
    int children[4];
    for (int i = 0; i < 4; i++)
        children[i] = start_child(store_and_load);
    for (int i = 0; i < 4; i++)
        assert_child_succeeds(children[i]);
    assert_int_equal(describe_cache().entries, 1);
}

static void clearing_spares_other_files(void **state)
{
    (void)state;
    start_empty();
    char path[HST_PATH_SIZE];
    hst_format(path, sizeof path, "%s/notes.hst", folder);
    assert_ok(hst_file_write(path, "mine", 4, &test_error));
    store("first", 1);
    assert_int_equal(describe_cache().entries, 1);
    assert_ok(hst_cache_clear(&test_error));
    assert_int_equal(describe_cache().entries, 0);
    assert_int_equal(access(path, F_OK), 0);
    hst_folder_remove(folder);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_compile_is_a_hit_unless_something_changed),
        cmocka_unit_test(a_damaged_entry_is_compiled_again),
        cmocka_unit_test(a_changed_header_is_seen),
        cmocka_unit_test(nothing_that_may_read_a_users_file_is_cached),
        cmocka_unit_test(cached_code_needs_no_compiler),
        cmocka_unit_test(compiling_goes_on_without_a_cache),
        cmocka_unit_test(the_cache_is_private),
        cmocka_unit_test(the_cap_evicts_the_least_recently_used),
        cmocka_unit_test(processes_never_see_half_an_entry),
        cmocka_unit_test(clearing_spares_other_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
