#include "base/library.h"

#include "base/descriptor.h"
#include "base/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DESCRIPTOR_PATH_SIZE = 32 };

hst_status hst_library_open(const char *name, hst_library *library, hst_error *error)
{
    *library = (hst_library){dlopen(name, RTLD_NOW | RTLD_LOCAL), -1};
    return library->handle ? HST_OK : HST_FAIL(error, HST_UNSUPPORTED, "%s", dlerror());
}

static void name_descriptor(int descriptor, char path[DESCRIPTOR_PATH_SIZE])
{
    hst_format(path, DESCRIPTOR_PATH_SIZE, "/proc/self/fd/%d", descriptor);
}

hst_status hst_library_open_image(const void *image, size_t size, hst_library *library,
                                  hst_error *error)
{
    int descriptor = memfd_create("hurstle-module", MFD_CLOEXEC);
    if (descriptor < 0)
        return HST_FAIL(error, HST_IO_ERROR, "memfd_create failed: %s", strerror(errno));
    char path[DESCRIPTOR_PATH_SIZE];
    name_descriptor(descriptor, path);
    int code = hst_descriptor_write(descriptor, HST_SEQUENTIAL, image, size);
    hst_status status = code == 0 ? hst_library_open(path, library, error)
                                  : HST_FAIL(error, HST_IO_ERROR,
                                             "cannot hold a module in memory: %s", strerror(code));
    if (status == HST_OK)
        library->descriptor = descriptor;
    else
        close(descriptor);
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
    dlclose(library->handle);
    if (library->descriptor < 0)
        return;
    /* The loader knows a library by its path. While one stays loaded its descriptor must stay
     * taken, or a later image with the same number would be mistaken for it. */
    char path[DESCRIPTOR_PATH_SIZE];
    name_descriptor(library->descriptor, path);
    void *resident = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (resident)
        dlclose(resident);
    else
        close(library->descriptor);
}
