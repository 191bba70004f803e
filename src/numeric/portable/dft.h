/* X[n] = sum over k of x[k] exp(-2 pi i n k / radix), for a radix of 2, 4, 8, 16 or 32 that is
 * known at compile time: radix-2 decimation in time, unrolled into registers. */
#ifndef HST_NUMERIC_PORTABLE_DFT_H
#define HST_NUMERIC_PORTABLE_DFT_H

#include "numeric/portable/complex.h"

#define DFT_MAX_RADIX 32

INLINE int dft_reverse(int index, int radix)
{
    int reversed =
        (index & 1) << 4 | (index & 2) << 2 | (index & 4) | (index & 8) >> 2 | index >> 4;
    return reversed / (DFT_MAX_RADIX / radix);
}

/* cos(2 pi part / 32), for a part from -16 to 16. */
INLINE real dft_cosine(int part)
{
    const real quarter[9] = {
        REAL(1.0),
        REAL(0.98078528040323044913),
        REAL(0.92387953251128675613),
        REAL(0.83146961230254523708),
        REAL(0.70710678118654752440),
        REAL(0.55557023301960222474),
        REAL(0.38268343236508977173),
        REAL(0.19509032201612826785),
        REAL(0.0),
    };
    int size = part < 0 ? -part : part;
    return size <= 8 ? quarter[size] : -quarter[16 - size];
}

/* (a, b) becomes (a + w b, a - w b). Taking the second as 2a minus the first saves two of eight
 * operations. */
INLINE void dft_butterfly(vcomplex *a, vcomplex *b, vcomplex w)
{
    vcomplex sum = vcomplex_of(vfma(b->re, w.re, vfma(b->im, -w.im, a->re)),
                               vfma(b->im, w.re, vfma(b->re, w.im, a->im)));
    *b = vcomplex_of(vfma(a->re, vsplat(2), -sum.re), vfma(a->im, vsplat(2), -sum.im));
    *a = sum;
}

/* The butterfly with w = exp(-2 pi i part / 32). */
INLINE void dft_fixed_butterfly(vcomplex *a, vcomplex *b, int part)
{
    if (part == 0 || part == 8) {
        vcomplex turned = part == 0 ? *b : vcomplex_of(b->im, -b->re);
        *b = vcomplex_sub(*a, turned);
        *a = vcomplex_add(*a, turned);
    } else {
        dft_butterfly(a, b, vcomplex_of(vsplat(dft_cosine(part)), vsplat(-dft_cosine(8 - part))));
    }
}

INLINE void dft_stage(vcomplex *v, int radix, int reach)
{
    if (reach >= radix)
        return;
    UNROLL
    for (int i = 0; i < radix / 2; i++) {
        int first = i / reach * 2 * reach + i % reach;
        dft_fixed_butterfly(v + first, v + first + reach, i % reach * (16 / reach));
    }
}

/* The stages after the first. `v` was in bit-reversed order and ends in natural order. */
INLINE void dft_later_stages(vcomplex *v, int radix)
{
    dft_stage(v, radix, 2);
    dft_stage(v, radix, 4);
    dft_stage(v, radix, 8);
    dft_stage(v, radix, 16);
}

INLINE void dft_from_reversed(vcomplex *v, int radix)
{
    dft_stage(v, radix, 1);
    dft_later_stages(v, radix);
}

/* In place, from natural order to natural order. */
INLINE void dft(vcomplex *v, int radix)
{
    UNROLL
    for (int i = 0; i < radix; i++) {
        int partner = dft_reverse(i, radix);
        if (i < partner) {
            vcomplex kept = v[i];
            v[i] = v[partner];
            v[partner] = kept;
        }
    }
    dft_from_reversed(v, radix);
}

#endif
