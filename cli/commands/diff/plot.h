/* `--plot`: each series beside its difference, and under them what a search saw at each d. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_PLOT_H
#define HURSTLE_CLI_COMMANDS_DIFF_PLOT_H

#include "commands/diff/job.h"

/* Writes to an output that the caller commits. */
hst_status plot_write(const diff_job *job, const hst_array *levels, const hst_array *differences,
                      output *out, hst_error *error);

#endif
