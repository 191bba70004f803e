/* Up to 19 digits are multiplied by the leading 128 bits of the power of ten. The product is short
 * of the truth by less than 2 in its 128th bit, so it rounds to the same double unless it lies that
 * near a tie (the method of Eisel and Lemire). Near ties, longer numbers and the ends of the range
 * go to strtod, in the "C" locale whatever the program's is. */
#include "base/number.h"
#include "base/powers.h"
#include "base/thread.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_DIGITS = 19, LARGEST_EXPONENT = 100000000 };

typedef struct decimal {
    uint64_t digits;
    int64_t count; /* from the first digit that is not 0 */
    int64_t exponent;
} decimal;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *scan_digits(const char *text, decimal *number)
{
    uint64_t digits = number->digits;
    if (number->count == 0)
        while (*text == '0')
            text++;
    const char *start = text;
    for (; is_digit(*text); text++)
        digits = 10 * digits + (uint64_t)(*text - '0');
    number->digits = digits;
    number->count += text - start;
    return text;
}

static bool scan_decimal(const char *text, decimal *number)
{
    const char *end = scan_digits(text, number);
    bool has_digits = end > text;
    if (*end == '.') {
        const char *fraction = end + 1;
        end = scan_digits(fraction, number);
        number->exponent = fraction - end;
        has_digits |= end > fraction;
    }
    if (*end != 'e' && *end != 'E')
        return has_digits && !*end;
    end++;
    bool negative = *end == '-';
    end += *end == '-' || *end == '+';
    has_digits &= is_digit(*end);
    int64_t exponent = 0;
    for (; is_digit(*end); end++)
        if (exponent < LARGEST_EXPONENT)
            exponent = 10 * exponent + (*end - '0');
    number->exponent += negative ? -exponent : exponent;
    return has_digits && !*end;
}

static bool round_quickly(const decimal *number, double *value)
{
    if (number->count == 0) {
        *value = 0;
        return true;
    }
    if (number->count > MAX_DIGITS || llabs(number->exponent) > HST_POWER_LIMIT)
        return false;
    const power *scale = hst_power_of_ten((int)number->exponent);
    int zeros = __builtin_clzll(number->digits);
    uint128 product = multiply_high(scale->significand, number->digits << zeros);
    int dropped = 74 + (int)(product >> 127);
    uint128 half = (uint128)1 << (dropped - 1);
    uint128 rest = product & (2 * half - 1);
    int biased_exponent = scale->exponent + 64 - zeros + dropped + 1075;
    if ((rest <= half && rest + 2 >= half) || biased_exponent < 1 || biased_exponent > 2045)
        return false;
    /* The significand's leading 1, and any carry from rounding, add to the exponent's field. */
    uint64_t bits =
        ((uint64_t)(biased_exponent - 1) << 52) + (uint64_t)(product >> dropped) + (rest > half);
    memcpy(value, &bits, sizeof bits);
    return true;
}

static locale_t c_locale;

static void open_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static double round_slowly(const char *text)
{
    static hst_once once = HST_ONCE_INIT;
    hst_run_once(&once, open_c_locale);
    return strtod_l(text, NULL, c_locale);
}

bool hst_number_parse(const char *text, double *value)
{
    bool negative = *text == '-';
    text += *text == '-' || *text == '+';
    decimal number = {0};
    double magnitude = 0;
    if (scan_decimal(text, &number)) {
        if (!round_quickly(&number, &magnitude))
            magnitude = round_slowly(text);
        if (isinf(magnitude))
            return false;
    } else if (strcasecmp(text, "inf") == 0 || strcasecmp(text, "infinity") == 0) {
        magnitude = INFINITY;
    } else if (strcasecmp(text, "nan") == 0) {
        magnitude = NAN;
    } else {
        return false;
    }
    *value = negative ? -magnitude : magnitude;
    return true;
}
