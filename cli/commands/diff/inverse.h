/* `--inverse`: differences back to levels. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_INVERSE_H
#define HURSTLE_CLI_COMMANDS_DIFF_INVERSE_H

#include "commands/diff/job.h"

/* Both matrices have a row for each of the job's series. Those with no order are left as they are.
 */
hst_status inverse_run(diff_job *job, const hst_array *differences, const hst_array *levels,
                       hst_error *error);

#endif
