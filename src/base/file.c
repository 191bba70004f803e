#include "base/file.h"

#include "base/error.h"
#include "base/signals.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 1 << 30, READ_BYTES = 1 << 14 };

static hst_status refuse(hst_error *error, const char *verb, const char *path, int code)
{
    hst_status status = code == ENOMEM ? HST_OUT_OF_MEMORY : HST_IO_ERROR;
    return HST_FAIL(error, status, "cannot %s %s: %s", verb, path, strerror(code));
}

bool hst_file_describe(const char *path, hst_file_info *info)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    *info = (hst_file_info){
        .bytes = status.st_size,
        .modified = (int64_t)((uint64_t)status.st_mtim.tv_sec * 1000000000 +
                              (uint64_t)status.st_mtim.tv_nsec),
        .is_folder = S_ISDIR(status.st_mode),
        .is_regular = S_ISREG(status.st_mode),
        .is_private = status.st_uid == geteuid() && !(status.st_mode & S_IWOTH),
    };
    return true;
}

/* Gives 0 or an errno. A size is not asked for, since pipes and /proc do not know theirs. */
static int read_all(int descriptor, hst_bytes *bytes)
{
    size_t capacity = 0;
    for (;;) {
        if (bytes->size == capacity) {
            if (capacity >= MAX_FILE_BYTES)
                return EFBIG;
            capacity = capacity ? 2 * capacity : READ_BYTES;
            char *grown = realloc(bytes->data, capacity + 1);
            if (!grown)
                return ENOMEM;
            bytes->data = grown;
        }
        ssize_t got = read(descriptor, bytes->data + bytes->size, capacity - bytes->size);
        if (got == 0)
            break;
        if (got > 0)
            bytes->size += (size_t)got;
        else if (errno != EINTR)
            return errno;
    }
    bytes->data[bytes->size] = '\0';
    return 0;
}

hst_status hst_file_read(const char *path, hst_bytes *bytes, hst_error *error)
{
    *bytes = (hst_bytes){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return refuse(error, "open", path, errno);
    int code = read_all(descriptor, bytes);
    close(descriptor);
    if (code == 0)
        return HST_OK;
    hst_bytes_free(bytes);
    return refuse(error, "read", path, code);
}

bool hst_descriptor_write(int descriptor, const void *data, size_t size)
{
    const char *next = data;
    while (size > 0) {
        ssize_t written = write(descriptor, next, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            next += written;
            size -= (size_t)written;
        }
    }
    return true;
}

/* A file that has no name until it is whole leaves nothing, even if the process is killed. Not
 * every file system has them, and one cannot take another's place. */
static bool write_nameless(const char *path, const void *data, size_t size)
{
    const char *slash = strrchr(path, '/');
    char folder[HST_PATH_SIZE];
    if (access(path, F_OK) == 0 ||
        !hst_format(folder, sizeof folder, "%.*s.", slash ? (int)(slash - path) + 1 : 0, path))
        return false;
    int descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return false;
    char link[sizeof "/proc/self/fd/2147483647"];
    hst_format(link, sizeof link, "/proc/self/fd/%d", descriptor);
    bool is_written = hst_descriptor_write(descriptor, data, size) &&
                      linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
    close(descriptor);
    return is_written;
}

/* Gives 0 or an errno. */
static int write_and_rename(const char *path, const void *data, size_t size)
{
    char partial[HST_PATH_SIZE];
    if (!hst_format(partial, sizeof partial, "%s.XXXXXX", path))
        return ENAMETOOLONG;
    int descriptor = mkostemp(partial, O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int code = hst_descriptor_write(descriptor, data, size) ? 0 : errno;
    if (close(descriptor) != 0 && code == 0)
        code = errno;
    if (code == 0 && rename(partial, path) != 0)
        code = errno;
    if (code != 0)
        unlink(partial);
    return code;
}

hst_status hst_file_write(const char *path, const void *data, size_t size, hst_error *error)
{
    if (write_nameless(path, data, size))
        return HST_OK;
    hst_signals_hold();
    int code = write_and_rename(path, data, size);
    hst_signals_release();
    return code == 0 ? HST_OK : refuse(error, "write", path, code);
}

hst_status hst_file_remove(const char *path, hst_error *error)
{
    return unlink(path) == 0 || errno == ENOENT ? HST_OK : refuse(error, "remove", path, errno);
}

void hst_file_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

hst_status hst_folder_create(const char *path, hst_error *error)
{
    char above[HST_PATH_SIZE];
    if (!hst_format(above, sizeof above, "%s", path))
        return refuse(error, "create", path, ENAMETOOLONG);
    for (char *slash = strchr(above, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(above, S_IRWXU); /* a failure that matters shows in the last folder's */
        *slash = '/';
    }
    if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
        return refuse(error, "create", path, errno);
    return HST_OK;
}

hst_status hst_folder_create_temporary(char path[HST_PATH_SIZE], hst_error *error)
{
    const char *root = hst_environment("TMPDIR");
    if (!root)
        root = "/tmp";
    if (!hst_format(path, HST_PATH_SIZE, "%s/hurstle-XXXXXX", root))
        return refuse(error, "create a folder in", root, ENAMETOOLONG);
    return mkdtemp(path) ? HST_OK : refuse(error, "create a folder in", root, errno);
}

hst_status hst_folder_visit(const char *path, hst_folder_visitor *visit, void *context,
                            hst_error *error)
{
    DIR *folder = opendir(path);
    if (!folder)
        return refuse(error, "list", path, errno);
    hst_status status = HST_OK;
    for (const struct dirent *entry; status == HST_OK && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        char inner[HST_PATH_SIZE];
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            hst_format(inner, sizeof inner, "%s/%s", path, name))
            status = visit(context, inner, name, error);
    }
    closedir(folder);
    return status;
}

static hst_status remove_entry(void *context, const char *path, const char *name, hst_error *error)
{
    (void)context;
    (void)name;
    (void)error;
    unlink(path);
    return HST_OK;
}

void hst_folder_remove(const char *path)
{
    hst_folder_visit(path, remove_entry, NULL, NULL);
    rmdir(path);
}
