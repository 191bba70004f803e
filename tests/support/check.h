/* cmocka, and the assertions that all tests share. */
#ifndef HST_TESTS_CHECK_H
#define HST_TESTS_CHECK_H

#include <hurstle.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The exit status that CTest reports as skipped. */
enum { TEST_SKIPPED = 77 };

/* Pass &test_error to the call that assert_ok or assert_fails wraps. */
extern _Thread_local hst_error test_error;

#define assert_ok(call) check_status(call, HST_OK, "", __FILE__, __LINE__)
/* The call gives `status`, and its message contains `words`. */
#define assert_fails(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
/* A NaN never passes. */
#define assert_near(value, expected, tolerance) \
    check_near(value, expected, tolerance, #value, __FILE__, __LINE__)

void check_status(hst_status status, hst_status expected, const char *words, const char *file,
                  int line);
void check_near(double value, double expected, double tolerance, const char *text, const char *file,
                int line);

#endif
