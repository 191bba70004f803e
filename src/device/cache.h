/* Looking up and storing compiled images. A cache that cannot be used only misses. */
#ifndef HST_DEVICE_CACHE_H
#define HST_DEVICE_CACHE_H

#include "base/hash.h"
#include "base/text.h"

hst_digest hst_cache_key(const char *compiler, const char *source, const char *options);

/* The key of compiled code. Its last bytes come from `compiler` and the rest from the others. */
hst_digest hst_cache_code_key(const char *target, const char *compiler, const char *source,
                              const char *options);

/* Changes such a key to that of the latest entry which differs only in its compiler. False if there
 * is none. */
bool hst_cache_find_any_compiler(hst_digest *key);

/* True if there is an intact entry, whose image the caller then frees. */
bool hst_cache_load(const hst_digest *key, hst_bytes *image);

void hst_cache_store(const hst_digest *key, const hst_bytes *image);

#endif
