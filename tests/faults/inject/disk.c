/* The calls that make or change a file. Each can find the disk full, or be followed by a signal. */
#include "fault.h"
#include "wrap.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <unistd.h>

static bool is_full(const char *call)
{
    bool strikes = fault_strikes(FAULT_DISK, call);
    if (strikes)
        errno = ENOSPC;
    return strikes;
}

static long after(const char *call, long result)
{
    if (fault_strikes(FAULT_INTERRUPT, call))
        kill(getpid(), SIGINT);
    if (fault_strikes(FAULT_KILL, call))
        kill(getpid(), SIGKILL);
    return result;
}

#define ON_DISK(name, ...) (is_full(#name) ? -1 : after(#name, __real_##name(__VA_ARGS__)))

/* A write may take less than it is given. Under these faults each takes part, so that one can come
 * in the middle of a file. */
static size_t part_of(size_t size)
{
    enum { MIN_CUT = 4096 };
    return size > MIN_CUT ? size - size / 16 : size;
}

WRAP(ssize_t, write, int descriptor, const void *data, size_t size)
{
    return ON_DISK(write, descriptor, data, part_of(size));
}

WRAP(ssize_t, pwrite, int descriptor, const void *data, size_t size, off_t offset)
{
    return ON_DISK(pwrite, descriptor, data, part_of(size), offset);
}

WRAP(int, open, const char *path, int flags, ...)
{
    if (!(flags & O_CREAT) && (flags & O_TMPFILE) != O_TMPFILE)
        return __real_open(path, flags);
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = va_arg(arguments, mode_t);
    va_end(arguments);
    return (int)ON_DISK(open, path, flags, mode);
}

WRAP(int, mkostemp, char *pattern, int flags)
{
    return (int)ON_DISK(mkostemp, pattern, flags);
}

WRAP(int, mkdir, const char *path, mode_t mode)
{
    return access(path, F_OK) == 0 ? __real_mkdir(path, mode) : (int)ON_DISK(mkdir, path, mode);
}

WRAP(char *, mkdtemp, char *pattern)
{
    char *made = is_full("mkdtemp") ? NULL : __real_mkdtemp(pattern);
    after("mkdtemp", 0);
    return made;
}

WRAP(int, linkat, int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return (int)ON_DISK(linkat, from_folder, from, to_folder, to, flags);
}

WRAP(int, rename, const char *from, const char *to)
{
    return (int)ON_DISK(rename, from, to);
}
