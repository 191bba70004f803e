#include "base/error.h"
#include "support/check.h"

#include <string.h>

static void a_long_message_is_cut_visibly(void **state)
{
    (void)state;
    assert_fails(HST_FAIL(&test_error, HST_IO_ERROR, "%9000d", 1), HST_IO_ERROR, " ...");
    assert_int_equal(strlen(test_error.message), HST_MESSAGE_SIZE - 1);
}

static void a_message_can_quote_the_one_before(void **state)
{
    (void)state;
    hst_error_set(&test_error, HST_INVALID, "inner");
    hst_error_set(&test_error, HST_INVALID, "outer: %s", test_error.message);
    assert_string_equal(test_error.message, "outer: inner");
}

static void options_of_older_and_newer_callers_are_read(void **state)
{
    (void)state;
    size_t given[3] = {sizeof(size_t), 7, 0};
    size_t copy[2] = {1, 1};
    assert_ok(hst_options_read(given, copy, sizeof copy, "options", &test_error));
    assert_int_equal(copy[1], 0);
    given[0] = sizeof given;
    assert_ok(hst_options_read(given, copy, sizeof copy, "options", &test_error));
    assert_int_equal(copy[1], 7);
    given[2] = 1;
    assert_fails(hst_options_read(given, copy, sizeof copy, "options", &test_error),
                 HST_UNSUPPORTED, "lacks");
    given[0] = 0;
    assert_fails(hst_options_read(given, copy, sizeof copy, "options", &test_error), HST_INVALID,
                 "sizeof(options)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_message_is_cut_visibly),
        cmocka_unit_test(a_message_can_quote_the_one_before),
        cmocka_unit_test(options_of_older_and_newer_callers_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
