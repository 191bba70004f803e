#include "commands/diff/fit.h"

#include "commands/diff/search.h"
#include "support/json_read.h"
#include "support/json_write.h"
#include "support/report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void put_findings(json *out, const diff_job *job, int64_t series)
{
    const hst_order_result *result = &job->found.results[series];
    json_text(out, "status", search_status(job, series));
    json_number(out, "rows", (double)result->rows);
    json_number(out, "correlation", result->correlation);
    json_number(out, "adf", result->adf.statistic);
    json_number(out, "adf_p_value", result->adf.p_value);
    json_number(out, "kpss", result->kpss.statistic);
    json_number(out, "kpss_p_value", result->kpss.p_value);
    json_number(out, "memory", result->memory);
    json_number(out, "memory_se", result->memory_se);
    json_bool(out, "memory_warning", result->memory_warning);
}

/* A threshold is saved as the window that it gave. */
static hst_status put_column(json *out, const diff_job *job, int64_t series, hst_error *error)
{
    hst_diff_options options = *job_options(job, series);
    if (!isnan(options.d) && !options.expanding && options.window == 0) {
        TRY(job_window(job, series, &options.window, error));
        options.window -= options.whole_first ? (int64_t)options.d : 0;
    }
    char name[SOURCE_TEXT_SIZE];
    json_open(out, NULL, '{');
    json_text(out, "name", job_name(job, series, name));
    json_number(out, "d", options.d);
    json_number(out, "window", options.window > 0 ? (double)options.window : NAN);
    json_bool(out, "whole_first", options.whole_first);
    if (job->is_auto)
        put_findings(out, job, series);
    json_close(out, '}');
    return HST_OK;
}

static hst_status put_fit(json *out, const diff_job *job, hst_error *error)
{
    char text[SOURCE_TEXT_SIZE];
    json_open(out, NULL, '{');
    json_text(out, "format", FIT_FORMAT);
    json_number(out, "version", FIT_VERSION);
    json_bool(out, "log", job->options.log);
    json_text(out, "missing", choice_text(MISSING_CHOICES, job->options.missing, text));
    if (job->is_auto) {
        json_text(out, "criterion", choice_text(CRITERION_CHOICES, job->criterion, text));
        json_text(out, "fitted_until", row_text(&job->from, job->found.rows - 1, text));
    }
    json_open(out, "columns", '[');
    for (int64_t series = 0; series < job->count; series++)
        TRY(put_column(out, job, series, error));
    json_close(out, ']');
    json_close(out, '}');
    return HST_OK;
}

hst_status fit_write(const diff_job *job, output *out, hst_error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&bytes, &size);
    if (!file)
        return FAIL(error, HST_OUT_OF_MEMORY, "no memory for the fit");
    hst_status status = put_fit(&(json){.file = file, .inner_lines = 1}, job, error);
    bool is_whole = !ferror(file);
    is_whole &= fclose(file) == 0;
    if (status == HST_OK && size > JSON_MOST_BYTES)
        status = FAIL(error, HST_INVALID,
                      "the fit would be larger than the %d GiB that --fit reads; fit fewer series "
                      "at a time",
                      JSON_MOST_BYTES >> 30);
    if (status == HST_OK)
        status = is_whole ? output_write(out, bytes, size, error)
                          : FAIL(error, HST_OUT_OF_MEMORY, "no memory for the fit");
    free(bytes);
    return status;
}
