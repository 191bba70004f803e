/* A minimum is bracketed, then found by Brent's method. */
#include "numeric/minimise.h"

static hst_minimum probe(const hst_search *search, double x)
{
    /* Strides that add up to an end of the range may fall a rounding short of it. */
    double rounding = search->tolerance / 1024;
    x = x < search->lower + rounding ? search->lower : x;
    x = x > search->upper - rounding ? search->upper : x;
    return hst_point_of(x, search->function(search->context, x));
}

static hst_minimum narrow(const hst_search *search, hst_brent brent)
{
    for (double x; hst_brent_ask(&brent, &x);)
        hst_brent_tell(&brent, probe(search, x));
    return brent.best[0];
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
    return narrow(search, hst_brent_between(step > 0 ? behind : ahead, here,
                                            step > 0 ? ahead : behind, search->tolerance));
}

hst_minimum hst_minimise_grid(const hst_search *search, int points)
{
    return narrow(search,
                  hst_brent_on_grid(search->lower, search->upper, points, search->tolerance));
}
