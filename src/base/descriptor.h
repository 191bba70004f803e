/* Reads and writes on file descriptors that go on until they are complete. Each gives 0 or an errno
 * value. */
#ifndef HST_BASE_DESCRIPTOR_H
#define HST_BASE_DESCRIPTOR_H

#include <hurstle.h>

/* In place of an offset: wherever the descriptor stands, as a pipe needs. */
enum { HST_SEQUENTIAL = -1 };

/* `*count` is less than `size` only at the end of the file. */
int hst_descriptor_read(int descriptor, int64_t offset, void *bytes, size_t size, size_t *count);
int hst_descriptor_write(int descriptor, int64_t offset, const void *bytes, size_t size);

/* Copies all that is left of `from`. */
int hst_descriptor_copy(int to, int from, int64_t *count);

#endif
