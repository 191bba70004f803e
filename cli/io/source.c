#include "io/source.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/size.h"
#include "csv/timeline.h"
#include "support/matrix.h"
#include "support/report.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static hst_status refuse_known_formats(const input *in, hst_error *error)
{
    static const struct {
        const char *magic;
        const char *advice;
    } formats[] = {
        {"PK\x03\x04", "is a zip archive, as .npz and .xlsx are; give a CSV or NPY file"},
        {"\xd0\xcf\x11\xe0", "is an Excel workbook; save it as CSV"},
        {"PAR1", "is a Parquet file; give a CSV or NPY file"},
        {"\x89HDF", "is an HDF5 file; give a CSV or NPY file"},
        {"\x1f\x8b", "is compressed twice; pipe it through zcat"},
        {"BZh91AY", "is compressed with bzip2; pipe it through bzcat"},
        {"\xfd"
         "7zXZ",
         "is compressed with xz; pipe it through xzcat"},
        {"\x28\xb5\x2f\xfd", "is compressed with zstd; pipe it through zstdcat"},
        {"<!DOCTYP", "is a web page, as a failed download leaves; give a CSV or NPY file"},
        {"<!doctyp", "is a web page, as a failed download leaves; give a CSV or NPY file"},
        {"<html", "is a web page, as a failed download leaves; give a CSV or NPY file"},
        {"{\"", "is JSON; give a CSV or NPY file"},
        {"[{", "is JSON; give a CSV or NPY file"},
    };
    for (size_t i = 0; i < HST_COUNT(formats); i++) {
        size_t size = strlen(formats[i].magic);
        if (in->head_size >= size && memcmp(in->head, formats[i].magic, size) == 0)
            return HST_FAIL(error, HST_INVALID, "%s %s", in->name, formats[i].advice);
    }
    return HST_OK;
}

/* Reads a name that source_series_name gives, such as series_2_1. */
static bool find_named(const npy_header *layout, const char *name, int64_t *series)
{
    static const char stem[] = "series";
    if (strncasecmp(name, stem, strlen(stem)) != 0)
        return false;
    const char *at = name + strlen(stem);
    int64_t stride = 1;
    *series = 0;
    for (int axis = 0; axis < hst_max(1, layout->rank - 1); axis++) {
        int64_t extent = layout->rank == 1 ? 1 : layout->shape[axis];
        if (at[0] != '_' || !isdigit((unsigned char)at[1]))
            return false;
        char *end = NULL;
        uint64_t index = strtoull(at + 1, &end, 10) - 1;
        if (index >= (uint64_t)extent)
            return false;
        *series = layout->fortran_order ? *series + (int64_t)index * stride
                                        : *series * extent + (int64_t)index;
        stride *= extent;
        at = end;
    }
    return *at == '\0';
}

/* Past two axes a position would depend on the file's memory order, so only a name will do. */
static hst_status find_series(const source *from, const char *word, int64_t *series,
                              hst_error *error)
{
    int64_t count = npy_series_count(&from->layout);
    uint64_t position = 0;
    char last[SOURCE_TEXT_SIZE];
    if (count == 0)
        return HST_FAIL(error, HST_INVALID, "%s has no series", from->in.name);
    if (find_named(&from->layout, word, series))
        return HST_OK;
    if (from->layout.rank > 2)
        return HST_FAIL(
            error, HST_INVALID,
            "%s has %d axes and no series '%s'; --column takes a name such as %s, the last",
            from->in.name, from->layout.rank, word, source_series_name(from, count - 1, last));
    if (!integer_parse(word, &position) || position - 1 >= (uint64_t)count)
        return HST_FAIL(error, HST_INVALID,
                        "%s has no series '%s'; --column takes a position from 1 to %" PRId64,
                        from->in.name, word, count);
    *series = (int64_t)position - 1;
    return HST_OK;
}

static hst_status fill_chosen(const source *from, const word_list *columns, int64_t *chosen,
                              hst_error *error)
{
    for (int64_t i = 0; i < columns->count; i++) {
        HST_TRY(find_series(from, columns->words[i], &chosen[i], error));
        for (int64_t earlier = 0; earlier < i; earlier++)
            if (chosen[earlier] == chosen[i])
                return HST_FAIL(error, HST_INVALID, "--column names '%s' twice", columns->words[i]);
    }
    return HST_OK;
}

static hst_status choose_series(source *from, const word_list *columns, hst_error *error)
{
    int64_t *chosen = hst_zeroed(columns->count, sizeof *chosen, "the columns", error);
    if (!chosen)
        return HST_OUT_OF_MEMORY;
    hst_status status = fill_chosen(from, columns, chosen, error);
    from->chosen = chosen;
    HST_TRY(status);
    if (from->layout.rank > 1)
        from->layout = (npy_header){.dtype = from->layout.dtype,
                                    .rank = 2,
                                    .shape = {columns->count, npy_length(&from->layout)}};
    from->layout.fortran_order = false;
    return HST_OK;
}

hst_status source_open(source *from, const char *path, const reading *how, hst_error *error)
{
    *from = (source){0};
    HST_TRY(input_open(&from->in, path, error));
    from->is_csv = !npy_is_recognised(&from->in);
    if (from->is_csv) {
        HST_TRY(refuse_known_formats(&from->in, error));
        HST_TRY(table_read(&from->in, how, &from->csv, error));
        from->layout = (npy_header){
            .dtype = HST_F64, .rank = 2, .shape = {from->csv.series_count, from->csv.row_count}};
        return HST_OK;
    }
    if (how->date_column || how->key_column || how->row_order || how->skipped_lines ||
        how->missing_markers.count > 0)
        return HST_FAIL(error, HST_INVALID,
                        "%s is NPY, and --date-column, --by, --row-order, --skip-rows and --na are "
                        "for CSV",
                        from->in.name);
    HST_TRY(npy_reader_open(&from->npy, &from->in, error));
    from->layout = from->npy.header;
    from->layout.dtype = from->npy.dtype;
    from->layout.swapped = false;
    if (npy_length(&from->layout) == 0)
        return HST_FAIL(error, HST_INVALID, "%s has no values: its last axis is empty",
                        from->in.name);
    return how->columns.count > 0 ? choose_series(from, &how->columns, error) : HST_OK;
}

void source_close(source *from)
{
    free(from->chosen);
    npy_reader_close(&from->npy);
    table_free(&from->csv);
    input_close(&from->in);
}

hst_status source_confirm_count(source *from, hst_error *error)
{
    enum { MAX_ON_TRUST = 1 << 20 };
    if (from->is_csv || npy_series_count(&from->layout) <= MAX_ON_TRUST)
        return HST_OK;
    HST_TRY(input_make_seekable(&from->in, error));
    return source_finish(from, error);
}

hst_status source_read(source *from, int64_t first_series, int64_t first_time,
                       const hst_array *tile, hst_error *error)
{
    if (from->is_csv) {
        hst_array all = table_series(&from->csv);
        hst_array part =
            matrix_block(&all, first_series, tile->shape[0], first_time, tile->shape[1]);
        matrix_copy(tile, &part);
        return HST_OK;
    }
    if (!from->chosen)
        return npy_read(&from->npy, first_series, first_time, tile, error);
    /* The series may be chosen in any order. */
    HST_TRY(input_make_seekable(&from->in, error));
    for (int64_t i = 0; i < tile->shape[0]; i++) {
        hst_array row = matrix_block(tile, i, 1, 0, tile->shape[1]);
        HST_TRY(npy_read(&from->npy, from->chosen[first_series + i], first_time, &row, error));
    }
    return HST_OK;
}

hst_status source_finish(source *from, hst_error *error)
{
    return from->is_csv ? HST_OK : npy_reader_finish(&from->npy, error);
}

hst_status source_read_whole(source *from, hst_array *values, hst_error *error)
{
    const npy_header *layout = &from->layout;
    if (npy_series_count(layout) == 0)
        return HST_FAIL(error, HST_INVALID, "%s has no series", from->in.name);
    HST_TRY(matrix_new(layout->dtype, npy_series_count(layout), npy_length(layout), values, error));
    HST_TRY(source_read(from, 0, 0, values, error));
    return source_finish(from, error);
}

/* Appends the series' index on each axis but the last, counted from `base`, between two affixes. */
static void append_index(const source *from, int64_t series, int base, const char *before,
                         const char *after, char text[SOURCE_TEXT_SIZE])
{
    int64_t index[NPY_MAX_RANK];
    npy_series_index(&from->npy.header, from->chosen ? from->chosen[series] : series, index);
    for (int axis = 0; axis < from->npy.header.rank - 1; axis++) {
        size_t used = strlen(text);
        snprintf(text + used, SOURCE_TEXT_SIZE - used, "%s%" PRId64 "%s", before,
                 index[axis] + base, after);
    }
}

const char *source_series_name(const source *from, int64_t series, char text[SOURCE_TEXT_SIZE])
{
    if (from->is_csv)
        return from->csv.names[series];
    snprintf(text, SOURCE_TEXT_SIZE, "%s", from->layout.rank == 1 ? "series_1" : "series");
    append_index(from, series, 1, "_", "", text);
    return text;
}

const char *source_place(const source *from, int64_t series, int64_t time,
                         char text[SOURCE_TEXT_SIZE])
{
    const table *csv = &from->csv;
    if (from->is_csv) {
        bool labelled = csv->label_name;
        snprintf(text, SOURCE_TEXT_SIZE, "line %" PRId64 "%s%.60s%s, column '%.100s'",
                 table_line(csv, series, time), labelled ? " (" : "",
                 labelled ? table_label(csv, time) : "", labelled ? ")" : "", csv->names[series]);
        return text;
    }
    snprintf(text, SOURCE_TEXT_SIZE, "index [");
    append_index(from, series, 0, "", ", ", text);
    size_t used = strlen(text);
    snprintf(text + used, SOURCE_TEXT_SIZE - used, "%" PRId64 "]", time);
    return text;
}

hst_status source_check_log(const source *from, int64_t series, int64_t time, double value,
                            hst_error *error)
{
    if (value > 0 || isnan(value))
        return HST_OK;
    char text[HST_NUMBER_SIZE];
    char place[SOURCE_TEXT_SIZE];
    hst_number_format(value, from->layout.dtype, text);
    bool has_others = from->is_csv && from->csv.series_count > 1;
    return HST_FAIL(error, HST_INVALID, "%s, %s: cannot take the log of %s%s", from->in.name,
                    source_place(from, series, time, place), text,
                    has_others ? "; --column picks the columns to use" : "");
}

hst_status source_report_empty(const source *from, const hst_name_list *empty, int64_t count,
                               hst_error *error)
{
    if (empty->count > 0 && empty->count == count)
        return HST_FAIL(error, HST_INVALID, "%s has no values", from->in.name);
    if (empty->count > 0)
        notice("%s: no values in %" PRId64 " series (%s)", from->in.name, empty->count,
               empty->text);
    return HST_OK;
}

static const char *label_of(const void *csv, int64_t row)
{
    return table_label(csv, row);
}

/* On the row's own clock. A small integer is a year. */
static double seconds_of(const void *csv, int64_t row)
{
    stamp parsed;
    moment at;
    int year = 2000;
    uint64_t number = 0;
    if (integer_parse(table_label(csv, row), &number) && number < 10000)
        return (double)(day_number((int)number, 1, 1) - day_number(1970, 1, 1)) * SECONDS_A_DAY;
    int way = __builtin_ctz(((const table *)csv)->ways | 1U << AS_NUMBER);
    if (way == AS_NUMBER || !stamp_parse(table_label(csv, row), &parsed) || !parsed.field_count ||
        !moment_of_stamp(&parsed, way, &year, &at))
        return NAN;
    return (double)(at.day - day_number(1970, 1, 1)) * SECONDS_A_DAY + parsed.seconds;
}

chart_axis source_time_axis(const source *from)
{
    if (!from->is_csv || !from->csv.label_name)
        return (chart_axis){.label = "index"};
    return (chart_axis){.label = from->csv.label_name,
                        .text = label_of,
                        .seconds = seconds_of,
                        .context = &from->csv,
                        .row_count = from->csv.row_count};
}
