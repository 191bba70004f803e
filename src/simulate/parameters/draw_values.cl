/* One parameter's value for each path. */
#include "numeric/gpu/prelude.clh"
#include "numeric/portable/philox.h"
#define FUSED fma
#include "simulate/parameters/portable/range.h"

KERNEL(THREADS, 1)
void draw_values(uint64_t seed, uint64_t first_path, uint64_t paths_per_draw, int64_t paths,
                 uint32_t name_hash, real low, real high, int is_array, GLOBAL const real *array,
                 GLOBAL real *out, int64_t offset)
{
    int64_t row = (int64_t)BLOCK * THREADS + THREAD;
    if (row >= paths)
        return;
    uint64_t draw = (first_path + row) / paths_per_draw;
    philox_block bits = philox(philox_counter(PURPOSE_PARAMETER, name_hash, draw), seed);
    out[offset + row] = is_array ? array[draw] : range_value(low, high, bits.word[0]);
}
