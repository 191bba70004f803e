/* Writing a file as the library writes its own, for a front end that stores other formats. */
#ifndef HURSTLE_FILE_H
#define HURSTLE_FILE_H

#include <hurstle/status.h>

HST_BEGIN_DECLS

/* Writes a file's contents to an open descriptor, which it must not close. `error` is not NULL. */
typedef hst_status hst_file_writer(void *context, int descriptor, hst_error *error);

/* Makes a file that appears complete or not at all, and is on the disk when this returns. Until
 * then it lies beside its place as `.hurstle-*-NAME.part`, which a killed process leaves behind.
 * Removing that, or its folder, stops the file from appearing.
 * replace: whether it may replace a file, whose permissions it then keeps.
 * Returns the writer's failure, or else HST_IO_ERROR with errno set: to EEXIST if the name is taken
 * and `replace` is false, and to ENOENT if the file or its folder was removed meanwhile. */
HST_API hst_status hst_file_create(const char *path, bool replace, hst_file_writer *writer,
                                   void *context, hst_error *error);

HST_END_DECLS

#endif
