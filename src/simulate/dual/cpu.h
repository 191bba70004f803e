/* What the CPU's dual driver shares with its vector code, and with the build's table of models. */
#ifndef HST_SIMULATE_DUAL_CPU_H
#define HST_SIMULATE_DUAL_CPU_H

#include "simulate/dual/dual.h"
#include "simulate/stepped/cpu.h"

/* Dual steps are compiled for no level above AVX2 (cmake/Duals.cmake). */
#if defined(__x86_64__)
#define HST_DUAL_VARIANTS(name) \
    name##_baseline_f64, name##_baseline_f32, name##_avx2_f64, name##_avx2_f32
#else
#define HST_DUAL_VARIANTS(name) HST_VARIANTS(name)
#endif

/* The steps each take a dual_tile (portable/tile.h). */
typedef struct hst_dual_model {
    const char *name;
    hst_model_steps *steps[4];
} hst_dual_model;

/* It ends in a row of zeros. */
extern const hst_dual_model hst_dual_models[];

struct hst_cpu_block;

typedef struct hst_dual_work {
    hst_step_work plain; /* whose `steps` are dual, and whose `out` is the sink's rows */
    void (*own_steps)(struct hst_cpu_block *block); /* instead, for a user's model */
    hst_dual_pass pass;
    int64_t column_stride;
    void *sums;
} hst_dual_work;

/* The dual numbers of scratch memory that each direction needs, and that they all share. */
static inline int64_t hst_dual_direction_size(const hst_step_shape *shape)
{
    return HST_STATE_VECTORS + shape->parameters + HST_MAX_NORMALS;
}

static inline int64_t hst_dual_tile_size(const hst_step_shape *shape)
{
    return (int64_t)HST_TILE_STEPS * (shape->normals + shape->embedded + 2 * shape->outputs);
}

/* Takes the paths from row `first`, as many as a vector holds. */
typedef void hst_dual_paths_function(const hst_dual_work *work, int64_t first, void *scratch);
hst_dual_paths_function HST_DUAL_VARIANTS(hst_dual_paths);

#endif
