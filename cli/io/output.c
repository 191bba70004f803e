#include "io/output.h"

#include "base/error.h"
#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static hst_status outcome(const output *out, int fault, hst_error *error)
{
    if (fault)
        return HST_FAIL(error, HST_IO_ERROR, "cannot write %s: %s", out->name, strerror(fault));
    return HST_OK;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Unlike realpath, this follows a link to a file that does not exist yet. */
static int follow_links(const char *path, char target[PATH_MAX])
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

/* Gives the file's name within its folder, or NULL if that cannot be found. */
static const char *find_entry(const char *path, char target[PATH_MAX], struct stat *folder)
{
    if (follow_links(path, target) != 0)
        return NULL;
    char *slash = strrchr(target, '/');
    if (!slash)
        return stat(".", folder) == 0 ? target : NULL;
    *slash = '\0';
    return stat(slash == target ? "/" : target, folder) == 0 ? slash + 1 : NULL;
}

bool output_replaces(const char *path, const char *other)
{
    char targets[2][PATH_MAX];
    struct stat folders[2];
    const char *name = find_entry(path, targets[0], &folders[0]);
    const char *other_name = find_entry(other, targets[1], &folders[1]);
    return name && other_name && same_file(&folders[0], &folders[1]) &&
           strcmp(name, other_name) == 0;
}

static int adopt(output *out, int descriptor)
{
    if (descriptor < 0)
        return errno;
    out->descriptor = descriptor;
    out->is_terminal = isatty(descriptor);
    return 0;
}

static int open_standard(output *out)
{
    return adopt(out, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
}

static int open_draft(output *out, const char *target, const struct stat *replaced)
{
    out->is_draft = true;
    int fault = draft_open(&out->file, target, replaced);
    out->descriptor = out->file.descriptor;
    return fault;
}

static int open_path(output *out, const char *path)
{
    char target[PATH_MAX];
    int fault = follow_links(path, target);
    if (fault)
        return fault;
    struct stat existing;
    struct stat other;
    if (stat(path, &existing) != 0)
        return errno == ENOENT ? open_draft(out, target, NULL) : errno;
    /* As /dev/stdout is, which the shell may have opened for appending. */
    if (fstat(STDOUT_FILENO, &other) == 0 && same_file(&existing, &other))
        return open_standard(out);
    if (S_ISREG(existing.st_mode) && stat(target, &other) == 0 && same_file(&existing, &other))
        return access(target, W_OK) == 0 ? open_draft(out, target, &existing) : errno;
    return adopt(out, open(path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC));
}

hst_status output_open(output *out, const char *path, hst_error *error)
{
    bool standard = !path || strcmp(path, "-") == 0;
    *out = (output){.name = standard ? "standard output" : path, .descriptor = -1, .scratch = -1};
    return outcome(out, standard ? open_standard(out) : open_path(out, path), error);
}

hst_status output_expect(const output *out, int64_t size, hst_error *error)
{
    struct statvfs disk;
    /* Some file systems keep no count of their blocks. */
    if (!out->is_draft || fstatvfs(out->descriptor, &disk) != 0 || disk.f_blocks == 0)
        return HST_OK;
    double free_bytes = (double)disk.f_bfree * (double)disk.f_frsize;
    if ((double)size > free_bytes)
        return HST_FAIL(error, HST_IO_ERROR,
                        "cannot write %s: %s (it needs at least %" PRId64
                        " bytes, and %.0f are free)",
                        out->name, strerror(ENOSPC), size, free_bytes);
    return HST_OK;
}

static hst_status write_scratch(output *out, int64_t offset, const void *bytes, size_t size,
                                hst_error *error)
{
    int fault = out->scratch < 0 ? scratch_open(&out->scratch) : 0;
    if (!fault)
        fault = descriptor_write(out->scratch, offset - out->scratch_start, bytes, size);
    if (fault)
        return HST_FAIL(error, HST_IO_ERROR,
                        "cannot write a scratch file in %s: %s; TMPDIR names another folder",
                        scratch_folder(), strerror(fault));
    return HST_OK;
}

hst_status output_write_at(output *out, int64_t offset, const void *bytes, size_t size,
                           hst_error *error)
{
    out->position = offset + (int64_t)size;
    if (out->is_draft)
        return outcome(out, descriptor_write(out->descriptor, offset, bytes, size), error);
    if (out->scratch >= 0 || offset != out->scratch_start)
        return write_scratch(out, offset, bytes, size, error);
    out->scratch_start = out->position;
    return outcome(out, descriptor_write(out->descriptor, IN_TURN, bytes, size), error);
}

hst_status output_write(output *out, const void *bytes, size_t size, hst_error *error)
{
    return output_write_at(out, out->position, bytes, size, error);
}

hst_status output_commit(output *out, hst_error *error)
{
    if (out->is_draft)
        return outcome(out, draft_publish(&out->file), error);
    int64_t copied = 0;
    if (out->scratch >= 0)
        HST_TRY(outcome(out, descriptor_copy(out->descriptor, out->scratch, &copied), error));
    int closed = close(out->descriptor);
    out->descriptor = -1;
    return outcome(out, closed == 0 ? 0 : errno, error);
}

void output_close(output *out)
{
    if (!out->name)
        return;
    if (out->is_draft)
        draft_discard(&out->file);
    else if (out->descriptor >= 0)
        close(out->descriptor);
    if (out->scratch >= 0)
        close(out->scratch);
    out->name = NULL;
}
