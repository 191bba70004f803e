/* Helpers and stages: their parameters, prototypes and bodies. */
#include "lang/front/parser.h"

static void check_stage_parameter(hst_parser *p, const hst_token *token, const hst_ir_type *type)
{
    for (; type->kind == HST_IR_ARRAY; type = type->element)
        hst_checks_assume(type->extent);
    if (!hst_is_scalar(type))
        hst_refuse(p->front, token,
                   "a stage takes scalars and arrays of scalars, not a '%s'; pass its members "
                   "separately, or as one more dimension",
                   hst_type_text(p, type));
}

/* parameter: specifiers declarator */
static hst_variable *parse_parameter(hst_parser *p, hst_ir_function_kind kind)
{
    const hst_token *first = p->token;
    if (hst_at(p, "..."))
        hst_refuse(p->front, first, "Stage C has no variable arguments; pass an array");
    const hst_declarator declarator = hst_parse_declarator(p, hst_parse_plain_specifiers(p), false);
    const hst_token *token = declarator.name ? declarator.name : first;
    if (hst_at(p, "("))
        hst_refuse_pointer(p, token);
    hst_type_require_size(p, token, declarator.type.type);
    if (kind == HST_IR_STAGE)
        check_stage_parameter(p, token, declarator.type.type);
    hst_variable *variable = hst_variable_create(p, token, HST_IR_PARAMETER, declarator.type);
    if (declarator.name)
        hst_symbol_declare(p, token, HST_SYMBOL_VARIABLE)->variable = variable;
    else
        variable->ir.name = NULL;
    return variable;
}

/* parameters: "(" ("void" | parameter ("," parameter)*)? ")" */
static hst_list parse_parameters(hst_parser *p, hst_ir_function_kind kind)
{
    hst_list parameters = {0};
    const hst_token *opening = hst_take(p);
    if (hst_at(p, "void") && hst_token_is(p->token + 1, ")"))
        hst_take(p);
    if (hst_accept(p, ")"))
        return parameters;
    p->is_in_parameters = true;
    do {
        if (parameters.count == HST_MAX_FUNCTION_PARAMETERS)
            hst_refuse(p->front, p->token, "a function has at most %d parameters",
                       HST_MAX_FUNCTION_PARAMETERS);
        hst_variable *variable = parse_parameter(p, kind);
        variable->ir.id = (int)parameters.count;
        hst_list_add(p->front, &parameters, variable);
    } while (hst_accept(p, ","));
    p->is_in_parameters = false;
    hst_expect_closing(p, ")", opening);
    return parameters;
}

static bool has_same_parameters(const hst_list *these, const hst_list *those)
{
    for (size_t i = 0; i < these->count && i < those->count; i++) {
        const hst_ir_variable *a = these->items[i];
        const hst_ir_variable *b = those->items[i];
        if (!hst_type_matches(a->type, b->type) || (a->type->rank && a->is_const != b->is_const))
            return false;
    }
    return these->count == those->count;
}

static bool can_finish(const hst_ir_stmt *block);

static bool has_break(const hst_ir_stmt *block)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        const bool is_plain = stmt->kind == HST_IR_IF || stmt->kind == HST_IR_BLOCK;
        if (stmt->kind == HST_IR_BREAK ||
            (is_plain && (has_break(stmt->body) || has_break(stmt->otherwise))))
            return true;
    }
    return false;
}

static bool can_leave_switch(const hst_ir_stmt *stmt)
{
    bool has_default = false;
    for (const hst_ir_case *label = stmt->cases; label; label = label->next) {
        has_default = has_default || label->is_default;
        if (has_break(label->body) || (!label->next && can_finish(label->body)))
            return true;
    }
    return !has_default;
}

/* False only where the shape of the statements shows that their end is never reached. */
static bool can_finish(const hst_ir_stmt *block)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        if (stmt->kind == HST_IR_RETURN ||
            (stmt->kind == HST_IR_BLOCK && !can_finish(stmt->body)) ||
            (stmt->kind == HST_IR_IF && !can_finish(stmt->body) && !can_finish(stmt->otherwise)) ||
            (stmt->kind == HST_IR_SWITCH && !can_leave_switch(stmt)) ||
            (stmt->kind == HST_IR_LOOP && hst_is_constant(stmt->value) && stmt->value->value.u &&
             !has_break(stmt->body)))
            return false;
    }
    return true;
}

static void rebind(const hst_ir_expr *expr, const hst_variable *from, const hst_variable *to)
{
    if (expr->variable == &from->ir)
        ((hst_ir_expr *)expr)->variable = &to->ir;
    for (int i = 0; i < expr->operand_count; i++)
        rebind(expr->operands[i], from, to);
}

/* Extents keep the values that they had on entry. So a parameter that one reads, and that the body
 * changes, becomes a local which starts as a copy. */
static void preserve_extents(hst_parser *p, hst_list *parameters)
{
    for (size_t i = 0; i < parameters->count; i++) {
        hst_variable *changed = parameters->items[i];
        if (!changed->is_in_extent || changed->writes == 0)
            continue;
        hst_variable *given = hst_front_keep(p->front, sizeof *given);
        *given = *changed;
        parameters->items[i] = given;
        changed->ir.storage = HST_IR_LOCAL;
        for (size_t j = i + 1; j < parameters->count; j++) {
            const hst_ir_variable *later = parameters->items[j];
            for (const hst_ir_type *type = later->type; type->rank; type = type->element)
                rebind(type->extent, changed, given);
        }
        const hst_span span = hst_span_at(given->token);
        const hst_ir_expr *value = hst_build_load(p, span, hst_build_variable(p, span, given));
        hst_emit(p, span.at,
                 (hst_ir_stmt){HST_IR_DECLARE, .variable = &changed->ir, .value = value});
    }
}

/* Each nest is a kernel, and keeps a table of all the stage's variables. */
enum { MAX_NESTS = 1024 };

static void keep_nests(hst_parser *p, hst_routine *stage)
{
    if (p->nests.count == 0)
        hst_refuse(p->front, stage->token,
                   "stage '%s' has no parallel loop; put its work in an 'HST_PARALLEL for'",
                   stage->ir.name);
    if (p->nests.count > MAX_NESTS)
        hst_refuse(p->front, stage->token,
                   "stage '%s' has more than %d parallel loops in turn; split it into stages",
                   stage->ir.name, MAX_NESTS);
    hst_ir_nest *nests = hst_front_keep(p->front, p->nests.count * sizeof *nests);
    for (size_t i = 0; i < p->nests.count; i++)
        nests[i] = *(const hst_ir_nest *)p->nests.items[i];
    stage->ir.nests = nests;
    stage->ir.nest_count = (int)p->nests.count;
    p->nests.count = 0;
}

static void parse_definition(hst_parser *p, hst_routine *routine)
{
    for (size_t i = 0; i < routine->parameters.count; i++) {
        const hst_variable *parameter = routine->parameters.items[i];
        if (!parameter->ir.name)
            hst_refuse(p->front, parameter->token, "this parameter needs a name");
    }
    routine->is_defined = true;
    routine->ir.position = hst_token_site(routine->token);
    p->routine = routine;
    hst_block_open(p);
    hst_parse_items(p);
    if (routine->ir.result->kind != HST_IR_VOID && can_finish(p->block.first)) {
        const hst_span span = {routine->token, p->token - 1, routine->token};
        hst_emit_check(p, span, HST_IR_CHECK_RETURN, hst_build_integer(p, span, HST_BOOL, false));
    }
    const hst_block body = hst_block_open(p);
    preserve_extents(p, &routine->parameters);
    hst_block_append(p, body);
    routine->ir.body = hst_block_open(p).first;
    if (routine->ir.kind == HST_IR_STAGE)
        keep_nests(p, routine);
    p->routine = NULL;
}

static void check_heading(hst_parser *p, const hst_specifiers *specifiers,
                          hst_declarator declarator)
{
    const hst_token *name = declarator.name;
    const hst_ir_type *result = declarator.type.type;
    if (p->scope > 0)
        hst_refuse(p->front, name,
                   "a function cannot be declared inside another; move '%s' out, "
                   "or is a '}' missing above?",
                   name->name->text);
    if (specifiers->is_typedef)
        hst_refuse_pointer(p, name);
    if (result->kind == HST_IR_ARRAY)
        hst_refuse(p->front, name, "a function cannot return an array; put it in a struct");
    if (result->kind != HST_IR_VOID)
        hst_type_require_size(p, name, result);
    if (specifiers->stage && result->kind != HST_IR_VOID)
        hst_refuse(p->front, name, "a stage returns void; write its results to an output array");
    if (specifiers->model && specifiers->stage)
        hst_refuse(p->front, specifiers->model, "a function is a stage or a model, not both");
    if (specifiers->model && result->kind != HST_IR_VOID)
        hst_refuse(p->front, name, "a model returns void; it changes its state in place");
    if (!specifiers->stage && !specifiers->model && !specifiers->is_static && !name->name->symbol)
        hst_refuse(p->front, name,
                   "'%s' must be 'static', as a helper, or 'HST_STAGE' or 'HST_MODEL'",
                   name->name->text);
}

static hst_routine *declare_routine(hst_parser *p, const hst_specifiers *specifiers,
                                    hst_declarator declarator)
{
    const hst_token *name = declarator.name;
    hst_routine *routine = hst_front_keep(p->front, sizeof *routine);
    routine->token = name;
    routine->ir = (hst_ir_function){
        .name = name->name->text,
        .kind = specifiers->stage ? HST_IR_STAGE : HST_IR_HELPER,
        .position = hst_token_site(name),
        .result = declarator.type.type,
        .is_elementwise = specifiers->stage && !hst_token_is(specifiers->stage, "HST_STAGE"),
    };
    hst_symbol_declare(p, name, HST_SYMBOL_FUNCTION)->routine = routine;
    hst_list_add(p->front, &p->routines, routine);
    return routine;
}

/* function: specifiers name parameters (";" | "{" item* "}") */
void hst_parse_function(hst_parser *p, const hst_specifiers *specifiers, hst_declarator declarator)
{
    check_heading(p, specifiers, declarator);
    const hst_token *name = declarator.name;
    const hst_symbol *known = name->name->symbol;
    hst_routine *earlier = known ? known->routine : NULL;
    hst_routine *routine = earlier ? earlier : declare_routine(p, specifiers, declarator);
    hst_scope_open(p);
    const hst_list parameters = parse_parameters(p, routine->ir.kind);
    hst_skip_attributes(p);
    if (earlier && earlier->is_defined && hst_at(p, "{"))
        hst_refuse_noting(p->front, name, earlier->ir.position, "the earlier one is here",
                          "redefinition of '%s'", name->name->text);
    if (earlier && (earlier->ir.result != declarator.type.type ||
                    (earlier->ir.kind == HST_IR_STAGE) != (specifiers->stage != NULL) ||
                    !has_same_parameters(&earlier->parameters, &parameters)))
        hst_refuse_noting(p->front, name, earlier->ir.position, "the earlier one is here",
                          "this declaration of '%s' conflicts with an earlier one",
                          name->name->text);
    if (!routine->is_defined) {
        routine->parameters = parameters;
        routine->token = name;
    }
    if (specifiers->model)
        hst_model_declare(p, routine);
    if (hst_at(p, "{"))
        parse_definition(p, routine);
    else
        hst_expect(p, ";", "or a body after the parameters");
    hst_scope_close(p);
}
