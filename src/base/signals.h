/* Putting off the signals that ask a process to end, while there is something to tidy up first. */
#ifndef HST_BASE_SIGNALS_H
#define HST_BASE_SIGNALS_H

#include <stdbool.h>

/* Holds SIGHUP, SIGINT and SIGTERM back from this thread, if they would end the process. One that
 * the program handles, ignores or blocks is left alone. Holds may nest. */
void hst_signals_hold(void);

/* Whether a held signal has come, and will end the process when it is released. */
bool hst_signals_are_waiting(void);

void hst_signals_release(void);

#endif
