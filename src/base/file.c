#include "base/file.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "base/signals.h"
#include "base/size.h"
#include "base/temp_file.h"

#include <hurstle/file.h>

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
        .disk_bytes = hst_max(status.st_size, status.st_blocks * S_BLKSIZE),
        .modified = (int64_t)((uint64_t)status.st_mtim.tv_sec * 1000000000 +
                              (uint64_t)status.st_mtim.tv_nsec),
        .is_folder = S_ISDIR(status.st_mode),
        .is_regular = S_ISREG(status.st_mode),
        .is_private = status.st_uid == geteuid() && !(status.st_mode & S_IWOTH),
    };
    return true;
}

/* Gives 0 or an errno. The size that a file states is only a hint: pipes and /proc state none. */
static int read_all(int descriptor, hst_bytes *bytes)
{
    struct stat status;
    int64_t stated =
        fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    if (stated > MAX_FILE_BYTES)
        return EFBIG;
    /* A read that leaves the last byte of the buffer free has reached the end. */
    for (size_t room = stated ? (size_t)stated : READ_BYTES;; room *= 2) {
        room = room < MAX_FILE_BYTES ? room : MAX_FILE_BYTES;
        char *grown = realloc(bytes->data, room + 1);
        if (!grown)
            return ENOMEM;
        bytes->data = grown;
        size_t count = 0;
        int code = hst_descriptor_read(descriptor, HST_SEQUENTIAL, grown + bytes->size,
                                       room + 1 - bytes->size, &count);
        if (code != 0)
            return code;
        bytes->size += count;
        if (bytes->size <= room)
            break;
        if (room == MAX_FILE_BYTES)
            return EFBIG;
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
    if (code == EFBIG)
        return HST_FAIL(error, HST_INVALID, "cannot read %s: it is larger than 1 GiB", path);
    return refuse(error, "read", path, code);
}

static hst_status write_file(const char *path, int flags, const void *data, size_t size,
                             hst_error *error)
{
    hst_temp_file file;
    int code = hst_temp_file_open(&file, path, flags, hst_signals_hold);
    bool holds_signals = code == 0 && file.hidden[0];
    if (code == 0)
        code = hst_descriptor_write(file.descriptor, HST_SEQUENTIAL, data, size);
    if (code == 0)
        code = hst_temp_file_commit(&file);
    hst_temp_file_close(&file);
    if (holds_signals)
        hst_signals_release();
    return code == 0 ? HST_OK : refuse(error, "write", path, code);
}

hst_status hst_file_save(const char *path, const void *data, size_t size, hst_error *error)
{
    return write_file(path, HST_TEMP_DURABLE, data, size, error);
}

hst_status hst_file_write(const char *path, const void *data, size_t size, hst_error *error)
{
    return write_file(path, HST_TEMP_PRIVATE, data, size, error);
}

hst_status hst_file_create(const char *path, bool replace, hst_file_writer *writer, void *context,
                           hst_error *error)
{
    if (!path || !writer)
        return HST_FAIL_NULL(error, path ? "the writer" : "the path");
    hst_temp_file file;
    int flags = HST_TEMP_DURABLE | HST_TEMP_NAMED | (replace ? 0 : HST_TEMP_EXCLUSIVE);
    int code = hst_temp_file_open(&file, path, flags, NULL);
    hst_error failure = {0};
    hst_status status = code == 0 ? writer(context, file.descriptor, &failure) : HST_OK;
    if (code == 0 && status == HST_OK)
        code = hst_temp_file_commit(&file);
    hst_temp_file_close(&file);
    if (status != HST_OK)
        return HST_FAIL(error, status, "cannot write %s: %s", path, failure.message);
    if (code != 0) {
        status = refuse(error, "write", path, code);
        errno = code;
    }
    return status;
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
    if (!hst_format(path, HST_PATH_SIZE, "%s%s/hurstle-XXXXXX", root[0] == '/' ? "" : "./", root))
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
