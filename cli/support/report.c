#include "support/report.h"

#include "base/text.h"
#include "support/progress.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_JOB_FAILED = 1, EXIT_BAD_INPUT = 2, EXIT_UNDECIDED = 3 };

static bool is_holding;
static hst_bytes held;

void notices_hold(void)
{
    is_holding = true;
}

void notices_release(bool prints)
{
    if (prints && held.size > 0)
        fputs(held.data, stderr);
    hst_bytes_free(&held);
    is_holding = false;
}

void notice(const char *format, ...)
{
    char line[HST_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    progress_clear();
    if (!is_holding || !hst_bytes_print(&held, "hurstle: %s\n", line))
        fprintf(stderr, "hurstle: %s\n", line);
}

hst_status flush_standard_output(hst_error *error)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return HST_FAIL(error, HST_IO_ERROR, "cannot write standard output: %s", strerror(errno));
    return HST_OK;
}

int report_failure(hst_status status, const hst_error *error)
{
    bool has_caret_line = strstr(error->message, "\n      | ") != NULL;
    if (status == HST_COMPILE_ERROR || status == STATUS_BAD_SOURCE || has_caret_line) {
        /* A compiler's log keeps its lines, as does a failed check's place in the source. */
        progress_clear();
        fprintf(stderr, "hurstle: %s\n", error->message);
    } else {
        notice("%s", error->message);
    }
    if (status == STATUS_UNDECIDED)
        return EXIT_UNDECIDED;
    return status == HST_INVALID || status == STATUS_BAD_SOURCE ? EXIT_BAD_INPUT : EXIT_JOB_FAILED;
}
