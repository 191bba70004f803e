#include "io/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NAME_ATTEMPTS = 1000, LINK_SIZE = 32 };

static _Atomic(draft *) named_drafts;

static void remove_named_drafts(int signal_number)
{
    for (draft *file = named_drafts; file; file = file->next_named)
        unlink(file->hidden);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void catch_fatal_signals(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
                                SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < sizeof fatal / sizeof fatal[0]; i++) {
        struct sigaction action;
        /* A signal that is ignored, as under nohup, stays ignored. */
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = remove_named_drafts;
            sigaction(fatal[i], &action, NULL);
        }
    }
}

static void forget_name(draft *file)
{
    if (named_drafts == file)
        named_drafts = file->next_named;
    for (draft *other = named_drafts; other; other = other->next_named)
        if (other->next_named == file)
            other->next_named = file->next_named;
    file->hidden[0] = '\0';
}

/* The path of `name` in the target's folder. */
static bool path_beside(const draft *file, const char *name, char path[PATH_MAX])
{
    const char *slash = strrchr(file->target, '/');
    size_t folder_length = slash ? (size_t)(slash - file->target) + 1 : 0;
    if (folder_length + strlen(name) >= PATH_MAX)
        return false;
    memcpy(path, file->target, folder_length);
    memcpy(path + folder_length, name, strlen(name) + 1);
    return true;
}

static void path_of_descriptor(int descriptor, char path[LINK_SIZE])
{
    snprintf(path, LINK_SIZE, "/proc/self/fd/%d", descriptor);
}

/* Gives the open file a hidden name, or creates one with such a name if none is open. */
static int create_hidden_name(draft *file, mode_t mode)
{
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        char name[64];
        char path[PATH_MAX];
        snprintf(name, sizeof name, ".hurstle-%ld-%d.part", (long)getpid(), attempt);
        if (!path_beside(file, name, path))
            return ENAMETOOLONG;
        int result = 0;
        if (file->descriptor >= 0) {
            char link[LINK_SIZE];
            path_of_descriptor(file->descriptor, link);
            result = linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
        } else {
            result = file->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        }
        if (result >= 0) {
            memcpy(file->hidden, path, strlen(path) + 1);
            file->next_named = named_drafts;
            named_drafts = file;
            return 0;
        }
        if (errno != EEXIST)
            return errno;
    }
    return EEXIST;
}

/* No signal may come between making the name and noting it for the handler. */
static int take_hidden_name(draft *file, mode_t mode)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    catch_fatal_signals();
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int fault = create_hidden_name(file, mode);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return fault;
}

static int begin(draft *file, const char *target)
{
    file->descriptor = -1;
    file->hidden[0] = '\0';
    return snprintf(file->target, PATH_MAX, "%s", target) < PATH_MAX ? 0 : ENAMETOOLONG;
}

static mode_t first_mode(const struct stat *replaced)
{
    return replaced ? replaced->st_mode & 0700 : 0666;
}

static void inherit(const draft *file, const struct stat *replaced)
{
    if (!replaced)
        return;
    mode_t mode = replaced->st_mode & 0777;
    /* The old group's rights are not handed to another group. */
    if (fchown(file->descriptor, replaced->st_uid, replaced->st_gid) != 0 &&
        fchown(file->descriptor, (uid_t)-1, replaced->st_gid) != 0)
        mode &= ~(mode_t)0070;
    fchmod(file->descriptor, mode);
}

int draft_open_named(draft *file, const char *target, const struct stat *replaced)
{
    int fault = begin(file, target);
    if (!fault)
        fault = take_hidden_name(file, first_mode(replaced));
    if (!fault)
        inherit(file, replaced);
    return fault;
}

int draft_open(draft *file, const char *target, const struct stat *replaced)
{
    char folder[PATH_MAX];
    if (begin(file, target) != 0 || !path_beside(file, ".", folder))
        return ENAMETOOLONG;
    file->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, first_mode(replaced));
    char link[LINK_SIZE];
    path_of_descriptor(file->descriptor, link);
    /* Without /proc the file could not be given its name later. */
    if (file->descriptor < 0 || access(link, F_OK) != 0) {
        draft_discard(file);
        return draft_open_named(file, target, replaced);
    }
    inherit(file, replaced);
    return 0;
}

int draft_publish(draft *file)
{
    int fault = file->hidden[0] ? 0 : take_hidden_name(file, 0);
    if (fault)
        return fault;
    /* A network file system reports a full disk only now. */
    int closed = close(file->descriptor);
    file->descriptor = -1;
    if (closed != 0 || rename(file->hidden, file->target) != 0)
        return errno;
    forget_name(file);
    return 0;
}

void draft_discard(draft *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
    if (file->hidden[0]) {
        unlink(file->hidden);
        forget_name(file);
    }
}
