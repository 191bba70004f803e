/* Reading a solver's model. Nothing rests on it, since inputs are replayed before they count. */
#include "prove/query.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 8 };

static const char blanks[] = " \t\r\n";

static bool accept(const char **text, const char *word)
{
    *text += strspn(*text, blanks);
    if (strncmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

static bool skip_expression(const char **text)
{
    if (!accept(text, "(")) {
        size_t length = strcspn(*text, " \t\r\n()");
        *text += length;
        return length > 0;
    }
    for (size_t open = 1; open > 0; ++*text) {
        if (!**text)
            return false;
        open += (size_t)((**text == '(') - (**text == ')'));
    }
    return true;
}

/* A numeral, a decimal, a truth value, or a sign or ratio of them. `integer` is the low 64 bits. */
typedef struct number {
    long double real;
    uint64_t integer;
} number;

static bool read_digits(const char **text, number *value)
{
    const char *start = *text;
    long double scale = 1;
    for (bool is_fraction = false; **text == '.' || (**text >= '0' && **text <= '9'); ++*text) {
        if (**text == '.') {
            is_fraction = true;
            continue;
        }
        scale *= is_fraction ? 10 : 1;
        value->real = 10 * value->real + (**text - '0');
        value->integer = 10 * value->integer + (uint64_t)(**text - '0');
    }
    value->real /= scale;
    return *text > start;
}

static bool read_number(const char **text, number *value, int depth)
{
    *value = (number){0};
    bool is_true = accept(text, "true");
    if (is_true || accept(text, "false")) {
        value->integer = is_true;
        return true;
    }
    bool is_binary = accept(text, "#b");
    if (is_binary || accept(text, "#x")) {
        char *end = NULL;
        value->integer = strtoull(*text, &end, is_binary ? 2 : 16);
        *text = end;
        return true;
    }
    if (!accept(text, "("))
        return read_digits(text, value);
    number divisor = {.real = 1};
    bool is_negative = accept(text, "-");
    if (depth == 0 || !(is_negative || accept(text, "/")) || !read_number(text, value, depth - 1) ||
        (!is_negative && !read_number(text, &divisor, depth - 1)))
        return false;
    *value = is_negative ? (number){-value->real, -value->integer}
                         : (number){value->real / divisor.real, 0};
    return accept(text, ")");
}

static bool read_pair(const char **text, number *value)
{
    return accept(text, "(") && skip_expression(text) && read_number(text, value, MAX_NESTING) &&
           accept(text, ")");
}

static hst_ir_value from_bits(hst_dtype dtype, uint64_t bits)
{
    hst_ir_value value = {.u = bits};
    if (dtype == HST_F32) {
        uint32_t word = (uint32_t)bits;
        float single;
        memcpy(&single, &word, sizeof single);
        value.f = single;
    } else if (dtype != HST_F64) {
        hst_ir_value_convert(HST_U64, value, dtype, &value);
    }
    return value;
}

static hst_ir_value from_real(hst_dtype dtype, bool is_nan, long double real)
{
    if (is_nan)
        return (hst_ir_value){.f = NAN};
    if (!(fabsl(real) <= (dtype == HST_F32 ? FLT_MAX : DBL_MAX)))
        return (hst_ir_value){.f = real < 0 ? -INFINITY : INFINITY};
    return (hst_ir_value){.f = dtype == HST_F32 ? (float)real : (double)real};
}

bool hst_query_read_values(const char *reply, hst_encoding encoding, const hst_term_list *wanted,
                           hst_ir_value *values)
{
    if (!accept(&reply, "("))
        return false;
    for (size_t i = 0; i < wanted->count; i++) {
        hst_dtype dtype = wanted->items[i]->dtype;
        bool is_real = hst_ir_is_float(dtype) && encoding != HST_ENCODING_BITS;
        number first;
        number second = {0};
        if (!read_pair(&reply, &first) || (is_real && !read_pair(&reply, &second)))
            return false;
        values[i] = is_real ? from_real(dtype, first.integer, second.real)
                            : from_bits(dtype, first.integer);
    }
    return true;
}
