/* Making a panel, and what it tells of its series and steps. */
#include "features/table/panel.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/text.h"
#include "device/array.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <stdlib.h>

static hst_status open_table(hst_panel *panel, const hst_table *given, hst_report *report,
                             hst_error *error)
{
    hst_table *table = &panel->table;
    HST_TRY(hst_options_read(given, table, sizeof *table, "hst_table", error));
    HST_TRY(hst_array_check(&table->values, "the table's values", error));
    HST_TRY(hst_check_real_type(table->values.dtype, error));
    HST_TRY(hst_column_check(&table->keys, error));
    if (table->values.rank < 1)
        return HST_FAIL(error, HST_INVALID, "the table's values have no axis of rows");
    if ((unsigned)table->key_rule > HST_KEY_DECLINED ||
        (unsigned)table->row_order > HST_ROWS_SORT || (unsigned)table->date_order > HST_DATES_MDY)
        return HST_FAIL(error, HST_INVALID, "key_rule, row_order or date_order is out of range");
    panel->rows = table->values.shape[table->values.rank - 1];
    panel->info = (hst_panel_info){.series = 1, .steps = panel->rows, .keys = 1};
    for (int axis = 0; axis < table->values.rank - 1; axis++)
        if (!hst_checked_multiply(panel->info.series, table->values.shape[axis],
                                  &panel->info.series))
            return HST_FAIL(error, HST_INVALID, "the table has too many columns to count");
    HST_TRY(hst_time_parts_join(table->times, panel->rows, &panel->joined, &panel->times, error));
    HST_TRY(hst_panel_arrange(panel, &(hst_reporter){report, .error = error}));
    panel->info.has_times = panel->times.type != HST_COLUMN_NONE;
    return hst_panel_check_sentinels(panel, &(hst_reporter){report, panel, .error = error});
}

hst_status hst_panel_create(const hst_table *table, hst_panel **panel, hst_report *report,
                            hst_error *error)
{
    if (!panel)
        return HST_FAIL_NULL(error, "the place for the panel");
    *panel = hst_zeroed(1, sizeof **panel, "a panel", error);
    hst_status status = *panel ? open_table(*panel, table, report, error) : HST_OUT_OF_MEMORY;
    if (status != HST_OK) {
        hst_panel_free(*panel);
        *panel = NULL;
    }
    return status;
}

void hst_panel_free(hst_panel *panel)
{
    if (!panel)
        return;
    for (int64_t series = 0; panel->names && series < panel->info.series; series++)
        free(panel->names[series]);
    free(panel->names);
    free(panel->step_rows);
    free(panel->cells);
    free(panel->keys);
    free(panel->joined.offsets);
    free(panel->joined.text);
    free(panel);
}

const hst_panel_info *hst_panel_describe(const hst_panel *panel)
{
    return panel ? &panel->info : NULL;
}

const char *hst_panel_name(const hst_panel *panel, int64_t series, char buffer[HST_TEXT_SIZE])
{
    const hst_array *values = &panel->table.values;
    if (panel->names && panel->info.is_split)
        return panel->names[series];
    if (panel->table.names)
        return panel->table.names[series];
    int64_t inner = panel->info.series;
    hst_format(buffer, HST_TEXT_SIZE, "series%s", values->rank == 1 ? "_1" : "");
    for (int axis = 0; axis < values->rank - 1; axis++) {
        size_t used = strlen(buffer);
        inner /= values->shape[axis];
        hst_format(buffer + used, HST_TEXT_SIZE - used, "_%" PRId64,
                   series / inner % values->shape[axis] + 1);
    }
    return buffer;
}

const char *hst_panel_time(const hst_panel *panel, int64_t step, char buffer[HST_TEXT_SIZE])
{
    if (panel->info.has_times)
        return hst_column_text(&panel->times, hst_panel_row(panel, -1, step), buffer);
    hst_format(buffer, HST_TEXT_SIZE, "row %" PRId64, step + 1);
    return buffer;
}

int64_t hst_panel_row(const hst_panel *panel, int64_t series, int64_t step)
{
    if (!panel->cells)
        return hst_max(0, step);
    if (series < 0)
        return panel->step_rows[step];
    const hst_key *key = &panel->keys[series % panel->info.keys];
    if (step < 0)
        return key->first_row;
    const hst_cell *cells = panel->cells + key->first_cell;
    int64_t low = 0;
    for (int64_t high = key->cell_count; low < high;) {
        int64_t middle = (low + high) / 2;
        *(cells[middle].step < step ? &low : &high) = middle + (cells[middle].step < step);
    }
    return low < key->cell_count && cells[low].step == step ? cells[low].row : -1;
}

int64_t hst_panel_longest_key(const hst_panel *panel)
{
    int64_t longest = 0;
    for (int64_t key = 0; key < panel->info.keys; key++)
        longest = hst_max(longest, panel->keys ? panel->keys[key].cell_count : panel->rows);
    return longest;
}

unsigned hst_panel_date_readings(const hst_panel *panel)
{
    char text[HST_TEXT_SIZE];
    if ((panel->readings & DATE_READINGS) || !panel->readings || panel->info.steps == 0)
        return panel->readings & DATE_READINGS;
    return hst_text_is_timestamp(hst_panel_time(panel, 0, text)) ? 1U << YEAR_MONTH_DAY : 0;
}

/* From the last step back, since that is the one near enough to settle a two-digit year. */
hst_status hst_panel_instants(const hst_panel *panel, int reading, hst_instant **instants,
                              hst_error *error)
{
    int64_t steps = panel->info.steps;
    hst_instant *all = hst_zeroed(steps, sizeof *all, "the times", error);
    int year = FIRST_NEARBY_YEAR;
    int64_t later = steps; /* the nearest step that has a time */
    bool is_read = all;
    for (int64_t step = steps - 1; is_read && step >= 0; step--) {
        int64_t row = hst_panel_row(panel, -1, step);
        char text[HST_TEXT_SIZE];
        if (!hst_column_instant(&panel->times, row, reading, &year, &all[step])) {
            is_read = !*hst_column_text(&panel->times, row, text);
            continue;
        }
        is_read = later == steps || hst_instant_compare(all[step], all[later]) <= 0;
        while (--later > step)
            all[later] = all[step];
    }
    is_read &= later < steps;
    for (int64_t step = 0; is_read && step < later; step++)
        all[step] = all[later];
    *instants = is_read ? all : NULL;
    if (!is_read)
        free(all);
    return all ? HST_OK : HST_OUT_OF_MEMORY;
}
