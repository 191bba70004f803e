#include "estimate/measure.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "device/cpu/level.h"
#include "numeric/rows.h"

#include <stdlib.h>

struct hst_measure_plan {
    const hst_measure_kind *kind;
    hst_device *device;
    hst_workspaces workspaces;
    max_align_t options[];
};

typedef struct measure_call {
    const hst_measure_plan *plan;
    hst_row_group all;
    int64_t group_series;
} measure_call;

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
    *made = (hst_measure_plan){kind, device, {kind->workspace_bytes, kind->clear_workspace, NULL}};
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
        hst_workspaces_free(&plan->workspaces);
    free(plan);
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

hst_status hst_measure_run(hst_measure_plan *plan, const hst_array *series, void *results,
                           void *curves, hst_stream *stream, hst_error *error)
{
    if (!plan)
        return HST_FAIL_NULL(error, "the plan");
    hst_array rows;
    HST_TRY(hst_array_check(series, "the input", error));
    HST_TRY(hst_check_real_type(series->dtype, error));
    HST_TRY(hst_rows_of_input(series, "the input", plan->device, series->dtype, &rows, error));
    HST_TRY(hst_stream_resolve(plan->device, stream, &stream, error));
    if (rows.shape[0] == 0)
        return HST_OK;
    if (!results)
        return HST_FAIL_NULL(error, "the array of results");
    HST_TRY(hst_stream_wait(stream, error));
    hst_row_group all = {.results = results, .curves = curves};
    hst_status status = hst_rows_fetch(&rows, stream, &all.rows, error);
    if (status == HST_OK)
        status = share_rows(plan, &all, error);
    hst_rows_release(&rows, &all.rows);
    return status;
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
