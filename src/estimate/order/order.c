/* The public calls of the search for the least order. */
#include <hurstle/order.h>

#include "base/error.h"
#include "estimate/measure.h"
#include "estimate/order/portable/room.h"
#include "estimate/order/scan.h"
#include "estimate/portable/fields.h"

#include <inttypes.h>

extern const char hst_source_order_rows[];

static hst_status check_options(const void *given, hst_error *error)
{
    const hst_order_options *options = given;
    if ((unsigned)options->criterion > HST_CRITERION_ADF_MEMORY)
        return HST_FAIL(error, HST_INVALID, "criterion is %d, which names no criterion",
                        (int)options->criterion);
    /* One weight is the same filter at every d. */
    if (options->window < 0 || options->window == 1 || options->window > HST_MAX_WINDOW)
        return HST_FAIL(error, HST_INVALID,
                        "window is %" PRId64 "; to search for d it must be from 2 to %" PRId64,
                        options->window, HST_MAX_WINDOW);
    return HST_OK;
}

static void clear_workspace(void *workspace)
{
    hst_scan_free(workspace);
}

static hst_status scan_group(const void *options, const hst_row_group *group, void *workspace,
                             hst_error *error)
{
    hst_order_result *results = group->results;
    hst_order_curve *curves = group->curves;
    if (!hst_scan_reserve(options, group->rows.shape[0], group->rows.shape[1], workspace))
        return HST_FAIL_MEMORY(error, "the search for d");
    return hst_scan_group(workspace, &group->rows, results + group->first,
                          curves ? curves + group->first : NULL, error);
}

static void pack(const void *result, double *fields)
{
    hst_order_pack(result, fields);
}

static void unpack(const double *fields, void *result)
{
    *(hst_order_result *)result = (hst_order_result){
        .status = (hst_series_status)fields[HST_ORDER_STATUS],
        .whole_first = fields[HST_ORDER_D] > 1,
        .memory_warning = fields[HST_ORDER_MEMORY_WARNING] != 0,
        .d = fields[HST_ORDER_D],
        .window = (int64_t)fields[HST_ORDER_WINDOW],
        .rows = (int64_t)fields[HST_ORDER_ROWS],
        .correlation = fields[HST_ORDER_CORRELATION],
        .adf = hst_unitroot_unpack(fields + HST_ORDER_ADF),
        .kpss = hst_unitroot_unpack(fields + HST_ORDER_KPSS),
        .memory = fields[HST_ORDER_MEMORY],
        .memory_se = fields[HST_ORDER_MEMORY_SE],
    };
}

static bool describe_job(const void *given, hst_team_job *job)
{
    const hst_order_options *options = given;
    const hst_estimate_options memory = {.method = HST_ESTIMATOR_LW};
    hst_team_launch *launch = &job->launch;
    job->source = hst_source_order_rows;
    launch->skips_missing = options->skip_missing;
    launch->takes_log = options->log;
    launch->method = options->criterion;
    launch->span = options->window;
    hst_team_job_add_fitter(job, &memory, launch->length - hst_longest_window(launch) + 1);
    launch->common_room += hst_longest_window(launch) * HST_WEIGHTS_STRIDE;
    launch->team_room = hst_search_layout_of(launch).end;
    return true;
}

static const hst_measure_kind kind = {
    .options_name = "hst_order_options",
    .options_bytes = sizeof(hst_order_options),
    .check_options = check_options,
    .result_bytes = sizeof(hst_order_result),
    .fields = HST_ORDER_FIELDS,
    .pack = pack,
    .unpack = unpack,
    .describe_job = describe_job,
    .workspace_bytes = sizeof(hst_scan),
    .clear_workspace = clear_workspace,
    .copies = 1,
    .worker_values = 1,
    .group_values = 1 << 17, /* a group is read once for each order, so it should stay in cache */
    .group_series = HST_SCAN_MAX_SERIES,
    .measure = scan_group,
};

hst_status hst_order_plan_create(hst_device *device, const hst_order_options *options,
                                 hst_order_plan **plan, hst_error *error)
{
    hst_measure_plan *made = NULL;
    hst_status status = hst_measure_create(&kind, device, options, plan ? &made : NULL, error);
    if (plan)
        *plan = (hst_order_plan *)made;
    return status;
}

hst_status hst_order_plan_run(hst_order_plan *plan, const hst_array *series,
                              hst_order_result *results, hst_order_curve *curves,
                              hst_stream *stream, hst_error *error)
{
    return hst_measure_run((hst_measure_plan *)plan, series, results, curves, stream, error);
}

hst_status hst_order_plan_queue(hst_order_plan *plan, const hst_array *series, const hst_array *out,
                                hst_stream *stream, hst_error *error)
{
    return hst_measure_queue((hst_measure_plan *)plan, series, out, stream, error);
}

void hst_order_plan_free(hst_order_plan *plan)
{
    hst_measure_free((hst_measure_plan *)plan);
}

hst_status hst_order_find(const hst_order_options *options, const hst_array *series,
                          hst_order_result *results, hst_order_curve *curves, hst_error *error)
{
    return hst_measure_once(&kind, options, series, results, curves, error);
}
