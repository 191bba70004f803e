/* The one writer of files. The command's tests cover what it shares with -o. */
#include "base/file.h"
#include "base/temp_file.h"
#include "support/check.h"

#include <hurstle/file.h>

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[HST_PATH_SIZE];
static char target[HST_PATH_SIZE];

static int syncs;
static int64_t target_size_at_sync;

/* The linker sends the library's calls of fsync here. */
int note_sync(int descriptor) __asm__("__wrap_fsync");

int note_sync(int descriptor)
{
    struct stat synced;
    hst_file_info info = {.bytes = -1};
    syncs++;
    if (fstat(descriptor, &synced) == 0 && S_ISREG(synced.st_mode)) {
        hst_file_describe(target, &info);
        target_size_at_sync = info.bytes;
    }
    return 0;
}

static int make_folder(void **state)
{
    (void)state;
    syncs = 0;
    assert_ok(hst_folder_create_temporary(folder, &test_error));
    hst_format(target, sizeof target, "%s/out", folder);
    return 0;
}

/* It fails if anything but the target is left. */
static int remove_folder(void **state)
{
    (void)state;
    unlink(target);
    return rmdir(folder);
}

static void assert_target_holds(const char *text)
{
    hst_bytes bytes;
    assert_ok(hst_file_read(target, &bytes, &test_error));
    assert_string_equal(bytes.data, text);
    hst_bytes_free(&bytes);
}

static int write_target(int flags, const char *text)
{
    hst_temp_file file;
    assert_int_equal(hst_temp_file_open(&file, target, flags, NULL), 0);
    assert_int_equal(write(file.descriptor, text, strlen(text)), strlen(text));
    int code = hst_temp_file_commit(&file);
    hst_temp_file_close(&file);
    return code;
}

/* Room was taken for less than is written, and the bytes pass several starts of a flush. */
static void a_long_replacement_has_just_its_bytes_and_is_synced(void **state)
{
    (void)state;
    enum { PIECE = 700001, PIECES = 9 };
    static char piece[PIECE];
    const int order[PIECES] = {0, 1, 2, 3, 4, 5, 6, 8, 7};
    hst_temp_file file;
    assert_int_equal(write_target(0, "old"), 0);
    assert_int_equal(hst_temp_file_open(&file, target, 0, NULL), 0);
    hst_temp_file_reserve(&file, (int64_t)PIECE * (PIECES - 1));
    for (int i = 0; i < PIECES; i++) {
        memset(piece, 'a' + order[i], PIECE);
        assert_int_equal(hst_temp_file_write(&file, (int64_t)order[i] * PIECE, piece, PIECE), 0);
    }
    assert_target_holds("old");
    assert_int_equal(hst_temp_file_commit(&file), 0);
    hst_temp_file_close(&file);
    assert_int_equal(syncs, 1);
    assert_int_equal(target_size_at_sync, 3);
    hst_bytes bytes;
    assert_ok(hst_file_read(target, &bytes, &test_error));
    assert_int_equal(bytes.size, PIECE * PIECES);
    for (int i = 0; i < PIECES; i++) {
        memset(piece, 'a' + i, PIECE);
        assert_memory_equal(bytes.data + (size_t)i * PIECE, piece, PIECE);
    }
    hst_bytes_free(&bytes);
}

static void a_file_appears_only_when_committed(void **state)
{
    (void)state;
    for (int flags = 0; flags <= HST_TEMP_NAMED; flags += HST_TEMP_NAMED) {
        hst_temp_file dropped;
        assert_int_equal(hst_temp_file_open(&dropped, target, flags, NULL), 0);
        assert_int_equal(write(dropped.descriptor, "part", 4), 4);
        assert_int_equal(access(target, F_OK), -1);
        assert_int_equal(write_target(flags, "complete"), 0);
        hst_temp_file_close(&dropped);
        assert_target_holds("complete");
        assert_int_equal(unlink(target), 0);
    }
}

static void an_exclusive_file_replaces_nothing(void **state)
{
    (void)state;
    for (int flags = 0; flags <= HST_TEMP_NAMED; flags += HST_TEMP_NAMED) {
        assert_int_equal(write_target(flags | HST_TEMP_EXCLUSIVE, "first"), 0);
        assert_int_equal(write_target(flags | HST_TEMP_EXCLUSIVE, "second"), EEXIST);
        assert_target_holds("first");
        assert_int_equal(unlink(target), 0);
    }
}

static void a_file_is_synced_before_it_replaces_another(void **state)
{
    (void)state;
    assert_int_equal(write_target(0, "old"), 0);
    assert_int_equal(syncs, 0);
    assert_int_equal(write_target(0, "newer"), 0);
    assert_int_equal(syncs, 1);
    assert_int_equal(target_size_at_sync, 3);
    assert_ok(hst_file_save(target, "newest", 6, &test_error));
    assert_int_equal(syncs, 3); /* the folder too */
    assert_int_equal(target_size_at_sync, 5);
}

static void saving_follows_a_link_and_keeps_the_mode(void **state)
{
    (void)state;
    char link[HST_PATH_SIZE];
    hst_format(link, sizeof link, "%s/link", folder);
    assert_int_equal(symlink("out", link), 0);
    assert_ok(hst_file_save(link, "old", 3, &test_error));
    assert_int_equal(chmod(target, 0640), 0);
    assert_ok(hst_file_save(link, "new", 3, &test_error));
    assert_target_holds("new");
    struct stat file;
    assert_int_equal(stat(target, &file), 0);
    assert_int_equal(file.st_mode & 0777, 0640);
    assert_int_equal(unlink(link), 0);
    struct sigaction action;
    assert_int_equal(sigaction(SIGTERM, NULL, &action), 0);
    assert_true(action.sa_handler == SIG_DFL);
}

static void saving_writes_into_a_fifo(void **state)
{
    (void)state;
    char text[8] = "";
    assert_int_equal(mkfifo(target, 0600), 0);
    int reader = open(target, O_RDONLY | O_NONBLOCK);
    assert_ok(hst_file_save(target, "piped", 5, &test_error));
    assert_int_equal(read(reader, text, sizeof text - 1), 5);
    assert_string_equal(text, "piped");
    close(reader);
}

static hst_status write_text(void *text, int descriptor, hst_error *error)
{
    (void)error;
    return text && write(descriptor, text, strlen(text)) > 0 ? HST_OK : HST_CANCELLED;
}

static void the_public_call_syncs_a_new_file_and_its_folder(void **state)
{
    (void)state;
    assert_fails(hst_file_create(target, true, write_text, NULL, &test_error), HST_CANCELLED,
                 "/out");
    assert_ok(hst_file_create(target, false, write_text, "first", &test_error));
    assert_int_equal(syncs, 2);
    assert_int_equal(target_size_at_sync, -1);
    assert_int_equal(hst_file_create(target, false, write_text, "second", NULL), HST_IO_ERROR);
    assert_int_equal(errno, EEXIST);
    assert_target_holds("first");
}

static void a_file_over_the_limit_is_refused_unread(void **state)
{
    (void)state;
    hst_bytes bytes;
    assert_int_equal(write_target(0, ""), 0);
    assert_int_equal(truncate(target, (1 << 30) + 1), 0);
    assert_fails(hst_file_read(target, &bytes, &test_error), HST_INVALID, "larger than 1 GiB");
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_file_appears_only_when_committed),
        IN_FOLDER(a_long_replacement_has_just_its_bytes_and_is_synced),
        IN_FOLDER(an_exclusive_file_replaces_nothing),
        IN_FOLDER(a_file_is_synced_before_it_replaces_another),
        IN_FOLDER(saving_follows_a_link_and_keeps_the_mode),
        IN_FOLDER(saving_writes_into_a_fifo),
        IN_FOLDER(the_public_call_syncs_a_new_file_and_its_folder),
        IN_FOLDER(a_file_over_the_limit_is_refused_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
