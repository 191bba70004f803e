/* What needs every function's definition: the order of the functions, recursion, the extents of
 * array arguments, and which array parameters may be given unset elements. */
#include "lang/front/parser.h"

static hst_routine *callee_of(const hst_call_site *call)
{
    return (hst_routine *)call->stmt->callee;
}

static void visit(hst_parser *p, hst_routine *routine, hst_list *order, int depth)
{
    if (routine->visit == HST_VISITED)
        return;
    routine->visit = HST_VISITING;
    for (size_t i = 0; i < routine->calls.count; i++) {
        const hst_call_site *call = routine->calls.items[i];
        hst_routine *callee = callee_of(call);
        const char *name = callee->ir.name;
        if (!callee->is_defined)
            hst_refuse_noting(p->front, call->span.at, callee->ir.position, "it is declared here",
                              "'%s' is never defined", name);
        if (callee == routine)
            hst_refuse(p->front, call->span.at,
                       "'%s' calls itself, and Stage C has no recursion; write a loop", name);
        if (callee->visit == HST_VISITING)
            hst_refuse(p->front, call->span.at,
                       "'%s' calls itself through '%s', and Stage C has no recursion; write a loop",
                       name, routine->ir.name);
        if (depth < HST_IR_MAX_CALL_DEPTH)
            visit(p, callee, order, depth + 1);
        if (depth + callee->call_depth >= HST_IR_MAX_CALL_DEPTH)
            hst_refuse(p->front, call->span.at,
                       "calls nest more than %d deep here; merge some helpers",
                       HST_IR_MAX_CALL_DEPTH);
        if (routine->call_depth <= callee->call_depth)
            routine->call_depth = callee->call_depth + 1;
    }
    routine->visit = HST_VISITED;
    hst_list_add(p->front, order, routine);
}

static bool is_same(const hst_ir_expr *a, const hst_ir_expr *b)
{
    if (a->op != b->op || a->type != b->type || a->value.u != b->value.u ||
        a->variable != b->variable || a->field != b->field || a->builtin != b->builtin)
        return false;
    for (int i = 0; i < a->operand_count; i++) {
        if (!is_same(a->operands[i], b->operands[i]))
            return false;
    }
    return true;
}

/* One dimension of an array argument. */
static void check_extent(hst_parser *p, const hst_call_site *call, const hst_ir_variable *parameter,
                         const hst_ir_type *declared, const hst_ir_type *given)
{
    hst_span span = call->arguments[parameter->id];
    span.at = span.first;
    const hst_ir_expr *wanted = hst_build_copy(p, span, declared->extent, call->stmt->arguments);
    if (is_same(wanted, given->extent))
        return;
    const hst_ir_expr *held = hst_build_unchecked(hst_build_copy(p, span, given->extent, NULL));
    held = hst_build_convert(p, span, held, HST_I64);
    wanted = hst_build_convert(p, span, wanted, HST_I64);
    const hst_ir_expr *condition = NULL;
    if (declared == parameter->type) {
        const hst_ir_expr *again = hst_build_unchecked(hst_build_copy(p, span, wanted, NULL));
        const hst_ir_expr *zero = hst_build_integer(p, span, HST_I64, 0);
        const hst_ir_expr *is_positive = hst_build_binary(p, span, HST_IR_GREATER, wanted, zero);
        condition = hst_build_binary(p, span, HST_IR_AND, is_positive,
                                     hst_build_binary(p, span, HST_IR_LESS_EQUAL, again, held));
    } else {
        condition = hst_build_binary(p, span, HST_IR_EQUAL, wanted, held);
    }
    if (hst_is_constant(held) && hst_is_constant(condition) && !condition->value.u)
        hst_refuse_noting(p->front, span.at, parameter->position, "the parameter is here",
                          "'%s' has the extent %lld where '%s' declares %lld",
                          hst_span_text(p->front, span), (long long)held->value.i, parameter->name,
                          (long long)wanted->value.i);
    hst_emit_check(p, span, HST_IR_CHECK_EXTENT, condition);
}

/* Nothing links back to a statement, so the first check takes the call's place and the call moves.
 */
static void check_extents(hst_parser *p, hst_call_site *call)
{
    const hst_list *parameters = &callee_of(call)->parameters;
    hst_block_open(p);
    for (size_t i = 0; i < parameters->count; i++) {
        const hst_ir_variable *parameter = parameters->items[i];
        const hst_ir_type *given = call->stmt->arguments[i]->type;
        for (const hst_ir_type *type = parameter->type; type->rank; type = type->element) {
            check_extent(p, call, parameter, type, given);
            given = given->element;
        }
    }
    if (!p->block.first)
        return;
    hst_ir_stmt *moved = hst_emit(p, call->span.at, *call->stmt);
    *call->stmt = *p->block.first;
    call->stmt = moved;
}

static void pass_on_unset(const hst_call_site *call)
{
    const hst_list *parameters = &callee_of(call)->parameters;
    for (size_t i = 0; i < parameters->count; i++) {
        hst_variable *parameter = parameters->items[i];
        if (parameter->ir.type->rank &&
            hst_variable_of(call->stmt->arguments[i]->variable)->may_be_unset)
            parameter->may_be_unset = true;
    }
}

/* Each call has checked them. */
static void trust_extents(const hst_routine *helper)
{
    for (size_t i = 0; i < helper->parameters.count; i++) {
        const hst_ir_variable *parameter = helper->parameters.items[i];
        for (const hst_ir_type *type = parameter->type; type->rank; type = type->element)
            hst_build_unchecked(type->extent);
    }
}

void hst_routines_link(hst_parser *p)
{
    hst_list order = {0};
    for (size_t i = 0; i < p->routines.count; i++) {
        hst_routine *routine = p->routines.items[i];
        if (routine->is_defined)
            visit(p, routine, &order, 0);
        if (routine->is_defined && routine->ir.kind == HST_IR_HELPER)
            trust_extents(routine);
    }
    p->routines = order;
    for (size_t i = order.count; i-- > 0;) {
        const hst_routine *caller = order.items[i];
        for (size_t j = 0; j < caller->calls.count; j++) {
            check_extents(p, caller->calls.items[j]);
            pass_on_unset(caller->calls.items[j]);
        }
    }
}
