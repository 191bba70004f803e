#include "base/library.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/error.h"
#include "base/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { IMAGE_PATH_SIZE = 192, MAX_FORK_WAIT_SECONDS = 2, FORK_POLL_MICROSECONDS = 100 };

/* A child that is forked while another thread is inside the dynamic loader inherits the loader's
 * locks, and hangs at its first dlopen or dlclose. So a fork closes the gate, and waits for the
 * calls that are under way. */
static hst_mutex gate = HST_MUTEX_INIT;
static atomic_int loader_calls;
static hst_once watching = HST_ONCE_INIT;

/* The wait is bounded because the call may be waiting for this fork: a library's constructor may
 * fork, and before glibc 2.36 dlclose takes a lock that fork holds around its handlers. */
static void close_gate(void)
{
    hst_lock(&gate);
    const double deadline = hst_clock_seconds() + MAX_FORK_WAIT_SECONDS;
    while (atomic_load(&loader_calls) > 0 && hst_clock_seconds() < deadline)
        usleep(FORK_POLL_MICROSECONDS);
}

static void open_gate(void)
{
    hst_unlock(&gate);
}

static void open_gate_in_child(void)
{
    atomic_store(&loader_calls, 0);
    open_gate();
}

static void watch_forks(void)
{
    hst_at_fork(close_gate, open_gate, open_gate_in_child);
}

static void enter_loader(void)
{
    hst_run_once(&watching, watch_forks);
    hst_lock(&gate);
    atomic_fetch_add(&loader_calls, 1);
    hst_unlock(&gate);
}

static void leave_loader(void)
{
    atomic_fetch_sub(&loader_calls, 1);
}

hst_status hst_library_open(const char *name, hst_library *library, hst_error *error)
{
    enter_loader();
    library->handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    leave_loader();
    return library->handle ? HST_OK : HST_FAIL(error, HST_UNSUPPORTED, "%s", dlerror());
}

/* The plain name of a descriptor, /proc/self/fd/N, will not do for a library:
 *
 * - The loader takes two libraries with one name for the same, and N is used again once closed. So
 *   the name also spells the file's inode, which the mapping keeps taken, as "./" and "/" for bits.
 * - A debugger opens the name in its own process, where N may be a pipe that blocks it. So the name
 *   goes through `folder`, a descriptor of /proc/self/fd, and leads nowhere once that is closed. */
static void name_image(int folder, int file, ino_t inode, char path[IMAGE_PATH_SIZE])
{
    char bits[2 * 64 + 1] = "";
    for (size_t used = 0; inode > 0; inode >>= 1) {
        if (inode & 1)
            bits[used++] = '.';
        bits[used++] = '/';
    }
    hst_format(path, IMAGE_PATH_SIZE, "/proc/self/fd/%d/%s%d", folder, bits, file);
}

static hst_status open_descriptor(int file, hst_library *library, hst_error *error)
{
    struct stat status;
    int folder = fstat(file, &status) == 0 ? open("/proc/self/fd", O_PATH | O_CLOEXEC) : -1;
    if (folder < 0)
        return HST_FAIL(error, HST_IO_ERROR, "cannot open /proc/self/fd: %s", strerror(errno));
    char path[IMAGE_PATH_SIZE];
    name_image(folder, file, status.st_ino, path);
    hst_status opened = hst_library_open(path, library, error);
    close(folder);
    return opened;
}

hst_status hst_library_open_image(const void *image, size_t size, hst_library *library,
                                  hst_error *error)
{
    int file = memfd_create("hurstle-module", MFD_CLOEXEC);
    if (file < 0)
        return HST_FAIL(error, HST_IO_ERROR, "memfd_create failed: %s", strerror(errno));
    int code = hst_descriptor_write(file, HST_SEQUENTIAL, image, size);
    hst_status status = code == 0 ? open_descriptor(file, library, error)
                                  : HST_FAIL(error, HST_IO_ERROR,
                                             "cannot hold a module in memory: %s", strerror(code));
    close(file);
    return status;
}

hst_status hst_library_find(const hst_library *library, const char *name, void *pointer,
                            hst_error *error)
{
    void *address = dlsym(library->handle, name);
    if (!address)
        return HST_FAIL(error, HST_UNSUPPORTED, "it has no %s", name);
    memcpy(pointer, &address, sizeof address);
    return HST_OK;
}

hst_status hst_library_import(const hst_library *library, const hst_import *imports, size_t count,
                              void *functions, hst_error *error)
{
    for (size_t i = 0; i < count; i++)
        HST_TRY(hst_library_find(library, imports[i].name, (char *)functions + imports[i].offset,
                                 error));
    return HST_OK;
}

bool hst_library_path(const hst_library *library, char path[HST_PATH_SIZE])
{
    struct link_map *map = NULL;
    return dlinfo(library->handle, RTLD_DI_LINKMAP, &map) == 0 &&
           hst_format(path, HST_PATH_SIZE, "%s", map->l_name);
}

bool hst_library_beside_program(const char *pattern, char path[HST_PATH_SIZE])
{
    char program[HST_PATH_SIZE];
    ssize_t length = readlink("/proc/self/exe", program, sizeof program);
    while (length > 0 && program[length - 1] != '/')
        length--;
    char escaped[3 * HST_PATH_SIZE];
    size_t used = 0;
    for (ssize_t i = 0; i < length; i++) {
        if (strchr("*?[\\", program[i]))
            escaped[used++] = '\\';
        escaped[used++] = program[i];
    }
    glob_t found = {0};
    bool has_found = used > 0 && hst_format(escaped + used, sizeof escaped - used, "%s", pattern) &&
                     glob(escaped, 0, NULL, &found) == 0 &&
                     hst_format(path, HST_PATH_SIZE, "%s", found.gl_pathv[0]);
    globfree(&found);
    return has_found;
}

void hst_library_close(hst_library *library)
{
    enter_loader();
    dlclose(library->handle);
    leave_loader();
}
