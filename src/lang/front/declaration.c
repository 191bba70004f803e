/* Declarations, in a block or at file scope. */
#include "lang/front/parser.h"

/* assertion: "_Static_assert" "(" constant ("," string+)? ")" ";" */
static void parse_static_assert(hst_parser *p)
{
    const hst_token *token = hst_take(p);
    hst_expect(p, "(", "after static_assert");
    const hst_ir_expr *condition = hst_parse_constant(p, "a static assertion");
    const char *message = "";
    if (hst_accept(p, ",")) {
        message = p->token->name->text;
        while (p->token->kind == HST_TOKEN_STRING)
            hst_take(p);
    }
    hst_expect_closing(p, ")", token + 1);
    hst_expect(p, ";", "after static_assert");
    if (!condition->value.u)
        hst_refuse(p->front, token, "static assertion failed%s%s", message[0] ? ": " : "", message);
}

static void declare_typedef(hst_parser *p, hst_declarator declarator)
{
    const hst_symbol *known = declarator.name->name->symbol;
    const hst_ir_type *type = declarator.type.type;
    if (known && known->scope == p->scope && known->kind == HST_SYMBOL_TYPEDEF &&
        hst_type_matches(known->type.type, type) &&
        known->type.is_const == declarator.type.is_const)
        return;
    hst_symbol_declare(p, declarator.name, HST_SYMBOL_TYPEDEF)->type = declarator.type;
    if (type->kind == HST_IR_STRUCT && !type->name)
        ((hst_ir_type *)type)->name = declarator.name->name->text;
}

/* A scalar's initialiser may have braces. */
static const hst_ir_expr *parse_single(hst_parser *p, const hst_ir_type *type)
{
    const hst_token *opening = p->token;
    const bool has_braces = hst_accept(p, "{");
    const hst_ir_expr *value = hst_operand_as(p, hst_parse_assignment(p), type);
    if (has_braces) {
        hst_accept(p, ",");
        hst_expect_closing(p, "}", opening);
    }
    return value;
}

static void declare_static(hst_parser *p, hst_declarator declarator)
{
    const hst_token *name = declarator.name;
    const hst_ir_type *type = declarator.type.type;
    if (!declarator.type.is_const)
        hst_refuse(p->front, name,
                   "'%s' would be shared by all iterations, and Stage C has no mutable globals or "
                   "statics; make it const, or pass it as a parameter",
                   name->name->text);
    hst_expect(p, "=", "and a value, which a constant needs");
    const bool wanted_constant = p->wants_constant;
    const hst_token *first = p->token;
    const hst_block outer = hst_block_open(p);
    p->wants_constant = true;
    bool is_constant = true;
    if (hst_is_scalar(type)) {
        hst_symbol *symbol = hst_symbol_declare(p, name, HST_SYMBOL_CONSTANT);
        symbol->constant = parse_single(p, type);
        is_constant = hst_is_constant(symbol->constant);
    } else {
        hst_variable *table = hst_variable_create(p, name, HST_IR_TABLE, declarator.type);
        hst_symbol_declare(p, name, HST_SYMBOL_VARIABLE)->variable = table;
        table->is_being_initialised = true;
        hst_parse_initialiser(p, table, true);
        table->is_being_initialised = false;
    }
    p->wants_constant = wanted_constant;
    if (hst_block_close(p, outer).first || !is_constant)
        hst_refuse(p->front, first,
                   "a static initialiser must be a constant, without overflow or division by zero");
}

static void declare_local(hst_parser *p, hst_declarator declarator)
{
    const hst_token *name = declarator.name;
    const hst_ir_type *type = declarator.type.type;
    hst_variable *variable = hst_variable_create(p, name, HST_IR_LOCAL, declarator.type);
    hst_symbol_declare(p, name, HST_SYMBOL_VARIABLE)->variable = variable;
    const bool has_value = hst_accept(p, "=");
    variable->is_being_initialised = true;
    if (has_value && (type->rank || (type->kind == HST_IR_STRUCT && hst_at(p, "{")))) {
        hst_parse_initialiser(p, variable, false);
    } else {
        hst_type_require_size(p, name, type);
        const hst_ir_expr *value = has_value ? parse_single(p, type) : NULL;
        hst_emit(p, name, (hst_ir_stmt){HST_IR_DECLARE, .variable = &variable->ir, .value = value});
        variable->may_be_unset = !has_value;
        if (value && hst_is_constant(value) && declarator.type.is_const)
            variable->constant = value;
    }
    variable->is_being_initialised = false;
    if (!hst_is_in_prologue(p) || variable->ir.storage == HST_IR_TABLE)
        return;
    if (!hst_is_scalar(type))
        hst_refuse(p->front, name,
                   "outside its parallel loops a stage declares only scalars and constant tables; "
                   "declare '%s' inside the loop",
                   name->name->text);
    if (!has_value)
        hst_refuse(p->front, name,
                   "'%s' can never be set, as parallel loops may not write an outer variable; give "
                   "it a value, or declare it inside the loop",
                   name->name->text);
}

/* declaration: assertion | specifiers (declarator ("=" initialiser)? ("," ...)*)? ";" | function */
void hst_parse_declaration(hst_parser *p)
{
    if (hst_at(p, "_Static_assert")) {
        parse_static_assert(p);
        return;
    }
    const hst_specifiers specifiers = hst_parse_specifiers(p);
    if (hst_accept(p, ";"))
        return;
    do {
        const hst_declarator declarator = hst_parse_declarator(p, specifiers.base, true);
        if (hst_at(p, "(")) {
            hst_parse_function(p, &specifiers, declarator);
            return;
        }
        if (specifiers.stage)
            hst_refuse(p->front, specifiers.stage, "HST_STAGE marks a function");
        if (specifiers.model)
            hst_refuse(p->front, specifiers.model, "HST_MODEL marks a function");
        if (specifiers.is_typedef)
            declare_typedef(p, declarator);
        else if (specifiers.is_static || p->scope == 0)
            declare_static(p, declarator);
        else
            declare_local(p, declarator);
    } while (hst_accept(p, ","));
    hst_expect(p, ";", "after the declaration");
}

/* program: (declaration | ";")* */
hst_ir_program *hst_parse_program(hst_front *front, const hst_token *tokens)
{
    hst_parser parser = {.front = front, .token = tokens};
    hst_keywords_install(front);
    while (parser.token->kind != HST_TOKEN_END) {
        if (!hst_accept(&parser, ";"))
            hst_parse_declaration(&parser);
    }
    hst_model_add_stage(&parser);
    hst_routines_link(&parser);
    return hst_program_number(&parser);
}
