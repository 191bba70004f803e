/* The public calls of the estimators. */
#include "base/error.h"
#include "estimate/measure.h"
#include "estimate/memory/memory.h"
#include "estimate/memory/method.h"
#include "estimate/portable/fields.h"

static hst_status check_options(const void *options, hst_error *error)
{
    return hst_estimate_options_check(options, error);
}

static void clear_workspace(void *workspace)
{
    hst_memory_free(*(hst_memory **)workspace);
}

static hst_status estimate_group(const void *options, const hst_row_group *group, void *workspace,
                                 hst_error *error)
{
    hst_memory **estimator = (hst_memory **)workspace;
    hst_estimate_result *results = group->results;
    hst_estimate_curve *curves = group->curves;
    if (!*estimator)
        HST_TRY(hst_memory_create(options, estimator, error));
    for (int64_t row = 0, at = group->first; row < group->rows.shape[0]; row++, at++)
        HST_TRY(hst_memory_estimate(*estimator, &group->rows, row, results + at,
                                    curves ? curves + at : NULL, error));
    return HST_OK;
}

static void pack(const void *result, double *fields)
{
    hst_estimate_pack(result, fields);
}

static const hst_measure_kind kind = {
    .options_name = "hst_estimate_options",
    .options_bytes = sizeof(hst_estimate_options),
    .check_options = check_options,
    .result_bytes = sizeof(hst_estimate_result),
    .fields = HST_ESTIMATE_FIELDS,
    .pack = pack,
    .workspace_bytes = sizeof(hst_memory *),
    .clear_workspace = clear_workspace,
    .copies = 4, /* for the transforms */
    .worker_values = 1 << 13,
    .group_values = 1 << 13,
    .group_series = INT64_MAX,
    .measure = estimate_group,
};

hst_status hst_estimate_plan_create(hst_device *device, const hst_estimate_options *options,
                                    hst_estimate_plan **plan, hst_error *error)
{
    hst_measure_plan *made = NULL;
    hst_status status = hst_measure_create(&kind, device, options, plan ? &made : NULL, error);
    if (plan)
        *plan = (hst_estimate_plan *)made;
    return status;
}

hst_status hst_estimate_plan_run(hst_estimate_plan *plan, const hst_array *series,
                                 hst_estimate_result *results, hst_estimate_curve *curves,
                                 hst_stream *stream, hst_error *error)
{
    return hst_measure_run((hst_measure_plan *)plan, series, results, curves, stream, error);
}

hst_status hst_estimate_plan_queue(hst_estimate_plan *plan, const hst_array *series,
                                   const hst_array *out, hst_stream *stream, hst_error *error)
{
    return hst_measure_queue((hst_measure_plan *)plan, series, out, stream, error);
}

void hst_estimate_plan_free(hst_estimate_plan *plan)
{
    hst_measure_free((hst_measure_plan *)plan);
}

hst_status hst_estimate_run(const hst_estimate_options *options, const hst_array *series,
                            hst_estimate_result *results, hst_estimate_curve *curves,
                            hst_error *error)
{
    return hst_measure_once(&kind, options, series, results, curves, error);
}
