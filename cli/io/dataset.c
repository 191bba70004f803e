#include "io/dataset.h"

#include "base/error.h"
#include "support/progress.h"

hst_status dataset_load(dataset *data, const char *path, const compute *where, hst_error *error)
{
    data->options.size = sizeof data->options;
    data->options.device = where->device;
    data->options.missing = data->missing == 0 ? HST_MISSING_SKIP : HST_MISSING_PROPAGATE;
    data->options.progress = progress_callback;
    HST_TRY(hst_report_create(&data->options.report, error));
    HST_TRY(source_open(&data->from, path, &data->how, false, error));
    HST_TRY(source_load(&data->from, error));
    data->series_count = hst_panel_describe(data->from.panel)->series;
    progress_start("measuring");
    return HST_OK;
}

void dataset_free(dataset *data)
{
    hst_report_free(data->options.report);
    source_close(&data->from);
    reading_free(&data->how);
}

hst_status dataset_tell(const dataset *data, const compute *where, const char *method,
                        const char *too_short, hst_status status, hst_error *error)
{
    const npy_header *layout = &data->from.layout;
    progress_clear();
    if (status == HST_OK)
        compute_report(where, method, data->series_count * npy_length(layout), layout->dtype);
    return diagnostics_tell(data->options.report, &(wording){&data->from, NULL, too_short}, status,
                            error);
}
