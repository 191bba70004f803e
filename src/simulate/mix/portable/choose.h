/* Which model of a mix each draw takes. docs/randomness.md specifies it, and seeds depend on it.
 *
 * A block of draws is a systematic sample, shuffled: its points lie evenly on [0, 2^32) from a
 * random start, and a model takes those in its interval. So each draw has exactly the weights as
 * its chances, and each block has every model's share to within one. A model numbers its draws in
 * their order, with a fixed room for each block. Those of any batch are then one range, which the
 * model's own driver makes, and it has at most one unused number a block.
 *
 * The includer defines FIRST_WORD, which gives one lane of `words`. */
#ifndef HST_SIMULATE_MIX_PORTABLE_CHOOSE_H
#define HST_SIMULATE_MIX_PORTABLE_CHOOSE_H

#include "numeric/portable/philox.h"
#include "simulate/mix/portable/launch.h"
#include "simulate/parameters/portable/range.h"

#define PURPOSE_MIX_ORDER 0x06000000U
#define PURPOSE_MIX_SEED 0x07000000U
#define SHUFFLE_ROUNDS 6

typedef struct mix_order {
    uint64_t tables[SHUFFLE_ROUNDS]; /* each has 16 entries of 4 bits */
    uint32_t start;
} mix_order;

INLINE philox_block mix_call(uint32_t purpose, uint32_t index, uint64_t path, uint64_t seed)
{
    return philox(philox_counter(purpose, vsplat_word(index), path), seed);
}

INLINE uint64_t joined_words(words low, words high)
{
    return (uint64_t)FIRST_WORD(high) << 32 | FIRST_WORD(low);
}

INLINE uint64_t member_seed(uint64_t seed, int member)
{
    philox_block bits = mix_call(PURPOSE_MIX_SEED, (uint32_t)member, 0, seed);
    return joined_words(bits.word[0], bits.word[1]);
}

INLINE mix_order mix_order_of(uint64_t seed, uint64_t block)
{
    mix_order order;
    UNROLL
    for (uint32_t round = 0; round < SHUFFLE_ROUNDS; round += 2) {
        philox_block bits = mix_call(PURPOSE_MIX_ORDER, round / 2, block, seed);
        order.tables[round] = joined_words(bits.word[0], bits.word[1]);
        order.tables[round + 1] = joined_words(bits.word[2], bits.word[3]);
    }
    philox_block bits = mix_call(PURPOSE_MIX_ORDER, SHUFFLE_ROUNDS / 2, block, seed);
    order.start = FIRST_WORD(bits.word[0]) >> 8;
    return order;
}

/* A Feistel network shuffles the block. Member m's interval ends before ends[m]. */
INLINE int member_at(const mix_order *order, GLOBAL const uint64_t *ends, int members, int position)
{
    uint32_t left = (uint32_t)position >> 4;
    uint32_t right = (uint32_t)position & 15;
    UNROLL
    for (int round = 0; round < SHUFFLE_ROUNDS; round++) {
        uint32_t next = left ^ ((uint32_t)(order->tables[round] >> (4 * right)) & 15);
        left = right;
        right = next;
    }
    uint32_t point = left << 28 | right << 24 | order->start;
    int member = 0;
    for (int i = 0; i < members - 1; i++)
        member += ends[i] <= point;
    return member;
}

/* A member's own number for its draw that follows `rank` others in a block. */
INLINE uint64_t own_draw(GLOBAL const uint64_t *ends, int member, uint64_t block, int rank)
{
    return block * MIX_ROOM(ends, member) + (uint64_t)rank;
}

/* Counted from the launch's first. */
INLINE int64_t last_draw_of(const hst_mix_launch *launch)
{
    return (int64_t)(((uint64_t)launch->skipped + (uint64_t)launch->paths - 1) /
                     (uint64_t)launch->paths_per_draw);
}

/* Fills the places of every `slices`th path of the launch's draw `index`, from path `slice`.
 * The draw's first path is row `own_row` of its member's `rows`. */
INLINE void place_draw(const hst_mix_launch *launch, int64_t index, int64_t own_row, int64_t rows,
                       int slice, GLOBAL int *places)
{
    int64_t row = index * launch->paths_per_draw - launch->skipped;
    int64_t end =
        row < launch->paths - launch->paths_per_draw ? row + launch->paths_per_draw : launch->paths;
    for (int64_t at = (row < 0 ? 0 : row) + slice; at < end; at += launch->slices)
        if ((uint64_t)(own_row - row + at) < (uint64_t)rows)
            places[own_row - row + at] = (int)at;
}

/* Writes the labels of the launch's draw `index`, which is `draw` of its member. */
INLINE void label_draw(const hst_mix_launch *launch, int64_t index, int member, uint64_t draw,
                       GLOBAL const hst_mix_label *labels, GLOBAL const real *numbers,
                       GLOBAL real *out)
{
    uint64_t seed = member_seed(launch->seed, member);
    labels += (int64_t)member * launch->labels;
    out += launch->out_offset + index * launch->draw_stride;
    for (int i = 0; i < launch->labels; i++) {
        hst_mix_label label = labels[i];
        uint32_t bits = 0;
        if (label.count > 1)
            bits = FIRST_WORD(mix_call(PURPOSE_PARAMETER, label.name_hash, draw, seed).word[0]);
        GLOBAL const real *own = numbers + label.first;
        out[i] = label.law == LAW_CHOICE ? own[choice_index((uint32_t)label.count, bits)]
                                         : drawn_value(label.law, own[0], own[1], own[2], bits);
    }
}

#endif
