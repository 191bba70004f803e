/* The public calls of the estimators. */
#include "base/error.h"
#include "estimate/gpu/portable/fitter_room.h"
#include "estimate/measure.h"
#include "estimate/memory/memory.h"
#include "estimate/memory/method.h"
#include "estimate/memory/portable/choice.h"
#include "estimate/portable/fields.h"

extern const char hst_source_memory_rows[];

static hst_status check_options(const void *options, hst_error *error)
{
    return hst_estimate_options_check(options, error);
}

static void clear_workspace(void *workspace)
{
    hst_host_memory_free(*(hst_host_memory **)workspace);
}

static hst_status estimate_group(const void *given, const hst_row_group *group, void *workspace,
                                 hst_error *error)
{
    const hst_estimate_options *options = given;
    hst_host_memory **estimator = (hst_host_memory **)workspace;
    hst_estimate_result *results = group->results;
    hst_estimate_curve *curves = group->curves;
    if (!*estimator)
        HST_TRY(hst_host_memory_create(options, estimator, error));
    for (int64_t row = 0, at = group->first; row < group->rows.shape[0]; row++, at++)
        HST_TRY(hst_host_memory_estimate(
            *estimator, hst_row_of(&group->rows, row, options->skip_missing, options->log),
            results + at, curves ? curves + at : NULL, error));
    return HST_OK;
}

static void pack(const void *result, double *fields)
{
    hst_estimate_pack(result, fields);
}

static void unpack(const double *fields, void *place)
{
    hst_estimate_result *result = place;
    *result = hst_no_estimate((hst_series_status)fields[HST_ESTIMATE_STATUS],
                              (int64_t)fields[HST_ESTIMATE_N]);
    result->at_bound = result->status == HST_SERIES_AT_BOUND;
    result->d = fields[HST_ESTIMATE_D];
    result->hurst = fields[HST_ESTIMATE_HURST];
    result->se = fields[HST_ESTIMATE_SE];
    result->method = (hst_estimator)fields[HST_ESTIMATE_METHOD];
    result->increments = fields[HST_ESTIMATE_INCREMENTS] != 0;
    result->bandwidth = (int64_t)fields[HST_ESTIMATE_BANDWIDTH];
    result->period = fields[HST_ESTIMATE_PERIOD];
    result->path_warning = fields[HST_ESTIMATE_PATH_WARNING] != 0;
    result->poor_fit = fields[HST_ESTIMATE_POOR_FIT] != 0;
}

static bool describe_job(const void *given, hst_team_job *job)
{
    const hst_estimate_options *options = given;
    hst_team_launch *launch = &job->launch;
    job->source = hst_source_memory_rows;
    launch->skips_missing = options->skip_missing;
    launch->takes_log = options->log;
    launch->method = options->method;
    launch->increments = options->increments;
    launch->no_increments = options->no_increments;
    launch->span = options->bandwidth;
    hst_team_job_add_fitter(job, options, launch->length);
    launch->team_room = hst_fitter_room(launch, 2) + launch->padded +
                        (int64_t)(HST_MAX_CYCLES * sizeof(hst_cycle) / sizeof(double));
    return !hst_method_of(options->method)->estimate;
}

static const hst_measure_kind kind = {
    .options_name = "hst_estimate_options",
    .options_bytes = sizeof(hst_estimate_options),
    .check_options = check_options,
    .result_bytes = sizeof(hst_estimate_result),
    .fields = HST_ESTIMATE_FIELDS,
    .pack = pack,
    .unpack = unpack,
    .describe_job = describe_job,
    .workspace_bytes = sizeof(hst_host_memory *),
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
