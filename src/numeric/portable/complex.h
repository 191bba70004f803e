/* Complex arithmetic. Like every file in this folder it compiles as C, CUDA and OpenCL C behind a
 * prelude (cpu/lanes.h or gpu/prelude.clh), which defines `real`, `lanes` and `words`. */
#ifndef HST_NUMERIC_PORTABLE_COMPLEX_H
#define HST_NUMERIC_PORTABLE_COMPLEX_H

/* A complex number in each lane. A GPU thread has one lane. */
typedef struct VCOMPLEX_ALIGNMENT vcomplex {
    lanes re;
    lanes im;
} vcomplex;

INLINE vcomplex vcomplex_of(lanes re, lanes im)
{
    vcomplex z = {re, im};
    return z;
}

INLINE vcomplex vcomplex_add(vcomplex a, vcomplex b)
{
    return vcomplex_of(a.re + b.re, a.im + b.im);
}

INLINE vcomplex vcomplex_sub(vcomplex a, vcomplex b)
{
    return vcomplex_of(a.re - b.re, a.im - b.im);
}

INLINE vcomplex vcomplex_mul(vcomplex a, vcomplex b)
{
    return vcomplex_of(vfma(a.re, b.re, -(a.im * b.im)), vfma(a.re, b.im, a.im * b.re));
}

/* Swapping the parts before and after a forward transform makes it the inverse one. */
INLINE vcomplex vcomplex_swap(vcomplex a)
{
    return vcomplex_of(a.im, a.re);
}

#endif
