/* Standardising a row: (x - mean) / deviation, with the divisor n, or zeros if it is constant.
 *
 * A team of TEAM lanes or threads shares the row. The includer defines team_has, team_load,
 * team_sum and team_max, and the TILE of values that a member adds plainly. The sums are of
 * distances from the first value, in units of the largest, so none cancels or overflows. */
#ifndef HST_SIMULATE_FINISH_PORTABLE_STANDARD_H
#define HST_SIMULATE_FINISH_PORTABLE_STANDARD_H

#include "numeric/portable/long_sum.h"

typedef struct standard {
    real origin;
    real mean; /* of half_distance */
    real scale;
    real gain;
} standard;

INLINE lanes half_distance(lanes value, real origin)
{
    return value / 2 - origin / 2;
}

INLINE lanes standard_score(standard row, lanes value)
{
    return (half_distance(value, row.origin) - row.mean) * row.scale * row.gain;
}

INLINE standard standard_of(GLOBAL const real *values, int length, SHARED real *cells)
{
    standard row = {values[0], 0, 1, 1};
    real share = 1 / (real)length;
    lanes reach = vsplat(TINY);
    long_sum total = long_sum_of(vsplat(0));
    for (int first = 0; first < length; first += TILE * TEAM) {
        lanes sum = vsplat(0);
        UNROLL
        for (int at = first; at < first + TILE * TEAM; at += TEAM) {
            lanes distance = half_distance(team_load(values, at, length, row.origin), row.origin);
            reach = vmax(reach, vabs(distance));
            sum = vfma(distance, vsplat(share), sum);
        }
        long_sum_add(&total, EVERY_LANE, sum);
    }
    row.mean = team_sum(total.high, cells);
    row.scale = 1 / team_max(reach, cells);
    total = long_sum_of(vsplat(0));
    for (int first = 0; first < length; first += TILE * TEAM) {
        lanes sum = vsplat(0);
        UNROLL
        for (int at = first; at < first + TILE * TEAM; at += TEAM) {
            lanes score = standard_score(row, team_load(values, at, length, row.origin));
            sum = vselect(team_has(at, length), vfma(score, score, sum), sum);
        }
        long_sum_add(&total, EVERY_LANE, sum);
    }
    real variance = team_sum(total.high, cells) * share;
    row.gain = variance > 0 ? 1 / first_lane(vsqrt(vsplat(variance))) : 0;
    return row;
}

#endif
