/* A step_tile as plain numbers, for steps that are compiled at run time. A vector is LANES reals.
 */
#ifndef HST_SIMULATE_OWN_PORTABLE_TILE_H
#define HST_SIMULATE_OWN_PORTABLE_TILE_H

typedef struct own_group {
    real *state;
    const real *parameters;
    const real *noise; /* standard normals, or fGn */
    real *out;
    uint64_t paths[LANES]; /* only if there is a record for faults */
} own_group;

typedef struct own_tile {
    int first;
    int count; /* 0 for the start */
    int outputs;
    int group_count;
    real dt;
    real root_dt;
    const own_group *groups;
    void *fault;
} own_tile;

#endif
