/* Transposing a square of LANES vectors in registers: first inside each 16 bytes, where shuffles
 * are cheapest, then by swapping whole 16-byte and 32-byte parts. */
#ifndef HST_NUMERIC_CPU_TRANSPOSE_H
#define HST_NUMERIC_CPU_TRANSPOSE_H

#include "numeric/cpu/lanes.h"

#if defined(__clang__)
#define SHUFFLE(a, b, f) __builtin_shufflevector(a, b, EACH_LANE(f))
#else
#define SHUFFLE(a, b, f) __builtin_shuffle(a, b, (words){EACH_LANE(f)})
#endif

enum { PART = 128 / REAL_BITS };

#define ZIP_LOW(i) ((i) / PART * PART + (i) % PART / 2 + (i) % 2 * LANES)
#define ZIP_HIGH(i) (ZIP_LOW(i) + PART / 2)
#define SWAP_LOW(i, width) (((i) & (width) ? LANES + (i) - (width) : (i)) % (2 * LANES))
#define SWAP_HIGH(i, width) ((SWAP_LOW(i, width) + (width)) % (2 * LANES))
#define PARTS_LOW(i) SWAP_LOW(i, PART)
#define PARTS_HIGH(i) SWAP_HIGH(i, PART)
#define HALVES_LOW(i) SWAP_LOW(i, 2 * PART)
#define HALVES_HIGH(i) SWAP_HIGH(i, 2 * PART)

INLINE void transpose_parts(lanes *rows)
{
    UNROLL
    for (int round = 0; round < PART / 2; round++) {
        lanes zipped[PART];
        UNROLL
        for (int i = 0; i < PART; i += 2) {
            zipped[i] = SHUFFLE(rows[i / 2], rows[(i + PART) / 2], ZIP_LOW);
            zipped[i + 1] = SHUFFLE(rows[i / 2], rows[(i + PART) / 2], ZIP_HIGH);
        }
        UNROLL
        for (int i = 0; i < PART; i++)
            rows[i] = zipped[i];
    }
}

INLINE void transpose(lanes rows[LANES])
{
    UNROLL
    for (int i = 0; i < LANES; i += PART)
        transpose_parts(rows + i);
#if VECTOR_BYTES >= 32
    UNROLL
    for (int i = 0; i < LANES / 2; i++) {
        int first = i / PART * 2 * PART + i % PART;
        lanes kept = rows[first];
        rows[first] = SHUFFLE(kept, rows[first + PART], PARTS_LOW);
        rows[first + PART] = SHUFFLE(kept, rows[first + PART], PARTS_HIGH);
    }
#endif
#if VECTOR_BYTES == 64
    UNROLL
    for (int i = 0; i < LANES / 2; i++) {
        lanes kept = rows[i];
        rows[i] = SHUFFLE(kept, rows[i + LANES / 2], HALVES_LOW);
        rows[i + LANES / 2] = SHUFFLE(kept, rows[i + LANES / 2], HALVES_HIGH);
    }
#endif
}

#endif
