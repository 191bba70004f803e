#include "lang/front/lexer.h"

typedef struct lexer {
    hst_front *front;
    const hst_ir_file *file;
    const char *at; /* never at a backslash that joins two lines */
    const char *line_start;
    int line;
    char *spelling;
    size_t length;
} lexer;

static size_t splice_length(const char *at)
{
    if (at[0] != '\\')
        return 0;
    return at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

static void skip_splices(lexer *in)
{
    for (size_t length; (length = splice_length(in->at)) != 0;) {
        in->at += length;
        in->line++;
        in->line_start = in->at;
    }
}

static bool is_done(const lexer *in)
{
    return in->at == in->file->text + in->file->size;
}

static void skip(lexer *in)
{
    if (*in->at++ == '\n') {
        in->line++;
        in->line_start = in->at;
    }
    skip_splices(in);
}

static void take(lexer *in)
{
    in->spelling[in->length++] = *in->at;
    skip(in);
}

static char peek(const lexer *in, int distance)
{
    lexer ahead = *in;
    for (int i = 0; i < distance && !is_done(&ahead); i++)
        skip(&ahead);
    return *ahead.at;
}

static hst_ir_position here(const lexer *in)
{
    return (hst_ir_position){in->file, in->line, (int)(in->at - in->line_start) + 1};
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

static bool is_among(char c, const char *set)
{
    return c != 0 && strchr(set, c);
}

static void skip_block_comment(lexer *in)
{
    const hst_token opening = {.position = here(in)};
    skip(in);
    skip(in);
    while (*in->at != '*' || peek(in, 1) != '/') {
        if (is_done(in))
            hst_refuse(in->front, &opening, "this comment never ends; close it with '*/'");
        skip(in);
    }
    skip(in);
    skip(in);
}

static void skip_space(lexer *in, hst_token *token)
{
    for (;; token->follows_space = true) {
        if (is_among(*in->at, " \t\r\n\f\v")) {
            token->starts_line = token->starts_line || *in->at == '\n';
            skip(in);
        } else if (*in->at == '/' && peek(in, 1) == '/') {
            while (!is_done(in) && *in->at != '\n')
                skip(in);
        } else if (*in->at == '/' && peek(in, 1) == '*') {
            skip_block_comment(in);
        } else {
            return;
        }
    }
}

static hst_token_kind take_number(lexer *in)
{
    while (is_digit(*in->at) || is_letter(*in->at) || *in->at == '.') {
        const bool is_exponent = is_among(*in->at, "eEpP");
        take(in);
        if (is_exponent && is_among(*in->at, "+-"))
            take(in);
    }
    return HST_TOKEN_NUMBER;
}

/* A quote that is not closed is no fault in skipped lines, so it makes a stray token. */
static hst_token_kind take_quoted(lexer *in)
{
    const char quote = *in->at;
    take(in);
    while (*in->at != quote) {
        if (*in->at == '\\')
            take(in);
        if (*in->at == 0 || *in->at == '\n')
            return HST_TOKEN_STRAY;
        take(in);
    }
    take(in);
    return quote == '"' ? HST_TOKEN_STRING : HST_TOKEN_CHARACTER;
}

static size_t punctuator_length(const lexer *in)
{
    static const char *const longer[] = {"<<=", ">>=", "...", "->", "++", "--", "<<", ">>",
                                         "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                         "*=",  "/=",  "%=",  "&=", "|=", "^=", "##"};
    const char ahead[3] = {*in->at, peek(in, 1), peek(in, 2)};
    for (size_t i = 0; i < sizeof longer / sizeof longer[0]; i++) {
        if (longer[i][0] == ahead[0] && strncmp(longer[i], ahead, strlen(longer[i])) == 0)
            return strlen(longer[i]);
    }
    return is_among(ahead[0], "[](){}.&*+-~!/%<>^|?:;=,#");
}

static hst_token_kind take_token(lexer *in)
{
    if (is_done(in))
        return HST_TOKEN_END;
    if (is_digit(*in->at) || (*in->at == '.' && is_digit(peek(in, 1))))
        return take_number(in);
    if (is_among(*in->at, "'\""))
        return take_quoted(in);
    if (is_letter(*in->at)) {
        while (is_letter(*in->at) || is_digit(*in->at))
            take(in);
        return HST_TOKEN_WORD;
    }
    const size_t length = punctuator_length(in);
    do
        take(in);
    while (in->length < length);
    return length ? HST_TOKEN_PUNCTUATOR : HST_TOKEN_STRAY;
}

hst_tokens hst_lex(hst_front *front, const hst_ir_file *file)
{
    lexer in = {front, file, file->text, file->text, 1, hst_front_scratch(front, file->size), 0};
    if (strncmp(in.at, "\xEF\xBB\xBF", 3) == 0)
        in.at += 3;
    skip_splices(&in);
    hst_tokens tokens = {0};
    for (;;) {
        hst_token token = {.starts_line = tokens.count == 0};
        const hst_ir_position after_last = here(&in);
        skip_space(&in, &token);
        token.position = here(&in);
        in.length = 0;
        token.kind = take_token(&in);
        token.name = hst_name_find(front, in.spelling, in.length);
        if (token.kind == HST_TOKEN_END) {
            token.position = after_last;
            token.starts_line = true;
        }
        hst_tokens_add(front, &tokens, token);
        if (token.kind == HST_TOKEN_END)
            return tokens;
    }
}
