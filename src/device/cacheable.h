/* Which compilations may go through the disk cache. */
#ifndef HST_DEVICE_CACHEABLE_H
#define HST_DEVICE_CACHEABLE_H

#include <stdbool.h>

/* Whether the source and the options, with the compiler and its own headers, decide the code. It is
 * conservative: false for anything that may name a file of the user's, or the host's processor. */
bool hst_is_self_contained(const char *source, const char *options);

#endif
