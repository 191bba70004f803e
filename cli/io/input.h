/* A file or pipe that is being read. */
#ifndef HURSTLE_CLI_IO_INPUT_H
#define HURSTLE_CLI_IO_INPUT_H

#include "base/text.h"

enum { INPUT_HEAD_SIZE = 8 };

typedef struct gzip gzip;

typedef struct input {
    const char *name; /* for messages */
    int descriptor;
    int64_t origin;   /* the descriptor's offset of byte 0 */
    int64_t size;     /* -1 for a pipe */
    int64_t position; /* of the next byte to be read */
    /* The first bytes, which tell the format. Reading starts from them all the same. */
    unsigned char head[INPUT_HEAD_SIZE];
    size_t head_size;
    gzip *packed; /* NULL unless the bytes come through it, and then as from a pipe */
} input;

/* "-" is standard input, and gzip is unpacked. `in` keeps `path`. Call input_close on failure
 * too. */
hst_status input_open(input *in, const char *path, hst_error *error);
void input_close(input *in);

/* `*count` is less than `size` only at the end. */
hst_status input_read(input *in, void *bytes, size_t size, size_t *count, hst_error *error);

/* Reads all of a text of up to `limit` bytes, or as far as a zero byte, which a binary file soon
 * has. The caller frees `text`, which starts empty, on failure too. */
hst_status input_read_text(input *in, int64_t limit, hst_bytes *text, hst_error *error);

/* Moves what is left of a pipe into a scratch file, after which `size` is known and `position` may
 * be set to any byte that was still unread. It does nothing to a file. */
hst_status input_make_seekable(input *in, hst_error *error);

#endif
