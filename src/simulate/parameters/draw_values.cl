/* The values of varying parameters for each path, and what becomes of paths with invalid ones. */
#include "numeric/gpu/prelude.clh"
#include "numeric/portable/philox.h"
#if defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define FUSED fma
#include "simulate/parameters/portable/bits.h"
#include "simulate/parameters/portable/draw_group.h"
#include "simulate/parameters/portable/range.h"

/* OpenCL's memory objects cannot be members of a struct. */
#define GROUP_PARAMETERS                                                                 \
    hst_draw_group group, GLOBAL const uint64_t *position, GLOBAL const real *array0,    \
        GLOBAL const real *array1, GLOBAL const real *array2, GLOBAL const real *array3, \
        GLOBAL const real *array4, GLOBAL const real *array5, GLOBAL const real *array6, \
        GLOBAL const real *array7
#define GROUP_ARRAYS                                                   \
    {                                                                  \
        array0, array1, array2, array3, array4, array5, array6, array7 \
    }

INLINE real element_of(GLOBAL const real *array, const hst_draw_label *label, uint64_t index)
{
    if (index >= label->count)
        return NAN;
    int64_t at = label->offset + (int64_t)index * label->stride;
#if defined(__CUDACC__) || defined(cl_khr_fp64)
    if (label->element_bits == 64)
        return (real)((GLOBAL const double *)array)[at];
#endif
    return ((GLOBAL const float *)array)[at];
}

/* Says whether the values are valid. */
INLINE bool draw_column(const hst_draw_group *group, GLOBAL const uint64_t *position,
                        GLOBAL const real *const *arrays, int64_t column, real *values)
{
    uint64_t seed = group->seed + (group->is_positioned ? position[0] : 0);
    uint64_t moved = group->is_positioned ? position[1] : 0;
    uint64_t draw = (group->first_path + moved + column * group->spacing) / group->paths_per_draw;
    uint64_t run_draw = (group->run_path + moved) / group->paths_per_draw;
    real sums[GROUP_LIMITS] = {0};
    bool is_valid = true;
    UNROLL
    for (int i = 0; i < GROUP_LABELS; i++) {
        const hst_draw_label *label = &group->labels[i];
        if (i >= group->label_count)
            continue;
        real low = real_of_bits(label->low);
        real high = real_of_bits(label->high);
        uint32_t bits =
            philox(philox_counter(PURPOSE_PARAMETER, label->name_hash, draw), seed).word[0];
        uint64_t element = label->law == LAW_CHOICE ? choice_index((uint32_t)label->count, bits)
                                                    : draw - (label->is_of_run ? run_draw : 0);
        values[i] = label->element_bits
                        ? element_of(arrays[i], label, element)
                        : drawn_value(label->law, low, high, real_of_bits(label->octaves), bits);
        is_valid &= values[i] >= low && values[i] <= high;
        UNROLL
        for (int j = 0; j < GROUP_LIMITS; j++)
            sums[j] = fma(real_of_bits(label->weights[j]), values[i], sums[j]);
    }
    UNROLL
    for (int j = 0; j < GROUP_LIMITS; j++)
        is_valid &= sums[j] <= real_of_bits(group->most[j]);
    return is_valid;
}

KERNEL(THREADS, 1)
void draw_values(GROUP_PARAMETERS, GLOBAL real *out, int64_t offset)
{
    GLOBAL const real *arrays[] = GROUP_ARRAYS;
    int64_t column = (int64_t)BLOCK * THREADS + THREAD;
    if (column >= group.columns)
        return;
    real values[GROUP_LABELS];
    bool is_valid = draw_column(&group, position, arrays, column, values);
    UNROLL
    for (int i = 0; i < GROUP_LABELS; i++)
        if (i < group.label_count)
            out[offset + i * group.columns + column] =
                is_valid ? values[i] : real_of_bits(group.labels[i].stand_in);
}

/* Sets every bit of a path, which is NaN in any real type. Sizes count 16-bit words. */
KERNEL(THREADS, 1)
void mark_invalid(GROUP_PARAMETERS, GLOBAL unsigned short *out, int64_t offset, int64_t path_stride,
                  int64_t component_stride, int64_t components, int64_t length)
{
    GLOBAL const real *arrays[] = GROUP_ARRAYS;
    int64_t path = (int64_t)BLOCK * THREADS + THREAD;
    real values[GROUP_LABELS];
    if (path >= group.columns || draw_column(&group, position, arrays, path, values))
        return;
    for (int64_t component = 0; component < components; component++)
        for (int64_t i = 0; i < length; i++)
            out[offset + path * path_stride + component * component_stride + i] = 0xFFFF;
}

/* An index of -1 stands for an offset that is not given. */
KERNEL(THREADS, 1)
void gather_position(GLOBAL const uint64_t *seed, int64_t seed_index, GLOBAL const uint64_t *path,
                     int64_t path_index, GLOBAL uint64_t *position)
{
    if (THREAD == 0) {
        position[0] = seed_index < 0 ? 0 : seed[seed_index];
        position[1] = path_index < 0 ? 0 : path[path_index];
    }
}
