/* Calls: of helpers, of built-in functions, and of HST_ADD, HST_ASSERT and HST_REQUIRE. */
#include "lang/front/parser.h"

bool hst_starts_call(const hst_parser *p)
{
    const hst_token *token = p->token;
    if (hst_at(p, "HST_ADD") || hst_at(p, "HST_ASSERT") || hst_at(p, "HST_REQUIRE"))
        return true;
    if (token->kind != HST_TOKEN_WORD || !hst_token_is(token + 1, "("))
        return false;
    if (token->name->symbol)
        return token->name->symbol->kind == HST_SYMBOL_FUNCTION;
    return hst_library_function_find(token->name->text).kind != HST_LIBRARY_NONE;
}

typedef struct call {
    const hst_token *name;
    const hst_routine *callee; /* NULL for what is built in */
    int arity;
    size_t first_access;
} call;

static _Noreturn void refuse_count(hst_parser *p, const call *site, const char *fault)
{
    const hst_ir_position declared =
        site->callee ? site->callee->ir.position : (hst_ir_position){0};
    hst_refuse_noting(p->front, p->token, declared, "it is declared here",
                      "too %s arguments for '%s', which takes %d", fault, site->name->name->text,
                      site->arity);
}

static hst_operand parse_argument(hst_parser *p, const call *site, int index)
{
    if (hst_at(p, ")"))
        refuse_count(p, site, "few");
    if (index > 0)
        hst_expect(p, ",", "between arguments");
    const hst_operand argument = hst_parse_assignment(p);
    if (argument.expr && argument.expr->type->kind == HST_IR_STRUCT)
        hst_access_note_part(p, &argument, false);
    hst_access_check(p, site->first_access, argument.first_access);
    return argument;
}

static hst_span end_arguments(hst_parser *p, const call *site)
{
    if (hst_accept(p, ",") || (site->arity == 0 && !hst_at(p, ")")))
        refuse_count(p, site, "many");
    hst_expect_closing(p, ")", site->name + 1);
    return hst_span_from(p, site->name, site->name);
}

static const hst_ir_expr *array_argument(hst_parser *p, hst_operand argument,
                                         const hst_ir_variable *parameter)
{
    const hst_ir_expr *place = argument.expr;
    const hst_token *first = argument.span.first;
    const hst_ir_type *given = place ? place->type : hst_type_void();
    if (!place || given->kind != HST_IR_ARRAY ||
        !hst_type_matches(given->element, parameter->type->element))
        hst_refuse_noting(p->front, first, parameter->position, "the parameter is here",
                          "cannot pass '%s' for '%s', which is '%s'", hst_type_text(p, given),
                          parameter->name, hst_type_text(p, parameter->type));
    if (parameter->is_const)
        return place;
    if (place->variable->is_const)
        hst_refuse_noting(p->front, first, parameter->position, "the parameter is here",
                          "cannot pass the const array '%s' for '%s', which may be written; make "
                          "the parameter const",
                          place->variable->name, parameter->name);
    hst_check_write(p, first, hst_variable_of(place->variable));
    return place;
}

/* A helper uses its arrays once all its arguments are worked out. */
static void note_arrays(hst_parser *p, const hst_routine *callee,
                        const hst_ir_expr *const *arguments, const hst_span *spans)
{
    for (size_t i = 0; i < callee->parameters.count; i++) {
        const hst_variable *parameter = callee->parameters.items[i];
        const bool may_write = callee->is_defined ? parameter->writes : !parameter->ir.is_const;
        if (parameter->ir.type->rank)
            hst_access_note_part(p, &(hst_operand){arguments[i], .span = spans[i]}, may_write);
    }
}

static void parse_helper_call(hst_parser *p, call *site, hst_operand *result)
{
    const hst_routine *callee = site->callee;
    const char *name = callee->ir.name;
    if (callee->ir.kind != HST_IR_HELPER)
        hst_refuse(p->front, site->name,
                   "'%s' is a stage, which only the host can launch; move what is shared into a "
                   "static helper, or chain the stages in a pipeline",
                   name);
    site->arity = (int)callee->parameters.count;
    const hst_ir_expr **arguments =
        hst_front_keep(p->front, callee->parameters.count * sizeof(void *));
    hst_span *spans = hst_front_scratch(p->front, callee->parameters.count * sizeof *spans);
    for (int i = 0; i < site->arity; i++) {
        const hst_ir_variable *parameter = callee->parameters.items[i];
        const hst_operand argument = parse_argument(p, site, i);
        spans[i] = argument.span;
        arguments[i] = parameter->type->rank ? array_argument(p, argument, parameter)
                                             : hst_operand_as(p, argument, parameter->type);
    }
    const hst_span span = end_arguments(p, site);
    note_arrays(p, callee, arguments, spans);
    hst_ir_stmt stmt = {HST_IR_CALL, .callee = &callee->ir, .arguments = arguments};
    if (callee->ir.result->kind != HST_IR_VOID) {
        const hst_variable *held =
            hst_temporary_create(p, site->name, name, "_result", callee->ir.result);
        stmt.variable = &held->ir;
        result->expr = hst_build_variable(p, span, held);
    }
    result->call = hst_emit(p, site->name, stmt);
    if (!p->routine)
        return;
    hst_call_site *kept = hst_front_scratch(p->front, sizeof *kept);
    *kept = (hst_call_site){result->call, span, spans};
    hst_list_add(p->front, &p->routine->calls, kept);
}

static void parse_library_call(hst_parser *p, call *site, hst_operand *result)
{
    const hst_library_function function = hst_library_function_find(site->name->name->text);
    const hst_ir_expr *arguments[3] = {0};
    site->arity = function.arity;
    for (int i = 0; i < function.arity; i++)
        arguments[i] = hst_operand_scalar(p, parse_argument(p, site, i));
    result->expr = hst_library_function_call(p, end_arguments(p, site), function, arguments);
    result->is_truth = result->expr->type->dtype == HST_BOOL;
}

/* No other iteration sees a local, so this is an ordinary sum, made unsigned so that it wraps. */
static void add_to_local(hst_parser *p, hst_span span, const hst_ir_expr *target,
                         const hst_ir_expr *value)
{
    const hst_dtype dtype = target->type->dtype;
    if (hst_is_integer(target->type))
        value = hst_build_convert(p, span, value, hst_ir_bits(dtype) == 64 ? HST_U64 : HST_U32);
    const hst_ir_expr *old = hst_build_load(p, span, hst_build_copy(p, span, target, NULL));
    const hst_ir_expr *sum = hst_build_binary(p, span, HST_IR_ADD, old, value);
    hst_emit_assign(p, span.at, target, hst_build_convert(p, span, sum, dtype));
}

static void parse_add(hst_parser *p, call *site)
{
    site->arity = 2;
    const hst_operand element = parse_argument(p, site, 0);
    const hst_ir_expr *target = hst_operand_target(p, element, site->name);
    if (!hst_is_scalar(target->type) || target->type->dtype == HST_BOOL)
        hst_refuse(p->front, element.span.first,
                   "HST_ADD needs an integer or a float to add to, and this is '%s'",
                   hst_type_text(p, target->type));
    const hst_ir_expr *value = hst_operand_as(p, parse_argument(p, site, 1), target->type);
    const hst_span span = end_arguments(p, site);
    if (target->variable->storage == HST_IR_PARAMETER && target->variable->type->rank)
        hst_emit(p, site->name, (hst_ir_stmt){HST_IR_ATOMIC_ADD, .target = target, .value = value});
    else
        add_to_local(p, span, target, value);
}

static void parse_claim(hst_parser *p, call *site)
{
    const bool is_requirement = hst_token_is(site->name, "HST_REQUIRE");
    if (is_requirement && !hst_is_in_prologue(p))
        hst_refuse(p->front, site->name,
                   "HST_REQUIRE is tested at launch, so it belongs in a stage, before its parallel "
                   "loops; here, use HST_ASSERT");
    site->arity = 1;
    const hst_operand claim = parse_argument(p, site, 0);
    const hst_ir_expr *condition = hst_operand_condition(p, claim);
    end_arguments(p, site);
    hst_emit_check(p, (hst_span){claim.span.first, site->name, claim.span.last},
                   is_requirement ? HST_IR_CHECK_REQUIRE : HST_IR_CHECK_ASSERT, condition);
}

/* call: name "(" (assignment ("," assignment)*)? ")" */
hst_operand hst_parse_call(hst_parser *p)
{
    call site = {.name = hst_take(p), .first_access = p->access_count};
    hst_operand result = {.first_access = p->access_count};
    const hst_name *name = site.name->name;
    if (name->keyword)
        hst_refuse_unsupported(p, site.name);
    hst_expect(p, "(", "before the arguments");
    hst_front_enter(p->front, site.name);
    if (name->symbol) {
        site.callee = name->symbol->routine;
        parse_helper_call(p, &site, &result);
    } else if (!name->keyword) {
        parse_library_call(p, &site, &result);
    } else if (hst_token_is(site.name, "HST_ADD")) {
        parse_add(p, &site);
    } else {
        parse_claim(p, &site);
    }
    hst_front_leave(p->front);
    result.span = hst_span_from(p, site.name, site.name);
    return result;
}
