/* Pairing a job's series with those of a fit or a history. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_NAMES_H
#define HURSTLE_CLI_COMMANDS_DIFF_NAMES_H

#include "commands/diff/job.h"

typedef struct name_set {
    const char *owner; /* for messages */
    int64_t count;
    const char *(*name)(const void *context, int64_t index, char text[SOURCE_TEXT_SIZE]);
    const void *context;
} name_set;

/* Gives each of the job's series the index of its partner, or -1. Partners have the same name,
 * failing that in any letter case, or failing that the name that the fit gave them. If the counts
 * agree they go by position instead where one side's names were made up, or where there is one
 * series. The caller frees `*partners`, on failure too. */
hst_status names_pair(const diff_job *job, const name_set *others, int64_t **partners,
                      hst_error *error);

#endif
