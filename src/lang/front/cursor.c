/* Stepping through tokens, and the names that are in scope. */
#include "lang/front/parser.h"

#include "base/text.h"

#define COUNT(list) (sizeof(list) / sizeof((list)[0]))

static const char *const type_words[] = {
    "void",  "char",   "short", "int",   "long",  "signed",   "unsigned", "float",   "double",
    "_Bool", "struct", "enum",  "const", "union", "volatile", "restrict", "_Atomic", "_Complex",
};
static const char *const specifier_words[] = {
    "static",   "typedef",       "inline",         "register",  "auto",
    "extern",   "_Thread_local", "_Alignas",       "_Noreturn", "__attribute__",
    "__inline", "HST_STAGE",     "_Static_assert", "HST_MODEL", "HST_ELEMENTWISE_STAGE_",
};
static const char *const other_words[] = {
    "if",       "else",    "switch",       "case",        "default",    "for",     "while",
    "do",       "break",   "continue",     "return",      "goto",       "sizeof",  "_Alignof",
    "_Generic", "__asm__", "HST_PARALLEL", "HST_REQUIRE", "HST_ASSERT", "HST_ADD", "__builtin_nanf",
};

void hst_keywords_install(hst_front *front)
{
    for (size_t i = 0; i < COUNT(type_words); i++)
        hst_name_of(front, type_words[i])->keyword = HST_KEYWORD_TYPE;
    for (size_t i = 0; i < COUNT(specifier_words); i++)
        hst_name_of(front, specifier_words[i])->keyword = HST_KEYWORD_SPECIFIER;
    for (size_t i = 0; i < COUNT(other_words); i++)
        hst_name_of(front, other_words[i])->keyword = HST_KEYWORD_OTHER;
}

const hst_token *hst_take(hst_parser *p)
{
    const hst_token *token = p->token;
    p->front->latest = token;
    p->token += token->kind != HST_TOKEN_END;
    return token;
}

bool hst_accept(hst_parser *p, const char *text)
{
    return hst_at(p, text) && hst_take(p);
}

void hst_refuse_unexpected(hst_parser *p, const char *what)
{
    hst_refuse_unsupported(p, p->token);
    if (p->token->kind == HST_TOKEN_END)
        hst_refuse(p->front, p->token, "expected %s, but the file ends", what);
    hst_refuse(p->front, p->token, "expected %s before '%s'", what, p->token->name->text);
}

/* Reports a missing token just after the previous token, since the next one is often on a later
 * line. */
static hst_token missing_place(const hst_parser *p)
{
    hst_token place = p->token[-1];
    if (place.origin)
        return *p->token;
    place.position.column += (int)place.name->length;
    return place;
}

void hst_expect(hst_parser *p, const char *text, const char *where)
{
    if (hst_accept(p, text))
        return;
    if (p->token->kind != HST_TOKEN_WORD)
        hst_refuse_unsupported(p, p->token);
    const hst_token place = missing_place(p);
    hst_refuse(p->front, &place, "expected '%s' %s", text, where);
}

void hst_expect_closing(hst_parser *p, const char *text, const hst_token *opening)
{
    if (hst_accept(p, text))
        return;
    hst_refuse_unsupported(p, p->token);
    char note[32];
    hst_format(note, sizeof note, "to match this '%s'", opening->name->text);
    hst_refuse_noting(p->front, p->token, hst_token_site(opening), note, "expected '%s'", text);
}

const hst_token *hst_expect_name(hst_parser *p, const char *what)
{
    if (p->token->kind != HST_TOKEN_WORD || p->token->name->keyword)
        hst_refuse_unexpected(p, what);
    return hst_take(p);
}

static void offer_names(hst_parser *p, hst_spelling *spelling, bool is_type)
{
    for (const hst_symbol *symbol = p->symbols; symbol; symbol = symbol->previous) {
        if (symbol->kind != HST_SYMBOL_TAG && (!is_type || symbol->kind == HST_SYMBOL_TYPEDEF))
            hst_spelling_offer(spelling, symbol->token->name->text);
    }
    if (!is_type)
        hst_library_functions_offer(spelling);
    for (size_t i = 0; i < p->front->bucket_count; i++) {
        for (const hst_name *name = p->front->buckets[i]; name; name = name->next) {
            if (name->keyword || name->macro)
                hst_spelling_offer(spelling, name->text);
        }
    }
}

void hst_refuse_undeclared(hst_parser *p, const hst_token *token, bool is_type)
{
    const char *text = token->name->text;
    hst_refuse_unsupported(p, token);
    if (token->is_painted)
        hst_refuse(p->front, token,
                   "macro '%s' expands to itself, which would never end; define it without "
                   "naming it, directly or through another macro",
                   text);
    if (token->name->tag)
        hst_refuse(p->front, token, "'%s' is a tag; write '%s %s', or give it a typedef", text,
                   hst_is_scalar(token->name->tag->type.type) ? "enum" : "struct", text);
    hst_spelling spelling = {.typed = text};
    offer_names(p, &spelling, is_type);
    if (is_type)
        hst_refuse(p->front, token, "unknown type name '%s'%s", text, spelling.hint);
    if (hst_token_is(token + 1, "("))
        hst_refuse(p->front, token, "call of undeclared function '%s'%s", text,
                   spelling.hint[0] ? spelling.hint : "; define it above, as a static helper");
    hst_refuse(p->front, token, "use of undeclared identifier '%s'%s", text, spelling.hint);
}

void hst_scope_open(hst_parser *p)
{
    p->scope++;
}

static hst_symbol **binding(hst_name *name, hst_symbol_kind kind)
{
    return kind == HST_SYMBOL_TAG ? &name->tag : &name->symbol;
}

void hst_scope_close(hst_parser *p)
{
    for (; p->symbols && p->symbols->scope == p->scope; p->symbols = p->symbols->previous)
        *binding(p->symbols->token->name, p->symbols->kind) = p->symbols->shadowed;
    p->scope--;
}

hst_symbol *hst_symbol_declare(hst_parser *p, const hst_token *token, hst_symbol_kind kind)
{
    const char *text = token->name->text;
    hst_symbol **bound = binding(token->name, kind);
    if (*bound && (*bound)->scope == p->scope)
        hst_refuse_noting(p->front, token, hst_token_site((*bound)->token),
                          "the earlier one is here", "redefinition of '%s'", text);
    if (p->scope == 0 && kind != HST_SYMBOL_TAG &&
        hst_library_function_find(text).kind == HST_LIBRARY_MATH)
        hst_refuse(p->front, token, "'%s' is a built-in function; choose another name", text);
    hst_symbol *symbol = hst_front_scratch(p->front, sizeof *symbol);
    *symbol = (hst_symbol){kind, token, p->scope, .shadowed = *bound, .previous = p->symbols};
    *bound = symbol;
    p->symbols = symbol;
    return symbol;
}

const char *hst_span_text(hst_front *front, hst_span span)
{
    enum { LONGEST = 96 };
    char text[LONGEST + sizeof " ..."];
    size_t used = 0;
    for (const hst_token *token = span.first; token <= span.last; token++) {
        if (token > span.first && token->follows_space)
            text[used++] = ' ';
        const bool fits = used + token->name->length <= LONGEST;
        const size_t length = fits ? token->name->length : 3;
        memcpy(text + used, fits ? token->name->text : "...", length);
        used += length;
        if (!fits)
            break;
    }
    return hst_front_keep_text(front, text, used);
}
