/* A panel's inside, and moving its values to and from rows that have time along them. */
#ifndef HST_FEATURES_TABLE_PANEL_H
#define HST_FEATURES_TABLE_PANEL_H

#include "features/report.h"
#include "features/table/time_parts.h"
#include "features/table/timeline.h"
#include "fracdiff/missing.h"
#include "numeric/rows.h"

/* One row of the table, and its place on the calendar. */
typedef struct hst_cell {
    int32_t row;
    int32_t step;
} hst_cell;

typedef struct hst_key {
    int64_t first_row;
    int64_t first_cell;
    int64_t cell_count;
} hst_key;

struct hst_panel {
    hst_panel_info info;
    hst_table table;
    int64_t rows;
    hst_column times; /* the lead or the joined parts; of no type if there are none */
    hst_joined_times joined;
    unsigned readings; /* a bit for each that fits the times; 0 if they are only labels */

    /* These are NULL if each row is the next step. */
    hst_key *keys;
    hst_cell *cells;     /* key after key, each oldest first */
    int32_t *step_rows;  /* the first row of each step */
    bool has_stray_rows; /* without a key or a time, and so in no series */

    /* Of the series by key: if they are split, or if a column of keys holds only one. */
    char **names;
};

/* Fills in the panel from `readings` on. */
hst_status hst_panel_arrange(hst_panel *panel, const hst_reporter *to);

/* Splits the rows if the keys call for that, or refuses them if they may. */
hst_status hst_panel_consider_keys(hst_panel *panel, const hst_reporter *to);

/* Warns of each column that has a number such as -999 apart from its others. */
hst_status hst_panel_check_sentinels(const hst_panel *panel, const hst_reporter *to);

/* Gives each of `count` rows its rank among their distinct times, and a missing one -1. It refuses
 * if the readings of the panel disagree. With NULL `rows`, they are the first. */
hst_status hst_panel_rank_times(const hst_panel *panel, const int32_t *rows, int64_t count,
                                int32_t *ranks, int64_t *distinct, const hst_reporter *to);

/* Refuses a row whose time cannot be read, or whose date depends on the order of its fields. */
hst_status hst_panel_refuse_time(const hst_panel *panel, hst_code code, int64_t row,
                                 const hst_reporter *to);

/* Refuses keys that share too few times to be set side by side. */
hst_status hst_panel_check_density(const hst_panel *panel, const hst_reporter *to);

/* The readings under which the times are dates, as 20200131 is too; 0 if they are not. */
unsigned hst_panel_date_readings(const hst_panel *panel);

/* Whether those readings disagree on the first date or the last. */
bool hst_panel_is_ambiguous(const hst_panel *panel, unsigned readings);

/* Each step's instant, for the caller to free. A step without a time has that of its neighbour.
 * `*instants` is NULL if a time cannot be read in this way, or is before the one above it. */
hst_status hst_panel_instants(const hst_panel *panel, int reading, hst_instant **instants,
                              hst_error *error);

/* How many steps there are up to the end of `until`: a count of them, or a year, quarter, month,
 * day or time. */
hst_status hst_panel_steps_until(const hst_panel *panel, const char *until, int64_t *steps,
                                 const hst_reporter *to);

/* The columns from `first`, of an array shaped as a table's values, as a matrix. It has fewer than
 * `count` rows where they do not lie at one distance from each other. */
hst_array hst_columns_matrix(const hst_array *values, int64_t first, int64_t count);

/* The most rows that a key has. */
int64_t hst_panel_longest_key(const hst_panel *panel);

/* A series' rows, oldest first. */
typedef struct hst_track {
    hst_run column;
    const hst_cell *cells; /* NULL if each row is the next step */
    int64_t count;
} hst_track;

/* `values` is in host memory, and shaped as the table's. */
hst_track hst_panel_track(const hst_panel *panel, const hst_array *values, int64_t series);

static inline int64_t hst_track_row(hst_track track, int64_t index)
{
    return track.cells ? track.cells[index].row : index;
}

static inline int64_t hst_track_step(hst_track track, int64_t index)
{
    return track.cells ? track.cells[index].step : index;
}

static inline double hst_track_value(hst_track track, int64_t index)
{
    return hst_run_get(track.column, hst_track_row(track, index));
}

/* Where a panel's steps lie along the rows of a block. Zero puts each step in its own column. */
typedef struct hst_placement {
    const int64_t *columns; /* of each step, rising; NULL for `shift` more than the step */
    int64_t shift;
    bool is_compact; /* instead, each key's rows lie one after another */
} hst_placement;

static inline int64_t hst_placed(const hst_placement *placement, int64_t step)
{
    return placement->columns ? placement->columns[step] : step + placement->shift;
}

void hst_fill_with_nan(const hst_array *values);

/* Copies the series from `first` into the rows of a host matrix, as far as those go. It leaves the
 * columns where a series has no row as they are. */
void hst_panel_read(const hst_panel *panel, const hst_array *values, int64_t first,
                    const hst_placement *placement, const hst_array *block);

/* The reverse, into a host array that is shaped as hst_fit_transform's `out`. */
void hst_panel_write(const hst_panel *panel, const hst_array *out, int64_t first,
                     const hst_placement *placement, const hst_array *block);

#endif
