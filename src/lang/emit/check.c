/* Run-time checks. One that fails notes itself and its operands, and ends the iteration there: a
 * proof of a later check may rest on this one having passed. */
#include "lang/emit/writer.h"

#include <math.h>

void hst_emit_failure(hst_emitter *emitter, const hst_ir_check *check, const char *condition,
                      const char *a, const char *b)
{
    hst_line_from(emitter, check->position);
    hst_line(emitter, "if (%s) { hst_fail(hst_own, %d, %s, %s); %s } /* %s */", condition,
             check->id, a, b, emitter->leave, hst_ir_check_name(check->kind));
}

static const char *index_fails(hst_writer *writer, const hst_ir_expr *expr, const char *index,
                               const char *extent)
{
    /* A negative index becomes larger than any extent. */
    bool is_short = hst_ir_bits(expr->operands[1]->type->dtype) <= 32 &&
                    expr->operands[0]->type->extent->type->dtype == HST_I32;
    const char *type = is_short ? "uint32_t" : "uint64_t";
    return hst_spell(writer, "(%s)%s >= (%s)%s", type, index, type, extent);
}

/* Compares with least - 1 and greatest + 1. Where the float type cannot represent least - 1, it
 * compares with `least` itself. */
static const char *conversion_fails(hst_writer *writer, const hst_ir_expr *expr, const char *value)
{
    hst_dtype from = expr->operands[0]->type->dtype;
    hst_dtype to = expr->type->dtype;
    int bits = hst_ir_bits(to) - hst_ir_is_signed(to);
    bool has_gap = hst_ir_is_signed(to) && bits >= (from == HST_F32 ? 24 : 53);
    hst_ir_value low = {.f = (double)hst_ir_least(to) - !has_gap};
    hst_ir_value high = {.f = ldexp(1, bits)};
    return hst_spell(writer, "!(%s %s %s && %s < %s)", value, has_gap ? ">=" : ">",
                     hst_spell_constant(writer, from, low), value,
                     hst_spell_constant(writer, from, high));
}

static const char *overflows(hst_writer *writer, const hst_ir_expr *expr, const char *a,
                             const char *b)
{
    hst_dtype dtype = expr->type->dtype;
    const char *least = hst_spell_constant(writer, dtype, (hst_ir_value){.i = hst_ir_least(dtype)});
    hst_ir_value greatest = {.u = hst_ir_greatest(dtype)};
    const char *piece = "product_overflows";
    switch (expr->op) {
    case HST_IR_NEGATE:
    case HST_IR_ABS:
        return hst_spell(writer, "%s == %s", a, least);
    case HST_IR_DIVIDE:
    case HST_IR_REMAINDER:
        return hst_spell(writer, "%s == %s && %s == -1", a, least, b);
    case HST_IR_SHIFT_LEFT:
        return hst_spell(writer, "%s < 0 || %s > %s >> %s", a, a,
                         hst_spell_constant(writer, dtype, greatest), b);
    case HST_IR_ADD:
        piece = "sum_overflows";
        break;
    case HST_IR_SUBTRACT:
        piece = "difference_overflows";
        break;
    default:
        break;
    }
    return hst_spell(writer, "%s(%s, %s)", hst_writer_need_typed(writer, piece, dtype), a, b);
}

void hst_emit_checks(hst_emitter *emitter, const hst_ir_expr *expr, const char *a, const char *b)
{
    hst_writer *writer = emitter->writer;
    const hst_ir_check *check = expr->check;
    if (hst_keeps_check(writer->stage, check)) {
        const char *condition = NULL;
        if (check->kind == HST_IR_CHECK_INDEX) {
            condition = index_fails(writer, expr, a, b);
        } else if (check->kind == HST_IR_CHECK_DIVISOR) {
            condition = hst_spell(writer, "%s == 0", b);
        } else if (check->kind == HST_IR_CHECK_SHIFT) {
            condition = hst_spell(writer, "(uint64_t)%s >= %d", b, hst_ir_bits(expr->type->dtype));
        } else {
            condition = conversion_fails(writer, expr, a);
            const char *bits =
                hst_writer_need_typed(writer, "bits", expr->operands[0]->type->dtype);
            a = hst_spell(writer, "%s(%s)", bits, a);
        }
        hst_emit_failure(emitter, check, condition, a, b);
    }
    if (hst_keeps_check(writer->stage, expr->overflow))
        hst_emit_failure(emitter, expr->overflow, overflows(writer, expr, a, b), a, b);
}
