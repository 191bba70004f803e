/* A mix's choices on the host, a block of draws at a time. */
#include "simulate/mix/work.h"

#include "numeric/cpu/elementary.h"

#if REAL_BITS == 32
#define FUSED fmaf
#else
#define FUSED fma
#endif
#define FIRST_WORD(value) ((uint32_t)(value)[0])
#include "simulate/mix/portable/choose.h"

/* Each member's own number for its first path from the `skipped`th of `draw`. */
static void own_paths_at(const hst_mix_launch *launch, const uint64_t *ends, uint64_t draw,
                         int64_t skipped, uint64_t *paths)
{
    int ranks[MIX_MAX_MEMBERS] = {0};
    uint64_t block = draw / MIX_BLOCK_DRAWS;
    int position = (int)(draw % MIX_BLOCK_DRAWS);
    mix_order order = mix_order_of(launch->seed, block);
    for (int i = 0; i < position; i++)
        ranks[member_at(&order, ends, launch->members, i)]++;
    for (int member = 0; member < launch->members; member++)
        paths[member] =
            own_draw(ends, member, block, ranks[member]) * (uint64_t)launch->paths_per_draw;
    paths[member_at(&order, ends, launch->members, position)] += (uint64_t)skipped;
}

void THIS_VARIANT(hst_mix_find_ranges)(const hst_mix_launch *launch, const uint64_t *ends,
                                       hst_mix_ranges *ranges)
{
    uint64_t after[MIX_MAX_MEMBERS];
    uint64_t sharing = (uint64_t)launch->paths_per_draw;
    uint64_t last = (uint64_t)launch->skipped + (uint64_t)launch->paths - 1;
    own_paths_at(launch, ends, launch->first_draw, launch->skipped, ranges->first_path);
    own_paths_at(launch, ends, launch->first_draw + last / sharing, (int64_t)(last % sharing) + 1,
                 after);
    ranges->rows.first[0] = 0;
    for (int member = 0; member < launch->members; member++) {
        ranges->seed[member] = member_seed(launch->seed, member);
        ranges->rows.first[member + 1] =
            ranges->rows.first[member] + (int)(after[member] - ranges->first_path[member]);
    }
}

void THIS_VARIANT(hst_mix_block)(const hst_mix_work *work, int64_t later)
{
    const hst_mix_launch *launch = &work->launch;
    const int *rows = work->ranges.rows.first;
    int ranks[MIX_MAX_MEMBERS] = {0};
    uint64_t block = launch->first_draw / MIX_BLOCK_DRAWS + (uint64_t)later;
    int64_t index = later * MIX_BLOCK_DRAWS - (int64_t)(launch->first_draw % MIX_BLOCK_DRAWS);
    int64_t last = work->labels ? launch->paths - 1 : last_draw_of(launch);
    mix_order order = mix_order_of(launch->seed, block);
    for (int position = 0; position < MIX_BLOCK_DRAWS && index <= last; position++, index++) {
        int member = member_at(&order, work->ends, launch->members, position);
        uint64_t draw = own_draw(work->ends, member, block, ranks[member]++);
        uint64_t row = draw * (uint64_t)launch->paths_per_draw - work->ranges.first_path[member];
        if (index >= 0 && work->labels)
            label_draw(launch, index, member, draw, work->labels, work->numbers, work->out);
        else if (index >= 0)
            place_draw(launch, index, (int64_t)row, rows[member + 1] - rows[member], 0,
                       (int *)work->out + rows[member]);
    }
}
