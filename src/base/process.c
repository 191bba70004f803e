#include "base/process.h"

#include "base/error.h"
#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT = 1 << 20, LONGEST_WAIT_MS = 50 };

static bool is_program(const char *path)
{
    hst_file_info info;
    return hst_file_describe(path, &info) && info.is_regular && access(path, X_OK) == 0;
}

bool hst_program_find(const char *name, char path[HST_PATH_SIZE])
{
    if (strchr(name, '/'))
        return hst_format(path, HST_PATH_SIZE, "%s", name) && is_program(path);
    const char *folders = hst_environment("PATH");
    for (const char *next = folders ? folders : "/usr/bin:/bin"; *next;) {
        int length = (int)strcspn(next, ":");
        if (length > 0 && hst_format(path, HST_PATH_SIZE, "%.*s/%s", length, next, name) &&
            is_program(path))
            return true;
        next += length + (next[length] == ':');
    }
    return false;
}

/* Gives 0 or an errno. */
static int spawn(char *const *arguments, char *const *environment, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int code = posix_spawn_file_actions_init(&actions);
    if (code)
        return code;
    /* The caller may be one of our threads, which block every signal. */
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    code = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!code)
        code = posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    if (!code)
        code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!code)
        code = posix_spawn(child, arguments[0], &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

/* Gives 0 or an errno. */
static int spawn_with_tmpdir(char *const *arguments, const char *folder, int output, pid_t *child)
{
    static const char name[] = "TMPDIR=";
    char setting[sizeof name + HST_PATH_SIZE];
    hst_format(setting, sizeof setting, "%s%s", name, folder);
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **environment = calloc(count + 2, sizeof *environment);
    if (!environment)
        return ENOMEM;
    environment[0] = setting;
    for (size_t i = 0, used = 1; i < count; i++)
        if (strncmp(environ[i], name, strlen(name)) != 0)
            environment[used++] = environ[i];
    int code = spawn(arguments, environment, output, child);
    free(environment);
    return code;
}

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* Reads to the end even when nothing more is kept, or the child would block. The pipe may outlive
 * the child, if another thread forked while it was being set up. */
static void drain(int descriptor, pid_t child, hst_bytes *output)
{
    char piece[4096];
    while (!hst_signals_are_waiting()) {
        const bool is_last = has_ended(child);
        if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, is_last ? 0 : LONGEST_WAIT_MS) <= 0) {
            if (is_last)
                return;
            continue;
        }
        ssize_t got = read(descriptor, piece, sizeof piece);
        if (got == 0 || (got < 0 && errno != EINTR))
            return;
        if (got > 0 && output->size < MAX_OUTPUT)
            hst_bytes_append(output, piece, (size_t)got);
    }
}

hst_status hst_program_run(char *const *arguments, const char *temporary_folder, hst_bytes *output,
                           bool *succeeded, hst_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return HST_FAIL(error, HST_IO_ERROR, "cannot run %s: %s", arguments[0], strerror(errno));
    pid_t child = 0;
    int code = spawn_with_tmpdir(arguments, temporary_folder, ends[1], &child);
    close(ends[1]);
    if (!code)
        drain(ends[0], child, output);
    close(ends[0]);
    if (code)
        return HST_FAIL(error, code == ENOMEM ? HST_OUT_OF_MEMORY : HST_IO_ERROR,
                        "cannot run %s: %s", arguments[0], strerror(code));
    if (hst_signals_are_waiting())
        kill(child, SIGTERM);
    /* Where the program ignores SIGCHLD no status is kept, and this one stays 0. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    *succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
    return HST_OK;
}
