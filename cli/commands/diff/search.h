/* `--d auto`: the least order of each series, and the report on it. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_SEARCH_H
#define HURSTLE_CLI_COMMANDS_DIFF_SEARCH_H

#include "commands/diff/job.h"

/* Fills in `job->found` and `job->each`. It fails if no series has an order. */
hst_status search_orders(diff_job *job, const hst_array *levels, hst_error *error);

/* A series' status, as static text. */
const char *search_status(const diff_job *job, int64_t series);

/* The failure of a search in which no series has an order, with the reasons. */
hst_status search_refuse(const diff_job *job, hst_error *error);

/* A table on standard error, and any warnings. */
void search_report(const diff_job *job);

#endif
