/* An input is a saved fit. It is applied to a small table, saved and applied again. */
#include "harness.h"

#include "commands/diff/fit.h"

#include <math.h>
#include <stdlib.h>

/* A job borrows the source, which is read once. */
static const source *prices(void)
{
    static const char text[] = "date,a,B,\xc3\xa9\n2020-01-01,1,2,3\n2020-01-02,4,5,6\n";
    static memory_file file;
    static source from;
    if (!from.is_csv) {
        hst_error error = {0};
        file = file_of(text, sizeof text - 1);
        REQUIRE_OK(source_open(&from, file.path, &(reading){0}, &error), &error);
    }
    return &from;
}

static bool apply(const char *path, diff_job *job)
{
    *job = (diff_job){.options = {.size = sizeof job->options, .dtype = HST_F64},
                      .missing = UNSET,
                      .fit_path = path,
                      .from = *prices()};
    job->count = job->from.csv.series_count;
    job->options.length = job->from.csv.row_count;
    hst_error error = {0};
    return is_accepted(fit_apply(job, &error), HST_INVALID, &error);
}

static void release(diff_job *job)
{
    for (char **name = job->fitted_names; name && *name; name++)
        free(*name);
    free(job->fitted_names);
    free(job->each);
    free(job->picked);
}

static void check_same_job(const diff_job *job, const diff_job *again)
{
    REQUIRE(job->count > 0 && job->count == again->count);
    for (int64_t series = 0; series < job->count; series++) {
        const hst_diff_options *a = job_options(job, series);
        const hst_diff_options *b = job_options(again, series);
        REQUIRE(job_source_series(job, series) == job_source_series(again, series));
        REQUIRE(is_same_number(a->d, b->d) && !isinf(a->d));
        REQUIRE(a->window == b->window && a->expanding == b->expanding);
        REQUIRE(a->whole_first == b->whole_first && a->log == b->log && a->missing == b->missing);
    }
}

static void check_round_trip(const diff_job *job)
{
    memory_file copy = file_of("", 0);
    hst_error error = {0};
    output out;
    REQUIRE_OK(output_open(&out, copy.path, &error), &error);
    REQUIRE_OK(fit_write(job, &out, &error), &error);
    REQUIRE_OK(output_commit(&out, &error), &error);
    output_close(&out);
    diff_job again;
    REQUIRE(apply(copy.path, &again));
    check_same_job(job, &again);
    release(&again);
    file_close(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    memory_file file = file_of(data, size);
    diff_job job;
    if (apply(file.path, &job))
        check_round_trip(&job);
    release(&job);
    file_close(&file);
    return 0;
}
