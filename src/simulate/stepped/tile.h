/* What the CPU's driver hands to a model: a few steps of a few vectors of paths. */
#ifndef HST_SIMULATE_STEPPED_TILE_H
#define HST_SIMULATE_STEPPED_TILE_H

#include "numeric/cpu/elementary.h"
#include "simulate/stepped/cpu.h"
#include "simulate/stepped/portable/step.h"

/* The last three arrays hold one step's vectors, then the next step's. */
typedef struct step_group {
    draws path;
    lanes *state;
    lanes *parameters;
    lanes *normals;
    lanes *noise;
    lanes *out;
} step_group;

/* Where a group's paths are. Lanes past the batch repeat its last path, and are not written. */
typedef struct group_rows {
    int count;
    real *out[LANES];
    const real *noise[LANES];
    lanes driving[HST_MAX_NORMALS];
} group_rows;

enum { SCAN_START = -1, SCAN_MEMBERS = 8 };

/* A pass of a scan (portable/scan.h). The one after the last level's only sets the members, and
 * SCAN_START only numbers and reads them. */
typedef struct tile_scan {
    int pass;
    int firsts[SCAN_MEMBERS + 1]; /* each level's first member */
    uint64_t keeps;
    lanes values[HST_STEP_GROUPS][SCAN_MEMBERS];
    lanes slopes[HST_STEP_GROUPS][SCAN_MEMBERS];
} tile_scan;

typedef struct step_tile {
    const hst_step_work *work;
    step_input input;
    hst_step_shape shape;
    int first; /* the steps already taken, with the burn-in */
    int count; /* 0 for the start */
    int group_count;
    tile_scan *scan; /* a pass to take in place of the steps, or NULL */
    step_group groups[HST_STEP_GROUPS];
} step_tile;

INLINE step_input tile_input(const step_tile *tile, const step_group *group, int64_t step)
{
    step_input in = tile->input;
    uint32_t index = tile->count ? (uint32_t)(tile->first + step) : START_INDEX;
    in.index += tile->first + (int)step;
    in.inner_count = tile->shape.inner;
    in.inner = group->parameters + (tile->shape.parameters - tile->shape.inner);
    in.normal = group->normals + step * tile->shape.normals;
    in.noise = group->noise + step * tile->shape.embedded;
    in.random = draws_at(&group->path, PURPOSE_SAMPLER, vsplat_word(index));
    return in;
}

#endif
