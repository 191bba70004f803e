#include "io/gzip.h"

#ifdef HURSTLE_HAS_ZLIB

#include "base/descriptor.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { WITH_GZIP_HEADER = 16, MAX_REQUEST = 1 << 30 };

struct gzip {
    z_stream zlib;
    bool is_between_members;
    bool has_read_all;
    unsigned char packed[1 << 16];
};

hst_status gzip_open(const input *in, gzip **stream, hst_error *error)
{
    gzip *fresh = *stream = hst_zeroed(1, sizeof *fresh, "unpacking", error);
    if (!fresh)
        return HST_OUT_OF_MEMORY;
    memcpy(fresh->packed, in->head, in->head_size);
    fresh->zlib.next_in = fresh->packed;
    fresh->zlib.avail_in = (uInt)in->head_size;
    if (inflateInit2(&fresh->zlib, MAX_WBITS + WITH_GZIP_HEADER) != Z_OK)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for unpacking %s", in->name);
    return HST_OK;
}

static hst_status refill(const input *in, gzip *stream, hst_error *error)
{
    if (stream->zlib.avail_in > 0 || stream->has_read_all)
        return HST_OK;
    size_t count = 0;
    int fault = hst_descriptor_read(in->descriptor, HST_SEQUENTIAL, stream->packed,
                                    sizeof stream->packed, &count);
    if (fault)
        return HST_FAIL(error, HST_IO_ERROR, "cannot read %s: %s", in->name, strerror(fault));
    stream->has_read_all = count < sizeof stream->packed;
    stream->zlib.next_in = stream->packed;
    stream->zlib.avail_in = (uInt)count;
    return HST_OK;
}

hst_status gzip_read(const input *in, void *bytes, size_t size, size_t *count, hst_error *error)
{
    gzip *stream = in->packed;
    z_stream *zlib = &stream->zlib;
    for (*count = 0; *count < size;) {
        HST_TRY(refill(in, stream, error));
        if (stream->is_between_members && zlib->avail_in == 0)
            break;
        if (stream->is_between_members)
            inflateReset(zlib);
        zlib->next_out = (Bytef *)bytes + *count;
        zlib->avail_out = (uInt)hst_min((int64_t)(size - *count), MAX_REQUEST);
        int result = inflate(zlib, Z_NO_FLUSH);
        *count = (size_t)(zlib->next_out - (Bytef *)bytes);
        stream->is_between_members = result == Z_STREAM_END;
        if (result == Z_MEM_ERROR)
            return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for unpacking %s", in->name);
        if (result != Z_OK && result != Z_STREAM_END)
            return HST_FAIL(error, HST_INVALID, "%s is a damaged gzip file: %s", in->name,
                            result == Z_BUF_ERROR || !zlib->msg ? "it is cut off" : zlib->msg);
    }
    return HST_OK;
}

void gzip_close(gzip *stream)
{
    if (stream)
        inflateEnd(&stream->zlib);
    free(stream);
}

#else

static hst_status refuse(const input *in, hst_error *error)
{
    return HST_FAIL(error, HST_INVALID,
                    "%s is compressed with gzip, and this hurstle was built without zlib; pipe it "
                    "through zcat, or install zlib1g-dev and build again",
                    in->name);
}

hst_status gzip_open(const input *in, gzip **stream, hst_error *error)
{
    *stream = NULL;
    return refuse(in, error);
}

hst_status gzip_read(const input *in, void *bytes, size_t size, size_t *count, hst_error *error)
{
    (void)bytes;
    (void)size;
    *count = 0;
    return refuse(in, error);
}

void gzip_close(gzip *stream)
{
    (void)stream;
}

#endif
