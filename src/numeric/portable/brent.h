/* Brent's method for a minimum that has been bracketed: the vertex of the parabola through the
 * three lowest points while such steps keep shrinking, and otherwise a golden section.
 *
 * OpenCL has no pointers to functions, so the caller asks for each x and hands back its value. */
#ifndef HST_NUMERIC_PORTABLE_BRENT_H
#define HST_NUMERIC_PORTABLE_BRENT_H

#include "numeric/portable/team.h"

enum { BRENT_MAX_STEPS = 200 };
#define GOLDEN_PART 0.3819660112501051

typedef struct hst_minimum {
    double x; /* exactly an end of the range when the minimum is there */
    double value;
} hst_minimum;

typedef struct hst_brent {
    hst_minimum best[3]; /* the lowest first */
    double low;
    double high;
    double tolerance; /* of x */
    double earlier[2];
    int steps;
    /* While a grid is being tried, `best` is its lowest point, the one before and the one after. */
    int grid_points;
    int grid_tried;
    hst_minimum previous;
} hst_brent;

/* A NaN counts as higher than any value. */
TEAM_INLINE hst_minimum hst_point_of(double x, double value)
{
    hst_minimum point = {x, isnan(value) ? INFINITY : value};
    return point;
}

/* From three points in order, the lowest in the middle. At an end of the range two are the same. */
TEAM_INLINE hst_brent hst_brent_between(hst_minimum left, hst_minimum middle, hst_minimum right,
                                        double tolerance)
{
    bool left_is_lower = left.value < right.value;
    double width = right.x - left.x;
    hst_brent brent = {{middle, left_is_lower ? left : right, left_is_lower ? right : left},
                       left.x,
                       right.x,
                       tolerance,
                       {width, width},
                       0,
                       0,
                       0,
                       middle};
    return brent;
}

/* From the lowest of `points` that are spread evenly from one end to the other. */
TEAM_INLINE hst_brent hst_brent_on_grid(double lower, double upper, int points, double tolerance)
{
    hst_minimum start = hst_point_of(lower, NAN);
    hst_brent brent = hst_brent_between(start, start, hst_point_of(upper, NAN), tolerance);
    brent.grid_points = points;
    return brent;
}

/* From best[0] to the vertex. Not finite if the three points make no parabola. */
TEAM_INLINE double hst_step_to_vertex(const hst_minimum best[3])
{
    double near = best[1].x - best[0].x;
    double far = best[2].x - best[0].x;
    double near_slope = (best[1].value - best[0].value) / near;
    double far_slope = (best[2].value - best[0].value) / far;
    double bend = (far_slope - near_slope) / (far - near);
    return bend > 0 ? (near - near_slope / bend) / 2 : INFINITY;
}

/* Gives the next x to try, or false if best[0] is the answer. */
TEAM_INLINE bool hst_brent_ask(hst_brent *brent, double *next)
{
    if (brent->grid_points > 0) {
        double spacing = (brent->high - brent->low) / (brent->grid_points - 1);
        *next = brent->grid_tried < brent->grid_points - 1
                    ? brent->low + brent->grid_tried * spacing
                    : brent->high;
        return true;
    }
    double x = brent->best[0].x;
    double wide_side = brent->high - x > x - brent->low ? brent->high - x : brent->low - x;
    if (fabs(wide_side) <= 2 * brent->tolerance || brent->steps++ == BRENT_MAX_STEPS)
        return false;
    double step = hst_step_to_vertex(brent->best);
    bool trusted =
        fabs(step) < brent->earlier[1] / 2 && x + step > brent->low && x + step < brent->high;
    if (!trusted)
        step = GOLDEN_PART * wide_side;
    brent->earlier[1] = brent->earlier[0];
    brent->earlier[0] = fabs(trusted ? step : wide_side);
    *next = x + (fabs(step) < brent->tolerance ? copysign(brent->tolerance, wide_side) : step);
    return true;
}

TEAM_INLINE void tell_grid(hst_brent *brent, hst_minimum point)
{
    hst_minimum *best = brent->best;
    if (brent->grid_tried == 0 || point.value < best[0].value) {
        best[1] = brent->grid_tried == 0 ? point : brent->previous;
        best[0] = best[2] = point;
    } else if (brent->previous.x == best[0].x) {
        best[2] = point;
    }
    brent->previous = point;
    if (++brent->grid_tried == brent->grid_points)
        *brent = hst_brent_between(best[1], best[0], best[2], brent->tolerance);
}

TEAM_INLINE void hst_brent_tell(hst_brent *brent, hst_minimum point)
{
    hst_minimum *best = brent->best;
    if (brent->grid_points > 0) {
        tell_grid(brent, point);
        return;
    }
    bool improves = point.value < best[0].value;
    if (improves == (point.x > best[0].x))
        brent->low = improves ? best[0].x : point.x;
    else
        brent->high = improves ? best[0].x : point.x;
    TEAM_UNROLL
    for (int i = 0; i < 3; i++) {
        if (point.value < best[i].value || (i > 0 && best[i].x == best[i - 1].x)) {
            hst_minimum displaced = best[i];
            best[i] = point;
            point = displaced;
        }
    }
}

#endif
