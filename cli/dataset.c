#include "dataset.h"

#include "allocate.h"
#include "formats/number.h"
#include "report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EMPTY_LISTED = 10 };

static hst_status read_values(dataset *data, hst_error *error)
{
    hst_dtype dtype = data->from.layout.dtype;
    hst_array all = hst_array_matrix(data->values, NULL, dtype, data->series_count, data->length);
    TRY(source_read(&data->from, 0, 0, &all, error));
    /* Widened in place, from the end. */
    for (int64_t i = data->series_count * data->length - 1; dtype == HST_F32 && i >= 0; i--) {
        float value = 0;
        memcpy(&value, (const char *)data->values + i * (int64_t)sizeof value, sizeof value);
        data->values[i] = value;
    }
    return source_finish(&data->from, error);
}

static hst_status take_logs(dataset *data, int64_t series, hst_error *error)
{
    double *values = dataset_series(data, series);
    for (int64_t time = 0; time < data->length; time++) {
        if (values[time] <= 0) {
            char value[NUMBER_SIZE];
            char place[SOURCE_TEXT_SIZE];
            number_format(values[time], data->from.layout.dtype, value);
            return FAIL(error, HST_INVALID, "%s, %s: cannot take the log of %s", data->from.in.name,
                        source_place(&data->from, series, time, place), value);
        }
        values[time] = log(values[time]);
    }
    return HST_OK;
}

static hst_status report_empty(const dataset *data, hst_error *error)
{
    char names[EMPTY_LISTED * 64] = "";
    int64_t count = 0;
    for (int64_t series = 0; series < data->series_count; series++) {
        if (data->present[series] > 0 || count++ >= EMPTY_LISTED)
            continue;
        char name[SOURCE_TEXT_SIZE];
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%.60s", count > 1 ? ", " : "",
                 source_series_name(&data->from, series, name));
    }
    if (count == data->series_count)
        return FAIL(error, HST_INVALID, "%s has no values", data->from.in.name);
    if (count > 0)
        notice("%s: no values in %" PRId64 " series (%s%s)", data->from.in.name, count, names,
               count > EMPTY_LISTED ? ", ..." : "");
    return HST_OK;
}

hst_status dataset_load(dataset *data, const char *path, const reading *how, bool take_log,
                        hst_error *error)
{
    *data = (dataset){0};
    TRY(source_open(&data->from, path, how, error));
    data->series_count = npy_series_count(&data->from.layout);
    data->length = npy_length(&data->from.layout);
    data->values =
        memory_new(data->series_count * data->length, sizeof *data->values, "the series", error);
    data->present = memory_new(data->series_count, sizeof *data->present, "the series", error);
    if (!data->values || !data->present)
        return HST_OUT_OF_MEMORY;
    if (data->series_count > 0)
        TRY(read_values(data, error));
    for (int64_t series = 0; series < data->series_count; series++) {
        if (take_log)
            TRY(take_logs(data, series, error));
        const double *values = dataset_series(data, series);
        for (int64_t time = 0; time < data->length; time++)
            data->present[series] += !isnan(values[time]);
    }
    return report_empty(data, error);
}

void dataset_close_gaps(dataset *data)
{
    for (int64_t series = 0; series < data->series_count; series++) {
        double *values = dataset_series(data, series);
        int64_t kept = 0;
        for (int64_t time = 0; time < data->length; time++)
            if (!isnan(values[time]))
                values[kept++] = values[time];
        for (; kept < data->length; kept++)
            values[kept] = NAN;
    }
}

void dataset_free(dataset *data)
{
    free(data->present);
    free(data->values);
    source_close(&data->from);
}
