/* Inverse Gaussian variates of mean 1 and variance 1 / shape (Michael, Schucany and Haas, 1976).
 *
 * shape (x - 1)^2 / x = Z^2 has the roots r and 1 / r. The larger, which does not cancel, is taken
 * with the chance 1 / (1 + r). The shape must be at least 1e-36. */
#ifndef HST_NUMERIC_PORTABLE_INVERSE_GAUSSIAN_H
#define HST_NUMERIC_PORTABLE_INVERSE_GAUSSIAN_H

#include "numeric/portable/draws.h"

ROUTINE lanes draw_inverse_gaussian(draws *random, mask wanted, lanes shape)
{
    philox_block bits = draw_words(random, wanted);
    lanes z = normals_from(random, bits.word[0], bits.word[1]).re;
    lanes w = z * z / (2 * shape);
    lanes root = 1 + vfma(vsqrt(w), vsqrt(w + 2), w);
    return vselect(uniform_from(random, bits.word[2]) * (1 + root) < 1, root, 1 / root);
}

#endif
