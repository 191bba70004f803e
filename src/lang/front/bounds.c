/* A parallel loop's header, brought to the form start <= counter < limit.
 *
 * The sequential loop ends only if its counter can hold the first value that fails the condition.
 * The prologue checks exactly that, so the iterations themselves need no check. */
#include "lang/front/parser.h"

typedef struct lowering {
    hst_parser *p;
    hst_span span;
    const char *name;
    hst_dtype dtype; /* the counter's */
} lowering;

/* A constant, or a load of a variable. */
static const hst_ir_expr *hold(const lowering *in, const char *suffix, const hst_ir_expr *value)
{
    if (hst_is_constant(value) ||
        (value->op == HST_IR_LOAD && value->operands[0]->op == HST_IR_VARIABLE))
        return value;
    return hst_build_load(in->p, in->span,
                          hst_emit_temporary(in->p, in->span, in->name, suffix, value));
}

/* Of copies, and without checks: each use here is guarded so that it cannot fail. */
static const hst_ir_expr *apply(const lowering *in, hst_ir_op op, const hst_ir_expr *a,
                                const hst_ir_expr *b)
{
    a = hst_build_copy(in->p, in->span, a, NULL);
    b = hst_build_copy(in->p, in->span, b, NULL);
    return hst_build_unchecked(hst_build_binary(in->p, in->span, op, a, b));
}

static const hst_ir_expr *convert(const lowering *in, const hst_ir_expr *value, hst_dtype dtype)
{
    return hst_build_convert(in->p, in->span, value, dtype);
}

static const hst_ir_expr *integer(const lowering *in, int64_t value)
{
    return hst_build_integer(in->p, in->span, HST_I32, value);
}

static const hst_ir_expr *greatest(const lowering *in)
{
    return hst_build_constant(in->p, in->span, in->dtype,
                              (hst_ir_value){.u = hst_ir_greatest(in->dtype)});
}

static void require(const lowering *in, const hst_ir_expr *condition)
{
    if (hst_is_constant(condition) && !condition->value.u)
        hst_refuse(in->p->front, in->span.at,
                   "the counter '%s' cannot run through this loop's range; give it a wider type, "
                   "as signed as its limit",
                   in->name);
    hst_emit_check(in->p, in->span, HST_IR_CHECK_LOOP, condition);
}

static const hst_ir_expr *lower_limit(const lowering *in, const hst_loop_header *header,
                                      const hst_ir_expr *start)
{
    const hst_dtype given = header->limit->type->dtype;
    const hst_dtype compared = hst_dtype_common(in->dtype, given);
    const hst_ir_expr *limit = hold(in, "_bound", convert(in, header->limit, compared));
    if (hst_ir_is_signed(in->dtype) && !hst_ir_is_signed(compared))
        require(in, apply(in, HST_IR_GREATER_EQUAL, start, integer(in, 0)));
    const bool is_narrower = hst_ir_greatest(in->dtype) < hst_ir_greatest(compared);
    if (header->is_inclusive) {
        require(in, apply(in, HST_IR_LESS, limit, greatest(in)));
        limit = apply(in, HST_IR_ADD, limit, integer(in, 1));
    } else if (is_narrower) {
        require(in, apply(in, HST_IR_LESS_EQUAL, limit, greatest(in)));
    }
    if (is_narrower && hst_ir_is_signed(compared)) {
        const hst_ir_expr *least =
            hst_build_integer(in->p, in->span, compared, hst_ir_least(in->dtype));
        limit =
            hst_build_select(in->p, in->span, apply(in, HST_IR_LESS, limit, least), least, limit);
    }
    return hold(in, "_limit", convert(in, limit, in->dtype));
}

static const hst_ir_expr *lower_step(const lowering *in, const hst_ir_expr *given)
{
    const hst_ir_expr *step = hold(in, "_stride", given);
    require(in, apply(in, HST_IR_GREATER, step, integer(in, 0)));
    if (hst_ir_greatest(in->dtype) < hst_ir_greatest(step->type->dtype))
        require(in, apply(in, HST_IR_LESS_EQUAL, step, greatest(in)));
    return hold(in, "_step", convert(in, step, in->dtype));
}

/* The last value, plus the step, fits. The middle test spares the prover the remainder. */
static void require_room(const lowering *in, const hst_ir_parallel *loop)
{
    const hst_dtype bits = hst_ir_bits(in->dtype) == 64 ? HST_U64 : HST_U32;
    const hst_ir_expr *top = apply(in, HST_IR_SUBTRACT, loop->limit, integer(in, 1));
    const hst_ir_expr *room = apply(in, HST_IR_SUBTRACT, greatest(in), loop->step);
    const hst_ir_expr *length =
        apply(in, HST_IR_SUBTRACT, convert(in, top, bits), convert(in, loop->start, bits));
    const hst_ir_expr *slack = apply(in, HST_IR_REMAINDER, length, convert(in, loop->step, bits));
    const hst_ir_expr *last = apply(in, HST_IR_SUBTRACT, top, convert(in, slack, in->dtype));
    const hst_ir_expr *is_empty = apply(in, HST_IR_GREATER_EQUAL, loop->start, loop->limit);
    const hst_ir_expr *is_far =
        apply(in, HST_IR_OR, is_empty, apply(in, HST_IR_LESS_EQUAL, top, room));
    require(in, apply(in, HST_IR_OR, is_far, apply(in, HST_IR_LESS_EQUAL, last, room)));
}

hst_ir_parallel hst_bounds_lower(hst_parser *p, const hst_loop_header *header)
{
    const hst_ir_variable *counter = &header->counter->ir;
    const lowering in = {p, header->span, counter->name, counter->type->dtype};
    hst_ir_parallel loop = {.counter = counter, .position = hst_token_site(header->span.at)};
    hst_block_append(p, header->effects[0]);
    loop.start = hold(&in, "_start", header->start);
    hst_block_append(p, header->effects[1]);
    loop.limit = lower_limit(&in, header, loop.start);
    hst_block_append(p, header->effects[2]);
    loop.step = lower_step(&in, header->step);
    if (!hst_is_constant(loop.step) || loop.step->value.u != 1)
        require_room(&in, &loop);
    hst_build_unchecked(loop.start);
    hst_build_unchecked(loop.limit);
    hst_build_unchecked(loop.step);
    return loop;
}
