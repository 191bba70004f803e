#include "io/dataset.h"

#include "base/memory.h"
#include "support/matrix.h"
#include "support/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_NOTICES = 10 };

static hst_status survey(dataset *data, int64_t series, hst_error *error)
{
    const void *values = matrix_at(&data->values, series, 0);
    int64_t present = 0;
    for (int64_t time = 0; time < data->length; time++) {
        double value = value_get(values, data->values.dtype, time);
        if (data->take_log)
            HST_TRY(source_check_log(&data->from, series, time, value, error));
        present += !isnan(value);
    }
    data->present[series] = present;
    return HST_OK;
}

hst_status dataset_load(dataset *data, const char *path, hst_error *error)
{
    HST_TRY(source_open(&data->from, path, &data->how, error));
    HST_TRY(source_read_whole(&data->from, &data->values, error));
    data->series_count = data->values.shape[0];
    data->length = data->values.shape[1];
    data->skips_missing =
        data->gaps == GAPS_BY_FORMAT ? data->from.is_csv : data->gaps == GAPS_SKIP;
    data->present = hst_zeroed(data->series_count, sizeof *data->present, "the series", error);
    if (!data->present)
        return HST_OUT_OF_MEMORY;
    hst_name_list empty = {0};
    for (int64_t series = 0; series < data->series_count; series++) {
        char name[SOURCE_TEXT_SIZE];
        HST_TRY(survey(data, series, error));
        if (data->present[series] == 0)
            hst_name_list_add(&empty, source_series_name(&data->from, series, name));
    }
    return source_report_empty(&data->from, &empty, data->series_count, error);
}

void dataset_free(dataset *data)
{
    free(data->present);
    free(data->values.data);
    source_close(&data->from);
    reading_free(&data->how);
}

static void explain(const dataset *data, const outcomes *of, int64_t series, hst_error *reason)
{
    char text[SOURCE_TEXT_SIZE];
    const char *name = source_series_name(&data->from, series, text);
    if (of->status(of->context, series) != HST_SERIES_NOT_FINITE)
        of->explain(of->context, series, name, reason);
    else if (!data->skips_missing && data->present[series] < data->length)
        hst_error_set(reason, HST_INVALID,
                      "'%s' has a missing value (NaN); --missing skip passes over such values",
                      name);
    else
        hst_error_set(reason, HST_INVALID, "'%s' holds an infinite value", name);
}

hst_status dataset_tell_failures(const dataset *data, const outcomes *of, hst_error *error)
{
    int64_t done = 0;
    for (int64_t series = 0; series < data->series_count; series++)
        done += of->status(of->context, series) == HST_SERIES_OK;
    int64_t failed = 0;
    for (int64_t series = 0; series < data->series_count; series++) {
        hst_series_status status = of->status(of->context, series);
        /* The empty ones were named when they were loaded. */
        if (status == HST_SERIES_OK || status == HST_SERIES_NO_VALUES || ++failed > MAX_NOTICES)
            continue;
        explain(data, of, series, error);
        if (done == 0 && data->series_count > 1)
            return HST_FAIL(error, HST_INVALID, "%s; nor has any other series %s", error->message,
                            of->noun);
        if (done == 0)
            return HST_INVALID;
        notice("%s", error->message);
    }
    if (failed > MAX_NOTICES)
        notice("%" PRId64 " more series lack %s", failed - MAX_NOTICES, of->noun);
    return HST_OK;
}
