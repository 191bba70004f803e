#include "csv/decoder.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/utf8.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHARACTER_BYTES = 4 };

/* What the byte-order mark says, or else `otherwise`. NULL is UTF-8. */
static const char *marked_encoding(const input *in, const char *otherwise)
{
    static const struct {
        const char *mark;
        size_t size;
        const char *encoding;
    } marks[] = {{"\xef\xbb\xbf", 3, NULL},
                 {"\xff\xfe\0\0", 4, "UTF-32LE"},
                 {"\0\0\xfe\xff", 4, "UTF-32BE"},
                 {"\xff\xfe", 2, "UTF-16LE"},
                 {"\xfe\xff", 2, "UTF-16BE"}};
    for (size_t i = 0; i < HST_COUNT(marks); i++)
        if (in->head_size >= marks[i].size && memcmp(in->head, marks[i].mark, marks[i].size) == 0)
            return marks[i].encoding;
    return otherwise;
}

static hst_status start_converting(decoder *from, const char *encoding, hst_error *error)
{
    from->encoding = encoding;
    from->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)from->converter == -1 && errno == ENOMEM)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for reading %s as '%s'",
                        from->in->name, encoding);
    if ((intptr_t)from->converter == -1)
        return HST_FAIL(error, HST_INVALID,
                        "cannot read %s as '%s'; 'iconv -l' lists the names that --encoding takes",
                        from->in->name, encoding);
    from->converts = true;
    from->converted = hst_zeroed(DECODER_PIECE + 1, 1, "the text", error);
    return from->converted ? HST_OK : HST_OUT_OF_MEMORY;
}

hst_status decoder_open(decoder *from, input *in, const char *encoding, hst_error *error)
{
    encoding = marked_encoding(in, encoding);
    *from = (decoder){.in = in, .encoding = "UTF-8"};
    from->bytes = hst_zeroed(DECODER_PIECE + 1, 1, "the text", error);
    if (!from->bytes)
        return HST_OUT_OF_MEMORY;
    return encoding ? start_converting(from, encoding, error) : HST_OK;
}

void decoder_close(decoder *from)
{
    if (from->converts)
        iconv_close(from->converter);
    free(from->converted);
    free(from->bytes);
    *from = (decoder){0};
}

static hst_status refill(decoder *from, hst_error *error)
{
    size_t kept = from->size - from->used;
    memmove(from->bytes, from->bytes + from->used, kept);
    size_t count = 0;
    if (!from->has_read_all)
        HST_TRY(input_read(from->in, from->bytes + kept, DECODER_PIECE - kept, &count, error));
    from->used = 0;
    from->size = kept + count;
    from->has_read_all = from->size < DECODER_PIECE;
    from->bytes[from->size] = '\0';
    return HST_OK;
}

/* How many of the bytes are UTF-8. */
static size_t check_utf8(const decoder *from)
{
    size_t at = 0;
    while (at < from->size) {
        uint64_t word = UINT64_MAX;
        if (at + sizeof word <= from->size)
            memcpy(&word, from->bytes + at, sizeof word);
        int size = sizeof word;
        if (word & UINT64_C(0x8080808080808080) &&
            hst_utf8_decode(from->bytes + at, &size) == HST_NOT_UTF8)
            break;
        at += (size_t)size;
    }
    return at;
}

static size_t convert(decoder *from)
{
    char *bytes = from->bytes;
    size_t left = from->size;
    char *end = from->converted;
    size_t room = DECODER_PIECE;
    if (iconv(from->converter, &bytes, &left, &end, &room) == (size_t)-1)
        from->met_bad_bytes = errno == EILSEQ || (errno == EINVAL && from->has_read_all);
    from->used = from->size - left;
    *end = '\0';
    return DECODER_PIECE - room + from->met_bad_bytes;
}

hst_status decoder_next(decoder *from, const char **piece, size_t *size, hst_error *error)
{
    *piece = "";
    *size = 0;
    if (from->met_bad_bytes)
        return HST_OK;
    HST_TRY(refill(from, error));
    if (from->converts) {
        *size = convert(from);
        *piece = from->converted;
        return HST_OK;
    }
    from->used = check_utf8(from);
    from->met_bad_bytes = from->size - from->used >= (from->has_read_all ? 1 : MAX_CHARACTER_BYTES);
    if (from->met_bad_bytes)
        from->bytes[from->used] = '\0';
    *piece = from->bytes;
    *size = from->used + from->met_bad_bytes;
    return HST_OK;
}
