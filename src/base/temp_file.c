#include "base/temp_file.h"

#include "base/descriptor.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LINKS = 40, NAME_ATTEMPTS = 1000, LINK_SIZE = 32, FLUSH_BYTES = 2 << 20 };

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

int hst_path_follow_links(const char *path, char target[PATH_MAX])
{
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int links = 0; links < MAX_LINKS; links++) {
        char link[PATH_MAX];
        ssize_t length = readlink(target, link, sizeof link);
        if (length <= 0)
            return 0;
        const char *slash = strrchr(target, '/');
        size_t kept = link[0] == '/' || !slash ? 0 : (size_t)(slash - target) + 1;
        if (kept + (size_t)length >= PATH_MAX)
            return ENAMETOOLONG;
        memcpy(target + kept, link, (size_t)length);
        target[kept + (size_t)length] = '\0';
    }
    return ELOOP;
}

/* The path of `name` in the target's folder. */
static bool path_beside(const hst_temp_file *file, const char *name, char path[PATH_MAX])
{
    const char *slash = strrchr(file->target, '/');
    int folder_length = slash ? (int)(slash - file->target) + 1 : 0;
    return hst_format(path, PATH_MAX, "%.*s%s", folder_length, file->target, name);
}

static void path_of_descriptor(int descriptor, char path[LINK_SIZE])
{
    hst_format(path, LINK_SIZE, "/proc/self/fd/%d", descriptor);
}

static int link_descriptor(int descriptor, const char *path)
{
    char link[LINK_SIZE];
    path_of_descriptor(descriptor, link);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

static void block_signals(sigset_t *before)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, before);
}

/* The time tells apart processes that have one id, on hosts that share a folder. */
static bool make_hidden_path(const hst_temp_file *file, char path[PATH_MAX])
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *slash = strrchr(file->target, '/');
    const char *label = !(file->flags & HST_TEMP_NAMED) ? "file" : slash ? slash + 1 : file->target;
    char name[NAME_MAX];
    hst_format(name, sizeof name, HST_TEMP_PREFIX "%ld-%09ld-%.100s.part", (long)getpid(),
               now.tv_nsec, label);
    return path_beside(file, name, path);
}

/* Gives the open file a hidden name, or creates one with such a name if none is open. */
static int take_hidden_name(hst_temp_file *file, mode_t mode)
{
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        char path[PATH_MAX];
        if (!make_hidden_path(file, path))
            return ENAMETOOLONG;
        int result = 0;
        if (file->descriptor >= 0)
            result = link_descriptor(file->descriptor, path);
        else
            result = file->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (result >= 0) {
            memcpy(file->hidden, path, strlen(path) + 1);
            return 0;
        }
        if (errno != EEXIST)
            return errno;
    }
    return EEXIST;
}

static bool open_nameless(hst_temp_file *file, mode_t mode)
{
    char folder[PATH_MAX];
    if (file->flags & HST_TEMP_NAMED || !path_beside(file, ".", folder))
        return false;
    file->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    char link[LINK_SIZE];
    path_of_descriptor(file->descriptor, link);
    /* Without /proc the file could not be given its name later. */
    if (file->descriptor >= 0 && access(link, F_OK) != 0)
        hst_temp_file_close(file);
    return file->descriptor >= 0;
}

static int create(hst_temp_file *file, mode_t mode, void (*on_named)(void))
{
    if (open_nameless(file, mode))
        return 0;
    sigset_t before;
    block_signals(&before);
    int code = take_hidden_name(file, mode);
    if (code == 0 && on_named)
        on_named();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}

static void inherit(const hst_temp_file *file, const struct stat *replaced)
{
    mode_t mode = replaced->st_mode & 0777;
    /* The old group's rights are not handed to another group. */
    if (fchown(file->descriptor, replaced->st_uid, replaced->st_gid) != 0 &&
        fchown(file->descriptor, (uid_t)-1, replaced->st_gid) != 0)
        mode &= ~(mode_t)0070;
    fchmod(file->descriptor, mode);
}

/* A NULL `path` is standard output. */
static int open_in_place(hst_temp_file *file, const char *path)
{
    file->is_in_place = true;
    file->descriptor = path ? open(path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC)
                            : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    return file->descriptor < 0 ? errno : 0;
}

static int open_users_file(hst_temp_file *file, const char *path, void (*on_named)(void))
{
    int code = hst_path_follow_links(path, file->target);
    if (code != 0)
        return code;
    struct stat existing;
    struct stat other;
    if (stat(path, &existing) != 0)
        return errno == ENOENT ? create(file, 0666, on_named) : errno;
    /* As /dev/stdout is, which the shell may have opened for appending. */
    if (fstat(STDOUT_FILENO, &other) == 0 && same_file(&existing, &other))
        return open_in_place(file, NULL);
    /* A link in /proc can lead to a file that has no name, or another than the link's text. */
    if (!S_ISREG(existing.st_mode) || stat(file->target, &other) != 0 ||
        !same_file(&existing, &other))
        return open_in_place(file, path);
    code =
        access(file->target, W_OK) == 0 ? create(file, existing.st_mode & 0700, on_named) : errno;
    if (code == 0)
        inherit(file, &existing);
    file->will_sync = true;
    return code;
}

int hst_temp_file_open(hst_temp_file *file, const char *path, int flags, void (*on_named)(void))
{
    file->descriptor = -1;
    file->flags = flags;
    file->is_in_place = false;
    file->will_sync = flags & HST_TEMP_DURABLE;
    file->in_turn = file->flushing = 0;
    file->hidden[0] = '\0';
    if (!path)
        return open_in_place(file, NULL);
    if (!(flags & (HST_TEMP_PRIVATE | HST_TEMP_EXCLUSIVE)))
        return open_users_file(file, path, on_named);
    if (!hst_format(file->target, PATH_MAX, "%s", path))
        return ENAMETOOLONG;
    return create(file, flags & HST_TEMP_PRIVATE ? 0600 : 0666, on_named);
}

/* A failure here or in starting a flush is left for a write or the sync to report. */
void hst_temp_file_reserve(const hst_temp_file *file, int64_t size)
{
    if (!file->is_in_place && size >= FLUSH_BYTES)
        fallocate(file->descriptor, FALLOC_FL_KEEP_SIZE, 0, size);
}

int hst_temp_file_write(hst_temp_file *file, int64_t offset, const void *bytes, size_t size)
{
    int code = hst_descriptor_write(file->descriptor, offset, bytes, size);
    if (code != 0 || !file->will_sync || offset != file->in_turn)
        return code;
    file->in_turn += (int64_t)size;
    int64_t ready = (file->in_turn - file->flushing) / FLUSH_BYTES * FLUSH_BYTES;
    if (ready > 0)
        sync_file_range(file->descriptor, file->flushing, ready, SYNC_FILE_RANGE_WRITE);
    file->flushing += ready;
    return 0;
}

/* A network file system reports a full disk only now. */
static int close_descriptor(hst_temp_file *file)
{
    int closed = close(file->descriptor);
    file->descriptor = -1;
    return closed == 0 ? 0 : errno;
}

/* Some file systems cannot sync, and say EINVAL. */
static int sync_descriptor(int descriptor)
{
    return fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
}

/* The file is in place by now, so a folder that cannot be read or synced is no failure. */
static void sync_folder(const hst_temp_file *file)
{
    char path[PATH_MAX];
    int folder = path_beside(file, ".", path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static int take_target_name(hst_temp_file *file)
{
    if (file->flags & HST_TEMP_EXCLUSIVE) {
        if (linkat(AT_FDCWD, file->hidden, AT_FDCWD, file->target, 0) == 0)
            return 0;
        /* Some file systems have no links. */
        if (errno == EEXIST || access(file->target, F_OK) == 0)
            return EEXIST;
    }
    if (rename(file->hidden, file->target) != 0)
        return errno;
    file->hidden[0] = '\0';
    return 0;
}

/* A nameless file cannot replace another, so it takes a hidden name first. No signal may come
 * while it has that name. */
static int rename_to_target(hst_temp_file *file)
{
    sigset_t before;
    block_signals(&before);
    int code = file->hidden[0] ? 0 : take_hidden_name(file, 0);
    if (code == 0)
        code = close_descriptor(file);
    if (code == 0)
        code = take_target_name(file);
    hst_temp_file_close(file);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}

int hst_temp_file_commit(hst_temp_file *file)
{
    if (file->is_in_place)
        return close_descriptor(file);
    bool is_durable = file->flags & HST_TEMP_DURABLE;
    bool replaces = access(file->target, F_OK) == 0;
    int code = is_durable || replaces ? sync_descriptor(file->descriptor) : 0;
    if (code != 0)
        return code;
    bool is_linked =
        !replaces && !file->hidden[0] && link_descriptor(file->descriptor, file->target) == 0;
    code = is_linked ? close_descriptor(file) : rename_to_target(file);
    if (code == 0 && is_durable)
        sync_folder(file);
    return code;
}

void hst_temp_file_close(hst_temp_file *file)
{
    if (file->descriptor >= 0)
        close_descriptor(file);
    if (file->hidden[0])
        unlink(file->hidden);
    file->hidden[0] = '\0';
}
