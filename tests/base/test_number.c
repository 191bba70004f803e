/* Our decimal conversions against the C library's, which are exact and slow. */
#include "base/number.h"
#include "support/check.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRIALS = 200000 };

static uint64_t next_bits(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return *state ^ *state >> 32;
}

static double read_back(const char *text, hst_dtype dtype)
{
    return dtype == HST_F32 ? strtof(text, NULL) : strtod(text, NULL);
}

static int significant_digits(const char *text)
{
    int count = 0;
    int zeros = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        count += *text != '.';
        zeros = *text == '0' ? zeros + 1 : *text == '.' ? zeros : 0;
    }
    return count - zeros;
}

static void check_format(double value, hst_dtype dtype)
{
    if (!isfinite(value) || value == 0)
        return;
    char text[HST_NUMBER_SIZE];
    char rounded[64];
    size_t length = hst_number_format(value, dtype, text);
    assert_int_equal(length, strlen(text));
    if (read_back(text, dtype) != value)
        fail_msg("%a is written as %s", value, text);
    int digits = significant_digits(text);
    snprintf(rounded, sizeof rounded, "%.*e", digits - 1, value);
    if (read_back(rounded, dtype) == value && strtold(rounded, NULL) != strtold(text, NULL))
        fail_msg("%s is nearer than %s", rounded, text);
    snprintf(rounded, sizeof rounded, "%.*e", digits > 1 ? digits - 2 : 0, value);
    if (digits > 1 && read_back(rounded, dtype) == value)
        fail_msg("%s is shorter than %s", rounded, text);
}

static void check_parse(const char *text)
{
    double expected = strtod(text, NULL);
    double found = NAN;
    bool parsed = hst_number_parse(text, &found);
    if (parsed == (bool)isinf(expected) || (parsed && found != expected))
        fail_msg("%s is read as %a, not %a", text, found, expected);
}

static void any_number_is_written_in_its_shortest_form(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t bits = next_bits(&random);
        double wide = 0;
        float narrow = 0;
        memcpy(&wide, &bits, sizeof wide);
        memcpy(&narrow, &bits, sizeof narrow);
        check_format(wide, HST_F64);
        check_format(narrow, HST_F32);
        check_format((double)(bits >> bits % 64) / pow(10, trial % 12), HST_F64);
    }
}

static void so_are_powers_their_neighbours_and_the_least_numbers(void **state)
{
    (void)state;
    for (int exponent = -1074; exponent < 1024; exponent++) {
        const double powers[] = {ldexp(1, exponent), pow(10, exponent % 324),
                                 (exponent + 1075) * DBL_TRUE_MIN,
                                 (exponent + 1075) * (double)FLT_TRUE_MIN};
        for (size_t i = 0; i < 4; i++) {
            check_format(powers[i], HST_F64);
            check_format(nextafter(powers[i], 0), HST_F64);
            check_format(nextafter(powers[i], INFINITY), HST_F64);
            check_format((float)powers[i], HST_F32);
            check_format(nextafterf((float)powers[i], 0), HST_F32);
        }
    }
}

static void the_layout_is_plain_where_that_is_readable(void **state)
{
    (void)state;
    const char *const texts[] = {
        "0",    "-0",   "1",    "-18.63", "1200",   "0.0001",          "1.5e-5",
        "1e16", "1e23", "-inf", "nan",    "5e-324", "1000000000000000"};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        double value = 7;
        char text[HST_NUMBER_SIZE];
        assert_true(hst_number_parse(texts[i], &value));
        hst_number_format(value, HST_F64, text);
        assert_string_equal(text, texts[i]);
    }
}

static void any_decimal_is_read_as_its_nearest_double(void **state)
{
    (void)state;
    uint64_t random = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        char text[96];
        unsigned long long bits = next_bits(&random);
        snprintf(text, sizeof text, "%llue%d", bits >> trial % 64, trial % 701 - 360);
        check_parse(text);
        snprintf(text, sizeof text, "-%llu.%0*llu", bits % 1000, trial % 24, bits >> trial % 61);
        check_parse(text);
        /* Halfway between two doubles, and just to either side. */
        snprintf(text, sizeof text, "%llu", ((bits >> 10 | 1ULL << 53 | 1) << 8) + trial % 3 - 1);
        check_parse(text);
        snprintf(text, sizeof text, "%llu.5", bits >> 12 | 1ULL << 52);
        check_parse(text);
    }
    const char *const edges[] = {"1.7976931348623157e308",
                                 "1.7976931348623159e308",
                                 "2.2250738585072011e-308",
                                 "2.4703282292062328e-324",
                                 "0e99999999999999999999",
                                 "1e-99999999999999999999",
                                 "1e99999999999999999999",
                                 "18446744073709551616",
                                 "0.99999999999999999",
                                 "+.5",
                                 "5.",
                                 "007"};
    for (size_t i = 0; i < sizeof edges / sizeof edges[0]; i++)
        check_parse(edges[i]);
}

static void other_text_is_not_a_number(void **state)
{
    (void)state;
    const char *const texts[] = {"",   "-",  ".",   "e5",  "1e",   "1e+",  "1.2.3", "1,5",
                                 " 1", "1 ", "--1", "1_0", "0x10", "info", "nan(1)"};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        double value = 0;
        if (hst_number_parse(texts[i], &value))
            fail_msg("'%s' is read as %g", texts[i], value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_is_written_in_its_shortest_form),
        cmocka_unit_test(so_are_powers_their_neighbours_and_the_least_numbers),
        cmocka_unit_test(the_layout_is_plain_where_that_is_readable),
        cmocka_unit_test(any_decimal_is_read_as_its_nearest_double),
        cmocka_unit_test(other_text_is_not_a_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
