/* The public calls of the unit-root tests. */
#include <hurstle/unitroot.h>

#include "base/error.h"
#include "base/memory.h"
#include "estimate/measure.h"
#include "estimate/portable/fields.h"
#include "estimate/unitroot/portable/test.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct test_workspace {
    int64_t length; /* of the rows that it was made for */
    double *room;
} test_workspace;

extern const char hst_source_unitroot_rows[];

static hst_status check_options(const void *given, hst_error *error)
{
    const hst_unitroot_options *options = given;
    if ((unsigned)options->test > HST_UNITROOT_KPSS)
        return HST_FAIL(error, HST_INVALID, "test is %d, which names no test", (int)options->test);
    if ((unsigned)options->regression > HST_REGRESSION_NONE)
        return HST_FAIL(error, HST_INVALID, "regression is %d, which names no regression",
                        (int)options->regression);
    if ((unsigned)options->lag_rule > HST_LAGS_TSTAT)
        return HST_FAIL(error, HST_INVALID, "lag_rule is %d, which names no rule",
                        (int)options->lag_rule);
    if (options->lags < 0)
        return HST_FAIL(error, HST_INVALID, "lags is %" PRId64 "; it must be 0 or more",
                        options->lags);
    if (options->test == HST_UNITROOT_ADF)
        return HST_OK;
    if (options->regression == HST_REGRESSION_NONE)
        return HST_FAIL(
            error, HST_INVALID,
            "KPSS needs a regression with a constant (c), or a constant and a trend (ct)");
    if (options->lag_rule > HST_LAGS_FIXED)
        return HST_FAIL(error, HST_INVALID,
                        "only ADF chooses lags by AIC, BIC or t-statistic; for KPSS give a number "
                        "of lags, or leave them to its own rule");
    return HST_OK;
}

static void clear_workspace(void *workspace)
{
    free(((test_workspace *)workspace)->room);
}

static hst_status test_group(const void *given, const hst_row_group *group, void *workspace,
                             hst_error *error)
{
    const hst_unitroot_options *options = given;
    test_workspace *own = workspace;
    hst_unitroot_result *results = (hst_unitroot_result *)group->results + group->first;
    int64_t length = group->rows.shape[1];
    if (!own->room || length != own->length) {
        free(own->room);
        *own =
            (test_workspace){length, hst_allocate(hst_test_room(options, length), sizeof(double))};
    }
    if (!own->room)
        return HST_FAIL_MEMORY(error, "the test's regression");
    for (int64_t i = 0; i < group->rows.shape[0]; i++) {
        hst_row row = hst_row_of(&group->rows, i, options->skip_missing, options->log);
        results[i] = hst_test_row(hst_sums_pick(), options, row, own->room);
    }
    return HST_OK;
}

static void pack(const void *result, double *fields)
{
    hst_unitroot_pack(result, fields);
}

static void unpack(const double *fields, void *result)
{
    *(hst_unitroot_result *)result = hst_unitroot_unpack(fields);
}

static bool describe_job(const void *given, hst_team_job *job)
{
    const hst_unitroot_options *options = given;
    hst_team_launch *launch = &job->launch;
    job->source = hst_source_unitroot_rows;
    launch->skips_missing = options->skip_missing;
    launch->takes_log = options->log;
    launch->method = options->test;
    launch->regression = options->regression;
    launch->lag_rule = options->lag_rule;
    launch->span = options->lags;
    launch->team_room = hst_test_room(options, launch->length);
    /* The kernel counts the cells of the regression's matrix in an int. */
    return options->test == HST_UNITROOT_KPSS ||
           hst_adf_max_lags(options, launch->length) < INT16_MAX;
}

static const hst_measure_kind kind = {
    .options_name = "hst_unitroot_options",
    .options_bytes = sizeof(hst_unitroot_options),
    .check_options = check_options,
    .result_bytes = sizeof(hst_unitroot_result),
    .fields = HST_UNITROOT_FIELDS,
    .pack = pack,
    .unpack = unpack,
    .describe_job = describe_job,
    .workspace_bytes = sizeof(test_workspace),
    .clear_workspace = clear_workspace,
    .copies = 1,
    .worker_values = 1 << 12,
    .group_values = 1 << 12,
    .group_series = INT64_MAX,
    .measure = test_group,
};

hst_status hst_unitroot_plan_create(hst_device *device, const hst_unitroot_options *options,
                                    hst_unitroot_plan **plan, hst_error *error)
{
    hst_measure_plan *made = NULL;
    hst_status status = hst_measure_create(&kind, device, options, plan ? &made : NULL, error);
    if (plan)
        *plan = (hst_unitroot_plan *)made;
    return status;
}

hst_status hst_unitroot_plan_run(hst_unitroot_plan *plan, const hst_array *series,
                                 hst_unitroot_result *results, hst_stream *stream, hst_error *error)
{
    return hst_measure_run((hst_measure_plan *)plan, series, results, NULL, stream, error);
}

hst_status hst_unitroot_plan_queue(hst_unitroot_plan *plan, const hst_array *series,
                                   const hst_array *out, hst_stream *stream, hst_error *error)
{
    return hst_measure_queue((hst_measure_plan *)plan, series, out, stream, error);
}

void hst_unitroot_plan_free(hst_unitroot_plan *plan)
{
    hst_measure_free((hst_measure_plan *)plan);
}

hst_status hst_unitroot_run(const hst_unitroot_options *options, const hst_array *series,
                            hst_unitroot_result *results, hst_error *error)
{
    return hst_measure_once(&kind, options, series, results, NULL, error);
}
