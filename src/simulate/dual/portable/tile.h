/* What the CPU's driver hands to a model's dual steps: a few steps of a vector of paths, in one
 * direction. A dual number is a vector of values and then one of tangents. */
#ifndef HST_SIMULATE_DUAL_PORTABLE_TILE_H
#define HST_SIMULATE_DUAL_PORTABLE_TILE_H

#include "numeric/cpu/elementary.h"
#include "numeric/portable/draws.h"
#include "simulate/stepped/portable/launch.h"

/* The most dual numbers in a state. */
enum { DUAL_STATE_SIZE = 512 };

/* The last three arrays hold one step's dual numbers, then the next step's. */
typedef struct dual_tile {
    const hst_step_launch *launch;
    const real *reals;
    int outputs, normal_count, embedded, order, compensated;
    int first; /* the steps already taken, with the burn-in */
    int count; /* 0 for the start */
    const draws *path;
    real *state;
    const real *parameters;
    const real *normals;
    const real *noise;
    real *out;
} dual_tile;

#endif
