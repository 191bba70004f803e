/* The output's row for each path that a mix's members make, and each one's seed and first path. */
#include "simulate/mix/block.clh"

KERNEL(THREADS, 1)
void mix_places(hst_mix_launch given, hst_mix_rows rows, GLOBAL const uint64_t *offsets,
                GLOBAL const uint64_t *RESTRICT ends, GLOBAL uint64_t *RESTRICT starts,
                GLOBAL int *RESTRICT places)
{
    STATIC_SHARED int chosen[MIX_BLOCK_DRAWS];
    STATIC_SHARED uint64_t own_first[MIX_MAX_MEMBERS];
    hst_mix_launch launch = launch_moved(given, offsets);
    uint64_t sharing = (uint64_t)launch.paths_per_draw;
    uint64_t block = launch.first_draw / MIX_BLOCK_DRAWS;
    int first = (int)(launch.first_draw % MIX_BLOCK_DRAWS);
    choose_members(&launch, ends, block, chosen);
    for (int member = THREAD; member < launch.members; member += THREADS) {
        own_first[member] =
            own_draw(ends, member, block, count_before(chosen, first, member)) * sharing +
            (chosen[first] == member ? launch.skipped : 0);
        if (BLOCK == 0) {
            starts[2 * member] = member_seed(launch.seed, member);
            starts[2 * member + 1] = own_first[member];
        }
    }
    BARRIER();
    int64_t later = BLOCK / launch.slices;
    choose_members(&launch, ends, block + later, chosen);
    int64_t last = last_draw_of(&launch);
    for (int position = THREAD; position < MIX_BLOCK_DRAWS; position += THREADS) {
        int member = chosen[position];
        int64_t index = later * MIX_BLOCK_DRAWS + position - first;
        uint64_t draw =
            own_draw(ends, member, block + later, count_before(chosen, position, member));
        if (index >= 0 && index <= last)
            place_draw(&launch, index, (int64_t)(draw * sharing - own_first[member]),
                       rows.first[member + 1] - rows.first[member], BLOCK % launch.slices,
                       places + rows.first[member]);
    }
}
