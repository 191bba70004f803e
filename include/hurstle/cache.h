/* The disk cache of compiled modules: $HURSTLE_CACHE, else $XDG_CACHE_HOME/hurstle, else
 * ~/.cache/hurstle. Both calls are blocking, and safe beside other threads and processes. */
#ifndef HURSTLE_CACHE_H
#define HURSTLE_CACHE_H

#include <hurstle/status.h>

HST_BEGIN_DECLS

typedef struct hst_cache_info {
    size_t size; /* set to sizeof(hst_cache_info) before the call */
    int64_t entries;
    int64_t bytes;     /* of disk that the entries take, in whole blocks */
    int64_t cap_bytes; /* $HURSTLE_CACHE_BYTES, else 256 MiB */
    char path[4096];
} hst_cache_info;

/* Says where the cache is and how much it holds. One that does not exist yet is empty.
 * info: gets the figures.
 * Returns an error that says why, if the cache cannot be used. Compiling goes on without it. */
HST_API hst_status hst_cache_describe(hst_cache_info *info, hst_error *error);

/* Removes the cache's entries, and no other file.
 * Returns HST_IO_ERROR if the cache cannot be used, or an entry cannot be removed. */
HST_API hst_status hst_cache_clear(hst_error *error);

HST_END_DECLS

#endif
