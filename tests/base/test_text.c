#include "base/text.h"
#include "support/check.h"

static void options_split_at_spaces_outside_quotes(void **state)
{
    (void)state;
    hst_argv words = {0};
    assert_ok(hst_argv_split(&words, " -a\t-I\"two words\"/x \"\" $(b);\n", &test_error));
    assert_int_equal(words.count, 4);
    assert_string_equal(words.items[0], "-a");
    assert_string_equal(words.items[1], "-Itwo words/x");
    assert_string_equal(words.items[2], "");
    assert_string_equal(words.items[3], "$(b);");
    assert_null(words.items[4]);
    assert_fails(hst_argv_split(&words, "\"open", &test_error), HST_INVALID, "not closed");
    hst_argv_free(&words);
}

static void counts_are_plain_digits_that_fit(void **state)
{
    (void)state;
    int64_t count = 0;
    assert_true(hst_parse_count("9223372036854775807", &count));
    assert_true(count == INT64_MAX);
    const char *refused[] = {"", "-1", "+1", " 1", "1k", "9223372036854775808"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_false(hst_parse_count(refused[i], &count));
}

static void text_that_does_not_fit_is_reported(void **state)
{
    (void)state;
    char text[4];
    assert_true(hst_format(text, sizeof text, "%d", 123));
    assert_false(hst_format(text, sizeof text, "%d", 1234));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_split_at_spaces_outside_quotes),
        cmocka_unit_test(counts_are_plain_digits_that_fit),
        cmocka_unit_test(text_that_does_not_fit_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
