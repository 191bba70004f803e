/* The jobs that hold their series whole: a search, a fit, the inverse or a plot. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_WHOLE_H
#define HURSTLE_CLI_COMMANDS_DIFF_WHOLE_H

#include "commands/diff/job.h"

hst_status whole_run(diff_job *job, hst_error *error);

#endif
