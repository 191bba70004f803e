/* The types and values of numbers and character constants. */
#include "lang/front/lexer.h"

#include "base/error.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (unsigned)((c | 32) - 'a' + 10) : 16;
}

static hst_literal read_float(hst_front *front, const hst_token *token, bool is_hexadecimal)
{
    const char *text = token->name->text;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        hst_front_escape(front, HST_FAIL_MEMORY(front->error, "a locale"));
    char *suffix;
    const double wide = strtod_l(text, &suffix, plain);
    const float narrow = strtof_l(text, NULL, plain);
    freelocale(plain);

    if (is_hexadecimal && !strpbrk(text, "pP"))
        hst_refuse(front, token, "a hexadecimal float needs an exponent, such as 'p0'");
    if (strcasecmp(suffix, "l") == 0)
        hst_refuse(front, token, "Stage C has no long double; drop the '%s'", suffix);
    const bool is_narrow = strcasecmp(suffix, "f") == 0;
    if (*suffix && !is_narrow)
        hst_refuse(front, token, "invalid suffix '%s' on a floating constant", suffix);
    const hst_literal literal = {is_narrow ? HST_F32 : HST_F64, {.f = is_narrow ? narrow : wide}};
    if (isinf(literal.value.f))
        hst_refuse(front, token, "%s is too large for a %s; for infinity write INFINITY", text,
                   hst_ir_dtype_spelling(literal.dtype));
    return literal;
}

static hst_dtype integer_type(hst_front *front, const hst_token *token, const char *suffix,
                              uint64_t value, bool is_decimal)
{
    const char *at = suffix;
    bool is_unsigned = (*at | 32) == 'u';
    at += is_unsigned;
    const bool is_long = (*at | 32) == 'l';
    if (is_long)
        at += at[1] == at[0] ? 2 : 1;
    if (!is_unsigned && (*at | 32) == 'u') {
        is_unsigned = true;
        at++;
    }
    if (*at)
        hst_refuse(front, token, "invalid suffix '%s' on an integer constant%s", suffix,
                   strcasecmp(suffix, "f") == 0 ? "; a float needs a point, as in 1.0f" : "");
    static const hst_dtype order[] = {HST_I32, HST_U32, HST_I64, HST_U64};
    for (int i = is_long ? 2 : 0; i < 4; i++) {
        const bool is_allowed =
            hst_ir_is_signed(order[i]) ? !is_unsigned : is_unsigned || !is_decimal;
        if (is_allowed && value <= hst_ir_greatest(order[i]))
            return order[i];
    }
    hst_refuse(front, token, "%s is too large for a signed integer; add a 'u'", token->name->text);
}

static hst_literal read_number(hst_front *front, const hst_token *token)
{
    const char *at = token->name->text;
    unsigned base = at[0] == '0' ? 8 : 10;
    if (base == 8 && (at[1] | 32) == 'x')
        base = 16;
    else if (base == 8 && (at[1] | 32) == 'b')
        base = 2;
    if (strpbrk(at, base == 16 ? ".pP" : ".eE"))
        return read_float(front, token, base == 16);
    if ((base == 16 || base == 2) && digit_value(at[2]) < base)
        at += 2;
    uint64_t value = 0;
    for (; digit_value(*at) < (base == 16 ? 16 : 10); at++) {
        if (digit_value(*at) >= base)
            hst_refuse(front, token, "invalid digit '%c' in %s constant", *at,
                       base == 8 ? "an octal" : "a binary");
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(*at), &value))
            hst_refuse(front, token, "this integer does not fit in 64 bits");
    }
    return (hst_literal){integer_type(front, token, at, value, base == 10), {.u = value}};
}

/* `at` follows the backslash. */
static unsigned read_escape(hst_front *front, const hst_token *token, const char **at)
{
    static const char letters[] = "abfnrtv\\'\"?";
    static const char meanings[] = "\a\b\f\n\r\t\v\\'\"?";
    const char *letter = strchr(letters, **at);
    if (letter) {
        ++*at;
        return (unsigned char)meanings[letter - letters];
    }
    const unsigned base = **at == 'x' ? 16 : 8;
    *at += base == 16;
    if (digit_value(**at) >= base)
        hst_refuse(front, token, "unknown escape sequence in %s", token->name->text);
    unsigned value = 0;
    for (int i = 0; digit_value(**at) < base && (base == 16 || i < 3); i++) {
        value = value * base + digit_value(*(*at)++);
        if (value > UINT8_MAX)
            hst_refuse(front, token, "the escape sequence in %s is past 255", token->name->text);
    }
    return value;
}

static hst_literal read_character(hst_front *front, const hst_token *token)
{
    const char *at = token->name->text + 1;
    unsigned value = (unsigned char)*at++;
    if (value == '\\')
        value = read_escape(front, token, &at);
    if (strcmp(at, "'") != 0)
        hst_refuse(front, token, "a character constant holds exactly one byte");
    return (hst_literal){HST_I32, {.i = (int64_t)(char)value}};
}

hst_literal hst_literal_read(hst_front *front, const hst_token *token)
{
    if (token->kind == HST_TOKEN_CHARACTER)
        return read_character(front, token);
    return read_number(front, token);
}
