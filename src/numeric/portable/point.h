/* Complex arithmetic. Like every file in this folder it compiles as C, CUDA and OpenCL C behind a
 * prelude (cpu/lanes.h or gpu/prelude.clh), which defines `real`, `lanes` and `words`. */
#ifndef HST_NUMERIC_PORTABLE_POINT_H
#define HST_NUMERIC_PORTABLE_POINT_H

/* A complex number in each lane. A GPU thread has one lane. */
typedef struct POINT_ALIGNMENT point {
    lanes re;
    lanes im;
} point;

INLINE point point_of(lanes re, lanes im)
{
    point z = {re, im};
    return z;
}

INLINE point point_add(point a, point b)
{
    return point_of(a.re + b.re, a.im + b.im);
}

INLINE point point_subtract(point a, point b)
{
    return point_of(a.re - b.re, a.im - b.im);
}

INLINE point point_multiply(point a, point b)
{
    return point_of(multiply_add(a.re, b.re, -(a.im * b.im)),
                    multiply_add(a.re, b.im, a.im * b.re));
}

/* Swapping the parts before and after a forward transform makes it the inverse one. */
INLINE point point_swap(point a)
{
    return point_of(a.im, a.re);
}

#endif
