/* The labels of a mix's draws. */
#include "simulate/mix/block.clh"

KERNEL(THREADS, 1)
void mix_labels(hst_mix_launch given, GLOBAL const uint64_t *offsets,
                GLOBAL const uint64_t *RESTRICT ends, GLOBAL const hst_mix_label *RESTRICT labels,
                GLOBAL const real *RESTRICT numbers, GLOBAL real *RESTRICT out)
{
    STATIC_SHARED int chosen[MIX_BLOCK_DRAWS];
    hst_mix_launch launch = launch_moved(given, offsets);
    uint64_t block = launch.first_draw / MIX_BLOCK_DRAWS + BLOCK;
    int first = (int)(launch.first_draw % MIX_BLOCK_DRAWS);
    choose_members(&launch, ends, block, chosen);
    for (int position = THREAD; position < MIX_BLOCK_DRAWS; position += THREADS) {
        int member = chosen[position];
        int64_t index = (int64_t)BLOCK * MIX_BLOCK_DRAWS + position - first;
        uint64_t draw = own_draw(ends, member, block, count_before(chosen, position, member));
        if (index >= 0 && index < launch.paths)
            label_draw(&launch, index, member, draw, labels, numbers, out);
    }
}
