/* The fit file, whose format docs/features.md gives. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_FIT_H
#define HURSTLE_CLI_COMMANDS_DIFF_FIT_H

#include "commands/diff/job.h"

#define FIT_FORMAT "hurstle-fit"
enum { FIT_VERSION = 1 };

/* Picks the series that the job's fit has, and gives each its options. */
hst_status fit_apply(diff_job *job, hst_error *error);

/* Writes the job's options, and what a search found, to an output that the caller commits. */
hst_status fit_write(const diff_job *job, output *out, hst_error *error);

#endif
