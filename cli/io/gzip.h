/* Unpacks gzip as it is read. Several members in a row are one text, as they are to zcat. */
#ifndef HURSTLE_CLI_IO_GZIP_H
#define HURSTLE_CLI_IO_GZIP_H

#include "io/input.h"

/* Goes on from the descriptor's offset, which is just past the head. */
hst_status gzip_open(const input *in, gzip **stream, hst_error *error);
/* `*count` is less than `size` only at the end. */
hst_status gzip_read(const input *in, void *bytes, size_t size, size_t *count, hst_error *error);
void gzip_close(gzip *stream);

#endif
