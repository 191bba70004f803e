#include "lang/arithmetic.h"

static bool compare(hst_ir_op op, hst_dtype dtype, hst_ir_value a, hst_ir_value b)
{
    const bool is_float = hst_ir_is_float(dtype);
    const bool is_signed = hst_ir_is_signed(dtype);
    const bool equal = is_float ? a.f == b.f : a.u == b.u;
    const bool less = is_float ? a.f < b.f : is_signed ? a.i < b.i : a.u < b.u;
    const bool greater = is_float ? a.f > b.f : is_signed ? a.i > b.i : a.u > b.u;
    switch (op) {
    case HST_IR_EQUAL:
        return equal;
    case HST_IR_NOT_EQUAL:
        return !equal;
    case HST_IR_LESS:
        return less;
    case HST_IR_LESS_EQUAL:
        return less || equal;
    case HST_IR_GREATER:
        return greater;
    default:
        return greater || equal;
    }
}

/* A double has over twice a float's digits, so rounding these results again gives the float's. */
static double apply_real(hst_ir_op op, double a, double b)
{
    switch (op) {
    case HST_IR_ADD:
        return a + b;
    case HST_IR_SUBTRACT:
        return a - b;
    case HST_IR_MULTIPLY:
        return a * b;
    default:
        return a / b;
    }
}

static hst_ir_fault divide(hst_ir_op op, hst_dtype dtype, hst_ir_value a, hst_ir_value b,
                           hst_ir_value *result)
{
    if (b.u == 0)
        return HST_IR_FAILS_CHECK;
    if (!hst_ir_is_signed(dtype))
        result->u = op == HST_IR_DIVIDE ? a.u / b.u : a.u % b.u;
    else if (a.i == hst_ir_least(dtype) && b.i == -1)
        return HST_IR_FAILS_OVERFLOW;
    else
        result->i = op == HST_IR_DIVIDE ? a.i / b.i : a.i % b.i;
    return HST_IR_NO_FAULT;
}

static hst_ir_fault shift(hst_ir_op op, hst_dtype dtype, hst_ir_value a, uint64_t count,
                          hst_ir_value *result)
{
    const bool is_signed = hst_ir_is_signed(dtype);
    if (count >= (uint64_t)hst_ir_bits(dtype))
        return HST_IR_FAILS_CHECK;
    if (op == HST_IR_SHIFT_RIGHT) {
        result->u = is_signed ? (uint64_t)(a.i >> count) : a.u >> count;
        return HST_IR_NO_FAULT;
    }
    hst_ir_value_convert(HST_U64, (hst_ir_value){.u = a.u << count}, dtype, result);
    const bool overflows = is_signed && a.u > hst_ir_greatest(dtype) >> count;
    return overflows ? HST_IR_FAILS_OVERFLOW : HST_IR_NO_FAULT;
}

static hst_ir_fault apply_ring(hst_ir_op op, hst_dtype dtype, hst_ir_value a, hst_ir_value b,
                               hst_ir_value *result)
{
    hst_ir_value wide;
    bool overflows = false;
    if (op == HST_IR_ADD)
        overflows = __builtin_add_overflow(a.i, b.i, &wide.i);
    else if (op == HST_IR_SUBTRACT)
        overflows = __builtin_sub_overflow(a.i, b.i, &wide.i);
    else if (op == HST_IR_MULTIPLY)
        overflows = __builtin_mul_overflow(a.i, b.i, &wide.i);
    else
        wide.u = op == HST_IR_BIT_AND ? a.u & b.u : op == HST_IR_BIT_OR ? a.u | b.u : a.u ^ b.u;
    hst_ir_value_convert(HST_I64, wide, dtype, result);
    overflows = overflows || result->i != wide.i;
    return overflows && hst_ir_is_signed(dtype) ? HST_IR_FAILS_OVERFLOW : HST_IR_NO_FAULT;
}

hst_ir_fault hst_ir_apply_binary(hst_ir_op op, hst_dtype dtype, hst_ir_value a, hst_ir_value b,
                                 hst_ir_value *result)
{
    result->u = 0;
    if (op >= HST_IR_EQUAL && op <= HST_IR_GREATER_EQUAL) {
        result->u = compare(op, dtype, a, b);
        return HST_IR_NO_FAULT;
    }
    if (hst_ir_is_float(dtype)) {
        hst_ir_value_convert(HST_F64, (hst_ir_value){.f = apply_real(op, a.f, b.f)}, dtype, result);
        return HST_IR_NO_FAULT;
    }
    if (op == HST_IR_DIVIDE || op == HST_IR_REMAINDER)
        return divide(op, dtype, a, b, result);
    if (op == HST_IR_SHIFT_LEFT || op == HST_IR_SHIFT_RIGHT)
        return shift(op, dtype, a, b.u, result);
    return apply_ring(op, dtype, a, b, result);
}

hst_ir_fault hst_ir_apply(const hst_ir_expr *expr, const hst_ir_value operands[3],
                          hst_ir_value *result)
{
    const hst_dtype dtype = expr->operands[0]->type->dtype;
    const hst_ir_value a = operands[0];
    const hst_ir_value zero = {0};
    switch (expr->op) {
    case HST_IR_CONVERT:
        if (!hst_ir_value_convert(dtype, a, expr->type->dtype, result))
            return HST_IR_FAILS_CHECK;
        return HST_IR_NO_FAULT;
    case HST_IR_NEGATE:
        if (!hst_ir_is_float(dtype))
            return apply_ring(HST_IR_SUBTRACT, dtype, zero, a, result);
        result->f = -a.f;
        return HST_IR_NO_FAULT;
    case HST_IR_COMPLEMENT:
        return apply_ring(HST_IR_BIT_XOR, dtype, a, (hst_ir_value){.i = -1}, result);
    case HST_IR_ABS:
        return apply_ring(a.i < 0 ? HST_IR_SUBTRACT : HST_IR_ADD, dtype, zero, a, result);
    case HST_IR_NOT:
        result->u = !a.u;
        return HST_IR_NO_FAULT;
    case HST_IR_BUILTIN:
        *result = hst_ir_builtin_apply(
            expr->builtin, hst_ir_is_float(dtype) ? dtype : expr->type->dtype, operands);
        return HST_IR_NO_FAULT;
    default:
        return hst_ir_apply_binary(expr->op, dtype, a, operands[1], result);
    }
}
