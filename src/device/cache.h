/* Looking up and storing compiled images. A cache that cannot be used only misses. */
#ifndef HST_DEVICE_CACHE_H
#define HST_DEVICE_CACHE_H

#include "base/hash.h"
#include "base/text.h"

hst_digest hst_cache_key(const char *compiler, const char *source, const char *options);

/* True if there is an intact entry, whose image the caller then frees. */
bool hst_cache_load(const hst_digest *key, hst_bytes *image);

void hst_cache_store(const hst_digest *key, const hst_bytes *image);

#endif
