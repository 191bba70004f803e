#include "io/input.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "io/gzip.h"
#include "io/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static hst_status cannot_read(const input *in, hst_status status, int fault, hst_error *error)
{
    return HST_FAIL(error, status, "cannot read %s: %s", in->name, strerror(fault));
}

hst_status input_open(input *in, const char *path, hst_error *error)
{
    bool standard = strcmp(path, "-") == 0;
    *in = (input){.name = standard ? "standard input" : path, .size = -1};
    in->descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    if (in->descriptor < 0 || fstat(in->descriptor, &file) != 0)
        return cannot_read(in, HST_INVALID, errno, error);
    if (S_ISREG(file.st_mode)) {
        in->origin = lseek(in->descriptor, 0, SEEK_CUR);
        if (in->origin >= 0 && file.st_size > in->origin)
            in->size = file.st_size - in->origin;
    }
    int fault = hst_descriptor_read(in->descriptor, HST_SEQUENTIAL, in->head, sizeof in->head,
                                    &in->head_size);
    if (fault)
        return cannot_read(in, fault == EISDIR ? HST_INVALID : HST_IO_ERROR, fault, error);
    if (in->head_size < 2 || memcmp(in->head, "\x1f\x8b", 2) != 0)
        return HST_OK;
    in->size = -1;
    HST_TRY(gzip_open(in, &in->packed, error));
    return gzip_read(in, in->head, sizeof in->head, &in->head_size, error);
}

void input_close(input *in)
{
    gzip_close(in->packed);
    in->packed = NULL;
    if (in->name && in->descriptor >= 0)
        close(in->descriptor);
    in->descriptor = -1;
}

hst_status input_read(input *in, void *bytes, size_t size, size_t *count, hst_error *error)
{
    size_t known = 0;
    if (in->position < (int64_t)in->head_size) {
        known = (size_t)hst_min((int64_t)size, (int64_t)in->head_size - in->position);
        memcpy(bytes, in->head + in->position, known);
        in->position += (int64_t)known;
    }
    size_t fresh = 0;
    if (in->packed) {
        HST_TRY(gzip_read(in, (char *)bytes + known, size - known, &fresh, error));
    } else if (in->head_size == sizeof in->head) {
        /* After a shorter head, a terminal would wait for a second end of input. */
        int64_t offset = in->size < 0 ? HST_SEQUENTIAL : in->origin + in->position;
        int fault = hst_descriptor_read(in->descriptor, offset, (char *)bytes + known, size - known,
                                        &fresh);
        if (fault)
            return cannot_read(in, HST_IO_ERROR, fault, error);
    }
    in->position += (int64_t)fresh;
    *count = known + fresh;
    return HST_OK;
}

static hst_status cannot_copy(const input *in, int fault, hst_error *error)
{
    return HST_FAIL(error, HST_IO_ERROR,
                    "cannot copy %s to a scratch file in %s: %s; TMPDIR names another folder",
                    in->name, scratch_folder(), strerror(fault));
}

static hst_status copy_rest(const input *in, int scratch, int64_t *count, hst_error *error)
{
    int fault = in->packed ? 0 : hst_descriptor_copy(scratch, in->descriptor, count);
    char bytes[1 << 16];
    for (size_t size = sizeof bytes; in->packed && !fault && size == sizeof bytes;) {
        HST_TRY(gzip_read(in, bytes, sizeof bytes, &size, error));
        fault = hst_descriptor_write(scratch, HST_SEQUENTIAL, bytes, size);
        *count += (int64_t)size;
    }
    return fault ? cannot_copy(in, fault, error) : HST_OK;
}

hst_status input_make_seekable(input *in, hst_error *error)
{
    if (in->size >= 0)
        return HST_OK;
    int scratch = -1;
    int fault = scratch_open(&scratch);
    if (fault)
        return cannot_copy(in, fault, error);
    int64_t count = 0;
    hst_status status = copy_rest(in, scratch, &count, error);
    input_close(in);
    in->descriptor = scratch;
    HST_TRY(status);
    int64_t consumed = hst_max(in->position, (int64_t)in->head_size);
    in->origin = -consumed;
    in->size = consumed + count;
    return HST_OK;
}

hst_status input_read_text(input *in, int64_t limit, hst_bytes *text, hst_error *error)
{
    enum { READ_BYTES = 1 << 16 };
    int64_t capacity = 0;
    for (bool goes_on = true;;) {
        if (hst_max(in->size, (int64_t)text->size) > limit)
            return HST_FAIL(error, HST_INVALID, "%s is larger than %d GiB", in->name,
                            (int)(limit >> 30));
        if (!goes_on)
            return HST_OK;
        char *bytes = hst_grow(text->data, &capacity, (int64_t)text->size + READ_BYTES + 1, 1,
                               in->name, error);
        if (!bytes)
            return HST_OUT_OF_MEMORY;
        text->data = bytes;
        size_t count = 0;
        HST_TRY(input_read(in, bytes + text->size, READ_BYTES, &count, error));
        bytes[text->size + count] = '\0';
        goes_on = strlen(bytes + text->size) == READ_BYTES;
        text->size += count;
    }
}
