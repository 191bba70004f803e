/* Noncentral chi-square variates, for any degrees of freedom and noncentrality from 0 up. Above one
 * degree it is (Z + sqrt(noncentrality))^2 plus a central one of a degree less; otherwise a central
 * one with 2 N more degrees, where N is Poisson of mean noncentrality / 2. */
#ifndef HST_NUMERIC_PORTABLE_CHI_SQUARE_H
#define HST_NUMERIC_PORTABLE_CHI_SQUARE_H

#include "numeric/portable/gamma.h"
#include "numeric/portable/poisson.h"

/* `excess` gets the variate less the noncentrality, with the digits that a huge one rounds away. */
ROUTINE lanes draw_chi_square(draws *random, mask wanted, lanes degrees, lanes noncentrality,
                              lanes *excess)
{
    mask has_normal = degrees > 1;
    lanes square = vsplat(0);
    lanes shape = (degrees - 1) / 2;
    lanes surplus = vsplat(0); /* square + 2 shape - noncentrality */
    if (vany(wanted & has_normal)) {
        lanes z = draw_normal(random, wanted & has_normal);
        lanes root = vsqrt(noncentrality);
        square = vselect(has_normal, (z + root) * (z + root), square);
        surplus = vfma(z, z + 2 * root, degrees - 1);
    }
    if (vany(wanted & vnot(has_normal))) {
        lanes count = draw_poisson(random, wanted & vnot(has_normal), noncentrality / 2);
        shape = vselect(has_normal, shape, degrees / 2 + count);
        surplus = vselect(has_normal, surplus, (2 * count - noncentrality) + degrees);
    }
    gamma_parts parts = draw_gamma_parts(random, wanted, shape);
    lanes central = gamma_value(parts);
    *excess = surplus + 2 * vselect(shape < 1, central - shape, parts.excess);
    return square + 2 * central;
}

#endif
