/* SHA-256. */
#ifndef HST_BASE_HASH_H
#define HST_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

enum { HST_DIGEST_SIZE = 32, HST_DIGEST_TEXT_SIZE = 2 * HST_DIGEST_SIZE + 1 };

typedef struct hst_digest {
    unsigned char bytes[HST_DIGEST_SIZE];
} hst_digest;

typedef struct hst_hash {
    uint32_t state[8];
    uint64_t length;
    unsigned char block[64];
} hst_hash;

hst_hash hst_hash_start(void);
void hst_hash_add(hst_hash *hash, const void *data, size_t size);
hst_digest hst_hash_finish(hst_hash *hash);

/* In lower-case hexadecimal. */
void hst_digest_text(const hst_digest *digest, char text[HST_DIGEST_TEXT_SIZE]);

#endif
