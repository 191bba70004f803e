/* `--history`: the original levels, and where the input's rows lie among theirs. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_HISTORY_H
#define HURSTLE_CLI_COMMANDS_DIFF_HISTORY_H

#include "commands/diff/job.h"

/* One time, as a row of each file, or -1 where a file lacks it. */
typedef struct merged_row {
    int64_t input;
    int64_t history;
} merged_row;

typedef struct history {
    hst_array levels; /* a row for each of the job's series, in the job's type */
    merged_row *rows; /* from the first time in either file to the input's last */
    int64_t row_count;
} history;

/* Opens `job->past` with the reading flags, and gives those for the input, which borrow from them.
 * --column is the history's if it has those columns, and otherwise the input's. */
hst_status history_open(diff_job *job, reading *input_how, hst_error *error);

/* Fills in `job->partners`, and leaves out the series that --column did not choose. */
hst_status history_pair(diff_job *job, hst_error *error);

/* `past` starts from zero. Call history_free on failure too. */
hst_status history_load(history *past, diff_job *job, const hst_array *differences,
                        hst_error *error);
void history_free(history *past);

#endif
