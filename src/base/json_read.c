#include "base/json_read.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/size.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 64 };

/* Text is unescaped where it lies, which never lengthens it. */
typedef struct parser {
    const char *name;
    char *at;
    int64_t line;
    hst_json_document *document;
    int64_t count;
    int64_t capacity;
    hst_error *error;
} parser;

static hst_status expected(const parser *p, const char *what)
{
    return HST_FAIL(p->error, HST_INVALID, "%s, line %" PRId64 ": not JSON: expected %s", p->name,
                    p->line, what);
}

static void skip_spaces(parser *p)
{
    for (; *p->at && strchr(" \t\r\n", *p->at); p->at++)
        p->line += *p->at == '\n';
}

static bool take(parser *p, const char *word)
{
    skip_spaces(p);
    bool is_there = strncmp(p->at, word, strlen(word)) == 0;
    p->at += is_there ? strlen(word) : 0;
    return is_there;
}

/* unit = "\u" hex hex hex hex */
static bool take_unit(parser *p, uint32_t *unit)
{
    if (strncmp(p->at, "\\u", 2) != 0 || strspn(p->at + 2, "0123456789abcdefABCDEF") < 4)
        return false;
    char digits[5] = "";
    memcpy(digits, p->at + 2, 4);
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    p->at += 6;
    return true;
}

static bool take_character(parser *p, char **to)
{
    uint32_t code = 0;
    uint32_t low = 0;
    if (!take_unit(p, &code) || code == 0 || code >> 10 == 0xdc00 >> 10)
        return false;
    if (code >> 10 == 0xd800 >> 10) {
        if (!take_unit(p, &low) || low >> 10 != 0xdc00 >> 10)
            return false;
        code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
    }
    static const uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *(*to)++ = (char)(leads[following] | code >> (6 * following));
    while (following-- > 0)
        *(*to)++ = (char)(0x80 | (code >> (6 * following) & 0x3f));
    return true;
}

/* text = '"' {character | "\" letter | unit [unit]} '"', after the first quote */
static hst_status parse_text(parser *p, const char **text)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    char *to = p->at;
    *text = to;
    while (*p->at != '"') {
        if ((unsigned char)*p->at < ' ')
            return expected(p, "a closing quote");
        if (*p->at != '\\') {
            *to++ = *p->at++;
            continue;
        }
        const char *letter = p->at[1] ? strchr(letters, p->at[1]) : NULL;
        if (letter) {
            *to++ = meanings[letter - letters];
            p->at += 2;
        } else if (!take_character(p, &to)) {
            return expected(p, "a character's escape after the backslash");
        }
    }
    p->at++;
    *to = '\0';
    return HST_OK;
}

static hst_status parse_number(parser *p, double *number)
{
    char *end = p->at + strspn(p->at, "0123456789+-.eE");
    char following = *end;
    *end = '\0';
    bool is_number = hst_number_parse(p->at, number);
    *end = following;
    p->at = end;
    return is_number ? HST_OK : expected(p, "a value");
}

static hst_status parse_value(parser *p, const char *key, int depth);

/* members = [member {"," member}] closer;  member = [text ":"] value */
static hst_status parse_members(parser *p, hst_json_value *container, int depth)
{
    bool has_keys = container->kind == HST_JSON_OBJECT;
    const char *closer = has_keys ? "}" : "]";
    if (take(p, closer))
        return HST_OK;
    if (depth == DEEPEST)
        return expected(p, "no more than 64 levels of brackets");
    do {
        const char *key = NULL;
        if (has_keys && !take(p, "\""))
            return expected(p, "a name in quotes");
        if (has_keys)
            HST_TRY(parse_text(p, &key));
        if (has_keys && !take(p, ":"))
            return expected(p, "':'");
        HST_TRY(parse_value(p, key, depth + 1));
        container->count++;
    } while (take(p, ","));
    return take(p, closer) ? HST_OK : expected(p, has_keys ? "',' or '}'" : "',' or ']'");
}

/* value = "{" members | "[" members | text | "true" | "false" | "null" | number */
static hst_status parse_value(parser *p, const char *key, int depth)
{
    int64_t index = p->count++;
    hst_json_value *values = hst_grow(p->document->values, &p->capacity, p->count, sizeof *values,
                                      "a JSON file", p->error);
    if (!values)
        return HST_OUT_OF_MEMORY;
    p->document->values = values;
    hst_json_value value = {.key = key};
    skip_spaces(p);
    char first = *p->at;
    if (take(p, "{") || take(p, "[")) {
        value.kind = first == '{' ? HST_JSON_OBJECT : HST_JSON_ARRAY;
        HST_TRY(parse_members(p, &value, depth));
    } else if (take(p, "\"")) {
        value.kind = HST_JSON_TEXT;
        HST_TRY(parse_text(p, &value.text));
    } else if (take(p, "true") || take(p, "false")) {
        value.kind = HST_JSON_BOOL;
        value.number = first == 't';
    } else if (!take(p, "null")) {
        value.kind = HST_JSON_NUMBER;
        HST_TRY(parse_number(p, &value.number));
    }
    value.span = p->count - index;
    p->document->values[index] = value;
    return HST_OK;
}

hst_status hst_json_parse(const char *name, const char *text, size_t size,
                          hst_json_document *document, hst_error *error)
{
    *document = (hst_json_document){hst_zeroed((int64_t)size + 1, 1, "JSON", error), NULL};
    if (!document->bytes)
        return HST_OUT_OF_MEMORY;
    memcpy(document->bytes, text, size);
    parser p = {name, document->bytes, 1, document, .error = error};
    take(&p, "\xef\xbb\xbf");
    HST_TRY(parse_value(&p, NULL, 0));
    skip_spaces(&p);
    return p.at == document->bytes + size ? HST_OK : expected(&p, "the end of the file");
}

void hst_json_document_free(hst_json_document *document)
{
    free(document->values);
    free(document->bytes);
}

const hst_json_value *hst_json_member(const hst_json_value *object, const char *key)
{
    const hst_json_value *found = NULL;
    const hst_json_value *member = hst_json_first(object);
    for (int64_t i = 0; object->kind == HST_JSON_OBJECT && i < object->count; i++) {
        found = strcmp(member->key, key) == 0 ? member : found;
        member = hst_json_next(member);
    }
    return found;
}
