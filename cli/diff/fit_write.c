#include "diff/fit.h"

#include "diff/search.h"
#include "formats/number.h"
#include "formats/utf8.h"
#include "report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void put_text(FILE *file, const char *before, const char *text)
{
    fprintf(file, "%s\"", before);
    for (int size = 0; *text; text += size) {
        int32_t code = utf8_decode(text, &size);
        if (code < ' ' || code == '"' || code == '\\')
            fprintf(file, "\\u%04x", (unsigned char)*text);
        else
            fprintf(file, "%.*s", size, text);
    }
    fputc('"', file);
}

static void put_number(FILE *file, const char *key, double number)
{
    char text[NUMBER_SIZE] = "null";
    if (isfinite(number))
        number_format(number, HST_F64, text);
    fprintf(file, ", \"%s\": %s", key, text);
}

static void put_findings(FILE *file, const diff_job *job, int64_t series)
{
    const hst_order_result *result = &job->found.results[series];
    put_text(file, ", \"status\": ", search_status(job, series));
    fprintf(file, ", \"rows\": %" PRId64, result->rows);
    put_number(file, "correlation", result->correlation);
    put_number(file, "adf", result->adf.statistic);
    put_number(file, "adf_p_value", result->adf.p_value);
    put_number(file, "kpss", result->kpss.statistic);
    put_number(file, "kpss_p_value", result->kpss.p_value);
    put_number(file, "memory", result->memory);
    put_number(file, "memory_se", result->memory_se);
    fprintf(file, ", \"memory_warning\": %s", result->memory_warning ? "true" : "false");
}

/* A threshold is saved as the window that it gave. */
static hst_status put_column(FILE *file, const diff_job *job, int64_t series, hst_error *error)
{
    hst_diff_options options = *job_options(job, series);
    if (!isnan(options.d) && !options.expanding && options.window == 0) {
        TRY(job_window(job, series, &options.window, error));
        options.window -= options.whole_first ? (int64_t)options.d : 0;
    }
    char name[SOURCE_TEXT_SIZE];
    put_text(file,
             series > 0 ? ",\n    {\"name\": " : "\n    {\"name\": ", job_name(job, series, name));
    put_number(file, "d", options.d);
    if (options.window > 0)
        fprintf(file, ", \"window\": %" PRId64, options.window);
    else
        put_number(file, "window", NAN);
    fprintf(file, ", \"whole_first\": %s", options.whole_first ? "true" : "false");
    if (job->is_auto)
        put_findings(file, job, series);
    fputc('}', file);
    return HST_OK;
}

static hst_status put_fit(FILE *file, const diff_job *job, hst_error *error)
{
    char text[SOURCE_TEXT_SIZE];
    fprintf(file, "{\n  \"format\": \"" FIT_FORMAT "\",\n  \"version\": %d,\n  \"log\": %s",
            FIT_VERSION, job->options.log ? "true" : "false");
    put_text(file, ",\n  \"missing\": ", choice_text(MISSING_CHOICES, job->options.missing, text));
    if (job->is_auto) {
        put_text(file,
                 ",\n  \"criterion\": ", choice_text(CRITERION_CHOICES, job->criterion, text));
        put_text(file, ",\n  \"fitted_until\": ", row_text(&job->from, job->found.rows - 1, text));
    }
    fputs(",\n  \"columns\": [", file);
    for (int64_t series = 0; series < job->count; series++)
        TRY(put_column(file, job, series, error));
    fputs("\n  ]\n}\n", file);
    return HST_OK;
}

hst_status fit_write(const diff_job *job, output *out, hst_error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&bytes, &size);
    if (!file)
        return FAIL(error, HST_OUT_OF_MEMORY, "no memory for the fit");
    hst_status status = put_fit(file, job, error);
    bool is_whole = !ferror(file);
    is_whole &= fclose(file) == 0;
    if (status == HST_OK)
        status = is_whole ? output_write(out, bytes, size, error)
                          : FAIL(error, HST_OUT_OF_MEMORY, "no memory for the fit");
    free(bytes);
    return status;
}
