/* Tests for the edge of a nest, such as `x > 0` and `x + 1 == w`.
 *
 * A stencil's clamps and wraps keep a compiler from vectorising it and from sharing loads between
 * neighbours. So an iteration is told, in constants, how many others are known to come before and
 * after it, and each such test is written to fold to a constant where those counts decide it. */
#include "lang/emit/writer.h"

#include <stdlib.h>

enum { MAX_MARGIN = 4, MAX_OFFSET = 1 << 20, MAX_TABLE_SLOTS = 64 };

static hst_linear number(int64_t low, int64_t high)
{
    return (hst_linear){
        .is_known = low >= -MAX_OFFSET && high <= MAX_OFFSET, .low = low, .high = high};
}

static hst_linear linear_of_load(const hst_emitter *emitter, const hst_ir_expr *place)
{
    const hst_ir_variable *variable = place->variable;
    if (variable->storage != HST_IR_TABLE)
        return place->op == HST_IR_VARIABLE ? emitter->linear[variable->id] : (hst_linear){0};
    if (place->op != HST_IR_INDEX || place->operands[0]->op != HST_IR_VARIABLE ||
        variable->type->slots > MAX_TABLE_SLOTS)
        return (hst_linear){0};
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    for (int64_t i = 0; i < variable->type->slots; i++) {
        low = variable->values[i].i < low ? variable->values[i].i : low;
        high = variable->values[i].i > high ? variable->values[i].i : high;
    }
    return number(low, high);
}

static hst_linear combine(hst_linear a, int sign, hst_linear b)
{
    if (!a.is_known || !b.is_known)
        return (hst_linear){0};
    hst_linear sum =
        sign > 0 ? number(a.low + b.low, a.high + b.high) : number(a.low - b.high, a.high - b.low);
    sum.is_known &= !(a.counter && b.counter) && !(a.uniform && b.uniform);
    sum.counter = a.counter ? a.counter : b.counter;
    sum.uniform = a.uniform ? a.uniform : b.uniform;
    sum.counter_sign = a.counter_sign + sign * b.counter_sign;
    sum.uniform_sign = a.uniform_sign + sign * b.uniform_sign;
    return sum;
}

hst_linear hst_linear_of(const hst_emitter *emitter, const hst_ir_expr *expr)
{
    const hst_ir_expr *const *operands = expr->operands;
    hst_dtype dtype = expr->type->dtype;
    if (!emitter->linear || expr->type->kind != HST_IR_SCALAR || !hst_ir_is_signed(dtype))
        return (hst_linear){0};
    if (expr->op == HST_IR_CONSTANT)
        return number(expr->value.i, expr->value.i);
    if (expr->op == HST_IR_LOAD)
        return linear_of_load(emitter, operands[0]);
    if (expr->op == HST_IR_CONVERT && hst_ir_bits(dtype) >= hst_ir_bits(operands[0]->type->dtype))
        return hst_linear_of(emitter, operands[0]);
    if (expr->op == HST_IR_ADD || expr->op == HST_IR_SUBTRACT)
        return combine(hst_linear_of(emitter, operands[0]), expr->op == HST_IR_ADD ? 1 : -1,
                       hst_linear_of(emitter, operands[1]));
    if (expr->op != HST_IR_SELECT)
        return (hst_linear){0};
    const hst_ir_variable *counter = hst_linear_of(emitter, operands[1]).counter;
    return (hst_linear){.counter = counter ? counter : hst_linear_of(emitter, operands[2]).counter};
}

void hst_linear_start(hst_emitter *emitter)
{
    const hst_ir_function *function = emitter->function;
    emitter->linear = calloc((size_t)function->variable_count + 1, sizeof *emitter->linear);
    emitter->writer->lacks_memory |= !emitter->linear;
    for (int id = 0; emitter->linear && id < function->variable_count; id++) {
        const hst_ir_variable *variable = function->variables[id];
        if (variable->storage == HST_IR_COUNTER)
            emitter->linear[id] = (hst_linear){true, .counter = variable, .counter_sign = 1};
        else if (variable->is_uniform)
            emitter->linear[id] = (hst_linear){true, .uniform = variable, .uniform_sign = 1};
    }
}

void hst_linear_declare(hst_emitter *emitter, const hst_ir_variable *variable, hst_linear value)
{
    if (emitter->linear && !variable->is_assigned)
        emitter->linear[variable->id] = value;
}

void hst_linear_enter_loop(hst_emitter *emitter, const hst_ir_stmt *loop)
{
    int rounds = hst_loop_rounds(loop);
    hst_linear first = rounds ? hst_linear_of(emitter, loop->init->value) : (hst_linear){0};
    if (first.is_known)
        emitter->linear[loop->counter->id] =
            number(first.low, first.low + (rounds - 1) * loop->stride);
}

static const char *spell_folded(hst_emitter *emitter, int loop, const char *side, int64_t margin,
                                bool value, const char *test)
{
    hst_writer *writer = emitter->writer;
    if (margin < 1 || margin > MAX_MARGIN)
        return NULL;
    if (margin > writer->margins[loop])
        writer->margins[loop] = (int)margin;
    return hst_spell(writer, "hst_at.%s[%d] %s %d %s %s", side, loop, value ? ">=" : "<",
                     (int)margin, value ? "||" : "&&", test);
}

const char *hst_spell_edge_test(hst_emitter *emitter, const hst_ir_expr *expr, const char *test)
{
    hst_ir_op op = expr->op;
    hst_linear sides[2] = {hst_linear_of(emitter, expr->operands[0]),
                           hst_linear_of(emitter, expr->operands[1])};
    bool is_mirrored = sides[0].counter_sign - sides[1].counter_sign < 0;
    hst_linear gap = combine(sides[is_mirrored], -1, sides[!is_mirrored]);
    const hst_ir_nest *nest = emitter->writer->nest;
    int loop = 0;
    while (loop < nest->loop_count && nest->loops[loop].counter != gap.counter)
        loop++;
    if (!gap.is_known || loop == nest->loop_count)
        return NULL;

    /* What the test gives when the counter's side is the lesser, equal, and the greater. */
    bool if_less = op == HST_IR_NOT_EQUAL || op == HST_IR_LESS || op == HST_IR_LESS_EQUAL;
    bool if_equal = op == HST_IR_EQUAL || op == HST_IR_LESS_EQUAL || op == HST_IR_GREATER_EQUAL;
    bool if_more = op == HST_IR_NOT_EQUAL || op == HST_IR_GREATER || op == HST_IR_GREATER_EQUAL;
    bool if_below = is_mirrored ? if_more : if_less;
    bool if_above = is_mirrored ? if_less : if_more;

    /* The counter is at least start + before, and at most limit - 1 - after. */
    const hst_ir_expr *start = nest->loops[loop].start;
    const hst_ir_expr *limit = nest->loops[loop].limit;
    const char *folded = NULL;
    if (!gap.uniform && start->op == HST_IR_CONSTANT &&
        number(start->value.i, start->value.i).is_known)
        folded = spell_folded(emitter, loop, "before",
                              (if_equal != if_above) - start->value.i - gap.low, if_above, test);
    bool is_fixed = !gap.uniform && limit->op == HST_IR_CONSTANT &&
                    number(limit->value.i, limit->value.i).is_known;
    if (!folded &&
        (is_fixed || (gap.uniform_sign < 0 && gap.uniform == hst_loaded_variable(limit))))
        folded = spell_folded(emitter, loop, "after",
                              (is_fixed ? limit->value.i : 0) + gap.high - (if_equal == if_below),
                              if_below, test);
    return folded;
}
