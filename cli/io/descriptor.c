#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* After a failed call: whether to try again. A parent may hand us a non-blocking pipe. */
static bool should_retry(int descriptor, short event)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    struct pollfd waiting = {.fd = descriptor, .events = event};
    return poll(&waiting, 1, -1) >= 0 || errno == EINTR;
}

int descriptor_read(int descriptor, int64_t offset, void *bytes, size_t size, size_t *count)
{
    for (*count = 0; *count < size;) {
        char *next = (char *)bytes + *count;
        ssize_t done = offset == IN_TURN
                           ? read(descriptor, next, size - *count)
                           : pread(descriptor, next, size - *count, offset + (int64_t)*count);
        if (done == 0)
            break;
        if (done > 0)
            *count += (size_t)done;
        else if (!should_retry(descriptor, POLLIN))
            return errno;
    }
    return 0;
}

int descriptor_write(int descriptor, int64_t offset, const void *bytes, size_t size)
{
    for (size_t count = 0; count < size;) {
        const char *next = (const char *)bytes + count;
        ssize_t done = offset == IN_TURN
                           ? write(descriptor, next, size - count)
                           : pwrite(descriptor, next, size - count, offset + (int64_t)count);
        if (done == 0)
            return ENOSPC;
        if (done > 0)
            count += (size_t)done;
        else if (!should_retry(descriptor, POLLOUT))
            return errno;
    }
    return 0;
}

int descriptor_copy(int to, int from, int64_t *count)
{
    char block[1 << 16];
    size_t size = sizeof block;
    int fault = 0;
    for (*count = 0; !fault && size == sizeof block; *count += (int64_t)size) {
        fault = descriptor_read(from, IN_TURN, block, sizeof block, &size);
        if (!fault)
            fault = descriptor_write(to, IN_TURN, block, size);
    }
    return fault;
}

const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    if (folder && folder[0])
        return folder;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

int scratch_open(int *descriptor)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/hurstle-XXXXXX", scratch_folder()) >= (int)sizeof path)
        return ENAMETOOLONG;
    *descriptor = mkostemp(path, O_CLOEXEC);
    if (*descriptor < 0)
        return errno;
    unlink(path);
    return 0;
}
