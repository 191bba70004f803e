/* Noncentral chi-square variates, for any degrees of freedom and noncentrality from 0 up. Above one
 * degree it is (Z + sqrt(noncentrality))^2 plus a central one of a degree less; otherwise a central
 * one with 2 N more degrees, where N is Poisson of mean noncentrality / 2. */
#ifndef HST_NUMERIC_PORTABLE_CHI_SQUARE_H
#define HST_NUMERIC_PORTABLE_CHI_SQUARE_H

#include "numeric/portable/gamma.h"
#include "numeric/portable/poisson.h"

ROUTINE lanes draw_chi_square(draws *random, mask wanted, lanes degrees, lanes noncentrality)
{
    mask has_normal = degrees > 1;
    lanes square = vsplat(0);
    lanes shape = (degrees - 1) / 2;
    if (vany(wanted & has_normal)) {
        lanes shifted = draw_normal(random, wanted & has_normal) + vsqrt(noncentrality);
        square = vselect(has_normal, shifted * shifted, square);
    }
    if (vany(wanted & vnot(has_normal))) {
        lanes count = draw_poisson(random, wanted & vnot(has_normal), noncentrality / 2);
        shape = vselect(has_normal, shape, degrees / 2 + count);
    }
    return square + 2 * draw_gamma(random, wanted, shape);
}

#endif
