/* `--history`: the original levels, and where the input's rows lie among theirs. */
#ifndef HURSTLE_CLI_DIFF_HISTORY_H
#define HURSTLE_CLI_DIFF_HISTORY_H

#include "diff/job.h"

/* One time, as a row of each file, or -1 where a file lacks it. */
typedef struct merged_row {
    int64_t input;
    int64_t history;
} merged_row;

typedef struct history {
    source from;
    int64_t *partners; /* each of the job's series among the file's; -1 if it has no order */
    hst_array levels;  /* a row for each of the job's series, in the job's type */
    merged_row *rows;  /* from the first time in either file to the input's last */
    int64_t row_count;
} history;

/* `past` starts from zero and must not move. Call history_free on failure too. */
hst_status history_load(history *past, const diff_job *job, const hst_array *differences,
                        hst_error *error);
void history_free(history *past);

#endif
