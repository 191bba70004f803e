/* One parameter's value for each path, a path a lane. */
#include "simulate/parameters/draw.h"

#include "numeric/cpu/lanes.h"
#include "numeric/portable/philox.h"

#if REAL_BITS == 32
#define FUSED fmaf
#else
#define FUSED fma
#endif
#include "simulate/parameters/portable/range.h"

void THIS_VARIANT(hst_draw_values)(const hst_draw_row *row, int64_t first, int64_t end)
{
    const hst_draws *draws = &row->draws;
    const real *array = row->array;
    real *out = row->out;
    real octaves = (real)hst_law_octaves(row->law, row->low, row->high);
    for (int64_t at = first; at < end; at += LANES) {
        uint64_t draw[LANES];
        philox_block bits = philox_counter(PURPOSE_PARAMETER, vsplat_word(row->name_hash), 0);
        for (int i = 0; i < LANES; i++) {
            draw[i] =
                (draws->first_path + (uint64_t)(at + i) * draws->spacing) / draws->paths_per_draw;
            bits.word[2][i] = (uint32_t)draw[i];
            bits.word[3][i] = (uint32_t)(draw[i] >> 32);
        }
        bits = philox(bits, draws->seed);
        for (int i = 0; i < LANES && at + i < end; i++) {
            uint32_t random = (uint32_t)bits.word[0][i];
            uint64_t element = row->law == LAW_CHOICE ? choice_index(row->choices, random)
                                                      : draw[i] - row->first_draw;
            out[at + i] =
                array ? array[element]
                      : drawn_value(row->law, (real)row->low, (real)row->high, octaves, random);
        }
    }
}
