/* The grammar of expressions, from casts and unary operators down to names and literals. */
#include "lang/front/parser.h"

#include "lang/front/lexer.h"

#include <math.h>

static hst_operand begin(const hst_parser *p)
{
    return (hst_operand){.span = hst_span_at(p->token), .first_access = p->access_count};
}

static hst_operand end(const hst_parser *p, hst_operand operand, const hst_ir_expr *expr)
{
    operand.expr = expr;
    operand.span.last = p->token - 1;
    return operand;
}

static void check_use(hst_parser *p, const hst_token *token, hst_variable *variable)
{
    const hst_ir_variable *ir = &variable->ir;
    const bool is_array = ir->storage == HST_IR_PARAMETER && ir->type->rank > 0;
    if (variable->is_being_initialised)
        hst_refuse(p->front, token, "'%s' is used in its own initialiser", ir->name);
    if (p->is_in_parameters && ir->storage == HST_IR_PARAMETER) {
        if (!hst_is_scalar(ir->type))
            hst_refuse(p->front, token,
                       "an extent may use only earlier scalar parameters, and "
                       "'%s' is not a scalar; pass the extent as one",
                       ir->name);
        variable->is_in_extent = true;
    }
    if (is_array && hst_is_in_prologue(p))
        hst_refuse(p->front, token,
                   "'%s' is on the device, so a stage can use it only inside a parallel loop; move "
                   "this into the loop, or pass the value as a scalar",
                   ir->name);
    p->counts.varying += ir->storage != HST_IR_TABLE && (is_array || variable->parallel_depth > 0);
    p->counts.ordered += is_array && !ir->is_const;
    hst_access_note(p, token, variable, false);
}

static hst_operand parse_name(hst_parser *p)
{
    hst_operand operand = begin(p);
    const hst_token *token = hst_take(p);
    const hst_symbol *symbol = token->name->symbol;
    if (symbol ? symbol->kind == HST_SYMBOL_FUNCTION
               : hst_library_function_find(token->name->text).kind != HST_LIBRARY_NONE)
        hst_refuse(p->front, token,
                   "'%s' is a function, and Stage C has no pointers to "
                   "functions; call it",
                   token->name->text);
    if (!symbol)
        hst_refuse_undeclared(p, token, false);
    if (symbol->kind == HST_SYMBOL_TYPEDEF)
        hst_refuse(p->front, token, "expected a value, and '%s' is a type", token->name->text);
    hst_variable *variable = symbol->variable;
    const hst_ir_expr *constant = symbol->constant;
    if (variable && p->wants_constant)
        constant = variable->constant;
    if (constant)
        return end(p, operand,
                   hst_build_constant(p, operand.span, constant->type->dtype, constant->value));
    if (!variable)
        hst_refuse(p->front, token, "'%s' is used in its own initialiser", token->name->text);
    if (!p->is_unevaluated)
        check_use(p, token, variable);
    else if (variable->ir.type->rank && !variable->ir.type->extent)
        hst_type_require_size(p, token, variable->ir.type);
    operand.is_assignable = true;
    return end(p, operand, hst_build_variable(p, operand.span, variable));
}

/* primary: number | character | name | call | "(" expression ")" */
static hst_operand parse_primary(hst_parser *p)
{
    const hst_operand operand = begin(p);
    const hst_token *token = p->token;
    if (token->kind == HST_TOKEN_NUMBER || token->kind == HST_TOKEN_CHARACTER) {
        const hst_literal literal = hst_literal_read(p->front, hst_take(p));
        return end(p, operand, hst_build_constant(p, operand.span, literal.dtype, literal.value));
    }
    if (hst_accept(p, "__builtin_nanf"))
        return end(p, operand,
                   hst_build_constant(p, operand.span, HST_F32, (hst_ir_value){.f = NAN}));
    if (hst_starts_call(p))
        return hst_parse_call(p);
    if (token->kind == HST_TOKEN_WORD && !token->name->keyword)
        return parse_name(p);
    if (!hst_accept(p, "("))
        hst_refuse_unexpected(p, "an expression");
    if (hst_at(p, "{"))
        hst_refuse(p->front, p->token, "Stage C has no statement expressions; write a helper");
    hst_front_enter(p->front, token);
    hst_operand inner = hst_parse_expression(p);
    hst_front_leave(p->front);
    hst_expect_closing(p, ")", token);
    inner.span = hst_span_from(p, token, inner.span.at);
    return inner;
}

static hst_operand parse_index(hst_parser *p, hst_operand array)
{
    const hst_token *opening = hst_take(p);
    if (!array.expr || array.expr->type->kind != HST_IR_ARRAY)
        hst_refuse(p->front, opening, "'%s' is not an array, so it cannot be indexed",
                   hst_span_text(p->front, array.span));
    hst_front_enter(p->front, opening);
    const hst_operand index = hst_parse_expression(p);
    hst_front_leave(p->front);
    const hst_ir_expr *value = hst_operand_integer(p, index, "an index");
    hst_expect_closing(p, "]", opening);
    hst_access_check(p, array.first_access, index.first_access);
    array.span = hst_span_from(p, array.span.first, index.span.first);
    array.expr = hst_build_index(p, array.span, array.expr, value);
    return array;
}

static hst_operand parse_member(hst_parser *p, hst_operand aggregate)
{
    aggregate = hst_operand_flush(p, aggregate);
    const hst_token *dot = hst_take(p);
    const hst_ir_field *field =
        hst_parse_field(p, aggregate.expr ? aggregate.expr->type : hst_type_void());
    aggregate.span = hst_span_from(p, aggregate.span.first, dot);
    aggregate.expr = hst_build_member(p, aggregate.span, aggregate.expr, field);
    aggregate.call = NULL;
    return aggregate;
}

/* `span` is the whole of ++x or x++, and points at the operator. */
static hst_operand increment(hst_parser *p, hst_operand operand, hst_span span)
{
    const hst_ir_expr *target = hst_operand_target(p, operand, span.at);
    operand.expr = hst_build_copy(p, operand.span, target, NULL);
    const hst_ir_op op = hst_token_is(span.at, "++") ? HST_IR_ADD : HST_IR_SUBTRACT;
    const hst_ir_expr *sum = hst_build_binary(p, span, op, hst_operand_scalar(p, operand),
                                              hst_build_integer(p, span, HST_I32, 1));
    hst_access_note(p, operand.span.first, hst_variable_of(target->variable), true);
    return (hst_operand){target, span, operand.first_access,
                         .stored = hst_build_convert(p, span, sum, target->type->dtype),
                         .yields_old = span.at != span.first};
}

/* postfix: primary ("[" expression "]" | "." name | "++" | "--")* */
static hst_operand parse_postfix(hst_parser *p, hst_operand operand)
{
    for (bool is_indexed = false;;) {
        const hst_token *token = p->token;
        bool goes_deeper = hst_at(p, "[") || hst_at(p, ".");
        if (is_indexed && !goes_deeper && !operand.expr->type->rank)
            hst_access_note_part(p, &operand, false);
        is_indexed = goes_deeper && (is_indexed || hst_at(p, "["));
        if (hst_at(p, "["))
            operand = parse_index(p, operand);
        else if (hst_at(p, "."))
            operand = parse_member(p, operand);
        else if (hst_accept(p, "++") || hst_accept(p, "--"))
            operand = increment(p, operand, hst_span_from(p, operand.span.first, token));
        else if (hst_at(p, "->"))
            hst_refuse_pointer(p, token);
        else if (hst_at(p, "("))
            hst_refuse(p->front, token, "'%s' is not a function, so it cannot be called",
                       hst_span_text(p->front, operand.span));
        else
            return operand;
    }
}

static bool starts_cast(const hst_parser *p)
{
    return hst_at(p, "(") && hst_starts_type(p->token + 1);
}

static hst_qualified parse_parenthesised_type(hst_parser *p)
{
    const hst_token *opening = hst_take(p);
    const hst_qualified type = hst_parse_type_name(p);
    hst_expect_closing(p, ")", opening);
    return type;
}

/* cast: "(" type ")" unary | "(" type ")" initialiser-in-braces postfix-operators */
static hst_operand parse_cast(hst_parser *p)
{
    hst_operand result = begin(p);
    const hst_qualified type = parse_parenthesised_type(p);
    if (hst_at(p, "{")) {
        hst_variable *literal = hst_temporary_create(p, result.span.at, "literal", "", type.type);
        literal->ir.is_const = type.is_const;
        hst_parse_initialiser(p, literal, false);
        result.is_assignable = true;
        return parse_postfix(p, end(p, result, hst_build_variable(p, result.span, literal)));
    }
    /* `(void)name;` only quietens a compiler, so it is no use of the name. */
    const hst_symbol *named = p->token->name->symbol;
    if (type.type->kind == HST_IR_VOID && named && named->kind != HST_SYMBOL_TYPEDEF &&
        hst_token_is(p->token + 1, ";")) {
        hst_take(p);
        return end(p, result, NULL);
    }
    const hst_operand operand = hst_parse_unary(p);
    result = end(p, result, NULL);
    if (type.type->kind == HST_IR_VOID)
        hst_operand_discard(p, operand);
    else if (hst_is_scalar(type.type))
        result.expr =
            hst_build_convert(p, result.span, hst_operand_scalar(p, operand), type.type->dtype);
    else
        hst_refuse(p->front, result.span.at, "cannot cast to '%s'; write its parts in braces",
                   hst_type_text(p, type.type));
    return result;
}

/* The type of an operand that is not evaluated. */
static const hst_ir_type *parse_measured(hst_parser *p)
{
    const hst_parser before = *p;
    const size_t call_count = p->routine ? p->routine->calls.count : 0;
    p->is_unevaluated = true;
    p->block = (hst_block){0};
    const hst_operand operand = hst_parse_unary(p);
    p->is_unevaluated = before.is_unevaluated;
    p->block = before.block;
    if (p->routine)
        p->routine->calls.count = call_count;
    const hst_ir_expr *expr = operand.expr;
    if (expr && expr->op == HST_IR_VARIABLE && expr->type->rank &&
        expr->variable->storage == HST_IR_PARAMETER)
        hst_refuse(p->front, operand.span.first,
                   "C gives the size of a pointer for the parameter '%s'; use its extents",
                   expr->variable->name);
    return operand.is_truth ? hst_ir_scalar_type(HST_I32) : expr ? expr->type : hst_type_void();
}

/* size: ("sizeof" | "_Alignof") ("(" type ")" | unary) */
static hst_operand parse_size(hst_parser *p)
{
    const hst_operand result = begin(p);
    const hst_token *token = hst_take(p);
    const hst_ir_type *type = starts_cast(p) ? parse_parenthesised_type(p).type : parse_measured(p);
    hst_type_require_size(p, token, type);
    if (type->slots < 0)
        hst_refuse(p->front, token, "the size of '%s' is not constant; use its extents",
                   hst_type_text(p, type));
    const int64_t size =
        hst_token_is(token, "sizeof") ? hst_type_bytes(type) : hst_type_alignment(type);
    return end(p, result, hst_build_integer(p, result.span, HST_U64, size));
}

/* prefixed: ("+" | "-" | "~" | "!" | "++" | "--") unary */
static hst_operand parse_prefixed(hst_parser *p)
{
    hst_operand result = begin(p);
    const hst_token *token = hst_take(p);
    const hst_operand operand = hst_parse_unary(p);
    result = end(p, result, NULL);
    if (token->name->length == 2)
        return increment(p, operand, result.span);
    if (hst_token_is(token, "!")) {
        result.expr =
            hst_build_unary(p, result.span, HST_IR_NOT, hst_operand_condition(p, operand));
        result.is_truth = true;
    } else if (hst_token_is(token, "~")) {
        const hst_ir_expr *value = hst_operand_integer(p, operand, "the operand of '~'");
        result.expr = hst_build_unary(p, result.span, HST_IR_COMPLEMENT, value);
    } else {
        const hst_ir_expr *value = hst_operand_scalar(p, operand);
        result.expr =
            hst_build_convert(p, result.span, value, hst_dtype_promoted(value->type->dtype));
        if (hst_token_is(token, "-"))
            result.expr = hst_build_unary(p, result.span, HST_IR_NEGATE, result.expr);
    }
    return result;
}

/* unary: prefixed | size | cast | postfix */
hst_operand hst_parse_unary(hst_parser *p)
{
    if (hst_at(p, "*") || hst_at(p, "&"))
        hst_refuse_pointer(p, p->token);
    const bool is_size = hst_at(p, "sizeof") || hst_at(p, "_Alignof");
    const bool is_prefixed = hst_at(p, "-") || hst_at(p, "+") || hst_at(p, "!") || hst_at(p, "~") ||
                             hst_at(p, "++") || hst_at(p, "--");
    if (!is_size && !is_prefixed && !starts_cast(p))
        return parse_postfix(p, parse_primary(p));
    hst_front_enter(p->front, p->token);
    hst_operand (*const parse)(hst_parser *) = is_size       ? parse_size
                                               : is_prefixed ? parse_prefixed
                                                             : parse_cast;
    const hst_operand result = parse(p);
    hst_front_leave(p->front);
    return result;
}
