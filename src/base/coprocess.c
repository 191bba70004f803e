/* A socket stands in for two pipes, because writing to it can be kept from raising SIGPIPE. */
#include "base/coprocess.h"

#include "base/clock.h"
#include "base/error.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_REPLY = 1 << 24, LONGEST_WAIT_MS = 1000 };

/* Gives 0 or an errno. */
static int spawn_group(char *const *arguments, int end, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int code = posix_spawn_file_actions_init(&actions);
    if (code)
        return code;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setpgroup(&attributes, 0);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    for (int standard = STDIN_FILENO; !code && standard <= STDERR_FILENO; standard++)
        code = posix_spawn_file_actions_adddup2(&actions, end, standard);
    if (!code)
        code = posix_spawn(child, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

hst_status hst_coprocess_open(hst_coprocess *coprocess, char *const *arguments, hst_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return HST_FAIL(error, HST_IO_ERROR, "cannot run %s: %s", arguments[0], strerror(errno));
    pid_t child = 0;
    int code = spawn_group(arguments, ends[1], &child);
    close(ends[1]);
    if (code) {
        close(ends[0]);
        return HST_FAIL(error, HST_IO_ERROR, "cannot run %s: %s", arguments[0], strerror(code));
    }
    *coprocess = (hst_coprocess){.process = child, .descriptor = ends[0]};
    return HST_OK;
}

static bool is_transient_failure(void)
{
    return errno == EINTR || errno == EAGAIN;
}

/* HST_REPLY_OK says only that nothing is wrong so far. */
static hst_reply receive(int descriptor, hst_bytes *reply)
{
    char piece[1 << 14];
    ssize_t got = recv(descriptor, piece, sizeof piece, MSG_DONTWAIT);
    if (got < 0)
        return is_transient_failure() ? HST_REPLY_OK : HST_REPLY_BROKEN;
    if (got == 0 || reply->size >= MAX_REPLY)
        return HST_REPLY_BROKEN;
    return hst_bytes_append(reply, piece, (size_t)got) ? HST_REPLY_OK : HST_REPLY_NO_MEMORY;
}

/* Moves `from` past what cannot hold the mark, so that a long reply is searched only once. */
static bool has_line_with(const hst_bytes *reply, const char *mark, size_t *from)
{
    if (!reply->data)
        return false;
    const char *rest = reply->data + *from;
    const char *found = strstr(rest, mark);
    if (found)
        return strchr(found, '\n') != NULL;
    size_t length = strlen(rest);
    *from += length > strlen(mark) ? length - strlen(mark) : 0;
    return false;
}

hst_reply hst_coprocess_ask(hst_coprocess *coprocess, const char *question, const char *mark,
                            double deadline, hst_bytes *reply)
{
    size_t unsent = strlen(question);
    size_t searched = 0;
    while (!has_line_with(reply, mark, &searched)) {
        double left_ms = 1000 * (deadline - hst_clock_seconds());
        if (!(left_ms > 0))
            return HST_REPLY_LATE;
        struct pollfd wait = {coprocess->descriptor, unsent ? POLLIN | POLLOUT : POLLIN, 0};
        if (poll(&wait, 1, left_ms < LONGEST_WAIT_MS ? (int)left_ms + 1 : LONGEST_WAIT_MS) < 0 &&
            !is_transient_failure())
            return HST_REPLY_BROKEN;
        if (wait.revents & POLLOUT) {
            ssize_t sent = send(wait.fd, question, unsent, MSG_DONTWAIT | MSG_NOSIGNAL);
            if (sent < 0 && !is_transient_failure())
                return HST_REPLY_BROKEN;
            question += sent > 0 ? sent : 0;
            unsent -= sent > 0 ? (size_t)sent : 0;
        }
        hst_reply so_far = wait.revents & ~POLLOUT ? receive(wait.fd, reply) : HST_REPLY_OK;
        if (so_far != HST_REPLY_OK)
            return so_far;
    }
    return unsent ? HST_REPLY_BROKEN : HST_REPLY_OK;
}

void hst_coprocess_close(hst_coprocess *coprocess)
{
    if (coprocess->process <= 0)
        return;
    close(coprocess->descriptor);
    kill(-coprocess->process, SIGKILL);
    while (waitpid(coprocess->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    *coprocess = (hst_coprocess){0};
}
