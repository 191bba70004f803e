#include "estimate/measure.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/array.h"
#include "device/cpu/level.h"
#include "numeric/cpu/job.h"
#include "numeric/rows.h"
#include "numeric/twiddle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A series has one block of a GPU, which is about as fast as a core. Past this length memory allows
 * too few blocks to beat the host. */
enum { MAX_BLOCKING_LENGTH = 1 << 18 };

struct hst_measure_plan {
    const hst_measure_kind *kind;
    hst_device *device;
    hst_workspaces workspaces;
    hst_shared shared;
    max_align_t options[];
};

typedef struct measure_call {
    const hst_measure_plan *plan;
    hst_row_group all;
    int64_t group_series;
} measure_call;

/* Work that a stream of the CPU has yet to do. */
typedef struct queued_call {
    hst_measure_plan *plan;
    hst_array rows;
    hst_array out;
} queued_call;

static void destroy(void *context)
{
    hst_measure_plan *plan = context;
    hst_workspaces_free(&plan->workspaces);
    free(plan);
}

hst_status hst_measure_create(const hst_measure_kind *kind, hst_device *device, const void *options,
                              hst_measure_plan **plan, hst_error *error)
{
    if (!plan)
        return HST_FAIL_NULL(error, "the place for the plan");
    *plan = NULL;
    if (!device)
        return HST_FAIL_NULL(error, "the device");
    HST_TRY(hst_level_check(error));
    hst_measure_plan *made = malloc(sizeof *made + kind->options_bytes);
    if (!made)
        return HST_FAIL_MEMORY(error, "a plan");
    *made = (hst_measure_plan){kind, device,
                               .workspaces = {kind->workspace_bytes, kind->clear_workspace, NULL}};
    hst_shared_start(&made->shared, made, destroy);
    hst_status status =
        hst_options_read(options, made->options, kind->options_bytes, kind->options_name, error);
    if (status == HST_OK)
        status = kind->check_options(made->options, error);
    if (status == HST_OK)
        *plan = made;
    else
        free(made);
    return status;
}

void hst_measure_free(hst_measure_plan *plan)
{
    if (plan)
        hst_shared_release(&plan->shared);
}

hst_row hst_row_of(const hst_array *rows, int64_t row, bool skips_missing, bool takes_log)
{
    return (hst_row){rows->shape[1] > 0 ? hst_rows_address(rows, row) : NULL,
                     rows->shape[1],
                     rows->strides[1],
                     rows->dtype == HST_F32,
                     skips_missing,
                     takes_log};
}

static hst_status measure_group(const void *context, int64_t task, void *workspace,
                                hst_error *error)
{
    const measure_call *call = context;
    hst_row_group group = call->all;
    group.first = task * call->group_series;
    group.rows = hst_rows_slice(&call->all.rows, group.first, call->group_series);
    return call->plan->kind->measure(call->plan->options, &group, workspace, error);
}

/* In groups of nearly one size, about as many for each worker. */
static hst_status share_rows(hst_measure_plan *plan, const hst_row_group *all, hst_error *error)
{
    const hst_measure_kind *kind = plan->kind;
    int64_t series = all->rows.shape[0];
    int64_t length = hst_min(hst_max(1, all->rows.shape[1]), INT64_MAX / kind->copies);
    int64_t most = hst_min(kind->group_series, hst_max(1, kind->group_values / length));
    int64_t tasks = hst_divide_up(series, hst_divide_up(kind->worker_values, length));
    int workers = hst_workers_for(tasks, kind->copies * length);
    int64_t groups = hst_round_up(hst_divide_up(series, most), workers);
    measure_call call = {plan, *all, hst_divide_up(series, groups)};
    return hst_workspaces_run(&plan->workspaces, hst_divide_up(series, call.group_series), workers,
                              measure_group, &call, error);
}

/* `stream` is resolved, or NULL for rows on the host. */
static hst_status run_on_host(hst_measure_plan *plan, const hst_array *rows, void *results,
                              void *curves, hst_stream *stream, hst_error *error)
{
    hst_row_group all = {.results = results, .curves = curves};
    hst_status status = hst_rows_fetch(rows, stream, &all.rows, error);
    if (status == HST_OK)
        status = share_rows(plan, &all, error);
    hst_rows_release(rows, &all.rows);
    return status;
}

/* False unless the rows are on a GPU that can measure them. */
static bool make_job(const hst_measure_plan *plan, const hst_array *rows, int64_t max_length,
                     hst_team_job *job)
{
    if (hst_array_on_host(rows) || !hst_device_limits_of(plan->device)->has_f64 ||
        rows->shape[0] > INT32_MAX || rows->shape[1] > max_length)
        return false;
    *job = hst_team_job_start(rows);
    return plan->kind->describe_job(plan->options, job);
}

static hst_status run_on_gpu(const hst_measure_plan *plan, hst_team_job *job, const hst_array *rows,
                             char *results, hst_stream *stream, hst_error *error)
{
    const hst_measure_kind *kind = plan->kind;
    int64_t bytes = rows->shape[0] * kind->fields * (int64_t)sizeof(double);
    HST_SCOPED(buffer) on_device = NULL;
    HST_SCOPED(buffer) on_host = NULL;
    HST_TRY(hst_buffer_create(plan->device, bytes, stream, &on_device, error));
    HST_TRY(hst_buffer_create_pinned(plan->device, bytes, &on_host, error));
    hst_array out = hst_buffer_matrix(on_device, HST_F64, rows->shape[0], kind->fields);
    hst_status status = hst_team_job_queue(job, plan->device, rows, &out, stream, error);
    if (status == HST_OK)
        status = hst_buffer_copy(on_host, 0, on_device, 0, bytes, stream, error);
    /* The results' pages come in while the GPU works. */
    memset(results, 0, (size_t)rows->shape[0] * kind->result_bytes);
    HST_TRY(hst_rows_finish(status, NULL, stream, error));
    const double *fields = hst_buffer_data(on_host);
    for (int64_t row = 0; row < rows->shape[0]; row++)
        kind->unpack(fields + row * kind->fields, results + (size_t)row * kind->result_bytes);
    return HST_OK;
}

static hst_status check_input(const hst_measure_plan *plan, const hst_array *series,
                              hst_array *rows, hst_error *error)
{
    if (!plan)
        return HST_FAIL_NULL(error, "the plan");
    HST_TRY(hst_array_check(series, "the input", error));
    HST_TRY(hst_check_real_type(series->dtype, error));
    return hst_rows_of_input(series, "the input", plan->device, series->dtype, rows, error);
}

hst_status hst_measure_run(hst_measure_plan *plan, const hst_array *series, void *results,
                           void *curves, hst_stream *stream, hst_error *error)
{
    hst_array rows;
    HST_TRY(check_input(plan, series, &rows, error));
    HST_TRY(hst_stream_resolve(plan->device, stream, &stream, error));
    if (rows.shape[0] == 0)
        return HST_OK;
    if (!results)
        return HST_FAIL_NULL(error, "the array of results");
    hst_team_job job;
    if (!curves && make_job(plan, &rows, MAX_BLOCKING_LENGTH, &job)) {
        hst_error why;
        hst_status status = run_on_gpu(plan, &job, &rows, results, stream, &why);
        /* A GPU with no compiler still has the host. */
        if (status != HST_UNSUPPORTED)
            return status == HST_OK ? HST_OK : HST_FAIL(error, status, "%s", why.message);
    }
    HST_TRY(hst_stream_wait(stream, error));
    return run_on_host(plan, &rows, results, curves, stream, error);
}

/* Measures into `out`, which is on the host. */
static hst_status fill_on_host(hst_measure_plan *plan, const hst_array *rows, const hst_array *out,
                               hst_stream *stream, hst_error *error)
{
    const hst_measure_kind *kind = plan->kind;
    char *results = hst_allocate(rows->shape[0], kind->result_bytes);
    if (!results)
        return HST_FAIL_MEMORY(error, "the results");
    hst_status status = run_on_host(plan, rows, results, NULL, stream, error);
    for (int64_t row = 0; status == HST_OK && row < rows->shape[0]; row++) {
        double fields[HST_MEASURE_MAX_FIELDS];
        kind->pack(results + (size_t)row * kind->result_bytes, fields);
        for (int i = 0; i < kind->fields; i++)
            hst_store_real(hst_rows_address(out, row), out->dtype, i * out->strides[1], fields[i]);
    }
    free(results);
    return status;
}

static hst_status run_queued(void *context, hst_error *error)
{
    const queued_call *call = context;
    return fill_on_host(call->plan, &call->rows, &call->out, NULL, error);
}

static void release_queued(void *context)
{
    hst_measure_free(((queued_call *)context)->plan);
    free(context);
}

static hst_status queue_on_cpu(hst_measure_plan *plan, const hst_array *rows, const hst_array *out,
                               hst_stream *stream, hst_error *error)
{
    HST_TRY(hst_array_use(rows, stream, error));
    HST_TRY(hst_array_use(out, stream, error));
    queued_call *call = malloc(sizeof *call);
    if (!call)
        return HST_FAIL_MEMORY(error, "queued work");
    *call = (queued_call){plan, *rows, *out};
    atomic_fetch_add(&plan->shared.holders, 1);
    return hst_stream_run(stream, run_queued, release_queued, call, error);
}

static hst_status fill_through_host(hst_measure_plan *plan, const hst_array *rows,
                                    const hst_array *out, hst_stream *stream, hst_error *error)
{
    hst_array staged;
    HST_TRY(hst_rows_create_like(out, &staged, error));
    hst_status status = fill_on_host(plan, rows, &staged, stream, error);
    if (status == HST_OK)
        status = hst_rows_copy_now(out, &staged, stream, error);
    hst_buffer_free(staged.buffer);
    return status;
}

static bool is_on_cpu(const hst_measure_plan *plan)
{
    return hst_device_limits_of(plan->device)->kind == HST_DEVICE_CPU;
}

static hst_status check_output(const hst_measure_plan *plan, const hst_array *rows,
                               const hst_array *given, hst_array *out, hst_error *error)
{
    HST_TRY(hst_array_check(given, "the output", error));
    HST_TRY(hst_check_real_type(given->dtype, error));
    HST_TRY(hst_rows_of_output(given, "the output", plan->device, given->dtype, out, error));
    if (out->shape[0] != rows->shape[0] || out->shape[1] != plan->kind->fields)
        return HST_FAIL(error, HST_INVALID,
                        "the output is %" PRId64 " x %" PRId64 "; it must be %" PRId64 " x %d",
                        out->shape[0], out->shape[1], rows->shape[0], plan->kind->fields);
    if (!is_on_cpu(plan) && (hst_array_on_host(rows) || hst_array_on_host(out)))
        return HST_FAIL(error, HST_INVALID, "the %s is on the host, but the plan is for %s",
                        hst_array_on_host(rows) ? "input" : "output",
                        hst_device_name(plan->device));
    if (hst_arrays_overlap(rows, out))
        return HST_FAIL(error, HST_INVALID, "the output overlaps the input");
    return HST_OK;
}

hst_status hst_measure_queue(hst_measure_plan *plan, const hst_array *series, const hst_array *out,
                             hst_stream *stream, hst_error *error)
{
    hst_array rows;
    hst_array fields;
    hst_stream *resolved = NULL;
    HST_TRY(check_input(plan, series, &rows, error));
    HST_TRY(check_output(plan, &rows, out, &fields, error));
    HST_TRY(hst_stream_resolve(plan->device, stream, &resolved, error));
    if (rows.shape[0] == 0)
        return HST_OK;
    hst_team_job job;
    hst_status status;
    if (is_on_cpu(plan))
        status = queue_on_cpu(plan, &rows, &fields, resolved, error);
    else if (make_job(plan, &rows, HST_TEAM_MAX_LENGTH, &job))
        status = hst_team_job_queue(&job, plan->device, &rows, &fields, resolved, error);
    else
        status = fill_through_host(plan, &rows, &fields, resolved, error);
    return hst_rows_finish(status, stream, resolved, error);
}

hst_status hst_measure_once(const hst_measure_kind *kind, const void *options,
                            const hst_array *series, void *results, void *curves, hst_error *error)
{
    if (!series)
        return HST_FAIL_NULL(error, "the input");
    hst_device *device = series->device;
    if (!device)
        HST_TRY(hst_device_open("cpu", &device, error));
    hst_measure_plan *plan = NULL;
    HST_TRY(hst_measure_create(kind, device, options, &plan, error));
    hst_status status = hst_measure_run(plan, series, results, curves, NULL, error);
    hst_measure_free(plan);
    return status;
}
