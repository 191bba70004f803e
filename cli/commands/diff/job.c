#include "commands/diff/job.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *row_text(const source *from, int64_t row, char text[SOURCE_TEXT_SIZE])
{
    if (from->is_csv && from->csv.label_name)
        snprintf(text, SOURCE_TEXT_SIZE, "%s", table_label(&from->csv, row));
    else
        snprintf(text, SOURCE_TEXT_SIZE, "row %" PRId64, row + 1);
    return text;
}

const char *choice_text(const char *choices, int position, char text[SOURCE_TEXT_SIZE])
{
    for (; position > 0; position--)
        choices += strcspn(choices, "|") + 1;
    snprintf(text, SOURCE_TEXT_SIZE, "%.*s", (int)strcspn(choices, "|"), choices);
    return text;
}

hst_status job_split_options(diff_job *job, hst_error *error)
{
    job->each = hst_zeroed(job->count, sizeof *job->each, "the orders", error);
    for (int64_t series = 0; job->each && series < job->count; series++)
        job->each[series] = job->options;
    return job->each ? HST_OK : HST_OUT_OF_MEMORY;
}

hst_status job_keep_paired(diff_job *job, int64_t *partners, hst_error *error)
{
    int64_t *picked = hst_zeroed(job->count, sizeof *picked, "the columns", error);
    if (!picked)
        return HST_OUT_OF_MEMORY;
    int64_t kept = 0;
    for (int64_t series = 0; series < job->count; series++) {
        if (partners[series] < 0)
            continue;
        if (job->each)
            job->each[kept] = job->each[series];
        picked[kept] = job_source_series(job, series);
        partners[kept++] = partners[series];
    }
    free(job->picked);
    job->picked = picked;
    job->count = kept;
    return HST_OK;
}

int64_t job_run_of_like_series(const diff_job *job, int64_t first)
{
    const hst_diff_options *a = job_options(job, first);
    int64_t end = first + 1;
    for (; end < job->count; end++) {
        const hst_diff_options *b = job_options(job, end);
        if (a->d != b->d || a->window != b->window || a->expanding != b->expanding ||
            a->whole_first != b->whole_first)
            break;
    }
    return end - first;
}

hst_status job_window(const diff_job *job, int64_t series, int64_t *window, hst_error *error)
{
    return hst_diff_window(job_options(job, series), window, error);
}

hst_status job_plan(const diff_job *job, int64_t series, hst_diff **plan, hst_error *error)
{
    hst_diff_options options = *job_options(job, series);
    /* Weights past the series' length meet no value, and would only cost memory and time. */
    options.window = hst_min(options.window, options.length);
    return hst_diff_create(job->on.device, &options, plan, error);
}

static int64_t first_full_row(const hst_array *values, int64_t series, hst_missing rule,
                              int64_t window)
{
    int64_t seen = 0;
    for (int64_t row = 0; row < values->shape[1]; row++) {
        bool is_filled = rule == HST_MISSING_FFILL && seen > 0;
        seen += is_filled || !isnan(value_at(values, series, row));
        if (seen == window)
            return row;
    }
    return values->shape[1];
}

hst_status job_warmup_rows(const diff_job *job, const hst_array *values, int64_t *rows,
                           hst_error *error)
{
    hst_missing rule = job->options.missing;
    *rows = INT64_MAX;
    for (int64_t first = 0, count = 0; first < job->count; first += count) {
        count = job_run_of_like_series(job, first);
        int64_t window = 0;
        if (isnan(job_options(job, first)->d))
            continue;
        if (!job_options(job, first)->expanding)
            HST_TRY(job_window(job, first, &window, error));
        if (!values || rule == HST_MISSING_PROPAGATE || window == 0) {
            *rows = hst_min(*rows, hst_max(0, window - 1));
            continue;
        }
        for (int64_t series = first; series < first + count; series++)
            *rows = hst_min(*rows, first_full_row(values, series, rule, window));
    }
    *rows = *rows == INT64_MAX ? 0 : *rows;
    return HST_OK;
}

static void put_label(const void *context, csv_writer *writer, int64_t time)
{
    const diff_job *job = context;
    int64_t row = job->dropped + time;
    if (job->from.is_csv)
        csv_put_text(writer, table_label(&job->from.csv, row));
    else
        csv_put_number(writer, (double)row, HST_F64);
}

static void put_name(const void *context, csv_writer *writer, int64_t series)
{
    char name[SOURCE_TEXT_SIZE];
    csv_put_text(writer, job_name(context, series, name));
}

hst_status job_open_sink(diff_job *job, hst_error *error)
{
    npy_header layout = job->from.layout;
    layout.shape[layout.rank - 1] -= job->dropped;
    if (job->picked && layout.rank == 2)
        layout.shape[0] = job->count;
    const captions csv = {
        .context = job,
        .label_name = job->from.is_csv ? job->from.csv.label_name : "index",
        .put_label = put_label,
        .put_name = put_name,
        .unbounded = job->from.is_csv,
    };
    return sink_open(&job->to, &job->where, &layout, &csv, error);
}
