/* Where results go. A file appears complete or not at all; a link is followed; a device, a FIFO and
 * standard output are written as they are. */
#ifndef HURSTLE_CLI_IO_OUTPUT_H
#define HURSTLE_CLI_IO_OUTPUT_H

#include "base/temp_file.h"

#include <hurstle.h>

typedef struct output {
    const char *name; /* for messages */
    bool is_terminal;
    int64_t position; /* just past the last write */
    /* A pipe takes bytes only in turn, so from the first that comes early they wait here. */
    int scratch;
    int64_t scratch_start;
    hst_temp_file file;
    struct output *next; /* of those whose temporary files have names */
} output;

/* NULL and "-" are standard output. `out` keeps `path` and must not move. Call output_close on
 * failure too. */
hst_status output_open(output *out, const char *path, hst_error *error);

/* Whether a file written to one path would take the place of the other, however each is spelt. */
bool output_replaces(const char *path, const char *other);

/* Fails at once if a file of `size` bytes cannot fit, rather than when the disk is full. */
hst_status output_expect(const output *out, int64_t size, hst_error *error);
/* The same, once, for a file that will have at least that size. It also takes the room. */
hst_status output_reserve(const output *out, int64_t size, hst_error *error);

/* Each byte is written once, in any order. */
hst_status output_write_at(output *out, int64_t offset, const void *bytes, size_t size,
                           hst_error *error);
hst_status output_write(output *out, const void *bytes, size_t size, hst_error *error);

hst_status output_commit(output *out, hst_error *error);
/* Discards a file that was not committed. It accepts a zeroed `out`. */
void output_close(output *out);

#endif
