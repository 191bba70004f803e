/* The series in an input file, whichever its format, read a tile at a time. */
#ifndef HURSTLE_CLI_IO_SOURCE_H
#define HURSTLE_CLI_IO_SOURCE_H

#include "csv/table.h"
#include "npy/npy.h"
#include "plot/chart.h"

enum { SOURCE_TEXT_SIZE = 256 };

typedef struct source {
    npy_header layout; /* the type of the tiles, and the shape and order of the chosen series */
    bool is_csv;
    input in;
    table csv;
    npy_reader npy;
    int64_t *chosen;  /* the NPY series that --column picked, or NULL for all */
    hst_panel *panel; /* of CSV at once, and of NPY after source_load */
    hst_array loaded;
    char **names;
} source;

/* `is_wide` is as in hst_table. `from` must not move. Call source_close on failure too; it accepts
 * a zeroed `from`. */
hst_status source_open(source *from, const char *path, const reading *how, bool is_wide,
                       hst_error *error);
void source_close(source *from);

/* Fills a view of shape (series, times) from NPY. No value is read twice. */
hst_status source_read(source *from, int64_t first_series, int64_t first_time,
                       const hst_array *tile, hst_error *error);
/* Checks, after the last read, that nothing was left over or cut off. */
hst_status source_finish(source *from, hst_error *error);

/* Gives NPY its panel, by reading all of it. */
hst_status source_load(source *from, hst_error *error);

/* These give `text`, or text that `from` owns. A place is a line and a column, or an index, for a
 * row as the file has it. A label is a step's time, as CSV spells it. */
const char *source_series_name(const source *from, int64_t series, char text[SOURCE_TEXT_SIZE]);
const char *source_place(const source *from, int64_t series, int64_t row,
                         char text[SOURCE_TEXT_SIZE]);
const char *source_label(const source *from, int64_t step, char text[SOURCE_TEXT_SIZE]);

/* The name of CSV's labels, or NULL if it has none. */
const char *source_label_name(const source *from);

/* An x axis whose positions are the steps, shown by their times if they have any. */
typedef struct time_axis {
    chart_axis axis;
    const source *from;
    double *seconds;
} time_axis;

/* `times` must not move. The caller frees `seconds`, on failure too. */
hst_status time_axis_open(time_axis *times, const source *from, hst_error *error);

#endif
