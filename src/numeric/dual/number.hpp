/* Dual numbers: a value with its derivatives in TANGENTS directions, and their arithmetic. This is
 * C++ for the sake of operators alone, and needs no library. It follows cpu/elementary.h or
 * gpu/elementary.clh; functions.hpp then makes `lanes` a dual number for the code that comes after.
 *
 * Most tangents are always 0, but no compiler may drop a product with 0. So on CUDA each has a
 * flag, which is a constant once the code is inlined, and the work on a tangent that is not live is
 * never compiled. On the CPU duals pass through memory, where a flag would cost more than it saves.
 */
#ifndef HST_NUMERIC_DUAL_NUMBER_HPP
#define HST_NUMERIC_DUAL_NUMBER_HPP

#if defined(__CUDACC__)
#define METHOD __device__ __forceinline__
#else
#define METHOD inline __attribute__((always_inline))
#endif

typedef lanes plain_lanes;
typedef vcomplex plain_complex;

struct dual {
    plain_lanes value;
    plain_lanes tangent[TANGENTS];
#if defined(__CUDACC__)
    bool live[TANGENTS];
#endif

    dual() = default;

    METHOD dual(plain_lanes constant) : value(constant)
    {
        UNROLL
        for (int i = 0; i < TANGENTS; i++)
            set(i, false, plain_lanes());
    }

#if defined(__CUDACC__)
    METHOD bool is_live(int i) const
    {
        return live[i];
    }

    METHOD void set(int i, bool is_live, plain_lanes derivative)
    {
        live[i] = is_live;
        tangent[i] = is_live ? derivative : 0;
    }
#else
    METHOD dual(real constant) : dual(vsplat(constant))
    {
    }

    METHOD static bool is_live(int)
    {
        return true;
    }

    METHOD void set(int i, bool is_live, plain_lanes derivative)
    {
        tangent[i] = is_live ? derivative : plain_lanes();
    }
#endif
};

/* f(a), given its value and slope. */
INLINE dual chain(plain_lanes value, const dual &a, plain_lanes slope)
{
    dual result;
    result.value = value;
    UNROLL
    for (int i = 0; i < TANGENTS; i++)
        result.set(i, a.is_live(i), slope * a.tangent[i]);
    return result;
}

/* f(a, b), given its value and both slopes. */
INLINE dual chain(plain_lanes value, const dual &a, plain_lanes a_slope, const dual &b,
                  plain_lanes b_slope)
{
    dual result = chain(value, a, a_slope);
    UNROLL
    for (int i = 0; i < TANGENTS; i++) {
        if (b.is_live(i))
            result.set(i, true,
                       a.is_live(i) ? b_slope * b.tangent[i] + result.tangent[i]
                                    : b_slope * b.tangent[i]);
    }
    return result;
}

/* The same as chain, for a slope that may be infinite: where a does not move, neither does f. */
INLINE dual steep_chain(plain_lanes value, const dual &a, plain_lanes slope)
{
    dual result = chain(value, a, slope);
    UNROLL
    for (int i = 0; i < TANGENTS; i++)
        result.set(i, a.is_live(i), vselect(a.tangent[i] == 0, vsplat(0), result.tangent[i]));
    return result;
}

INLINE dual operator-(const dual &a)
{
    return chain(-a.value, a, vsplat(-1));
}

INLINE dual operator+(const dual &a, const dual &b)
{
    return chain(a.value + b.value, a, vsplat(1), b, vsplat(1));
}

INLINE dual operator-(const dual &a, const dual &b)
{
    return chain(a.value - b.value, a, vsplat(1), b, vsplat(-1));
}

INLINE dual operator*(const dual &a, const dual &b)
{
    return chain(a.value * b.value, a, b.value, b, a.value);
}

/* The quotient's square may overflow where it does not, so the division comes last. */
INLINE dual operator/(const dual &a, const dual &b)
{
    plain_lanes quotient = a.value / b.value;
    return chain(quotient, chain(quotient, a, vsplat(1), b, -quotient), 1 / b.value);
}

INLINE dual vfma(const dual &a, const dual &b, const dual &c)
{
    plain_lanes value = vfma(a.value, b.value, c.value);
    return chain(value, chain(value, c, vsplat(1), a, b.value), vsplat(1), b, a.value);
}

INLINE dual vselect(mask condition, const dual &yes, const dual &no)
{
    dual result;
    result.value = vselect(condition, yes.value, no.value);
    UNROLL
    for (int i = 0; i < TANGENTS; i++)
        result.set(i, yes.is_live(i) || no.is_live(i),
                   vselect(condition, yes.tangent[i], no.tangent[i]));
    return result;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator */
#define DUAL_ASSIGNMENT(operation)                             \
    INLINE dual &operator operation##=(dual &a, const dual &b) \
    {                                                          \
        return a = a operation b;                              \
    }
#define DUAL_COMPARISON(operation)                               \
    INLINE mask operator operation(const dual &a, const dual &b) \
    {                                                            \
        return a.value operation b.value;                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DUAL_ASSIGNMENT(+)
DUAL_ASSIGNMENT(-)
DUAL_ASSIGNMENT(*)
DUAL_ASSIGNMENT(/)
DUAL_COMPARISON(==)
DUAL_COMPARISON(!=)
DUAL_COMPARISON(<)
DUAL_COMPARISON(<=)
DUAL_COMPARISON(>)
DUAL_COMPARISON(>=)

#endif
