/* Shared libraries opened at run time. Any thread may fork meanwhile. */
#ifndef HST_BASE_LIBRARY_H
#define HST_BASE_LIBRARY_H

#include "base/file.h"

typedef struct hst_library {
    void *handle;
} hst_library;

/* Opens a path, a soname where the system looks, or for NULL the program with what it has loaded.
 * HST_UNSUPPORTED has the system's reason. */
hst_status hst_library_open(const char *name, hst_library *library, hst_error *error);

/* Opens a shared object that is in memory, so no folder has to allow running code from it. It holds
 * no descriptor afterwards. */
hst_status hst_library_open_image(const void *image, size_t size, hst_library *library,
                                  hst_error *error);

/* Stores a function's address in the function pointer at `pointer`. */
hst_status hst_library_find(const hst_library *library, const char *name, void *pointer,
                            hst_error *error);

/* The file that the library came from. */
bool hst_library_path(const hst_library *library, char path[HST_PATH_SIZE]);

/* The first file that a wildcard pattern matches, starting from the running program's folder. */
bool hst_library_beside_program(const char *pattern, char path[HST_PATH_SIZE]);

void hst_library_close(hst_library *library);

/* A row of a table of functions: where in a struct of function pointers `name` goes. */
typedef struct hst_import {
    const char *name;
    size_t offset;
} hst_import;

hst_status hst_library_import(const hst_library *library, const hst_import *imports, size_t count,
                              void *functions, hst_error *error);

#endif
