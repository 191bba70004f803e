/* Directives. */
#include "lang/front/preprocess.h"

#include "base/file.h"

typedef struct conditional {
    const hst_token *opening;
    bool is_live;
    bool is_settled; /* no later branch can be live */
    bool has_else;
    struct conditional *outer;
} conditional;

typedef struct preprocessor {
    hst_front *front;
    hst_tokens waiting; /* text that is not yet expanded, so a macro's arguments may hold an #if */
    hst_tokens out;
} preprocessor;

/* A directive, from the word after its '#'. */
typedef struct line {
    hst_source_file *file;
    const hst_token *word;
    const hst_token *end;
} line;

static void read_file(preprocessor *pre, hst_source_file *file);

static void flush(preprocessor *pre)
{
    if (pre->waiting.count > 0)
        hst_macro_expand(pre->front, pre->waiting.items, pre->waiting.items + pre->waiting.count,
                         false, &pre->out);
    pre->waiting.count = 0;
}

static const hst_token *macro_name(hst_front *front, line at)
{
    const hst_token *name = at.word + 1;
    if (name == at.end || name->kind != HST_TOKEN_WORD || hst_token_is(name, "defined"))
        hst_refuse(front, name == at.end ? at.word : name, "#%s needs a macro's name",
                   at.word->name->text);
    return name;
}

static void join(const hst_token *first, const hst_token *end, char *text, size_t size)
{
    text[0] = 0;
    size_t used = 0;
    for (const hst_token *at = first; at < end && used + 1 < size; at++) {
        hst_format(text + used, size - used, "%s%s", at > first && at->follows_space ? " " : "",
                   at->name->text);
        used += strlen(text + used);
    }
}

static void include(preprocessor *pre, line at)
{
    hst_front *front = pre->front;
    const hst_token *first = at.word + 1;
    const hst_token *end = at.end;
    if (first < end && first->kind == HST_TOKEN_WORD) {
        hst_tokens tokens = {0};
        hst_macro_expand(front, first, end, false, &tokens);
        first = tokens.count ? tokens.items : end;
        end = first + tokens.count;
    }
    char text[1024];
    join(first, end, text, sizeof text);
    const size_t length = strlen(text);
    const bool is_quoted = text[0] == '"';
    if (length < 3 || (!is_quoted && text[0] != '<') || text[length - 1] != (is_quoted ? '"' : '>'))
        hst_refuse(front, at.word, "#include needs \"a file\" or <a header>");
    text[length - 1] = 0;
    hst_source_file *file = hst_source_open_include(front, at.file, first, text + 1, is_quoted);
    /* Looking for a file costs far more than a token does. */
    hst_macro_count_tokens(front, first, 64);
    if (file->was_read && file->is_once)
        return;
    if (file->was_read)
        hst_macro_count_tokens(front, first, file->tokens.count);
    if (front->depth == HST_MAX_NESTING)
        hst_refuse(front, first, "#include nests more than %d levels deep; give '%s' a guard",
                   HST_MAX_NESTING, text + 1);
    hst_front_enter(front, first);
    read_file(pre, file);
    hst_front_leave(front);
}

static void pragma(hst_front *front, line at)
{
    char text[64];
    join(at.word + 1, at.end, text, sizeof text);
    if (strcmp(text, "once") == 0)
        at.file->is_once = true;
    if (strcmp(text, "STDC FP_CONTRACT ON") == 0)
        hst_refuse(front, at.word, "Stage C never fuses a multiply and an add; call fma instead");
    if (strncmp(text, "pack", 4) == 0 || strstr(text, "_macro"))
        hst_refuse(front, at.word, "Stage C has no #pragma %s; remove it", at.word[1].name->text);
}

static _Noreturn void refuse_directive(hst_front *front, line at)
{
    static const char *const known[] = {"include", "define", "undef", "ifdef",  "ifndef",
                                        "elif",    "else",   "endif", "pragma", "error"};
    if (hst_token_is(at.word, "error")) {
        char text[512];
        join(at.word, at.end, text, sizeof text);
        hst_refuse(front, at.word, "#%s", text);
    }
    hst_spelling spelling = {.typed = at.word->name->text};
    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++)
        hst_spelling_offer(&spelling, known[i]);
    hst_refuse(front, at.word, "unknown directive '#%s'%s", spelling.typed, spelling.hint);
}

static void run_directive(preprocessor *pre, line at)
{
    hst_front *front = pre->front;
    if (hst_token_is(at.word, "define")) {
        flush(pre);
        hst_macro_define(front, macro_name(front, at), at.end);
    } else if (hst_token_is(at.word, "undef")) {
        flush(pre);
        macro_name(front, at)->name->macro = NULL;
    } else if (hst_token_is(at.word, "include")) {
        include(pre, at);
    } else if (hst_token_is(at.word, "pragma")) {
        pragma(front, at);
    } else if (!hst_token_is(at.word, "line") && !hst_token_is(at.word, "warning")) {
        refuse_directive(front, at);
    }
}

static bool holds(hst_front *front, line at)
{
    if (hst_token_is(at.word, "ifdef"))
        return macro_name(front, at)->name->macro;
    if (hst_token_is(at.word, "ifndef"))
        return !macro_name(front, at)->name->macro;
    return hst_token_is(at.word, "else") || hst_condition_holds(front, at.word, at.end);
}

/* False if the directive is not one of a conditional. */
static bool branch(hst_front *front, line at, conditional **open)
{
    const hst_token *word = at.word;
    if (hst_token_is(word, "if") || hst_token_is(word, "ifdef") || hst_token_is(word, "ifndef")) {
        conditional *inner = hst_front_scratch(front, sizeof *inner);
        *inner = (conditional){word, .is_settled = *open && !(*open)->is_live, .outer = *open};
        *open = inner;
        hst_front_enter(front, word);
    } else if (!hst_token_is(word, "elif") && !hst_token_is(word, "else") &&
               !hst_token_is(word, "endif")) {
        return false;
    }
    conditional *top = *open;
    if (!top)
        hst_refuse(front, word, "#%s without #if", word->name->text);
    if (hst_token_is(word, "endif")) {
        *open = top->outer;
        hst_front_leave(front);
        return true;
    }
    if (top->has_else)
        hst_refuse(front, word, "#%s after #else", word->name->text);
    top->has_else = hst_token_is(word, "else");
    top->is_live = !top->is_settled && holds(front, at);
    top->is_settled = top->is_settled || top->is_live;
    return true;
}

static void read_file(preprocessor *pre, hst_source_file *file)
{
    conditional *open = NULL;
    file->was_read = true;
    for (const hst_token *token = file->tokens.items; token->kind != HST_TOKEN_END;) {
        const bool is_live = !open || open->is_live;
        if (!token->starts_line || !hst_token_is(token, "#")) {
            if (is_live)
                hst_tokens_add(pre->front, &pre->waiting, *token);
            token++;
            continue;
        }
        line at = {file, token + 1, token + 1};
        while (!at.end->starts_line)
            at.end++;
        if (at.word < at.end && !branch(pre->front, at, &open) && is_live)
            run_directive(pre, at);
        token = at.end;
    }
    if (open)
        hst_refuse(pre->front, open->opening, "this #%s has no #endif", open->opening->name->text);
}

const hst_token *hst_preprocess(hst_front *front)
{
    preprocessor pre = {.front = front};
    hst_source_file *source = hst_source_open_main(front);
    read_file(&pre, hst_source_open_predefined(front));
    for (size_t i = 0; i < front->source->define_count; i++)
        read_file(&pre, hst_source_open_define(front, front->source->defines[i]));
    read_file(&pre, source);
    flush(&pre);
    hst_tokens_add(front, &pre.out, source->tokens.items[source->tokens.count - 1]);
    return pre.out.items;
}
