/* The progress bar, drawn on standard error when that is a terminal and the job is not quick. */
#ifndef HURSTLE_CLI_SUPPORT_PROGRESS_H
#define HURSTLE_CLI_SUPPORT_PROGRESS_H

#include <stdbool.h>

/* Seconds on a clock that never goes back. */
double clock_seconds(void);

/* Starts a bar for one phase of a job. `phase` is static text. */
void progress_start(const char *phase);
void progress_update(double fraction);
/* The same, as the `progress` of hst_panel_options. */
bool progress_callback(void *unused, double fraction);
/* Erases the bar; the next update draws it again. */
void progress_clear(void);

#endif
