/* A picture of a simulation: for each component, a few of its paths over bands of quantiles. */
#ifndef HURSTLE_CLI_COMMANDS_SIMULATE_PLOT_H
#define HURSTLE_CLI_COMMANDS_SIMULATE_PLOT_H

#include "io/output.h"

typedef struct plotted_paths {
    hst_simulation *simulation;
    const hst_simulation_options *options;
    uint64_t seed;
    uint64_t first_path;
    int64_t paths; /* that are written. The bands may take in later ones too */
} plotted_paths;

hst_status simulate_plot_write(output *out, const plotted_paths *run, hst_error *error);

#endif
