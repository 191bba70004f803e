/* Differences a source into a sink, a tile at a time, in memory that does not grow with the input
 * unless the window does. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_FILTER_H
#define HURSTLE_CLI_COMMANDS_DIFF_FILTER_H

#include "commands/diff/job.h"

/* The whole job, for series that share the flags' options. */
hst_status filter_run(diff_job *job, hst_error *error);

#endif
