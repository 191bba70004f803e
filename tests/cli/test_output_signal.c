/* Outputs on a file system that has no nameless files, which the command's own tests do not meet.
 */
#include "io/output.h"
#include "support/check.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The linker sends the library's calls of open here. */
int open_without_tmpfile(const char *path, int flags, ...) __asm__("__wrap_open");

int open_without_tmpfile(const char *path, int flags, ...)
{
    if ((flags & O_TMPFILE) != O_TMPFILE)
        return openat(AT_FDCWD, path, flags, 0600);
    errno = EOPNOTSUPP;
    return -1;
}

static void a_signal_removes_every_temp_file_and_still_kills(void **state)
{
    (void)state;
    char folder[] = "outputs-XXXXXX";
    assert_non_null(mkdtemp(folder));
    pid_t child = fork();
    if (child == 0) {
        output outputs[2];
        if (chdir(folder) == 0 && output_open(&outputs[0], "a", NULL) == HST_OK &&
            output_open(&outputs[1], "b", NULL) == HST_OK &&
            access(outputs[0].file.hidden, F_OK) == 0)
            raise(SIGTERM);
        _exit(1);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGTERM);
    assert_int_equal(rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signal_removes_every_temp_file_and_still_kills),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
