#include "csv/table_move.h"

#include "base/error.h"
#include "base/memory.h"
#include "csv/records.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keys that share few times would make a huge table of nothing. */
enum { SPARSE_MAX_VALUES = 1 << 27, SPARSE_RATIO = 32 };

void table_reverse(table *t)
{
    for (int64_t low = 0, high = t->row_count - 1; low < high; low++, high--) {
        table_row row = t->rows[low];
        t->rows[low] = t->rows[high];
        t->rows[high] = row;
        for (int64_t series = 0; series < t->series_count; series++) {
            double value = t->values[low * t->series_count + series];
            t->values[low * t->series_count + series] = t->values[high * t->series_count + series];
            t->values[high * t->series_count + series] = value;
        }
    }
}

hst_status table_sort(table *t, const int64_t *places, int64_t place_count, hst_error *error)
{
    int64_t width = t->series_count;
    int64_t *next = hst_zeroed(place_count + 1, sizeof *next, "sorting the rows", error);
    table_row *rows = hst_zeroed(t->row_count, sizeof *rows, "sorting the rows", error);
    double *values = hst_zeroed(t->row_count * width, sizeof *values, "sorting the rows", error);
    bool has_room = next && rows && values;
    if (has_room) {
        for (int64_t row = 0; row < t->row_count; row++)
            next[places[row] + 1]++;
        for (int64_t place = 1; place < place_count; place++)
            next[place] += next[place - 1];
        for (int64_t row = 0; row < t->row_count; row++) {
            int64_t to = next[places[row]]++;
            rows[to] = t->rows[row];
            memcpy(values + to * width, t->values + row * width, (size_t)width * sizeof *values);
        }
        memcpy(t->rows, rows, (size_t)t->row_count * sizeof *rows);
        memcpy(t->values, values, (size_t)(t->row_count * width) * sizeof *values);
    }
    free(values);
    free(rows);
    free(next);
    return has_room ? HST_OK : HST_OUT_OF_MEMORY;
}

static hst_status name_series(const table *tall, const row_keys *keys, table *wide,
                              hst_error *error)
{
    bool has_several = tall->series_count > 1;
    int64_t bytes = 0;
    for (int64_t column = 0; column < tall->series_count; column++) {
        for (int64_t key = 0; key < keys->count; key++) {
            int length = asprintf(&wide->names[wide->series_count], "%s%s%s",
                                  has_several ? tall->names[column] : "", has_several ? "_" : "",
                                  keys->names[key]);
            if (length < 0)
                return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for column names");
            wide->series_count++;
            bytes += length;
            HST_TRY(csv_check_names(tall->file, bytes, error));
        }
    }
    return HST_OK;
}

static hst_status spread(const table *tall, const row_keys *keys, const int64_t *places,
                         table *wide, hst_error *error)
{
    int64_t width = tall->series_count * keys->count;
    wide->names = hst_zeroed(width, sizeof *wide->names, "column names", error);
    wide->values = hst_zeroed(wide->row_count * width, sizeof(double), "the series", error);
    wide->rows = hst_zeroed(wide->row_count, sizeof *wide->rows, "the series", error);
    wide->key_lines =
        hst_zeroed(wide->row_count * keys->count, sizeof(int64_t), "the series", error);
    if (!wide->names || !wide->values || !wide->rows || !wide->key_lines)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 0; i < wide->row_count * width; i++)
        wide->values[i] = NAN;
    for (int64_t row = 0; row < tall->row_count; row++) {
        int64_t place = places[row];
        int64_t key = keys->of_row[row];
        int64_t *line = &wide->key_lines[place * keys->count + key];
        if (*line)
            return HST_FAIL(
                error, HST_INVALID,
                "%s, line %" PRId64 ": '%.40s' already has a row for %.60s, on line %" PRId64
                "; remove one, or give --by another column or none",
                tall->file, tall->rows[row].line, keys->names[key], table_label(tall, row), *line);
        *line = tall->rows[row].line;
        if (!wide->rows[place].line)
            wide->rows[place] = tall->rows[row];
        for (int64_t column = 0; column < tall->series_count; column++)
            wide->values[place * width + column * keys->count + key] =
                tall->values[row * tall->series_count + column];
    }
    return name_series(tall, keys, wide, error);
}

hst_status table_split(table *t, const row_keys *keys, const int64_t *places, int64_t place_count,
                       hst_error *error)
{
    double cells = (double)place_count * (double)keys->count;
    if (cells * (double)t->series_count > SPARSE_MAX_VALUES &&
        cells > SPARSE_RATIO * (double)t->row_count)
        return HST_FAIL(error, HST_INVALID,
                        "%s has %" PRId64 " keys over %" PRId64 " different times, too few of them "
                        "shared for a column a key; give --date-column none with --by to set each "
                        "key's rows side by side",
                        t->file, keys->count, place_count);
    table wide = {
        .file = t->file, .row_count = place_count, .ways = t->ways, .key_count = keys->count};
    hst_status status = spread(t, keys, places, &wide, error);
    if (status != HST_OK) {
        table_free(&wide);
        return status;
    }
    wide.label_name = t->label_name;
    wide.labels = t->labels;
    t->label_name = t->labels = NULL;
    table_free(t);
    *t = wide;
    return HST_OK;
}
