/* What `estimate` says of its results: the table, the notices and the plot. */
#ifndef HURSTLE_CLI_COMMANDS_ESTIMATE_ESTIMATE_H
#define HURSTLE_CLI_COMMANDS_ESTIMATE_ESTIMATE_H

#include "io/dataset.h"

typedef struct estimates {
    hst_estimate_options options;
    dataset data;
    hst_estimate_result *results;
} estimates;

/* Names the series that have no estimate, or a doubtful one. It is an error if none has one. */
hst_status estimates_review(const estimates *found, hst_error *error);

hst_status estimates_plot(const estimates *found, const char *path, hst_error *error);

/* Both write to standard output. */
void estimates_print_json(const estimates *found);
hst_status estimates_print_csv(const estimates *found, hst_error *error);

#endif
