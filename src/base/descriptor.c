#include "base/descriptor.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* After a failed call: whether to try again. A parent may hand us a non-blocking pipe. */
static bool should_retry(int descriptor, short event)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    struct pollfd waiting = {.fd = descriptor, .events = event};
    return poll(&waiting, 1, -1) >= 0 || errno == EINTR;
}

int hst_descriptor_read(int descriptor, int64_t offset, void *bytes, size_t size, size_t *count)
{
    for (*count = 0; *count < size;) {
        char *next = (char *)bytes + *count;
        ssize_t done = offset == HST_SEQUENTIAL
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

int hst_descriptor_write(int descriptor, int64_t offset, const void *bytes, size_t size)
{
    for (size_t count = 0; count < size;) {
        const char *next = (const char *)bytes + count;
        ssize_t done = offset == HST_SEQUENTIAL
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

int hst_descriptor_copy(int to, int from, int64_t *count)
{
    char block[1 << 16];
    size_t size = sizeof block;
    int fault = 0;
    for (*count = 0; !fault && size == sizeof block; *count += (int64_t)size) {
        fault = hst_descriptor_read(from, HST_SEQUENTIAL, block, sizeof block, &size);
        if (!fault)
            fault = hst_descriptor_write(to, HST_SEQUENTIAL, block, size);
    }
    return fault;
}
