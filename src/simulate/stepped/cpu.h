/* What the CPU's stepped driver shares with its vector code. */
#ifndef HST_SIMULATE_STEPPED_CPU_H
#define HST_SIMULATE_STEPPED_CPU_H

#include "simulate/stepped/stepped.h"

enum {
    /* Vectors of paths that are stepped in turn, so that one's latency hides behind the next's. */
    HST_STEP_GROUPS = 4,
    HST_TILE_STEPS = 32,
    HST_STATE_VECTORS = 512,
};

typedef struct hst_step_work {
    hst_step_launch launch;
    hst_step_shape shape;
    hst_variant variant;
    hst_model_steps *steps;
    const void *reals;
    hst_step_indices indices;
    const void *drawn;
    const void *noise;
    void *out;
    const struct hst_own *own;
    void *fault;
} hst_step_work;

hst_step_work hst_step_work_of(const hst_stepped *self, const hst_step_batch *batch);

/* The vectors of scratch memory that one group needs. */
static inline int64_t hst_step_group_vectors(const hst_step_shape *shape)
{
    return HST_STATE_VECTORS + shape->parameters +
           (int64_t)HST_TILE_STEPS * (shape->normals + shape->embedded + shape->outputs);
}

/* Makes the paths from row `first`, as many as the groups hold, or one if it is scanned. */
typedef void hst_step_paths_function(const hst_step_work *work, int64_t first, void *scratch);
HST_DECLARE_VARIANTS(hst_step_paths_function, hst_step_paths);

#endif
