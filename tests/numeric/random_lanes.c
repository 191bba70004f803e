#include "random_probe.h"

#include "numeric/cpu/normal.h"
#include "numeric/portable/philox.h"

void THIS_VARIANT(random_probe)(const draw *in, int lane, uint32_t bits[4], void *normals)
{
    lane %= LANES;
    words first = lane_indices();
    words second = lane_indices();
    first[lane] = in->counter[0];
    second[lane] = in->counter[1];
    uint64_t path = in->counter[2] | (uint64_t)in->counter[3] << 32;
    philox_block block = philox(philox_counter(in->counter[0], second, path),
                                in->key[0] | (uint64_t)in->key[1] << 32);
    for (int i = 0; i < 4; i++)
        bits[i] = (uint32_t)block.word[i][lane];
    vcomplex pair = normal_from_polar(normal_radius(first), second);
    ((real *)normals)[0] = pair.re[lane];
    ((real *)normals)[1] = pair.im[lane];
}
