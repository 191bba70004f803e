/* Working along time, for a model whose state is affine in its past (Blelloch, "Prefix sums and
 * their applications", 1990).
 *
 * A path is cut into runs of steps, which are taken side by side. The model's MODEL_SCAN lists each
 * member of its state that moves, with a level. A step multiplies a member by a slope that depends
 * only on the noise and the time, and adds what may depend in any way on members of lower levels.
 *
 * There is a pass over the runs for each level. It starts that level's members from 0, which gives
 * each run's affine map, and the maps are applied in order to find where each run starts. A last
 * pass takes the steps from there. The compiler drops from a pass whatever it does not use. */
#ifndef HST_SIMULATE_STEPPED_PORTABLE_SCAN_H
#define HST_SIMULATE_STEPPED_PORTABLE_SCAN_H

#include "numeric/portable/long_sum.h"

/* 1 in a GPU's scanner, where a state is set anew after a few steps. */
#ifndef SCANNED
#define SCANNED 0
#endif

/* x -> keep x + slope x + offset. Where `keep` is 1, a slope near 0 keeps its digits. Where it is
 * 0, so does a state that falls by many powers of ten. */
typedef struct affine_map {
    lanes slope, offset;
} affine_map;

INLINE affine_map affine_identity(real keep)
{
    affine_map identity = {vsplat(1 - keep), vsplat(0)};
    return identity;
}

INLINE lanes affine_apply(real keep, affine_map map, lanes x)
{
    return vfma(vsplat(keep), x, vfma(map.slope, x, map.offset));
}

INLINE affine_map affine_then(real keep, affine_map first, affine_map second)
{
    affine_map of_slope = {second.slope, keep * second.slope};
    affine_map both = {affine_apply(keep, of_slope, first.slope),
                       affine_apply(keep, second, first.offset)};
    return both;
}

/* Applies a map with Kahan's summation, so that any number of them lose nothing. */
INLINE long_sum affine_advance(real keep, affine_map map, long_sum x)
{
    lanes kept = keep * x.high;
    lanes change = vfma(map.slope, x.high, map.offset) + x.low;
    long_sum next = {kept + change, vsplat(0)};
    next.low = change - (next.high - kept);
    return next;
}

/* What a visit does to the members of its level. */
#define SCAN_READ 0
#define SCAN_WRITE 1
#define SCAN_RESET 2   /* the members to 0, and their slopes to the identity's */
#define SCAN_COMPOSE 3 /* a step's slopes into those so far */

/* Members are numbered by level, and then as they are listed. */
typedef struct scan_visit {
    int action;
    int level;
    int next;       /* member's number */
    uint64_t keeps; /* has the bit of each member whose `keep` is 1 */
    lanes memory;   /* see scan_forgets */
    lanes *values;
    lanes *slopes;
    bool slopes_vary; /* a model must set it if any changes from step to step */
} scan_visit;

INLINE real scan_keep(uint64_t keeps, int member)
{
    return (real)(int)(keeps >> member & 1);
}

INLINE void scan_member(scan_visit *scan, int level, lanes *member, int keep, lanes slope)
{
    if (level != scan->level)
        return;
    int i = scan->next++;
    scan->keeps |= (uint64_t)keep << i;
    if (scan->action == SCAN_READ) {
        scan->values[i] = *member;
    } else if (scan->action == SCAN_WRITE) {
        *member = scan->values[i];
    } else if (scan->action == SCAN_RESET) {
        *member = vsplat(0);
        scan->slopes[i] = affine_identity((real)keep).slope;
    } else {
        lanes before = scan->slopes[i];
        scan->slopes[i] = keep ? vfma(slope, before, slope) + before : slope * before;
    }
}

/* The rest is for models. A step adds to the member. */
INLINE void scan_sum(scan_visit *scan, int level, lanes *member)
{
    scan_member(scan, level, member, 1, vsplat(0));
}

/* It also takes off the share `pull`. */
INLINE void scan_reverting(scan_visit *scan, int level, lanes *member, lanes pull)
{
    scan_member(scan, level, member, 1, -pull);
}

/* It multiplies it by `gain`, which is 0 if it replaces it. */
INLINE void scan_scaled(scan_visit *scan, int level, lanes *member, lanes gain)
{
    scan_member(scan, level, member, 0, gain);
}

/* A long sum as a member. */
INLINE lanes *scan_long(const scan_visit *scan, long_sum *sum)
{
    if (scan->action != SCAN_READ)
        sum->low = vsplat(0);
    return &sum->high;
}

/* For a model with a burn-in: what is left of the whole state after a step, in the mean. Steps
 * whose effect on the first value is under rounding are then left out. */
INLINE void scan_forgets(scan_visit *scan, lanes memory)
{
    scan->memory = vabs(memory);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name */
#define MODEL_SCAN(model)                                               \
    INLINE void model##_scan(MAY_BE_UNUSED model##_state *s,            \
                             MAY_BE_UNUSED const model##_parameters *p, \
                             MAY_BE_UNUSED const step_input *in, MAY_BE_UNUSED scan_visit *scan)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
