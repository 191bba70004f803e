/* Finds numbers that stand for a missing value. One lies apart from the rest of its column: by a
 * little if it is spelt as such marks are, and otherwise by more than the column's own tail can
 * explain. One pass finds each column's ends, and those clear nearly every column. */
#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/size.h"
#include "device/array.h"
#include "device/cpu/pool.h"
#include "features/table/panel.h"

#include <stdlib.h>

enum {
    ROWS_A_TASK = 1 << 14,
    /* Columns that share cache lines share a task, and take turns in it. */
    COLUMNS_A_TASK = 256,
    ROWS_A_TURN = 32,
    VALUES_A_THREAD = 1 << 17,
    CHAINS = 4, /* of comparisons, which the processor overlaps */
    /* Marks that are told by distance alone */
    MIN_MAGNITUDE = 1000,
    MAX_DIGITS = 6,
    MIN_RATIO = 100,
    MAX_MARKS = 3,
    TAIL_COUNT = 8,
    UNKNOWN_TAIL_RATIO = 1000,
};

typedef struct range {
    double min;
    double max;
} range;

static const range empty_range = {INFINITY, -INFINITY};

/* NaN leaves it as it is. */
static inline range widened(range r, double low, double high)
{
    return (range){low < r.min ? low : r.min, high > r.max ? high : r.max};
}

static inline double finite_or_nan(hst_run column, int64_t row)
{
    double value = hst_run_get(column, row);
    return value + value * 0;
}

static inline __attribute__((always_inline)) range range_of(hst_run column, int64_t row,
                                                            int64_t end)
{
    range chains[CHAINS] = {empty_range, empty_range, empty_range, empty_range};
    for (; row < end; row += CHAINS) {
#pragma GCC unroll 4
        for (int i = 0; i < CHAINS; i++) {
            double value = finite_or_nan(column, hst_min(row + i, end - 1));
            chains[i] = widened(chains[i], value, value);
        }
    }
    for (int i = 1; i < CHAINS; i++)
        chains[0] = widened(chains[0], chains[i].min, chains[i].max);
    return chains[0];
}

/* With few nines a number is too often data, as 9.99 and 99 are. -0.9999 is -99.99%. */
static bool is_nines(double value, hst_dtype dtype)
{
    double leading = 10 * fabs(value);
    while (leading >= 10 && isfinite(leading))
        leading /= 10;
    if (leading < 9.89 || fabs(value) <= 0.99)
        return false;
    char text[HST_NUMBER_SIZE];
    hst_number_format(fabs(value), dtype, text);
    size_t nines = 0;
    const char *digit = text + strspn(text, "0.");
    for (; *digit == '9' || *digit == '.'; digit++)
        nines += *digit == '9';
    size_t zeros = value < 0 && nines > 2 ? strspn(digit, "0") : 0;
    size_t needed = value <= -9.9 ? 2 : value < 0 || value > 99 ? 3 : 4;
    return nines >= needed && (!digit[zeros] || digit[zeros] == 'e');
}

/* Nines, which may have been rounded or scaled on the way, or an end of an integer type. */
static bool is_spelt_as_mark(double value)
{
    double beyond = fabs(value) + (value != -0x1p15 && value != -0x1p31);
    return beyond == 0x1p15 || beyond == 0x1p16 || beyond == 0x1p31 || beyond == 0x1p32 ||
           is_nines(value, HST_F64) || is_nines((float)value, HST_F32);
}

/* An end of the column, or NaN. A price may well be 99.99, so a high mark must lie further out than
 * a low one. */
static double find_by_spelling(hst_run column, range ends)
{
    bool may_be_low = ends.min < 0 && is_spelt_as_mark(ends.min);
    bool may_be_high = ends.max > 0 && is_spelt_as_mark(ends.max);
    if (!may_be_low && !may_be_high)
        return NAN;
    range rest = empty_range;
    for (int64_t row = 0; row < column.count; row++) {
        double value = finite_or_nan(column, row);
        bool is_end = (may_be_low && value == ends.min) || (may_be_high && value == ends.max);
        if (!is_end && (value < rest.min || value > rest.max) && !is_spelt_as_mark(value))
            rest = widened(rest, value, value);
    }
    double width = rest.max - rest.min;
    if (may_be_low && (rest.min >= 0 || rest.min - ends.min > width / 4))
        return ends.min;
    return may_be_high && width > 0 && ends.max - rest.max > width ? ends.max : NAN;
}

/* A mark has few digits, unless it is as large as the limits of floating point are. */
static bool looks_measured(double value, hst_dtype dtype)
{
    char text[HST_NUMBER_SIZE];
    size_t digits = hst_number_format(fabs(value), dtype, text);
    while (text[digits - 1] == '0')
        digits--;
    return fabs(value) < 1e15 && digits - (strchr(text, '.') != NULL) > MAX_DIGITS;
}

/* Keeps the largest distinct magnitudes, falling. A place that is not yet filled has 0. */
static void keep_largest(double *largest, int count, double magnitude)
{
    for (int i = 0; i < count && magnitude > largest[count - 1] && magnitude != largest[i]; i++) {
        if (magnitude < largest[i])
            continue;
        double displaced = largest[i];
        largest[i] = magnitude;
        magnitude = displaced;
    }
}

/* An end of the column, or NaN. A heavy tail thins out step by step, whereas a mark has a void
 * below it and then values that crowd together. So the void is measured against the ratio that
 * the largest of the rest span, on which Hill's estimate of a tail also rests. */
static double find_by_distance(hst_run column, range ends)
{
    double end = -ends.min > ends.max ? ends.min : ends.max;
    if (fabs(end) < MIN_MAGNITUDE)
        return NAN;
    double marks[MAX_MARKS + 1] = {0};
    double tail[TAIL_COUNT] = {0};
    double near = fabs(end) / MIN_RATIO;
    for (int64_t row = 0; row < column.count && marks[MAX_MARKS] == 0; row++) {
        double magnitude = fabs(finite_or_nan(column, row));
        if (magnitude > near)
            keep_largest(marks, MAX_MARKS + 1, magnitude);
        else
            keep_largest(tail, TAIL_COUNT, magnitude);
    }
    if (marks[MAX_MARKS] > 0 || tail[0] == 0 || looks_measured(end, column.dtype))
        return NAN;
    double span = tail[TAIL_COUNT - 1] > 0 ? tail[0] / tail[TAIL_COUNT - 1] : UNKNOWN_TAIL_RATIO;
    double nearest = marks[0];
    for (int i = 1; marks[i] > 0; i++)
        nearest = marks[i];
    return nearest / tail[0] > MIN_RATIO * span * span * span ? end : NAN;
}

typedef struct scan {
    const hst_panel *panel;
    int64_t columns;
    int64_t group; /* the columns of a task */
    range *ranges; /* of each column in the first rows, then of each in the next */
} scan;

static hst_run column_of(const hst_panel *panel, int64_t column)
{
    return hst_panel_track(panel, &panel->table.values, column * panel->info.keys).column;
}

static void scan_rows(void *context, int64_t task, int worker)
{
    (void)worker;
    const scan *s = context;
    int64_t groups = hst_divide_up(s->columns, s->group);
    int64_t first = task % groups * s->group;
    int64_t count = hst_min(s->group, s->columns - first);
    range *ranges = s->ranges + task / groups * s->columns + first;
    hst_run columns[COLUMNS_A_TASK];
    for (int64_t i = 0; i < count; i++) {
        columns[i] = column_of(s->panel, first + i);
        ranges[i] = empty_range;
    }
    int64_t begin = task / groups * ROWS_A_TASK;
    int64_t end = hst_min(begin + ROWS_A_TASK, s->panel->rows);
    int64_t turn = count > 1 ? ROWS_A_TURN : ROWS_A_TASK;
    for (int64_t row = begin; row < end; row += turn)
        for (int64_t i = 0; i < count; i++) {
            range part = range_of(columns[i], row, hst_min(row + turn, end));
            ranges[i] = widened(ranges[i], part.min, part.max);
        }
}

static hst_status check_column(const hst_panel *panel, int64_t index, range ends,
                               const hst_reporter *to)
{
    if (ends.min > ends.max)
        return HST_OK;
    hst_run column = column_of(panel, index);
    double mark = find_by_spelling(column, ends);
    if (isnan(mark))
        mark = find_by_distance(column, ends);
    if (isnan(mark))
        return HST_OK;
    hst_diagnostic about = hst_about(HST_CODE_SENTINEL, panel->info.is_split ? -1 : index, 0, mark);
    about.name = panel->table.names ? panel->table.names[index] : NULL;
    while (about.row < column.count - 1 && hst_run_get(column, about.row) != mark)
        about.row++;
    char text[HST_NUMBER_SIZE];
    hst_number_format(mark, column.dtype, text);
    return HST_WARN(to, about, "%s looks like the mark of a missing value", text);
}

hst_status hst_panel_check_sentinels(const hst_panel *panel, const hst_reporter *to)
{
    const hst_table *table = &panel->table;
    if (!to->report || table->is_array || table->has_no_sentinels || panel->rows == 0 ||
        panel->info.series == 0 || !hst_array_on_host(&table->values))
        return HST_OK;
    bool is_by_column = table->values.strides[table->values.rank - 1] == 1;
    scan s = {panel, panel->info.series / panel->info.keys, is_by_column ? 1 : COLUMNS_A_TASK,
              NULL};
    int64_t stretches = hst_divide_up(panel->rows, ROWS_A_TASK);
    int64_t count = stretches * s.columns;
    if (!(s.ranges = hst_zeroed(count, sizeof *s.ranges, "the columns' ranges", to->error)))
        return HST_OUT_OF_MEMORY;
    int64_t threads = hst_divide_up(hst_array_count(&table->values), VALUES_A_THREAD);
    hst_parallel_for(stretches * hst_divide_up(s.columns, s.group),
                     (int)hst_min(threads, hst_pool_threads()), scan_rows, &s);
    hst_status status = HST_OK;
    for (int64_t column = 0; status == HST_OK && column < s.columns; column++) {
        range ends = empty_range;
        for (int64_t i = column; i < count; i += s.columns)
            ends = widened(ends, s.ranges[i].min, s.ranges[i].max);
        status = check_column(panel, column, ends, to);
    }
    free(s.ranges);
    return status;
}
