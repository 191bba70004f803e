/* Whole reads and writes on file descriptors, and scratch files. The calls that give an int give 0
 * or an errno value. */
#ifndef HURSTLE_CLI_IO_DESCRIPTOR_H
#define HURSTLE_CLI_IO_DESCRIPTOR_H

#include <hurstle.h>

/* In place of an offset: wherever the descriptor stands, as a pipe needs. */
enum { IN_TURN = -1 };

/* `*count` is less than `size` only at the end of the file. */
int descriptor_read(int descriptor, int64_t offset, void *bytes, size_t size, size_t *count);
int descriptor_write(int descriptor, int64_t offset, const void *bytes, size_t size);
/* Copies all that is left of `from`. */
int descriptor_copy(int to, int from, int64_t *count);

/* $TMPDIR, or else a folder that is usually on a disk rather than in memory. */
const char *scratch_folder(void);
/* A file in that folder with no name, which goes when it is closed. */
int scratch_open(int *descriptor);

#endif
