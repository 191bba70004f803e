/* Failures, which travel up to main as a status and a message, and notices on standard error. */
#ifndef HURSTLE_CLI_SUPPORT_REPORT_H
#define HURSTLE_CLI_SUPPORT_REPORT_H

#include "base/error.h"

#include <hurstle.h>

/* Prints one line. Control characters, which may come from a file, are shown as '?'. */
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Keeps notices back, so that a refusal can be the only line, and then prints or drops them. */
void notices_hold(void);
void notices_release(bool prints);

/* A Stage C file that is refused or unreadable, and one that `verify` could not decide. */
#define STATUS_BAD_SOURCE ((hst_status)100)
#define STATUS_UNDECIDED ((hst_status)101)

/* Also reports an earlier write to it that failed. */
hst_status flush_standard_output(hst_error *error);

/* Prints the failure and gives the exit status for it. */
int report_failure(hst_status status, const hst_error *error);

#endif
