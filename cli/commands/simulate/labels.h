/* The file of a simulation's labels: NPY of shape (draws, labels), or CSV with a row a draw. */
#ifndef HURSTLE_CLI_COMMANDS_SIMULATE_LABELS_H
#define HURSTLE_CLI_COMMANDS_SIMULATE_LABELS_H

#include "io/sink.h"

typedef struct labels {
    hst_simulation *simulation;
    hst_simulation_info info;
    hst_dtype dtype;
    uint64_t first_draw;
    int64_t draws;
    sink to;
} labels;

/* Opens the file before there is a plan, unless no parameter `may_vary`. `file` must not move. End
 * with sink_commit and sink_close on its `to`; the second on failure too. */
hst_status labels_reserve(labels *file, const char *path, hst_dtype dtype, bool may_vary,
                          hst_error *error);
/* For the draws that `paths` paths from `first_path` use. */
hst_status labels_begin(labels *file, hst_simulation *simulation, uint64_t first_path,
                        int64_t paths, hst_error *error);
hst_status labels_write(labels *file, uint64_t seed, hst_error *error);

#endif
