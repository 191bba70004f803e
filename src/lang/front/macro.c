/* Defining and expanding macros, as C11 6.10.3 has it.
 *
 * Expansion reads from a stack of token ranges. A macro is active while its replacement is on the
 * stack, and its name is then painted wherever it is read, so expansion always ends. It can still
 * grow exponentially, so every token that is handled counts against a budget. */
#include "lang/front/preprocess.h"

#include "base/text.h"

enum { MAX_PARAMETERS = 127, LONGEST_WORD = 255 };

typedef struct range {
    const hst_token *at;
    const hst_token *end;
    hst_macro *macro;
    struct range *below;
} range;

typedef struct reader {
    hst_front *front;
    range *top;
    bool is_condition;
} reader;

typedef struct argument {
    hst_tokens given;
    hst_tokens expanded;
    bool is_expanded;
} argument;

typedef struct invocation {
    const hst_token *use;
    const hst_macro *macro;
    argument *arguments;
} invocation;

static int parameter_index(const hst_macro *macro, const hst_token *token)
{
    for (size_t i = 0; i < macro->parameters.count; i++) {
        if (macro->parameters.items[i] == token->name)
            return (int)i;
    }
    return -1;
}

/* Returns the token after the closing parenthesis. */
static const hst_token *read_parameters(hst_front *front, hst_macro *macro, const hst_token *at)
{
    if (at + 1 < macro->end && hst_token_is(at + 1, ")"))
        return at + 2;
    do {
        if (++at == macro->end)
            hst_refuse(front, at - 1, "expected the name of a macro parameter");
        macro->is_variadic = hst_token_is(at, "...");
        if (!macro->is_variadic && at->kind != HST_TOKEN_WORD)
            hst_refuse(front, at, "expected the name of a macro parameter");
        if (parameter_index(macro, at) >= 0)
            hst_refuse(front, at, "the macro already has a parameter '%s'", at->name->text);
        if (macro->parameters.count == MAX_PARAMETERS)
            hst_refuse(front, at, "a macro has at most %d parameters", MAX_PARAMETERS);
        hst_list_add(front, &macro->parameters,
                     macro->is_variadic ? hst_name_of(front, "__VA_ARGS__") : at->name);
    } while (++at < macro->end && !macro->is_variadic && hst_token_is(at, ","));
    if (at == macro->end || !hst_token_is(at, ")"))
        hst_refuse(front, at == macro->end ? at - 1 : at, "expected ')' after the parameters");
    return at + 1;
}

static bool is_same_macro(const hst_macro *a, const hst_macro *b)
{
    if (a->is_function != b->is_function || a->parameters.count != b->parameters.count ||
        a->end - a->body != b->end - b->body)
        return false;
    for (size_t i = 0; i < a->parameters.count; i++) {
        if (a->parameters.items[i] != b->parameters.items[i])
            return false;
    }
    for (ptrdiff_t i = 0; i < a->end - a->body; i++) {
        if (a->body[i].name != b->body[i].name)
            return false;
    }
    return true;
}

void hst_macro_define(hst_front *front, const hst_token *name, const hst_token *end)
{
    hst_macro *macro = hst_front_scratch(front, sizeof *macro);
    *macro = (hst_macro){.name = name, .body = name + 1, .end = end};
    macro->is_function = name + 1 < end && hst_token_is(name + 1, "(") && !name[1].follows_space;
    if (macro->is_function)
        macro->body = read_parameters(front, macro, name + 1);
    for (const hst_token *at = macro->body; at < end; at++) {
        if (hst_token_is(at, "##") && (at == macro->body || at + 1 == end))
            hst_refuse(front, at, "'##' needs a token on each side");
        if (macro->is_function && hst_token_is(at, "#") &&
            (at + 1 == end || parameter_index(macro, at + 1) < 0))
            hst_refuse(front, at, "'#' must be followed by a macro parameter");
    }
    /* A macro of a built-in header may be redefined: programs often define M_PI, and compilers only
     * warn. */
    const hst_macro *old = name->name->macro;
    if (old && !old->name->position.file->is_built_in && !name->position.file->is_built_in &&
        !is_same_macro(old, macro))
        hst_refuse_noting(front, name, old->name->position, "the earlier definition is here",
                          "macro '%s' is redefined; #undef it first, or guard this with #ifndef",
                          name->name->text);
    name->name->macro = macro;
}

void hst_macro_count_tokens(hst_front *front, const hst_token *token, size_t count)
{
    front->expanded += count;
    if (front->expanded <= HST_MAX_EXPANSION)
        return;
    while (token->origin)
        token = token->origin;
    hst_refuse(front, token,
               "expanding '%s' takes more than %d tokens; write a loop or a helper instead",
               token->name->text, HST_MAX_EXPANSION);
}

static const hst_token *peek(reader *in)
{
    while (in->top->at == in->top->end && in->top->below) {
        in->top->macro->is_active = false;
        in->top = in->top->below;
        hst_front_leave(in->front);
    }
    return in->top->at == in->top->end ? NULL : in->top->at;
}

static bool next(reader *in, hst_token *token)
{
    if (!peek(in))
        return false;
    *token = *in->top->at++;
    if (token->name->macro && token->name->macro->is_active)
        token->is_painted = true;
    return true;
}

static void read_arguments(reader *in, invocation *call)
{
    const hst_macro *macro = call->macro;
    const size_t wanted = macro->parameters.count;
    hst_macro_count_tokens(in->front, call->use, wanted);
    call->arguments = hst_front_scratch(in->front, (wanted + 1) * sizeof(argument));
    size_t index = 0;
    hst_token token;
    next(in, &token);
    for (size_t depth = 0;;) {
        if (!next(in, &token))
            hst_refuse(in->front, call->use, "the arguments of macro '%s' have no closing ')'",
                       call->use->name->text);
        hst_macro_count_tokens(in->front, call->use, 1);
        if (depth == 0 && hst_token_is(&token, ")"))
            break;
        depth = depth + hst_token_is(&token, "(") - hst_token_is(&token, ")");
        if (depth > HST_MAX_NESTING)
            hst_refuse(in->front, &token,
                       "this nests more than %d levels deep; split it into parts", HST_MAX_NESTING);
        if (depth == 0 && hst_token_is(&token, ",") && !(macro->is_variadic && index + 1 == wanted))
            index++;
        else if (index <= wanted)
            hst_tokens_add(in->front, &call->arguments[index].given, token);
    }
    const size_t given =
        wanted == 0 && index == 0 && !call->arguments[0].given.count ? 0 : index + 1;
    if (given != wanted && !(macro->is_variadic && given + 1 == wanted))
        hst_refuse_noting(in->front, call->use, macro->name->position, "it is defined here",
                          "macro '%s' takes %zu argument%s, but is given %zu",
                          call->use->name->text, wanted, wanted == 1 ? "" : "s", given);
}

static hst_token respell(hst_front *front, hst_token token, hst_token_kind kind, const char *text)
{
    token.kind = kind;
    token.name = hst_name_of(front, text);
    token.is_painted = false;
    return token;
}

static hst_token stringize(hst_front *front, const invocation *call, hst_token hash,
                           const hst_tokens *tokens)
{
    size_t size = sizeof "\"\"";
    for (size_t i = 0; i < tokens->count; i++)
        size += 2 * tokens->items[i].name->length + 1;
    hst_macro_count_tokens(front, call->use, size / 8);
    char *text = hst_front_scratch(front, size);
    char *end = text;
    *end++ = '"';
    for (size_t i = 0; i < tokens->count; i++) {
        if (i > 0 && tokens->items[i].follows_space)
            *end++ = ' ';
        for (const char *c = tokens->items[i].name->text; *c; c++) {
            if (*c == '"' || *c == '\\')
                *end++ = '\\';
            *end++ = *c;
        }
    }
    *end = '"';
    return respell(front, hash, HST_TOKEN_STRING, text);
}

static hst_token paste(hst_front *front, const invocation *call, hst_token left,
                       const hst_token *right)
{
    const size_t size = left.name->length + right->name->length;
    hst_macro_count_tokens(front, call->use, 4 + size / 8);
    char *text = hst_front_scratch(front, size + 1);
    hst_format(text, size + 1, "%s%s", left.name->text, right->name->text);
    const hst_ir_file joined = {"<pasted>", text, size, true};
    const bool is_comment = text[0] == '/' && (text[1] == '*' || text[1] == '/');
    const hst_tokens tokens = is_comment ? (hst_tokens){0} : hst_lex(front, &joined);
    if (tokens.count != 2)
        hst_refuse(front, &left, "pasting '%s' and '%s' does not give one token", left.name->text,
                   right->name->text);
    return respell(front, left, tokens.items[0].kind, text);
}

static const hst_tokens *expanded(const reader *in, const invocation *call, argument *given)
{
    if (!given->is_expanded && given->given.count > 0) {
        hst_front_enter(in->front, call->use);
        hst_macro_expand(in->front, given->given.items, given->given.items + given->given.count,
                         in->is_condition, &given->expanded);
        hst_front_leave(in->front);
    }
    given->is_expanded = true;
    return &given->expanded;
}

/* What the body's token at `*at` stands for. `single` is room for a result of one token. */
static hst_tokens next_piece(const reader *in, const invocation *call, const hst_token **at,
                             bool is_pasted, hst_token *single)
{
    const hst_macro *macro = call->macro;
    *single = *(*at)++;
    single->origin = call->use;
    const int index = parameter_index(macro, single);
    if (macro->is_function && index >= 0) {
        const bool is_raw = is_pasted || (*at < macro->end && hst_token_is(*at, "##"));
        return is_raw ? call->arguments[index].given : *expanded(in, call, &call->arguments[index]);
    }
    if (macro->is_function && hst_token_is(single, "#")) {
        const argument *given = &call->arguments[parameter_index(macro, (*at)++)];
        *single = stringize(in->front, call, *single, &given->given);
    }
    return (hst_tokens){.items = single, .count = 1};
}

static hst_tokens substitute(const reader *in, const invocation *call)
{
    const hst_macro *macro = call->macro;
    hst_tokens out = {0};
    size_t run_start = 0; /* where the present run of pasted pieces began */
    for (const hst_token *at = macro->body; at < macro->end;) {
        bool is_pasted = hst_token_is(at, "##");
        at += is_pasted;
        if (!is_pasted)
            run_start = out.count;
        hst_token single;
        const hst_tokens piece = next_piece(in, call, &at, is_pasted, &single);
        hst_macro_count_tokens(in->front, call->use, piece.count + (piece.count == 0));
        is_pasted = is_pasted && out.count > run_start;
        if (is_pasted && hst_token_is(&single, "__VA_ARGS__") &&
            hst_token_is(&out.items[out.count - 1], ",")) {
            /* GNU C drops this comma before no arguments, and else pastes nothing. */
            out.count -= piece.count == 0;
            is_pasted = false;
        }
        for (size_t i = 0; i < piece.count; i++) {
            hst_token token = piece.items[i];
            if (i == 0)
                token.follows_space = out.count ? single.follows_space : call->use->follows_space;
            if (i == 0 && is_pasted)
                token = paste(in->front, call, out.items[--out.count], &token);
            hst_tokens_add(in->front, &out, token);
        }
    }
    return out;
}

static void invoke(reader *in, hst_token token)
{
    hst_macro *macro = token.name->macro;
    hst_token *use = hst_front_scratch(in->front, sizeof *use);
    *use = token;
    in->front->latest = use;
    hst_macro_count_tokens(in->front, use, 1);
    invocation call = {.use = use, .macro = macro};
    if (macro->is_function)
        read_arguments(in, &call);
    const hst_tokens replacement = substitute(in, &call);
    if (replacement.count == 0)
        return;
    hst_front_enter(in->front, use);
    range *pushed = hst_front_scratch(in->front, sizeof *pushed);
    *pushed = (range){replacement.items, replacement.items + replacement.count, macro, in->top};
    in->top = pushed;
    macro->is_active = true;
}

static hst_token read_defined(reader *in, hst_token word)
{
    hst_token name;
    hst_token closing;
    bool is_valid = next(in, &name);
    if (is_valid && hst_token_is(&name, "("))
        is_valid = next(in, &name) && next(in, &closing) && hst_token_is(&closing, ")");
    if (!is_valid || name.kind != HST_TOKEN_WORD)
        hst_refuse(in->front, &word, "'defined' needs a macro's name, as in defined(NAME)");
    return respell(in->front, word, HST_TOKEN_NUMBER, name.name->macro ? "1" : "0");
}

static hst_token read_position(hst_front *front, hst_token word)
{
    const hst_ir_position site = hst_token_site(&word);
    const bool is_line = hst_token_is(&word, "__LINE__");
    char text[256];
    if (is_line)
        hst_format(text, sizeof text, "%d", site.line);
    else
        hst_format(text, sizeof text, "\"%.250s\"", site.file->name);
    return respell(front, word, is_line ? HST_TOKEN_NUMBER : HST_TOKEN_STRING, text);
}

static bool is_invoked(reader *in, const hst_token *token)
{
    if (!token->name->macro || token->is_painted)
        return false;
    if (!token->name->macro->is_function)
        return true;
    const hst_token *following = peek(in);
    return following && hst_token_is(following, "(");
}

/* Each use of a name or number costs its length, and a macro can use one a million times. */
static hst_token check_length(hst_front *front, const hst_token *token)
{
    const bool is_word = token->kind == HST_TOKEN_WORD;
    if (token->name->length > LONGEST_WORD && (is_word || token->kind == HST_TOKEN_NUMBER))
        hst_refuse(front, token, "this %s is longer than %d characters; shorten it",
                   is_word ? "name" : "number", LONGEST_WORD);
    return *token;
}

void hst_macro_expand(hst_front *front, const hst_token *first, const hst_token *end,
                      bool is_condition, hst_tokens *out)
{
    range bottom = {.at = first, .end = end};
    reader in = {front, &bottom, is_condition};
    for (hst_token token; next(&in, &token);) {
        if (is_condition && hst_token_is(&token, "defined"))
            hst_tokens_add(front, out, read_defined(&in, token));
        else if (hst_token_is(&token, "__LINE__") || hst_token_is(&token, "__FILE__"))
            hst_tokens_add(front, out, read_position(front, token));
        else if (is_invoked(&in, &token))
            invoke(&in, token);
        else
            hst_tokens_add(front, out, check_length(front, &token));
    }
}
