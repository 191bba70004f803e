/* With s the steps and g the cotangent, the gradient in s[j] is the sum over k of w[k] g[j + k]:
 * the filter itself, on g reversed. The same sum with dw/dd for w, weighted by s, is the gradient
 * in d.
 */
#include "fracdiff/cpu/gradient.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/array.h"
#include "fracdiff/block.h"
#include "fracdiff/cpu/driver.h"
#include "fracdiff/missing.h"
#include "fracdiff/options.h"
#include "fracdiff/weights.h"
#include "numeric/cpu/workspaces.h"
#include "numeric/rows.h"

#include <math.h>
#include <stdlib.h>

enum { VALUES_A_WORKER = 1 << 15 };
enum { STEPS, REVERSED, SUMS, RUNS };

typedef struct pull_back {
    const hst_diff_request *request;
    hst_diff plan; /* with no driver */
    hst_filter_driver *weights;
    hst_filter_driver *slopes;
} pull_back;

typedef struct gradient_workspace {
    void *runs[RUNS];
    void *scratch;
} gradient_workspace;

static void clear_workspace(void *workspace)
{
    gradient_workspace *own = workspace;
    for (int i = 0; i < RUNS; i++)
        free(own->runs[i]);
    free(own->scratch);
}

static hst_status prepare(const pull_back *job, gradient_workspace *own, hst_error *error)
{
    int64_t length = job->request->in.shape[1];
    if (own->scratch)
        return HST_OK;
    for (int i = 0; i < RUNS; i++)
        if (!(own->runs[i] = hst_allocate(length + 1, hst_dtype_size(job->plan.dtype))))
            return HST_FAIL_MEMORY(error, "a series' gradient");
    const hst_diff_tables *tables =
        hst_filter_cpu_tables(job->weights ? job->weights : job->slopes);
    own->scratch = hst_allocate(hst_filter_cpu_scratch_bytes(tables, length), 1);
    return own->scratch ? HST_OK : HST_FAIL_MEMORY(error, "a series' gradient");
}

/* Whether the value at `at` is a step, when `left` steps lie at or before it. */
static bool is_step(const pull_back *job, hst_run values, int64_t at, int64_t left)
{
    return left > 0 && (job->plan.missing != HST_MISSING_SKIP || !isnan(hst_run_get(values, at)));
}

static void reverse_cotangent(const pull_back *job, hst_run values, hst_run cotangent,
                              hst_run reversed)
{
    int64_t begin = values.count - cotangent.count;
    int64_t warmup = job->plan.partial ? 0 : job->plan.window - 1;
    for (int64_t at = values.count - 1, left = reversed.count; at >= 0; at--) {
        if (!is_step(job, values, at, left))
            continue;
        hst_run_set(reversed, reversed.count - left,
                    at >= begin && left > warmup ? hst_run_get(cotangent, at - begin) : 0);
        left--;
    }
}

static void filter(const pull_back *job, const hst_filter_driver *driver, int64_t count,
                   const gradient_workspace *own)
{
    hst_dtype dtype = job->plan.dtype;
    hst_filter_rows rows =
        hst_diff_rows(&job->plan, hst_array_matrix(own->runs[REVERSED], NULL, dtype, 1, count),
                      hst_array_matrix(own->runs[SUMS], NULL, dtype, 1, count), true);
    hst_filter_cpu_run(hst_filter_cpu_tables(driver), &rows, own->scratch);
}

/* A filled value hands its gradient on to the one that it copies. */
static void write_gradient(const pull_back *job, hst_run values, hst_run steps, hst_run sums,
                           hst_run out)
{
    double carried = 0;
    for (int64_t at = values.count - 1, left = steps.count; at >= 0; at--) {
        double value = hst_run_get(values, at);
        double gradient = 0;
        if (is_step(job, values, at, left)) {
            carried += hst_run_get(sums, steps.count - left);
            bool is_finite = isfinite(hst_run_get(steps, --left));
            if (!isnan(value) || job->plan.missing != HST_MISSING_FFILL) {
                gradient = !is_finite ? 0 : job->plan.log ? carried / value : carried;
                carried = 0;
            }
        }
        hst_run_set(out, at, gradient);
    }
}

static double weigh_steps(hst_run steps, hst_run sums)
{
    double total = 0;
    for (int64_t j = 0; j < steps.count; j++) {
        double step = hst_run_get(steps, j);
        total += isfinite(step) ? step * hst_run_get(sums, steps.count - 1 - j) : 0;
    }
    return total;
}

static hst_status pull_back_row(const void *context, int64_t row, void *workspace, hst_error *error)
{
    const pull_back *job = context;
    const hst_diff_request *request = job->request;
    const hst_diff *plan = &job->plan;
    gradient_workspace *own = workspace;
    HST_TRY(prepare(job, own, error));
    hst_run values = hst_run_of_row(&request->in, row);
    hst_run sums = {own->runs[SUMS], plan->dtype, 1, values.count};
    hst_run_copy(sums, values);
    double last = NAN;
    int64_t count = plan->steps->close_gaps(sums.values, values.count, plan->missing, plan->log,
                                            &last, own->runs[STEPS]);
    hst_run steps = {own->runs[STEPS], plan->dtype, 1, count};
    reverse_cotangent(job, values, hst_run_of_row(&request->cotangent, row),
                      (hst_run){own->runs[REVERSED], plan->dtype, 1, count});
    if (job->weights) {
        filter(job, job->weights, count, own);
        write_gradient(job, values, steps, sums, hst_run_of_row(&request->out, row));
    }
    if (job->slopes) {
        filter(job, job->slopes, count, own);
        hst_run_set(hst_run_of_row(&request->d_gradient, row), 0, weigh_steps(steps, sums));
    }
    return HST_OK;
}

static hst_status plan_filter(const hst_diff_request *request, bool of_slopes,
                              hst_filter_driver **driver, hst_error *error)
{
    const hst_diff_options *options = &request->options;
    int64_t length = request->in.shape[1];
    double *weights = NULL;
    HST_TRY((of_slopes ? hst_weights_slopes : hst_weights_create)(options, request->window,
                                                                  &weights, error));
    const hst_filter filter = {options->dtype, options->method, hst_min(request->window, length),
                               length, .weights = weights};
    hst_status status = hst_filter_plan_cpu(request->device, &filter, driver, error);
    free(weights);
    return status;
}

hst_status hst_diff_pull_back_on_cpu(const hst_diff_request *group, hst_error *error)
{
    if (hst_array_count(&group->in) == 0)
        return HST_OK;
    pull_back job = {group,
                     .plan = hst_diff_outline(group->device, &group->options, group->window)};
    if (!group->gives_nan)
        HST_TRY(hst_diff_check_values(&job.plan, &group->in, group->first_series, 0, error));
    hst_status status = HST_OK;
    if (hst_is_given(&group->out))
        status = plan_filter(group, false, &job.weights, error);
    if (status == HST_OK && hst_is_given(&group->d_gradient))
        status = plan_filter(group, true, &job.slopes, error);
    int64_t series = group->in.shape[0];
    int workers = hst_workers_for(
        hst_min(series, 1 + hst_array_count(&group->in) / VALUES_A_WORKER), group->in.shape[1]);
    hst_workspaces workspaces = {sizeof(gradient_workspace), clear_workspace, NULL};
    if (status == HST_OK)
        status = hst_workspaces_run(&workspaces, series, workers, pull_back_row, &job, error);
    hst_workspaces_free(&workspaces);
    if (job.weights)
        job.weights->free(job.weights);
    if (job.slopes)
        job.slopes->free(job.slopes);
    return status;
}
