#include "io/source.h"

#include "base/memory.h"
#include "base/size.h"
#include "io/diagnostics.h"
#include "support/matrix.h"
#include "support/report.h"

#include <ctype.h>
#include <inttypes.h>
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

static hst_status open_csv(source *from, const reading *how, bool is_wide, hst_error *error)
{
    HST_SCOPED(report) report = NULL;
    HST_TRY(hst_report_create(&report, error));
    HST_TRY(refuse_known_formats(&from->in, error));
    HST_TRY(table_read(&from->in, how, &from->csv, error));
    hst_table view = table_view(&from->csv, how);
    view.is_wide = is_wide;
    hst_status status = hst_panel_create(&view, &from->panel, report, error);
    if (status == HST_OK)
        HST_TRY(table_refuse_sentinel(&from->csv, report, error));
    const hst_diagnostic *first = hst_report_get(report, 0);
    /* With --date-column none, that is no news. */
    if (status == HST_OK && first && first->code == HST_CODE_NO_TIMES && how->date_column)
        hst_report_clear(report);
    HST_TRY(diagnostics_tell(report, &(wording){.input = from}, status, error));
    const hst_panel_info *info = hst_panel_describe(from->panel);
    const hst_roles *roles = &from->csv.roles;
    if (roles->key_rule == HST_KEY_NAMED && from->csv.texts[KEY_COLUMN].varies && !info->is_split &&
        roles->key != roles->times[HST_PART_LEAD])
        notice("%s: column '%s' is left out; --by can split the rows by it", from->in.name,
               view.keys.name);
    from->layout = (npy_header){.dtype = HST_F64, .rank = 2, .shape = {info->series, info->steps}};
    return HST_OK;
}

hst_status source_open(source *from, const char *path, const reading *how, bool is_wide,
                       hst_error *error)
{
    *from = (source){0};
    HST_TRY(input_open(&from->in, path, error));
    from->is_csv = !npy_is_recognised(&from->in);
    if (from->is_csv) {
        notices_hold();
        hst_status status = open_csv(from, how, is_wide, error);
        notices_release(status == HST_OK);
        return status;
    }
    if (how->date_column || how->key_column || how->row_order || how->skipped_lines ||
        how->last_line || how->stacks || how->missing_markers.count > 0)
        return HST_FAIL(error, HST_INVALID,
                        "%s is NPY, and --date-column, --by, --stack, --row-order, --skip-rows, "
                        "--last-line and --na are for CSV",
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
    hst_panel_free(from->panel);
    for (char **name = from->names; name && *name; name++)
        free(*name);
    free(from->names);
    free(from->loaded.data);
    free(from->chosen);
    npy_reader_close(&from->npy);
    table_free(&from->csv);
    input_close(&from->in);
}

hst_status source_read(source *from, int64_t first_series, int64_t first_time,
                       const hst_array *tile, hst_error *error)
{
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
    return npy_reader_finish(&from->npy, error);
}

hst_status source_load(source *from, hst_error *error)
{
    enum { MAX_SERIES_ON_TRUST = 1 << 20 };
    int64_t count = npy_series_count(&from->layout);
    if (from->panel)
        return HST_OK;
    if (count == 0)
        return HST_FAIL(error, HST_INVALID, "%s has no series", from->in.name);
    /* A pipe's header is not trusted with much memory until its values have come. */
    if (count > MAX_SERIES_ON_TRUST) {
        HST_TRY(input_make_seekable(&from->in, error));
        HST_TRY(source_finish(from, error));
    }
    HST_TRY(matrix_new(from->layout.dtype, count, npy_length(&from->layout), &from->loaded, error));
    if (from->in.size >= 0)
        matrix_will_fill(&from->loaded);
    HST_TRY(source_read(from, 0, 0, &from->loaded, error));
    HST_TRY(source_finish(from, error));
    if (!(from->names = hst_zeroed(count + 1, sizeof *from->names, "the series' names", error)))
        return HST_OUT_OF_MEMORY;
    for (int64_t series = 0; series < count; series++) {
        char name[SOURCE_TEXT_SIZE];
        if (!(from->names[series] = strdup(source_series_name(from, series, name))))
            return HST_FAIL_MEMORY(error, "the series' names");
    }
    const hst_table view = {sizeof view, from->loaded, (const char *const *)from->names,
                            .is_array = true};
    return hst_panel_create(&view, &from->panel, NULL, error);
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
        return hst_panel_name(from->panel, series, text);
    snprintf(text, SOURCE_TEXT_SIZE, "%s", from->layout.rank == 1 ? "series_1" : "series");
    append_index(from, series, 1, "_", "", text);
    return text;
}

const char *source_place(const source *from, int64_t series, int64_t row,
                         char text[SOURCE_TEXT_SIZE])
{
    if (from->is_csv) {
        char name[SOURCE_TEXT_SIZE];
        bool is_labelled = source_label_name(from);
        snprintf(text, SOURCE_TEXT_SIZE, "line %" PRId64 "%s%.60s%s, column '%.100s'",
                 from->csv.lines[row], is_labelled ? " (" : "",
                 is_labelled ? text_column_cell(from->csv.texts, row) : "", is_labelled ? ")" : "",
                 source_series_name(from, series, name));
        return text;
    }
    snprintf(text, SOURCE_TEXT_SIZE, "index [");
    append_index(from, series, 0, "", ", ", text);
    size_t used = strlen(text);
    snprintf(text + used, SOURCE_TEXT_SIZE - used, "%" PRId64 "]", row);
    return text;
}

const char *source_label_name(const source *from)
{
    return from->is_csv && hst_panel_describe(from->panel)->has_times ? from->csv.label_name : NULL;
}

const char *source_label(const source *from, int64_t step, char text[SOURCE_TEXT_SIZE])
{
    for (int part = HST_PART_LEAD + 1; part < HST_TIME_PARTS; part++)
        if (from->csv.texts[part].name)
            return hst_panel_time(from->panel, step, text);
    return text_column_cell(from->csv.texts, hst_panel_row(from->panel, -1, step));
}

static const char *axis_text(const void *times, int64_t step)
{
    static char text[SOURCE_TEXT_SIZE];
    return source_label(((const time_axis *)times)->from, step, text);
}

static double axis_seconds(const void *times, int64_t step)
{
    return ((const time_axis *)times)->seconds[step];
}

hst_status time_axis_open(time_axis *times, const source *from, hst_error *error)
{
    int64_t steps = npy_length(&from->layout);
    *times = (time_axis){{.label = "index"}, from, NULL};
    if (!source_label_name(from))
        return HST_OK;
    times->axis = (chart_axis){source_label_name(from), .text = axis_text, .seconds = axis_seconds,
                               .context = times, .row_count = steps};
    times->seconds = hst_zeroed(steps, sizeof *times->seconds, "the plot", error);
    return times->seconds ? hst_panel_seconds(from->panel, times->seconds, error)
                          : HST_OUT_OF_MEMORY;
}
