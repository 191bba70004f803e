/* What `estimate` says of its results: the table and the plot. */
#ifndef HURSTLE_CLI_COMMANDS_ESTIMATE_ESTIMATE_H
#define HURSTLE_CLI_COMMANDS_ESTIMATE_ESTIMATE_H

#include "io/dataset.h"

enum { MAX_CURVES = 100 };

typedef struct estimates {
    hst_estimate_options options;
    dataset data;
    hst_estimate_result *results;
    hst_estimate_curve *curves; /* of the first series, for a plot */
} estimates;

hst_status estimates_plot(const estimates *found, const char *path, hst_error *error);

/* Both write to standard output. */
void estimates_print_json(const estimates *found);
hst_status estimates_print_csv(const estimates *found, hst_error *error);

#endif
