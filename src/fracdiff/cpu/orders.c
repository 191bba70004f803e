/* A request on the host: neighbouring series of one order and window are worked on together. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/text.h"
#include "device/array.h"
#include "fracdiff/missing.h"
#include "fracdiff/request.h"
#include "fracdiff/weights.h"
#include "numeric/cpu/workspaces.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct host_job {
    hst_diff_request request;
    hst_order_work *work;
} host_job;

static double order_of(const hst_diff_request *request, int64_t row)
{
    if (!hst_is_given(&request->orders))
        return request->options.d;
    return hst_run_get(hst_run_of_row(&request->orders, row), 0);
}

static int64_t window_of(const hst_diff_request *request, int64_t row)
{
    if (!hst_is_given(&request->windows))
        return request->window;
    return *(const int64_t *)hst_rows_address(&request->windows, row);
}

static bool goes_on(const hst_diff_request *request, int64_t row)
{
    return row > 0 && order_of(request, row) == order_of(request, row - 1) &&
           window_of(request, row) == window_of(request, row - 1);
}

static hst_status work_on(const host_job *job, hst_diff_request *group, hst_error *error)
{
    int64_t window = window_of(group, 0);
    if (window < 0 || window > group->window)
        return HST_FAIL(error, HST_INVALID, "window is %" PRId64 "; the plan takes 0 to %" PRId64,
                        window, group->window);
    group->window = window;
    HST_TRY(
        hst_weights_at(&job->request.options, order_of(group, 0), window, &group->options, error));
    return job->work(group, error);
}

/* The task of a group's first series does them all. */
static hst_status run_group(const void *context, int64_t row, void *workspace, hst_error *error)
{
    (void)workspace;
    const host_job *job = context;
    const hst_diff_request *request = &job->request;
    if (goes_on(request, row))
        return HST_OK;
    int64_t end = row + 1;
    while (end < request->in.shape[0] && goes_on(request, end))
        end++;
    hst_diff_request group = hst_request_slice(request, row, end - row);
    bool is_left_out = window_of(request, row) == 0;
    hst_status status = is_left_out ? HST_INVALID : work_on(job, &group, error);
    if (status != HST_INVALID || !(is_left_out || request->gives_nan))
        return status;
    hst_rows_fill_with_nan(&group.out);
    hst_rows_fill_with_nan(&group.history_gradient);
    hst_rows_fill_with_nan(&group.d_gradient);
    return HST_OK;
}

static void clear_nothing(void *workspace)
{
    (void)workspace;
}

static hst_status run_groups(const host_job *job, hst_error *error)
{
    const hst_diff_request *request = &job->request;
    bool varies = request->orders.shape[0] > 1 || request->windows.shape[0] > 1;
    int64_t tasks = varies ? request->in.shape[0] : hst_min(1, request->in.shape[0]);
    int workers = hst_workers_for(tasks, request->in.shape[1]);
    hst_workspaces none = {0, clear_nothing, NULL};
    hst_status status = hst_workspaces_run(&none, tasks, workers, run_group, job, error);
    /* Whichever thread met a refusal, the message is of the first. */
    if (status == HST_INVALID && workers > 1)
        status = hst_workspaces_run(&none, tasks, 1, run_group, job, error);
    hst_workspaces_free(&none);
    return status;
}

static hst_status run_job(void *context, hst_error *error)
{
    host_job job = *(const host_job *)context;
    const hst_array wanted = job.request.d_gradient;
    if (!hst_is_given(&wanted))
        return run_groups(&job, error);
    int64_t series = job.request.in.shape[0];
    double *slopes = hst_zeroed(series + 1, sizeof *slopes, "the gradient in d", error);
    if (!slopes)
        return HST_OUT_OF_MEMORY;
    job.request.d_gradient = hst_array_matrix(slopes, NULL, HST_F64, series, 1);
    hst_status status = run_groups(&job, error);
    for (int64_t row = 1; wanted.shape[0] == 1 && row < series; row++)
        slopes[0] += slopes[row];
    for (int64_t row = 0; row < wanted.shape[0]; row++)
        hst_run_set(hst_run_of_row(&wanted, row), 0,
                    job.request.negates ? -slopes[row] : slopes[row]);
    free(slopes);
    return status;
}

static hst_status queue_job(host_job *job, hst_stream *stream, hst_error *error)
{
    hst_array *arrays[HST_REQUEST_ARRAYS];
    hst_request_arrays(&job->request, arrays);
    for (int i = 0; i < HST_REQUEST_ARRAYS; i++)
        HST_TRY(hst_array_use(arrays[i], stream, error));
    host_job *queued = malloc(sizeof *queued);
    if (!queued)
        return HST_FAIL_MEMORY(error, "queued work");
    *queued = *job;
    return hst_stream_run(stream, run_job, free, queued, error);
}

hst_status hst_request_run_on_host(const hst_diff_request *request, hst_order_work *work,
                                   hst_stream *stream, hst_error *error)
{
    host_job job = {*request, work};
    if (request->gives_nan && hst_device_limits_of(request->device)->kind == HST_DEVICE_CPU)
        return queue_job(&job, stream, error);
    HST_TRY(hst_stream_wait(stream, error));
    HST_TRY(hst_device_open("cpu", &job.request.device, error));
    hst_array *given[HST_REQUEST_ARRAYS];
    hst_array *copies[HST_REQUEST_ARRAYS];
    hst_request_arrays((hst_diff_request *)request, given);
    hst_request_arrays(&job.request, copies);
    hst_status status = HST_OK;
    for (int i = 0; i < HST_REQUEST_ARRAYS && status == HST_OK; i++) {
        if (hst_array_on_host(given[i]))
            continue;
        status = i < HST_REQUEST_READS ? hst_rows_fetch(given[i], stream, copies[i], error)
                                       : hst_rows_create_like(given[i], copies[i], error);
        copies[i]->strides[0] *= given[i]->shape[0] > 1;
    }
    if (status == HST_OK)
        status = run_job(&job, error);
    for (int i = 0; i < HST_REQUEST_ARRAYS; i++) {
        if (status == HST_OK && i >= HST_REQUEST_READS && !hst_array_on_host(given[i]))
            status = hst_rows_copy_now(given[i], copies[i], stream, error);
        hst_rows_release(given[i], copies[i]);
    }
    return status;
}
