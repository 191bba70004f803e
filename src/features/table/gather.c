/* Moves values between a table and blocks of series. */
#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "features/table/panel.h"
#include "numeric/rows.h"

#include <inttypes.h>

/* In a table that is sorted by time, the keys of a block share cache lines and pages. So they take
 * turns, each with so many steps. */
enum { STEPS_A_TURN = 128, SERIES_A_TURN = 16 };

hst_array hst_columns_matrix(const hst_array *values, int64_t first, int64_t count)
{
    int last = values->rank - 1;
    hst_array matrix = *values;
    int64_t stride = 0;
    int64_t even = 1; /* columns that lie at that distance */
    bool is_even = true;
    for (int64_t axis = last - 1, rest = first; axis >= 0; rest /= values->shape[axis--]) {
        matrix.offset += rest % values->shape[axis] * values->strides[axis] *
                         (int64_t)hst_dtype_size(values->dtype);
        stride = even == 1 ? values->strides[axis] : stride;
        is_even &= values->shape[axis] == 1 || values->strides[axis] == even * stride;
        even *= is_even ? values->shape[axis] : 1;
    }
    matrix.rank = 2;
    matrix.shape[0] = hst_min(count, even - first % even);
    matrix.shape[1] = values->shape[last];
    matrix.strides[0] = stride;
    matrix.strides[1] = values->strides[last];
    return matrix;
}

static hst_run column_run(const hst_array *values, int64_t column)
{
    if (values->rank == 2)
        return hst_run_of_row(values, column);
    hst_array matrix = hst_columns_matrix(values, column, 1);
    return hst_run_of_row(&matrix, 0);
}

hst_track hst_panel_track(const hst_panel *panel, const hst_array *values, int64_t series)
{
    hst_run column = column_run(values, series / panel->info.keys);
    if (!panel->cells)
        return (hst_track){column, NULL, column.count};
    const hst_key *key = &panel->keys[series % panel->info.keys];
    return (hst_track){column, panel->cells + key->first_cell, key->cell_count};
}

void hst_fill_with_nan(const hst_array *values)
{
    int64_t length = values->shape[values->rank - 1];
    for (int64_t column = 0; length > 0 && column < hst_array_count(values) / length; column++) {
        hst_run run = column_run(values, column);
        for (int64_t i = 0; i < length; i++)
            hst_run_set(run, i, NAN);
    }
}

static inline __attribute__((always_inline)) void
move_cells(hst_track track, hst_placement placement, hst_run row, int64_t begin, bool reads)
{
    for (int64_t i = begin; i < hst_min(begin + STEPS_A_TURN, track.count); i++) {
        int64_t column =
            placement.is_compact ? i : hst_placed(&placement, hst_track_step(track, i));
        if (column >= row.count)
            return;
        if (reads)
            hst_run_set(row, column, hst_track_value(track, i));
        else
            hst_run_set(track.column, hst_track_row(track, i), hst_run_get(row, column));
    }
}

static inline __attribute__((always_inline)) void
move(const hst_track *tracks, const hst_placement *placement, const hst_array *rows, bool reads)
{
    int64_t longest = 0;
    for (int64_t i = 0; i < rows->shape[0]; i++)
        longest = hst_max(longest, tracks[i].count);
    for (int64_t begin = 0; begin < longest; begin += STEPS_A_TURN) {
        for (int64_t i = 0; i < rows->shape[0]; i++) {
            hst_track track = tracks[i];
            hst_run row = hst_run_of_row(rows, i);
            /* The same call twice: knowing all this, the compiler makes the first a plain loop. */
            if (placement->is_compact && track.cells && track.column.dtype == HST_F64 &&
                row.dtype == HST_F64 && row.stride == 1)
                move_cells(track, (hst_placement){.is_compact = true}, row, begin, reads);
            else
                move_cells(track, *placement, row, begin, reads);
        }
    }
}

void hst_panel_read(const hst_panel *panel, const hst_array *values, int64_t first,
                    const hst_placement *placement, const hst_array *block)
{
    for (int64_t done = 0; done < block->shape[0]; done += SERIES_A_TURN) {
        hst_array rows = hst_rows_slice(block, done, SERIES_A_TURN);
        hst_track tracks[SERIES_A_TURN];
        for (int64_t i = 0; i < rows.shape[0]; i++)
            tracks[i] = hst_panel_track(panel, values, first + done + i);
        move(tracks, placement, &rows, true);
    }
}

void hst_panel_write(const hst_panel *panel, const hst_array *out, int64_t first,
                     const hst_placement *placement, const hst_array *block)
{
    bool is_by_step = panel->table.is_wide || !panel->cells;
    int64_t dropped = is_by_step ? panel->info.steps - out->shape[out->rank - 1] : 0;
    hst_placement kept = *placement;
    kept.shift += dropped;
    kept.columns = kept.columns ? kept.columns + dropped : NULL;
    for (int64_t done = 0; done < block->shape[0]; done += SERIES_A_TURN) {
        hst_array rows = hst_rows_slice(block, done, SERIES_A_TURN);
        hst_track tracks[SERIES_A_TURN];
        for (int64_t i = 0, series = first + done; i < rows.shape[0]; i++, series++)
            tracks[i] =
                is_by_step ? (hst_track){column_run(out, series), NULL, panel->info.steps - dropped}
                           : hst_panel_track(panel, out, series);
        move(tracks, &kept, &rows, false);
    }
}

hst_status hst_panel_gather(const hst_panel *panel, const hst_array *out, hst_error *error)
{
    if (!panel)
        return HST_FAIL_NULL(error, "the panel");
    HST_TRY(hst_array_check(out, "the output", error));
    HST_TRY(hst_check_real_type(out->dtype, error));
    if (!hst_array_on_host(out) || !hst_array_on_host(&panel->table.values) || out->rank != 2 ||
        out->shape[0] != panel->info.series || out->shape[1] != panel->info.steps)
        return HST_FAIL(error, HST_INVALID,
                        "the table and the output must be in host memory, and the output %" PRId64
                        " x %" PRId64,
                        panel->info.series, panel->info.steps);
    if (panel->info.is_split)
        hst_fill_with_nan(out);
    hst_panel_read(panel, &panel->table.values, 0, &(hst_placement){0}, out);
    return HST_OK;
}
