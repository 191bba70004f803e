/* Series on their way out, written a tile at a time. NPY streams. CSV has time down the rows, so it
 * is gathered in memory and written at the end. */
#ifndef HURSTLE_CLI_IO_SINK_H
#define HURSTLE_CLI_IO_SINK_H

#include "csv/write.h"
#include "npy/npy.h"

/* The most values that are gathered for CSV, unless they came from a CSV file. */
enum { CSV_MAX_VALUES = 1 << 25 };

typedef struct destination {
    const char *path;
    bool has_format;
    int format;
} destination;

/* Rows for a command's table of flags. */
// clang-format off
#define DESTINATION_FLAGS(d)                                                             \
    {"-o", "FILE", "write to FILE (default: standard output)", .text = &(d)->path},      \
    {"--format", "csv|npy", "default: npy if FILE ends in .npy, else csv",               \
     .given = &(d)->has_format, .choice = &(d)->format}
// clang-format on

/* What CSV adds to the values. Each callback puts one cell. */
typedef struct captions {
    const void *context;
    const char *label_name; /* heads the first column; NULL for no such column */
    void (*put_label)(const void *context, csv_writer *writer, int64_t time);
    void (*put_name)(const void *context, csv_writer *writer, int64_t series);
    bool unbounded; /* CSV_MAX_VALUES does not apply */
} captions;

typedef struct sink {
    destination where;
    bool is_csv;
    output out;
    npy_writer npy;
    captions csv;
    hst_array gathered;
} sink;

/* Refuses a result of at least so many values, if that is too many for the destination's format. */
hst_status sink_check_size(const destination *where, int64_t values, hst_error *error);

/* The two halves of sink_open, for a job that is slow to learn its layout. The first opens the
 * destination, and refuses it if it cannot take even a result of the layout `smallest`. */
hst_status sink_reserve(sink *to, const destination *where, const npy_header *smallest,
                        hst_error *error);
hst_status sink_begin(sink *to, const npy_header *layout, const captions *csv, hst_error *error);

/* `to` must not move. Call sink_close on failure too; it accepts a zeroed `to`. */
hst_status sink_open(sink *to, const destination *where, const npy_header *layout,
                     const captions *csv, hst_error *error);
/* Takes a view of shape (series, times). */
hst_status sink_write(sink *to, int64_t first_series, int64_t first_time, const hst_array *tile,
                      hst_error *error);
hst_status sink_commit(sink *to, hst_error *error);
/* Writes all the results at once, and commits. CSV then needs no copy of them. */
hst_status sink_commit_all(sink *to, const hst_array *results, hst_error *error);
void sink_close(sink *to);

#endif
