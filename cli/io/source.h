/* The series in an input file, whichever its format, read a tile at a time. */
#ifndef HURSTLE_CLI_IO_SOURCE_H
#define HURSTLE_CLI_IO_SOURCE_H

#include "base/name_list.h"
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
    int64_t *chosen; /* the NPY series that --column picked, or NULL for all */
} source;

/* `from` must not move. Call source_close on failure too; it accepts a zeroed `from`. */
hst_status source_open(source *from, const char *path, const reading *how, hst_error *error);
void source_close(source *from);

/* Call this before making a table with a row for each series. A pipe that promises very many is
 * first moved to a scratch file, to see that it has them. */
hst_status source_confirm_count(source *from, hst_error *error);

/* Fills a view of shape (series, times). No value is read twice. */
hst_status source_read(source *from, int64_t first_series, int64_t first_time,
                       const hst_array *tile, hst_error *error);
/* Checks, after the last read, that nothing was left over or cut off. */
hst_status source_finish(source *from, hst_error *error);

/* Reads all of a source into a new matrix of its type. The caller frees `values->data`, which
 * starts as NULL, on failure too. */
hst_status source_read_whole(source *from, hst_array *values, hst_error *error);

/* Both give `text` or text that `from` owns. A place is a line and a column, or an index. */
const char *source_series_name(const source *from, int64_t series, char text[SOURCE_TEXT_SIZE]);
const char *source_place(const source *from, int64_t series, int64_t time,
                         char text[SOURCE_TEXT_SIZE]);

/* Refuses a value of 0 or less, by its place. */
hst_status source_check_log(const source *from, int64_t series, int64_t time, double value,
                            hst_error *error);
/* Names those of `count` series that have no values. It is an error if that is all of them. */
hst_status source_report_empty(const source *from, const hst_name_list *empty, int64_t count,
                               hst_error *error);

/* An x axis whose positions are the rows, shown by their dates if they have any. */
chart_axis source_time_axis(const source *from);

#endif
