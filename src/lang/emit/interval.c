#include "lang/emit/interval.h"

#include "lang/emit/analysis.h"

#include <float.h>
#include <math.h>

static const hst_interval unbounded = {-INFINITY, INFINITY};

hst_interval hst_interval_full(hst_dtype dtype)
{
    if (hst_ir_is_float(dtype))
        return unbounded;
    return (hst_interval){hst_ir_least(dtype), hst_ir_greatest(dtype)};
}

hst_interval hst_interval_point(hst_dtype dtype, hst_ir_value value)
{
    long double point = hst_ir_is_float(dtype)    ? (long double)value.f
                        : hst_ir_is_signed(dtype) ? (long double)value.i
                                                  : (long double)value.u;
    return isfinite(point) ? (hst_interval){point, point} : unbounded;
}

hst_interval hst_interval_join(hst_interval a, hst_interval b)
{
    return (hst_interval){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

bool hst_interval_fits(hst_interval range, hst_dtype dtype)
{
    hst_interval full = hst_interval_full(dtype);
    return range.low >= full.low && range.high <= full.high;
}

static hst_interval hull(long double a, long double b, long double c, long double d)
{
    hst_interval first = hst_interval_join((hst_interval){a, a}, (hst_interval){b, b});
    hst_interval second = hst_interval_join((hst_interval){c, c}, (hst_interval){d, d});
    return hst_interval_join(first, second);
}

static hst_interval truth(bool is_certain, bool is_impossible)
{
    return (hst_interval){is_certain, !is_impossible};
}

static hst_interval compare(hst_ir_op op, hst_interval a, hst_interval b)
{
    bool are_apart = a.high < b.low || b.high < a.low;
    bool are_same = a.low == b.high && a.high == b.low;
    switch (op) {
    case HST_IR_EQUAL:
        return truth(are_same, are_apart);
    case HST_IR_NOT_EQUAL:
        return truth(are_apart, are_same);
    case HST_IR_LESS:
        return truth(a.high < b.low, a.low >= b.high);
    case HST_IR_LESS_EQUAL:
        return truth(a.high <= b.low, a.low > b.high);
    default:
        return compare(op == HST_IR_GREATER ? HST_IR_LESS : HST_IR_LESS_EQUAL, b, a);
    }
}

static hst_interval absolute(hst_interval a)
{
    hst_interval ends = hull(fabsl(a.low), fabsl(a.high), fabsl(a.low), fabsl(a.high));
    return (hst_interval){a.low <= 0 && a.high >= 0 ? 0 : ends.low, ends.high};
}

/* For finite operands. The rest of <math.h> is not exact, and gets the full range. */
static hst_interval apply_builtin(hst_ir_builtin builtin, hst_interval a, hst_interval b)
{
    switch (builtin) {
    case HST_IR_FABS:
        return absolute(a);
    case HST_IR_SQRT:
        return a.low < 0 ? unbounded : (hst_interval){sqrtl(a.low), sqrtl(a.high)};
    case HST_IR_FLOOR:
    case HST_IR_CEIL:
    case HST_IR_TRUNC:
    case HST_IR_ROUND:
    case HST_IR_RINT:
        return (hst_interval){floorl(a.low), ceill(a.high)};
    case HST_IR_FMIN:
        return (hst_interval){fminl(a.low, b.low), fminl(a.high, b.high)};
    case HST_IR_FMAX:
        return (hst_interval){fmaxl(a.low, b.low), fmaxl(a.high, b.high)};
    default:
        return unbounded;
    }
}

static hst_interval apply_bits(hst_ir_op op, hst_dtype dtype, hst_interval a, hst_interval b)
{
    if (op == HST_IR_SHIFT_LEFT || op == HST_IR_SHIFT_RIGHT) {
        if (b.low < 0 || b.high >= hst_ir_bits(dtype) || (op == HST_IR_SHIFT_LEFT && a.low < 0))
            return unbounded;
        int least = (int)(op == HST_IR_SHIFT_LEFT ? b.low : -b.low);
        int most = (int)(op == HST_IR_SHIFT_LEFT ? b.high : -b.high);
        return hull(floorl(ldexpl(a.low, least)), floorl(ldexpl(a.low, most)),
                    floorl(ldexpl(a.high, least)), floorl(ldexpl(a.high, most)));
    }
    if (op == HST_IR_BIT_AND && (a.low >= 0 || b.low >= 0))
        return (hst_interval){0, fminl(a.low >= 0 ? a.high : b.high, b.low >= 0 ? b.high : a.high)};
    if (a.low < 0 || b.low < 0)
        return hst_interval_full(dtype);
    return (hst_interval){0, ldexpl(2, ilogbl(fmaxl(fmaxl(a.high, b.high), 1))) - 1};
}

static hst_interval divide(hst_ir_op op, hst_dtype dtype, hst_interval a, hst_interval b)
{
    if (b.low <= 0 && b.high >= 0)
        return unbounded;
    hst_interval exact = hull(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high);
    if (hst_ir_is_float(dtype))
        return exact;
    /* A quotient of 64-bit integers is too far from the next integer to be rounded up to it. */
    hst_interval quotient = {truncl(exact.low), truncl(exact.high)};
    if (op == HST_IR_DIVIDE || !hst_interval_fits(quotient, dtype))
        return quotient;
    long double most = absolute(b).high - 1;
    return (hst_interval){a.low < 0 ? fmaxl(a.low, -most) : 0,
                          a.high > 0 ? fminl(a.high, most) : 0};
}

static hst_interval apply_exactly(const hst_ir_expr *expr, hst_interval a, hst_interval b)
{
    hst_dtype dtype = expr->type->dtype;
    switch (expr->op) {
    case HST_IR_CONVERT:
        if (dtype == HST_BOOL)
            return compare(HST_IR_NOT_EQUAL, a, (hst_interval){0, 0});
        return hst_ir_is_float(dtype) ? a : (hst_interval){truncl(a.low), truncl(a.high)};
    case HST_IR_NEGATE:
        return (hst_interval){-a.high, -a.low};
    case HST_IR_COMPLEMENT:
        return (hst_interval){-a.high - 1, -a.low - 1};
    case HST_IR_NOT:
        return (hst_interval){1 - a.high, 1 - a.low};
    case HST_IR_ABS:
        return absolute(a);
    case HST_IR_ADD:
        return (hst_interval){a.low + b.low, a.high + b.high};
    case HST_IR_SUBTRACT:
        return (hst_interval){a.low - b.high, a.high - b.low};
    case HST_IR_MULTIPLY:
        return hull(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    case HST_IR_DIVIDE:
    case HST_IR_REMAINDER:
        return divide(expr->op, dtype, a, b);
    case HST_IR_BUILTIN:
        return apply_builtin(expr->builtin, a, b);
    default:
        return expr->op < HST_IR_EQUAL ? apply_bits(expr->op, dtype, a, b)
                                       : compare(expr->op, a, b);
    }
}

/* Widens the interval by the rounding error of either float type. Rounding never crosses zero, so
 * neither end does. */
static long double widen(long double end, int direction)
{
    long double wider = end + direction * (fabsl(end) * FLT_EPSILON + FLT_MIN);
    return end * direction <= 0 && wider * direction > 0 ? 0 : wider;
}

hst_interval hst_interval_apply(const hst_ir_expr *expr, const hst_interval *operands)
{
    hst_interval a = operands[0];
    hst_interval b = operands[expr->operand_count > 1];
    if (isinf(a.low) || isinf(b.low))
        return unbounded;
    hst_interval result = apply_exactly(expr, a, b);
    const hst_ir_variable *left = hst_loaded_variable(expr->operands[0]);
    if (expr->op == HST_IR_MULTIPLY && left && left == hst_loaded_variable(expr->operands[1]))
        result.low = fmaxl(result.low, 0);
    if (!hst_ir_is_float(expr->type->dtype))
        return result;
    result = (hst_interval){widen(result.low, -1), widen(result.high, 1)};
    return result.low >= -FLT_MAX && result.high <= FLT_MAX ? result : unbounded;
}
