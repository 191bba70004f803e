/* The grammar of types: specifiers and declarators. */
#include "lang/front/parser.h"

#include <limits.h>

enum { VOID, BOOL, CHAR, SHORT, INT, LONG, SIGNED, UNSIGNED, FLOAT, DOUBLE, BASIC_COUNT };

static const char *const basic_words[BASIC_COUNT] = {
    "void", "_Bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double",
};

static bool is_typedef(const hst_token *token)
{
    return token->name->symbol && token->name->symbol->kind == HST_SYMBOL_TYPEDEF;
}

bool hst_starts_type(const hst_token *token)
{
    return token->name->keyword == HST_KEYWORD_TYPE || is_typedef(token);
}

bool hst_starts_declaration(const hst_parser *p)
{
    const hst_token *token = p->token;
    if (hst_starts_type(token) || token->name->keyword == HST_KEYWORD_SPECIFIER)
        return true;
    /* Two names in a row are a declaration whose type is mistyped. */
    return token->kind == HST_TOKEN_WORD && !token->name->keyword && !token->name->symbol &&
           token[1].kind == HST_TOKEN_WORD && !token[1].name->keyword;
}

/* attribute: "__attribute__" "(" "(" name ("," name)* ")" ")"
 * Only those that cannot change what a program means. */
void hst_skip_attributes(hst_parser *p)
{
    static const char *const ignored[] = {"unused", "fallthrough", "always_inline", "noinline",
                                          "const",  "pure",        "hot",           "cold"};
    while (hst_accept(p, "__attribute__")) {
        hst_expect(p, "(", "after __attribute__");
        hst_expect(p, "(", "after __attribute__");
        do {
            bool is_ignored = false;
            for (size_t i = 0; i < sizeof ignored / sizeof ignored[0] && !is_ignored; i++)
                is_ignored = hst_accept(p, ignored[i]);
            if (!is_ignored)
                hst_refuse(p->front, p->token, "Stage C has no attribute '%s'; remove it",
                           p->token->name->text);
        } while (hst_accept(p, ","));
        hst_expect(p, ")", "after the attribute");
        hst_expect(p, ")", "after the attribute");
    }
}

/* NULL if the words make no type. */
static const hst_ir_type *basic_type(const int seen[BASIC_COUNT], int total)
{
    if (seen[VOID] || seen[BOOL] || seen[FLOAT] || seen[DOUBLE]) {
        const hst_dtype dtype = seen[BOOL] ? HST_BOOL : seen[FLOAT] ? HST_F32 : HST_F64;
        return total > 1 ? NULL : seen[VOID] ? hst_type_void() : hst_ir_scalar_type(dtype);
    }
    if (seen[SIGNED] + seen[UNSIGNED] > 1 || seen[CHAR] + seen[INT] > 1 || seen[LONG] > 2 ||
        seen[CHAR] + seen[SHORT] + (seen[LONG] > 0) > 1)
        return NULL;
    static const hst_dtype dtypes[][2] = {
        {HST_I8, HST_U8}, {HST_I16, HST_U16}, {HST_I32, HST_U32}, {HST_I64, HST_U64}};
    const bool is_unsigned = seen[UNSIGNED] || (seen[CHAR] && !seen[SIGNED] && CHAR_MIN == 0);
    return hst_ir_scalar_type(dtypes[seen[CHAR]    ? 0
                                     : seen[SHORT] ? 1
                                     : seen[LONG]  ? 3
                                                   : 2][is_unsigned]);
}

static bool accept_modifier(hst_parser *p, hst_specifiers *found)
{
    hst_skip_attributes(p);
    const hst_token *token = p->token;
    if (token->name->keyword)
        hst_refuse_unsupported(p, token);
    if (hst_accept(p, "const"))
        found->base.is_const = true;
    else if (hst_accept(p, "static"))
        found->is_static = true;
    else if (hst_accept(p, "typedef"))
        found->is_typedef = true;
    else if (hst_accept(p, "HST_STAGE") || hst_accept(p, "HST_ELEMENTWISE_STAGE_"))
        found->stage = token;
    else if (hst_accept(p, "HST_MODEL"))
        found->model = token;
    else
        return hst_accept(p, "inline") || hst_accept(p, "__inline") || hst_accept(p, "register") ||
               hst_accept(p, "auto");
    return true;
}

static int basic_word(const hst_token *token)
{
    for (int i = 0; i < BASIC_COUNT; i++) {
        if (hst_token_is(token, basic_words[i]))
            return i;
    }
    return -1;
}

/* specifiers: (modifier | basic-word | struct | enum | typedef-name)+ */
hst_specifiers hst_parse_specifiers(hst_parser *p)
{
    hst_specifiers found = {.first = p->token};
    int seen[BASIC_COUNT] = {0};
    for (int total = 0;;) {
        if (accept_modifier(p, &found))
            continue;
        const hst_token *token = p->token;
        const int word = basic_word(token);
        const bool is_tagged = hst_at(p, "struct") || hst_at(p, "enum");
        if (found.base.type && (is_tagged || (word >= 0 && total == 0)))
            hst_refuse(p->front, token, "'%s' cannot follow another type; is a ';' missing?",
                       token->name->text);
        if (word >= 0) {
            seen[word]++;
            found.base.type = basic_type(seen, ++total);
            if (seen[LONG] && seen[DOUBLE])
                hst_refuse(p->front, token, "Stage C has no long double; use double");
            if (!found.base.type)
                hst_refuse(p->front, token, "'%s' does not go with the words before it",
                           token->name->text);
            hst_take(p);
        } else if (is_tagged) {
            found.base.type = hst_at(p, "enum") ? hst_parse_enum(p) : hst_parse_struct(p);
        } else if (found.base.type) {
            return found;
        } else if (is_typedef(token)) {
            const hst_qualified named = hst_take(p)->name->symbol->type;
            found.base = (hst_qualified){named.type, named.is_const || found.base.is_const};
        } else if (token->kind == HST_TOKEN_WORD && !token->name->keyword) {
            hst_refuse_undeclared(p, token, true);
        } else {
            hst_refuse_unexpected(p, "a type");
        }
    }
}

hst_qualified hst_parse_plain_specifiers(hst_parser *p)
{
    const hst_specifiers found = hst_parse_specifiers(p);
    if (found.is_static || found.is_typedef || found.stage || found.model)
        hst_refuse(p->front, found.first, "only a type, and const, may be given here");
    return found.base;
}

static bool calls_library(const hst_ir_expr *expression)
{
    for (int i = 0; i < expression->operand_count; i++)
        if (calls_library(expression->operands[i]))
            return true;
    return expression->op == HST_IR_BUILTIN;
}

/* extents: ("[" qualifier* integer? "]")* */
static const hst_ir_type *parse_extents(hst_parser *p, const hst_ir_type *base)
{
    if (!hst_at(p, "["))
        return base;
    const hst_token *opening = hst_take(p);
    hst_front_enter(p->front, opening);
    while (p->is_in_parameters && (hst_at(p, "restrict") || hst_at(p, "__restrict") ||
                                   hst_at(p, "static") || hst_at(p, "const")))
        hst_take(p);
    const hst_token *first = p->token;
    const hst_ir_expr *extent = hst_at(p, "]") ? NULL : hst_parse_pure_integer(p, "an extent");
    if (extent && !hst_is_constant(extent) && (!p->is_in_parameters || p->routine))
        hst_refuse(p->front, first,
                   "only a parameter's extent may vary; give this array a constant extent, such as "
                   "the largest that it needs");
    /* The host sizes the array and the device checks indices, so both must get the same extent. */
    if (extent && calls_library(extent))
        hst_refuse(p->front, first,
                   "an extent cannot call <math.h>, whose results may differ between devices; pass "
                   "the size as a parameter");
    hst_expect_closing(p, "]", opening);
    const hst_ir_type *element = parse_extents(p, base);
    hst_front_leave(p->front);
    return hst_type_array(p, first, element, extent);
}

/* declarator: (name | "(" name ")")? extents */
hst_declarator hst_parse_declarator(hst_parser *p, hst_qualified base, bool needs_name)
{
    hst_declarator found = {.type = base};
    const hst_token *opening = p->token;
    const bool is_parenthesised = hst_accept(p, "(");
    if (hst_at(p, "*"))
        hst_refuse_pointer(p, p->token);
    if (needs_name || is_parenthesised ||
        (p->token->kind == HST_TOKEN_WORD && !p->token->name->keyword))
        found.name = hst_expect_name(p, "a name");
    if (is_parenthesised)
        hst_expect_closing(p, ")", opening);
    found.type.type = parse_extents(p, base.type);
    hst_skip_attributes(p);
    return found;
}

hst_qualified hst_parse_type_name(hst_parser *p)
{
    const hst_declarator found = hst_parse_declarator(p, hst_parse_plain_specifiers(p), false);
    if (found.name)
        hst_refuse(p->front, found.name, "expected ')' after the type");
    return found.type;
}
