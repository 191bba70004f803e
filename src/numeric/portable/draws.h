/* The random words of one step or event of a path, and the simplest laws made from them.
 *
 * A sampler takes a mask of the lanes that want a value, and only those move on in their stream.
 * So what a path draws never depends on its neighbours. The other lanes' results mean nothing. */
#ifndef HST_NUMERIC_PORTABLE_DRAWS_H
#define HST_NUMERIC_PORTABLE_DRAWS_H

#include "numeric/portable/philox.h"
#include "numeric/portable/special.h"

typedef struct draws {
    philox_block counter; /* the low 24 bits of word 0 count the calls */
    words mirror;         /* all ones on the second path of an antithetic pair */
    lanes sign;           /* -1 there, and 1 elsewhere */
    uint64_t seed;
} draws;

/* The same path's stream for another purpose and index. */
INLINE draws draws_at(const draws *path, uint32_t purpose, words index)
{
    draws stream = *path;
    stream.counter.word[0] = vsplat_word(purpose);
    stream.counter.word[1] = index;
    return stream;
}

ROUTINE philox_block draw_words(draws *random, mask wanted)
{
    philox_block bits = philox(random->counter, random->seed);
    random->counter.word[0] += one_where(wanted);
    return bits;
}

/* (a + 1/2) / 2^32, less 1 in the upper half, so that it keeps its digits at both ends. */
INLINE lanes centred_uniform_from(const draws *random, words a)
{
    return (vfrom_int32(a ^ random->mirror) + REAL(0.5)) * REAL(0x1p-32);
}

/* Strictly between 0 and 1. */
INLINE lanes uniform_from(const draws *random, words a)
{
    lanes u = centred_uniform_from(random, a);
    return vselect(u < 0, vmin(1 + u, vsplat(1 - EPSILON)), u);
}

/* -ln u, from 1.2e-10 to 22.9. */
ROUTINE lanes exponential_from(const draws *random, words a)
{
    lanes u = centred_uniform_from(random, a);
    lanes rounded = vselect(u < 0, 1 + u, u);
    return vselect(u < 0, (rounded - 1) - u, vsplat(0)) - vlog_finite(rounded);
}

/* Two independent standard normals. */
ROUTINE vcomplex normals_from(const draws *random, words a, words b)
{
    return normal_pair(a, b, random->sign);
}

INLINE lanes draw_uniform(draws *random, mask wanted)
{
    return uniform_from(random, draw_words(random, wanted).word[0]);
}

INLINE lanes draw_normal(draws *random, mask wanted)
{
    philox_block bits = draw_words(random, wanted);
    return normals_from(random, bits.word[0], bits.word[1]).re;
}

/* This call gives the normals of noise `index` for steps 4 `call` to 4 `call` + 3: a pair from
 * words 0 and 1, and a pair from words 2 and 3. */
INLINE philox_block step_normals_counter(const draws *path, int index, int call)
{
    uint32_t purpose = PURPOSE_STEP | PURPOSE_COMPONENT(index);
    return draws_at(path, purpose, vsplat_word((uint32_t)call)).counter;
}

#endif
