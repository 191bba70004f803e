/* Jobs for differencing, its streaming filter and its inverse. */
#include "base/error.h"
#include "job.h"

#include <math.h>

enum { SERIES = 2, LENGTH = 600, VALUES = SERIES * LENGTH };

static hst_array rows_of(double *values)
{
    return hst_array_matrix(values, NULL, HST_F64, SERIES, LENGTH);
}

static hst_status run_whole(job_run *run, hst_diff *plan)
{
    double levels[VALUES];
    double results[VALUES];
    job_walk(levels, VALUES);
    levels[LENGTH / 2] = NAN;
    hst_array in = rows_of(levels);
    hst_array out = rows_of(results);
    STEP(hst_diff_run(plan, &in, &out, NULL, &run->error));
    job_keep(run, results, sizeof results);
    return HST_OK;
}

/* Each block begins with a gap, which only the filter's own memory of the last value can fill. */
static hst_status run_in_blocks(job_run *run, hst_diff *plan)
{
    HST_SCOPED(diff_filter) filter = NULL;
    STEP(hst_diff_filter_create(plan, SERIES, &filter, &run->error));
    double levels[VALUES];
    double results[VALUES] = {0};
    job_walk(levels, VALUES);
    for (int64_t first = 0, count = 4; first + count < LENGTH; first += count, count *= 5) {
        hst_array in = rows_of(levels + first);
        hst_array out = rows_of(results + first);
        in.shape[1] = count;
        out.shape[1] = count - 1;
        levels[first] = levels[first + 1] = NAN;
        STEP(hst_diff_filter_push(filter, &in, &out, &run->error));
    }
    job_keep(run, results, sizeof results);
    return HST_OK;
}

static hst_status with_plan(job_run *run, hst_diff_options options,
                            hst_status (*use)(job_run *run, hst_diff *plan))
{
    HST_SCOPED(diff) plan = NULL;
    options.size = sizeof options;
    STEP(hst_diff_create(run->device, &options, &plan, &run->error));
    return use(run, plan);
}

hst_status diff_directly(job_run *run)
{
    hst_diff_options options = {
        .d = 1.4, .window = 20, .whole_first = true, .method = HST_DIFF_DIRECT};
    HST_TRY(with_plan(run, options, run_whole));
    options.missing = HST_MISSING_SKIP;
    options.log = true;
    return with_plan(run, options, run_whole);
}

hst_status diff_by_fft(job_run *run)
{
    return with_plan(run, (hst_diff_options){.d = 0.4, .method = HST_DIFF_FFT}, run_whole);
}

hst_status diff_expanding(job_run *run)
{
    hst_diff_options options = {
        .d = 0.4, .expanding = true, .length = 10000, .method = HST_DIFF_FFT};
    return with_plan(run, options, run_whole);
}

hst_status diff_in_ticks(job_run *run)
{
    hst_diff_options options = {
        .d = 0.4, .window = 20, .method = HST_DIFF_DIRECT, .missing = HST_MISSING_FFILL};
    return with_plan(run, options, run_in_blocks);
}

hst_status diff_with_orders(job_run *run)
{
    enum { LEVELS, DIFFERENCES, RESULTS, GRADIENT, MATRICES };
    double values[MATRICES][VALUES];
    hst_array rows[MATRICES];
    for (int i = 0; i < MATRICES; i++)
        rows[i] = rows_of(values[i]);
    job_walk(values[LEVELS], VALUES);
    values[LEVELS][LENGTH / 2] = NAN;
    double slope = 0;
    const hst_array total = {&slope, .dtype = HST_F64};
    const hst_array orders = {(double[]){0.3, 0.6}, .dtype = HST_F64, .rank = 1, {SERIES}, {1}};
    const hst_diff_inputs inputs = {sizeof inputs, .orders = &orders};
    const hst_diff_options options = {sizeof options, .window = 20, .missing = HST_MISSING_SKIP};
    HST_SCOPED(diff) diff = NULL;
    HST_SCOPED(inverse) inverse = NULL;
    STEP(hst_diff_create(run->device, &options, &diff, &run->error));
    STEP(hst_inverse_create(run->device, &options, &inverse, &run->error));
    STEP(hst_diff_run_with(diff, &inputs, &rows[LEVELS], &rows[DIFFERENCES], NULL, &run->error));
    /* The levels come first, so the call is valid whatever a stand-in gave as differences. */
    STEP(hst_inverse_run_with(inverse, &inputs, &rows[DIFFERENCES], &rows[LEVELS], LENGTH,
                              &rows[RESULTS], NULL, &run->error));
    STEP(hst_inverse_pull_back(inverse, &inputs, &rows[DIFFERENCES], &rows[LEVELS], LENGTH,
                               &rows[RESULTS], &rows[LEVELS], &rows[GRADIENT], NULL, &total, NULL,
                               &run->error));
    job_keep(run, values, sizeof values);
    job_keep(run, &slope, sizeof slope);
    return HST_OK;
}

hst_status diff_and_invert(job_run *run)
{
    double levels[VALUES];
    double differences[VALUES];
    double results[VALUES];
    job_walk(levels, VALUES);
    job_walk(differences, VALUES);
    hst_array history = rows_of(levels);
    hst_array in = rows_of(differences);
    hst_array out = rows_of(results);
    hst_diff_options options = {
        .size = sizeof options, .d = 1.3, .window = 50, .whole_first = true};
    STEP(hst_diff_invert(&options, &in, &history, LENGTH, &out, &run->error));
    job_keep(run, results, sizeof results);
    options = (hst_diff_options){
        .size = sizeof options, .d = 0.3, .expanding = true, .missing = HST_MISSING_SKIP};
    STEP(hst_diff_invert(&options, &in, NULL, 0, &out, &run->error));
    job_keep(run, results, sizeof results);
    return HST_OK;
}
