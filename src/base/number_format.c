/* The shortest digits, by Giulietti's Schubfach method. The reals that round to c 2^q form an
 * interval. In units of 10^k, for the k that makes its width at least 1 and under 10, it holds at
 * most one multiple of ten, which is then the answer, and otherwise one or both of the integers
 * next to the value, of which the nearer is. */
#include "base/number.h"
#include "base/powers.h"

#include <math.h>
#include <string.h>

/* Numbers from 1e-4 up to 1e16 are written without an exponent. */
enum { MIN_PLAIN_EXPONENT = -4, MAX_PLAIN_EXPONENT = 15, MAX_DIGITS = 20 };

typedef struct binary {
    uint64_t significand;
    int exponent;
    bool narrow_below; /* a power of two, whose lower neighbour is half as far as its upper */
} binary;

static binary split(uint64_t bits, int fraction_bits, int bias)
{
    uint64_t leading_one = UINT64_C(1) << fraction_bits;
    uint64_t fraction = bits & (leading_one - 1);
    int field = (int)(bits >> fraction_bits);
    if (field == 0)
        return (binary){fraction, 1 - bias - fraction_bits, false};
    return (binary){fraction | leading_one, field - bias - fraction_bits, !fraction && field > 1};
}

static binary binary_of(double magnitude, hst_dtype dtype)
{
    if (dtype == HST_F32) {
        float single = (float)magnitude;
        uint32_t bits = 0;
        memcpy(&bits, &single, sizeof bits);
        return split(bits, 23, 127);
    }
    uint64_t bits = 0;
    memcpy(&bits, &magnitude, sizeof bits);
    return split(bits, 52, 1023);
}

/* The whole part of the scaled value, made odd if there is a fraction: that keeps every comparison
 * with an even number exact. The power is rounded up, so a last bit alone is no fraction. */
static uint64_t scale_to_odd(const power *scale, uint64_t quarters, int exponent)
{
    uint128 product =
        multiply_high(scale->significand + 1, quarters << (exponent + scale->exponent + 128));
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* The value is digits 10^k. */
static uint64_t shortest_digits(binary number, int *k)
{
    static const double log10_of_2 = 0.30102999566398120;
    static const double log10_of_three_quarters = -0.12493873660829995;
    static const int bias = 400; /* makes the conversion round down */
    double log_width = number.exponent * log10_of_2 + number.narrow_below * log10_of_three_quarters;
    *k = (int)(log_width + bias) - bias;

    /* All in quarters of a unit. The ends belong to the interval if the significand is even. */
    const power *scale = hst_power_of_ten(-*k);
    uint64_t quarters = 4 * number.significand;
    uint64_t open = number.significand & 1;
    uint64_t low = scale_to_odd(scale, quarters - 2 + number.narrow_below, number.exponent) + open;
    uint64_t high = scale_to_odd(scale, quarters + 2, number.exponent) - open;
    uint64_t value = scale_to_odd(scale, quarters, number.exponent);

    uint64_t below = value / 4;
    uint64_t ten = high / 40 * 10;
    if (4 * ten >= low && below >= 10)
        return ten;
    uint64_t middle = 4 * below + 2;
    bool above_is_nearer = value > middle || (value == middle && below % 2 == 1);
    return below + (4 * below < low || (above_is_nearer && 4 * (below + 1) <= high));
}

/* Writes backwards from `end`, and gives the first digit's address. */
static char *put_digits(char *end, uint64_t number)
{
    for (; number >= 10000; number /= 10000) {
        uint32_t group = (uint32_t)(number % 10000);
        for (int i = 0; i < 4; i++, group /= 10)
            *--end = (char)('0' + group % 10);
    }
    for (; number > 0; number /= 10)
        *--end = (char)('0' + number % 10);
    return end;
}

static char *put(char *text, const char *piece, int length)
{
    return mempcpy(text, piece, (size_t)length);
}

/* `whole` digits go before the point, padded with zeros. */
static char *put_plain(char *text, const char *digits, int count, int whole)
{
    if (whole <= 0)
        return put(put(text, "0.000", 2 - whole), digits, count);
    if (whole >= count)
        return put(put(text, digits, count), "000000000000000", whole - count);
    return put(put(put(text, digits, whole), ".", 1), digits + whole, count - whole);
}

static char *put_finite(char *text, binary number)
{
    int k = 0;
    uint64_t shortest = shortest_digits(number, &k);
    for (; shortest % 10 == 0; shortest /= 10)
        k++;
    char buffer[MAX_DIGITS];
    char *end = buffer + sizeof buffer;
    const char *digits = put_digits(end, shortest);
    int count = (int)(end - digits);
    int exponent = k + count - 1;
    if (exponent >= MIN_PLAIN_EXPONENT && exponent <= MAX_PLAIN_EXPONENT)
        return put_plain(text, digits, count, exponent + 1);
    text = put(put_plain(text, digits, count, 1), "e-", exponent < 0 ? 2 : 1);
    digits = put_digits(end, (uint64_t)(exponent < 0 ? -exponent : exponent));
    return put(text, digits, (int)(end - digits));
}

size_t hst_number_format(double value, hst_dtype dtype, char text[HST_NUMBER_SIZE])
{
    if (dtype == HST_F32)
        value = (float)value;
    char *end = text;
    if (signbit(value) && !isnan(value))
        *end++ = '-';
    if (!isfinite(value))
        end = put(end, isnan(value) ? "nan" : "inf", 3);
    else if (value == 0)
        *end++ = '0';
    else
        end = put_finite(end, binary_of(fabs(value), dtype));
    *end = '\0';
    return (size_t)(end - text);
}
