/* Splits the rows of a long table by key, and sets them on one calendar. Only the distinct times
 * are parsed and sorted. The rows go to their keys by a counting sort, which leaves each key's in
 * order if the table was sorted by time within it. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/cpu/pool.h"
#include "features/table/distinct.h"
#include "features/table/panel.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NO_STEP = INT32_MAX, /* which sorts last */
    MAX_NAME_BYTES = 128 << 20,
    /* Keys that share few times would make a huge table of nothing. */
    SPARSE_MAX_VALUES = 1 << 27,
    SPARSE_RATIO = 32,
    KEYS_A_TASK = 16,
};

typedef struct splitting {
    hst_panel *panel;
    const hst_reporter *to;
    int stretches;
    hst_distinct keys;
    hst_distinct times;
    hst_timeline seen; /* of the distinct times */
    bool is_dated;
    int32_t *steps;            /* of each distinct time, or -1 */
    _Atomic int64_t duplicate; /* a cell whose step is that of the one before, or 0 */
} splitting;

hst_status hst_panel_check_density(const hst_panel *panel, const hst_reporter *to)
{
    const hst_panel_info *info = &panel->info;
    if ((double)info->steps * (double)info->series <= SPARSE_MAX_VALUES ||
        (double)info->steps * (double)info->keys <= SPARSE_RATIO * (double)panel->rows)
        return HST_OK;
    return HST_REFUSE(to, hst_about_table(HST_CODE_TOO_SPARSE),
                      "there are %" PRId64 " keys over %" PRId64
                      " different times, too few of them shared to set the keys side by side",
                      info->keys, info->steps);
}

static hst_status survey_times(splitting *s)
{
    const hst_panel *panel = s->panel;
    hst_row_order order = panel->table.row_order;
    if (!s->is_dated)
        return HST_OK;
    HST_TRY(hst_distinct_find(&panel->times, panel->rows, s->stretches, &s->times, s->to->error));
    s->seen = hst_timeline_survey(&panel->times, s->times.first_rows, s->times.count,
                                  panel->table.date_order);
    s->is_dated = s->seen.unreadable < 0;
    if (s->is_dated || order == HST_ROWS_OLDEST_FIRST || order == HST_ROWS_NEWEST_FIRST)
        return HST_OK;
    return hst_panel_refuse_time(panel, HST_CODE_TIME_UNREADABLE, s->seen.unreadable, s->to);
}

/* Whether the times turn back or often repeat, as those of one series do not. */
static bool times_overlap(const splitting *s)
{
    const hst_panel *panel = s->panel;
    if (!s->is_dated)
        return false;
    if (s->times.codes && 4 * (panel->rows - s->times.count) >= panel->rows)
        return true;
    hst_timeline seen =
        hst_timeline_survey(&panel->times, NULL, panel->rows, panel->table.date_order);
    return seen.unreadable < 0 && (seen.turn >= 0 || 4 * seen.repeat_count >= panel->rows);
}

/* Gives each key its room among the cells, and turns each stretch's sizes into its cursors. */
static void lay_out_keys(const splitting *s)
{
    hst_key *keys = s->panel->keys;
    for (int i = 0; i < s->stretches; i++) {
        const hst_stretch *stretch = &s->keys.stretches[i];
        for (int64_t code = 0; code < stretch->count; code++) {
            hst_key *key = &keys[stretch->numbers[code]];
            key->cell_count += stretch->sizes[code];
            stretch->sizes[code] = (int32_t)key->cell_count - stretch->sizes[code];
        }
    }
    for (int64_t key = 0, first = 0; key < s->keys.count; first += keys[key++].cell_count)
        keys[key] = (hst_key){s->keys.first_rows[key], first, keys[key].cell_count};
}

static void place_stretch(void *context, int64_t index, int worker)
{
    (void)worker;
    const splitting *s = context;
    const hst_stretch keys = s->keys.stretches[index];
    int32_t *steps = s->is_dated ? s->times.stretches[index].numbers : NULL;
    for (int64_t code = 0; steps && code < s->times.stretches[index].count; code++)
        steps[code] = s->steps[steps[code]] < 0 ? NO_STEP : s->steps[steps[code]];
    for (int64_t code = 0; code < keys.count; code++)
        keys.sizes[code] += (int32_t)s->panel->keys[keys.numbers[code]].first_cell;
    hst_cell *cells = s->panel->cells;
    const int32_t *key_codes = s->keys.codes;
    const int32_t *time_codes = s->times.codes;
    for (int64_t row = keys.begin; row < keys.end; row++)
        cells[keys.sizes[key_codes[row]]++] =
            (hst_cell){(int32_t)row, steps ? steps[time_codes[row]] : 0};
}

static int by_step(const void *first, const void *second)
{
    const hst_cell *a = first;
    const hst_cell *b = second;
    return a->step != b->step ? (a->step > b->step) - (a->step < b->step) : a->row - b->row;
}

static void reverse(hst_cell *cells, int64_t count)
{
    for (int64_t low = 0, high = count - 1; low < high; low++, high--) {
        hst_cell cell = cells[low];
        cells[low] = cells[high];
        cells[high] = cell;
    }
}

/* Without times, each key's first row goes beside the others' first. */
static void order_key(splitting *s, hst_key *key)
{
    hst_cell *cells = s->panel->cells + key->first_cell;
    int64_t count = key->cell_count;
    int64_t rises = 0;
    for (int64_t i = 1; i < count; i++)
        rises += cells[i].step > cells[i - 1].step;
    if (s->is_dated ? rises == 0 : s->panel->table.row_order == HST_ROWS_NEWEST_FIRST)
        reverse(cells, count);
    for (int32_t i = 0; !s->is_dated && i < count; i++)
        cells[i].step = i;
    if (s->is_dated && rises > 0 && rises < count - 1)
        qsort(cells, (size_t)count, sizeof *cells, by_step);
    while (key->cell_count > 0 && cells[key->cell_count - 1].step == NO_STEP)
        key->cell_count--;
    for (int64_t i = 1; rises < count - 1 && i < key->cell_count; i++) {
        if (cells[i].step != cells[i - 1].step)
            continue;
        int64_t seen = s->duplicate;
        int64_t own = key->first_cell + i;
        while ((!seen || own < seen) && !atomic_compare_exchange_weak(&s->duplicate, &seen, own))
            continue;
        return;
    }
}

static void order_keys(void *context, int64_t task, int worker)
{
    (void)worker;
    splitting *s = context;
    int64_t end = hst_min((task + 1) * KEYS_A_TASK, s->panel->info.keys);
    for (int64_t key = task * KEYS_A_TASK; key < end; key++)
        order_key(s, &s->panel->keys[key]);
}

static hst_status leave_out_strays(splitting *s)
{
    hst_panel *panel = s->panel;
    panel->info.keys = 0;
    for (int64_t key = 0; key < s->keys.count; key++) {
        int64_t row = panel->keys[key].first_row;
        if (!hst_column_is_missing(&panel->table.keys, row)) {
            panel->keys[panel->info.keys++] = panel->keys[key];
            continue;
        }
        panel->has_stray_rows = true;
        HST_TRY(HST_WARN(s->to, hst_about(HST_CODE_KEY_MISSING, -1, row, NAN),
                         "the key is missing, so the row, and any other like it, is in no series"));
    }
    if (panel->info.keys == 0)
        return HST_REFUSE(s->to, hst_about_table(HST_CODE_KEY_MISSING), "no row has a key");
    if (!s->is_dated || s->seen.missing < 0)
        return HST_OK;
    panel->has_stray_rows = true;
    return HST_WARN(s->to, hst_about(HST_CODE_TIME_MISSING, -1, s->seen.missing, NAN),
                    "the time is missing, so the row, and any other like it, is in no series");
}

static hst_status find_step_rows(const splitting *s)
{
    hst_panel *panel = s->panel;
    for (int64_t key = 0; !s->is_dated && key < panel->info.keys; key++)
        panel->info.steps = hst_max(panel->info.steps, panel->keys[key].cell_count);
    panel->step_rows = hst_zeroed(panel->info.steps, sizeof(int32_t), "the times", s->to->error);
    if (!panel->step_rows)
        return HST_OUT_OF_MEMORY;
    for (int64_t time = s->times.count - 1; s->is_dated && time >= 0; time--)
        if (s->steps[time] >= 0)
            panel->step_rows[s->steps[time]] = s->times.first_rows[time];
    for (int64_t key = panel->info.keys - 1; !s->is_dated && key >= 0; key--)
        for (int64_t step = 0; step < panel->keys[key].cell_count; step++)
            panel->step_rows[step] = panel->cells[panel->keys[key].first_cell + step].row;
    return HST_OK;
}

/* A panel that is not split has one key, at `sole_row`. */
static hst_status name_series(hst_panel *panel, int64_t sole_row, hst_error *error)
{
    int64_t columns = panel->info.series;
    int64_t series = 0;
    /* Each name has a byte or more. */
    bool fits =
        hst_checked_multiply(columns, panel->info.keys, &series) && series <= MAX_NAME_BYTES;
    char **names = hst_zeroed(fits ? series : 0, sizeof *names, "the series' names", error);
    int64_t named = 0;
    for (int64_t bytes = 0; names && fits && named < series; named++) {
        char buffers[2][HST_TEXT_SIZE];
        const hst_column *keys = &panel->table.keys;
        int64_t row = panel->keys ? panel->keys[named % panel->info.keys].first_row : sole_row;
        size_t length = 0;
        const char *key = hst_column_bytes(keys, row, &length);
        if (keys->data)
            length = strlen(key = hst_column_text(keys, row, buffers[0]));
        int size =
            asprintf(&names[named], "%s%s%.*s",
                     columns > 1 ? hst_panel_name(panel, named / panel->info.keys, buffers[1]) : "",
                     columns > 1 ? "_" : "", (int)hst_min((int64_t)length, INT32_MAX), key);
        if (size < 0)
            break;
        fits = (bytes += size) <= MAX_NAME_BYTES;
    }
    panel->names = names;
    panel->info.series = named;
    if (!fits)
        return HST_FAIL(error, HST_INVALID,
                        "the names of the series take more than %d MiB together",
                        MAX_NAME_BYTES >> 20);
    return names && named == series ? HST_OK : HST_FAIL_MEMORY(error, "the series' names");
}

static hst_status refuse_duplicate(const hst_panel *panel, const hst_cell *second,
                                   const hst_reporter *to)
{
    char texts[2][HST_TEXT_SIZE];
    int64_t row = hst_max(second->row, second[-1].row);
    return HST_REFUSE(
        to,
        hst_about(HST_CODE_DUPLICATE_ROW, -1, row, (double)hst_min(second->row, second[-1].row)),
        "'%.40s' already has a row for %.60s", hst_column_text(&panel->table.keys, row, texts[0]),
        hst_column_text(&panel->times, row, texts[1]));
}

static hst_status split(splitting *s)
{
    hst_panel *panel = s->panel;
    hst_error *error = s->to->error;
    s->steps = hst_zeroed(s->times.count, sizeof *s->steps, "the times", error);
    panel->keys = hst_zeroed(s->keys.count, sizeof *panel->keys, "the keys", error);
    panel->cells = hst_allocate(panel->rows, sizeof *panel->cells);
    if (!s->steps || !panel->keys || !panel->cells)
        return HST_FAIL_MEMORY(error, "a table's keys and times");
    panel->info.steps = 0;
    panel->info.is_split = true;
    panel->readings = s->is_dated ? s->seen.readings : 0;
    if (s->is_dated)
        HST_TRY(hst_panel_rank_times(panel, s->times.first_rows, s->times.count, s->steps,
                                     &panel->info.steps, s->to));
    else
        panel->times = (hst_column){0};
    lay_out_keys(s);
    hst_parallel_for(s->stretches, s->stretches, place_stretch, s);
    HST_TRY(leave_out_strays(s));
    hst_parallel_for(hst_divide_up(panel->info.keys, KEYS_A_TASK), s->stretches, order_keys, s);
    if (s->duplicate)
        return refuse_duplicate(panel, &panel->cells[s->duplicate], s->to);
    HST_TRY(find_step_rows(s));
    return name_series(panel, -1, error);
}

static hst_status consider(splitting *s)
{
    hst_panel *panel = s->panel;
    const hst_column *keys = &panel->table.keys;
    hst_key_rule rule = panel->table.key_rule;
    const char *name = keys->name ? keys->name : "";
    if (rule == HST_KEY_POSSIBLE && !times_overlap(s))
        return HST_OK;
    HST_TRY(hst_distinct_find(keys, panel->rows, s->stretches, &s->keys, s->to->error));
    int64_t rows[3] = {0};
    int count = 0;
    for (int64_t key = 0; key < s->keys.count && count < 2; key++)
        if (!hst_column_is_missing(keys, s->keys.first_rows[key]))
            rows[count++] = s->keys.first_rows[key];
    if (rule != HST_KEY_GIVEN && count < 2)
        return rule == HST_KEY_NAMED && count == 1 ? name_series(panel, rows[0], s->to->error)
                                                   : HST_OK;
    if (rule != HST_KEY_POSSIBLE)
        HST_TRY(survey_times(s));
    if (rule == HST_KEY_GIVEN)
        return split(s);
    if (rule == HST_KEY_NAMED && times_overlap(s)) {
        HST_TRY(split(s));
        return HST_NOTE_THAT(s->to, hst_about_table(HST_CODE_SPLIT_BY_KEY),
                             "the rows are split by '%.60s' into %" PRId64 " series", name,
                             panel->info.series);
    }
    if (2 * s->keys.count > panel->rows)
        return HST_OK;
    char texts[2][HST_TEXT_SIZE];
    hst_diagnostic about = hst_about(HST_CODE_KEY_AMBIGUOUS, -1, rows[1], NAN);
    about.name = name;
    return HST_REFUSE(
        s->to, about, "it changes from '%.40s' to '%.40s', which may be different series",
        hst_column_text(keys, rows[0], texts[0]), hst_column_text(keys, rows[1], texts[1]));
}

hst_status hst_panel_consider_keys(hst_panel *panel, const hst_reporter *to)
{
    const hst_table *table = &panel->table;
    if (table->keys.type == HST_COLUMN_NONE || table->key_rule == HST_KEY_DECLINED ||
        panel->rows == 0)
        return HST_OK;
    if (panel->rows > HST_MAX_ARRANGED_ROWS)
        return HST_FAIL(to->error, HST_INVALID, "a table with keys may have up to %d rows",
                        HST_MAX_ARRANGED_ROWS);
    splitting s = {panel, to, hst_distinct_stretches(panel->rows),
                   .is_dated = panel->times.type != HST_COLUMN_NONE && !table->is_index};
    hst_status status = consider(&s);
    free(s.steps);
    hst_distinct_free(&s.times);
    hst_distinct_free(&s.keys);
    return status;
}
