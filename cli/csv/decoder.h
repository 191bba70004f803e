/* An input's text as UTF-8, a piece at a time. */
#ifndef HURSTLE_CLI_CSV_DECODER_H
#define HURSTLE_CLI_CSV_DECODER_H

#include "io/input.h"

#include <iconv.h>

enum { DECODER_PIECE = 1 << 18 };

typedef struct decoder {
    input *in;
    const char *encoding;
    bool converts;
    iconv_t converter;
    char *bytes; /* those from `used` up to `size` are not given out yet */
    size_t used;
    size_t size;
    char *converted;
    bool has_read_all;
    bool met_bad_bytes;
} decoder;

/* The text is as its byte-order mark says, or else in `encoding`, or else UTF-8. Call decoder_close
 * on failure too; it accepts a zeroed `from`. */
hst_status decoder_open(decoder *from, input *in, const char *encoding, hst_error *error);
void decoder_close(decoder *from);

/* The piece is valid until the next call, and empty at the end. Bytes that are not of the encoding
 * become one NUL, which ends the text, so that the caller can name their line. */
hst_status decoder_next(decoder *from, const char **piece, size_t *size, hst_error *error);

#endif
