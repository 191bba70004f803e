#include "support/check.h"

#include <math.h>
#include <string.h>

_Thread_local hst_error test_error;

void check_status(hst_status status, hst_status expected, const char *words, const char *file,
                  int line)
{
    const char *message = status == HST_OK ? "" : test_error.message;
    if (status == expected && strstr(message, words))
        return;
    print_error("expected %s \"%s\", got %s \"%s\"\n", hst_status_name(expected), words,
                hst_status_name(status), message);
    _fail(file, line);
}

void check_near(double value, double expected, double tolerance, const char *text, const char *file,
                int line)
{
    if (fabs(value - expected) <= tolerance)
        return;
    print_error("%s is %.17g, not within %.3g of %.17g\n", text, value, tolerance, expected);
    _fail(file, line);
}
