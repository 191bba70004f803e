/* A minimum is bracketed, then found by Brent's method: the vertex of the parabola through the
 * three lowest points while such steps keep shrinking, and otherwise a golden section. */
#include "numeric/minimise.h"

#include <math.h>
#include <stdbool.h>

enum { MAX_STEPS = 200 };
#define GOLDEN_PART 0.3819660112501051

/* Ordered by x, with the lowest in the middle. At an end of the range two are the same point. */
typedef struct bracket {
    hst_minimum left;
    hst_minimum middle;
    hst_minimum right;
} bracket;

static hst_minimum probe(const hst_search *search, double x)
{
    x = fmin(fmax(x, search->lower), search->upper);
    double value = search->function(search->context, x);
    return (hst_minimum){x, isnan(value) ? INFINITY : value};
}

/* From best[0] to the vertex. Not finite if the three points make no parabola. */
static double step_to_vertex(const hst_minimum best[3])
{
    double near = best[1].x - best[0].x;
    double far = best[2].x - best[0].x;
    double near_slope = (best[1].value - best[0].value) / near;
    double far_slope = (best[2].value - best[0].value) / far;
    double bend = (far_slope - near_slope) / (far - near);
    return bend > 0 ? (near - near_slope / bend) / 2 : INFINITY;
}

static void rank(hst_minimum best[3], hst_minimum point)
{
    for (int i = 0; i < 3; i++) {
        if (point.value < best[i].value || (i > 0 && best[i].x == best[i - 1].x)) {
            hst_minimum displaced = best[i];
            best[i] = point;
            point = displaced;
        }
    }
}

static hst_minimum narrow(const hst_search *search, bracket around)
{
    bool left_is_lower = around.left.value < around.right.value;
    hst_minimum best[3] = {around.middle, left_is_lower ? around.left : around.right,
                           left_is_lower ? around.right : around.left};
    double low = around.left.x;
    double high = around.right.x;
    double earlier[2] = {high - low, high - low};
    for (int i = 0; i < MAX_STEPS; i++) {
        double x = best[0].x;
        double wide_side = high - x > x - low ? high - x : low - x;
        if (fabs(wide_side) <= 2 * search->tolerance)
            break;
        double step = step_to_vertex(best);
        bool trusted = fabs(step) < earlier[1] / 2 && x + step > low && x + step < high;
        if (!trusted)
            step = GOLDEN_PART * wide_side;
        earlier[1] = earlier[0];
        earlier[0] = fabs(trusted ? step : wide_side);
        if (fabs(step) < search->tolerance)
            step = copysign(search->tolerance, wide_side);

        hst_minimum point = probe(search, x + step);
        bool improves = point.value < best[0].value;
        if (improves == (step > 0))
            low = improves ? x : point.x;
        else
            high = improves ? x : point.x;
        rank(best, point);
    }
    return best[0];
}

hst_minimum hst_minimise_from(const hst_search *search, double start, double step)
{
    hst_minimum here = probe(search, start);
    hst_minimum behind = probe(search, here.x - step);
    if (behind.value < here.value) {
        hst_minimum higher = here;
        here = behind;
        behind = higher;
        step = -step;
    }
    hst_minimum ahead = probe(search, here.x + step);
    while (ahead.value < here.value) {
        behind = here;
        here = ahead;
        step *= 2;
        ahead = probe(search, here.x + step);
    }
    return narrow(search,
                  step > 0 ? (bracket){behind, here, ahead} : (bracket){ahead, here, behind});
}

hst_minimum hst_minimise_grid(const hst_search *search, int points)
{
    double step = (search->upper - search->lower) / (points - 1);
    hst_minimum previous = probe(search, search->lower);
    bracket around = {previous, previous, previous};
    for (int i = 1; i < points; i++) {
        hst_minimum point = probe(search, i < points - 1 ? search->lower + i * step : INFINITY);
        if (point.value < around.middle.value)
            around = (bracket){previous, point, point};
        else if (previous.x == around.middle.x)
            around.right = point;
        previous = point;
    }
    return narrow(search, around);
}
