#include "commands/simulate/labels.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { DRAWS_AT_ONCE = 1 << 16 };

static void put_draw(const void *context, csv_writer *writer, int64_t row)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64, ((const labels *)context)->first_draw + (uint64_t)row);
    csv_put_text(writer, text);
}

static void put_name(const void *context, csv_writer *writer, int64_t label)
{
    csv_put_text(writer, ((const labels *)context)->info.labels[label]);
}

static hst_status refuse(hst_error *error)
{
    return HST_FAIL(
        error, HST_INVALID,
        "--labels has nothing to write, since no parameter is a range such as 0.1..0.4 or "
        "an array such as @h.npy");
}

hst_status labels_reserve(labels *file, const char *path, hst_dtype dtype, bool may_vary,
                          hst_error *error)
{
    *file = (labels){.info.size = sizeof file->info, .dtype = dtype};
    if (!may_vary)
        return refuse(error);
    const npy_header smallest = {.dtype = dtype, .rank = 2};
    return sink_reserve(&file->to, &(destination){.path = path}, &smallest, error);
}

hst_status labels_begin(labels *file, hst_simulation *simulation, uint64_t first_path,
                        int64_t paths, hst_error *error)
{
    file->simulation = simulation;
    HST_TRY(hst_simulation_describe(simulation, &file->info, error));
    if (file->info.label_count == 0)
        return refuse(error);
    uint64_t sharing = (uint64_t)file->info.paths_per_draw;
    file->first_draw = first_path / sharing;
    if (paths > 0)
        file->draws =
            (int64_t)((first_path + (uint64_t)paths - 1) / sharing - file->first_draw) + 1;
    npy_header layout = {.dtype = file->dtype, .rank = 2};
    /* CSV puts the last axis down the rows. */
    bool is_csv = file->to.is_csv;
    layout.shape[is_csv] = file->draws;
    layout.shape[!is_csv] = (int64_t)file->info.label_count;
    const captions csv = {
        .context = file, .label_name = "draw", .put_label = put_draw, .put_name = put_name};
    return sink_begin(&file->to, &layout, &csv, error);
}

hst_status labels_write(labels *file, uint64_t seed, hst_error *error)
{
    int64_t count = (int64_t)file->info.label_count;
    void *values =
        hst_zeroed(DRAWS_AT_ONCE * count, hst_dtype_size(file->dtype), "the labels", error);
    hst_status status = values ? HST_OK : HST_OUT_OF_MEMORY;
    for (int64_t done = 0; status == HST_OK && done < file->draws; done += DRAWS_AT_ONCE) {
        int64_t draws = hst_min(DRAWS_AT_ONCE, file->draws - done);
        hst_array rows = hst_array_matrix(values, NULL, file->dtype, draws, count);
        hst_array columns = hst_array_matrix(values, NULL, file->dtype, count, draws);
        columns.strides[0] = 1;
        columns.strides[1] = count;
        status = hst_simulation_label(file->simulation, seed, file->first_draw + (uint64_t)done,
                                      &rows, NULL, error);
        if (status == HST_OK)
            status = file->to.is_csv ? sink_write(&file->to, 0, done, &columns, error)
                                     : sink_write(&file->to, done, 0, &rows, error);
    }
    free(values);
    return status;
}
