#include "io/sink.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "io/ending.h"
#include "support/matrix.h"
#include "support/progress.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FORMAT_CSV = 0, VALUES_BETWEEN_UPDATES = 1 << 16 };

static bool wants_csv(const destination *where)
{
    if (where->has_format)
        return where->format == FORMAT_CSV;
    return !path_has_ending(where->path, ".npy");
}

hst_status sink_check_size(const destination *where, int64_t values, hst_error *error)
{
    if (wants_csv(where) && values > CSV_MAX_VALUES)
        return HST_FAIL(error, HST_INVALID,
                        "%" PRId64
                        " values or more are too many for CSV, which takes up to %d; write "
                        "NPY with -o FILE.npy or --format npy",
                        values, CSV_MAX_VALUES);
    return HST_OK;
}

static hst_status check_layout(const destination *where, const npy_header *layout, hst_error *error)
{
    /* With no series there is still a label for each row. */
    return sink_check_size(where, hst_max(1, npy_series_count(layout)) * npy_length(layout), error);
}

static hst_status open_destination(sink *to, const destination *where, hst_error *error)
{
    *to = (sink){.where = *where, .is_csv = wants_csv(where)};
    const char *ending = path_other_ending(where->path, to->is_csv ? ".csv" : ".npy");
    if (ending && !where->has_format)
        return HST_FAIL(
            error, HST_INVALID,
            "%s: the formats are .csv and .npy, not %s; write one of those, and convert "
            "or compress it",
            where->path, ending);
    HST_TRY(output_open(&to->out, where->path, error));
    if (!to->is_csv && to->out.is_terminal)
        return HST_FAIL(error, HST_INVALID,
                        "NPY is binary and %s is a terminal; give -o FILE.npy, or redirect it",
                        to->out.name);
    return HST_OK;
}

hst_status sink_reserve(sink *to, const destination *where, const npy_header *smallest,
                        hst_error *error)
{
    HST_TRY(check_layout(where, smallest, error));
    HST_TRY(open_destination(to, where, error));
    int64_t bytes = 0;
    npy_data_size(smallest, &bytes);
    return to->is_csv ? HST_OK : output_expect(&to->out, bytes, error);
}

hst_status sink_begin(sink *to, const npy_header *layout, const captions *csv, hst_error *error)
{
    to->csv = *csv;
    if (!to->is_csv)
        return npy_writer_open(&to->npy, &to->out, layout, error);
    if (!csv->unbounded)
        HST_TRY(check_layout(&to->where, layout, error));
    int64_t series = npy_series_count(layout);
    int64_t length = npy_length(layout);
    void *values = hst_zeroed(series * length, hst_dtype_size(layout->dtype), "the results", error);
    to->gathered = hst_array_matrix(values, NULL, layout->dtype, series, length);
    return values ? HST_OK : HST_OUT_OF_MEMORY;
}

hst_status sink_open(sink *to, const destination *where, const npy_header *layout,
                     const captions *csv, hst_error *error)
{
    HST_TRY(open_destination(to, where, error));
    return sink_begin(to, layout, csv, error);
}

hst_status sink_write(sink *to, int64_t first_series, int64_t first_time, const hst_array *tile,
                      hst_error *error)
{
    if (!to->is_csv)
        return npy_write(&to->npy, first_series, first_time, tile, error);
    hst_array place =
        matrix_block(&to->gathered, first_series, tile->shape[0], first_time, tile->shape[1]);
    matrix_copy(&place, tile);
    return HST_OK;
}

static hst_status write_csv(sink *to, const hst_array *values, hst_error *error)
{
    const captions *csv = &to->csv;
    const void *first = matrix_at(values, 0, 0);
    int64_t count = values->shape[0];
    int64_t length = values->shape[1];
    csv_writer writer = {.out = &to->out, .error = error};
    if (csv->label_name)
        csv_put_text(&writer, csv->label_name);
    for (int64_t series = 0; series < count; series++)
        csv->put_name(csv->context, &writer, series);
    HST_TRY(csv_end_row(&writer));

    progress_start("writing");
    int64_t since_update = 0;
    for (int64_t time = 0; time < length; time++) {
        if (csv->label_name)
            csv->put_label(csv->context, &writer, time);
        for (int64_t series = 0; series < count; series++)
            csv_put_number(&writer,
                           value_get(first, values->dtype, series * values->strides[0] + time),
                           values->dtype);
        HST_TRY(csv_end_row(&writer));
        since_update += count;
        /* The bar would be mixed up with rows that go to the terminal. */
        if (since_update >= VALUES_BETWEEN_UPDATES && !to->out.is_terminal) {
            progress_update((double)(time + 1) / (double)length);
            since_update = 0;
        }
    }
    return csv_flush(&writer);
}

hst_status sink_commit(sink *to, hst_error *error)
{
    if (to->is_csv)
        HST_TRY(write_csv(to, &to->gathered, error));
    return output_commit(&to->out, error);
}

hst_status sink_commit_all(sink *to, const hst_array *results, hst_error *error)
{
    if (to->is_csv || results->shape[1] > 0)
        HST_TRY(to->is_csv ? write_csv(to, results, error) : sink_write(to, 0, 0, results, error));
    return output_commit(&to->out, error);
}

void sink_close(sink *to)
{
    free(to->gathered.data);
    npy_writer_close(&to->npy);
    output_close(&to->out);
}
