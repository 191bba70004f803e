/* What the parts of `hurstle diff` share. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_DIFF_H
#define HURSTLE_CLI_COMMANDS_DIFF_DIFF_H

#include "io/diagnostics.h"
#include "io/sink.h"
#include "support/compute.h"

#define MISSING_CHOICES "propagate|skip|ffill|error"   /* as hst_missing */
#define CRITERION_CHOICES "adf|kpss|memory|adf-memory" /* as hst_criterion */
#define WARMUP_CHOICES "nan|partial|drop"
enum { UNSET = -1, WARMUP_NAN, WARMUP_PARTIAL, WARMUP_DROP };

/* Only the first series are drawn. */
enum { MAX_PLOTTED = 6 };

typedef struct diff_command {
    /* As the flags give them */
    reading how;
    hst_fit_order order;
    hst_search_options search;
    hst_panel_options options;
    bool is_auto;
    bool is_inverse;
    const char *fit_path;
    const char *saved_fit_path;
    const char *history_path;
    const char *plot_path;
    compute on;
    destination where;

    source from;
    source history;
    hst_fit *fit;
    int64_t *kept;   /* the input's series that go to the sink, or NULL for all */
    int64_t count;   /* of those */
    int64_t dropped; /* steps at the start that do not go there */
    sink to;
} diff_command;

static inline int64_t diff_kept_series(const diff_command *diff, int64_t index)
{
    return diff->kept ? diff->kept[index] : index;
}

hst_status diff_open_device(diff_command *diff, hst_error *error);

/* Opens the sink for the kept series, less the dropped steps. */
hst_status diff_open_sink(diff_command *diff, hst_error *error);

/* Words what the library has reported, as diagnostics_tell does, and empties the report. */
hst_status diff_tell(const diff_command *diff, hst_status status, hst_error *error);

/* Differences NPY by one order, a tile at a time, in memory that does not grow with the input
 * unless the window does. */
hst_status diff_streamed(diff_command *diff, hst_error *error);

/* Any other job holds its series in memory. */
hst_status diff_in_memory(diff_command *diff, hst_error *error);

/* Prints what --d auto found, as a table on standard error. */
void diff_print_search(const diff_command *diff);

/* Draws each series beside its difference, and under them what a search saw at each d. `fit` and
 * both matrices have all of the input's series. The caller commits `out`. */
hst_status diff_plot(const diff_command *diff, const hst_fit *fit, const hst_array *levels,
                     const hst_array *differences, output *out, hst_error *error);

#endif
