#include "commands/diff/fit.h"

#include "base/error.h"
#include "base/json_read.h"
#include "base/json_write.h"
#include "commands/diff/search.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void put_findings(hst_json *out, const diff_job *job, int64_t series)
{
    const hst_order_result *result = &job->found.results[series];
    hst_json_text(out, "status", search_status(job, series));
    hst_json_number(out, "rows", (double)result->rows);
    hst_json_number(out, "correlation", result->correlation);
    hst_json_number(out, "adf", result->adf.statistic);
    hst_json_number(out, "adf_p_value", result->adf.p_value);
    hst_json_number(out, "kpss", result->kpss.statistic);
    hst_json_number(out, "kpss_p_value", result->kpss.p_value);
    hst_json_number(out, "memory", result->memory);
    hst_json_number(out, "memory_se", result->memory_se);
    hst_json_bool(out, "memory_warning", result->memory_warning);
}

/* A threshold is saved as the window that it gave. */
static hst_status put_column(hst_json *out, const diff_job *job, int64_t series, hst_error *error)
{
    hst_diff_options options = *job_options(job, series);
    if (!isnan(options.d) && !options.expanding && options.window == 0) {
        HST_TRY(job_window(job, series, &options.window, error));
        options.window -= options.whole_first ? (int64_t)options.d : 0;
    }
    char name[SOURCE_TEXT_SIZE];
    hst_json_open(out, NULL, '{');
    hst_json_text(out, "name", job_name(job, series, name));
    hst_json_number(out, "d", options.d);
    hst_json_number(out, "window", options.window > 0 ? (double)options.window : NAN);
    hst_json_bool(out, "whole_first", options.whole_first);
    if (job->is_auto)
        put_findings(out, job, series);
    hst_json_close(out, '}');
    return HST_OK;
}

static hst_status put_fit(hst_json *out, const diff_job *job, hst_error *error)
{
    char text[SOURCE_TEXT_SIZE];
    hst_json_open(out, NULL, '{');
    hst_json_text(out, "format", FIT_FORMAT);
    hst_json_number(out, "version", FIT_VERSION);
    hst_json_bool(out, "log", job->options.log);
    hst_json_text(out, "missing", choice_text(MISSING_CHOICES, job->options.missing, text));
    if (job->is_auto) {
        hst_json_text(out, "criterion", choice_text(CRITERION_CHOICES, job->criterion, text));
        hst_json_text(out, "fitted_until", row_text(&job->from, job->found.rows - 1, text));
    }
    hst_json_open(out, "columns", '[');
    for (int64_t series = 0; series < job->count; series++)
        HST_TRY(put_column(out, job, series, error));
    hst_json_close(out, ']');
    hst_json_close(out, '}');
    return HST_OK;
}

hst_status fit_write(const diff_job *job, output *out, hst_error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&bytes, &size);
    if (!file)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for the fit");
    hst_status status = put_fit(&(hst_json){.file = file, .inner_lines = 1}, job, error);
    bool is_whole = !ferror(file);
    is_whole &= fclose(file) == 0;
    if (status == HST_OK && size > HST_JSON_MAX_BYTES)
        status =
            HST_FAIL(error, HST_INVALID,
                     "the fit would be larger than the %d GiB that --fit reads; fit fewer series "
                     "at a time",
                     HST_JSON_MAX_BYTES >> 30);
    if (status == HST_OK)
        status = is_whole ? output_write(out, bytes, size, error)
                          : HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for the fit");
    free(bytes);
    return status;
}
