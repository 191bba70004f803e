/* Jobs for the estimators, the unit-root tests and the search for an order. */
#include "job.h"

enum { SERIES = 2, LENGTH = 100, VALUES = SERIES * LENGTH };

hst_status estimate_memory(job_run *run)
{
    double levels[VALUES];
    job_walk(levels, VALUES);
    hst_array series = hst_array_matrix(levels, NULL, HST_F64, SERIES, LENGTH);
    hst_estimate_options options = {.size = sizeof options, .increments = true};
    for (; hst_estimator_name(options.method); options.method++) {
        hst_estimate_result results[SERIES];
        hst_estimate_curve curves[SERIES];
        options.ar_order = options.method == HST_ESTIMATOR_ARFIMA;
        STEP(hst_estimate_run(&options, &series, results, curves, &run->error));
        for (int i = 0; i < SERIES; i++) {
            job_keep(run, &results[i].d, sizeof results[i].d);
            job_keep(run, &results[i].se, sizeof results[i].se);
            job_keep(run, &results[i].path_warning, sizeof results[i].path_warning);
            job_keep(run, curves[i].fitted, (size_t)curves[i].points * sizeof(double));
        }
    }
    return HST_OK;
}

/* The series are on the device. */
hst_status test_unit_roots(job_run *run)
{
    double levels[VALUES];
    job_walk(levels, VALUES);
    HST_SCOPED(buffer) buffer = NULL;
    STEP(hst_buffer_create(run->device, sizeof levels, NULL, &buffer, &run->error));
    STEP(hst_buffer_write(buffer, 0, levels, sizeof levels, NULL, &run->error));
    hst_array series = hst_buffer_matrix(buffer, HST_F64, SERIES, LENGTH);
    hst_unitroot_options options = {.size = sizeof options};
    for (; options.test <= HST_UNITROOT_KPSS; options.test++) {
        hst_unitroot_result results[SERIES];
        STEP(hst_unitroot_run(&options, &series, results, &run->error));
        for (int i = 0; i < SERIES; i++)
            job_keep(run, &results[i].statistic, sizeof results[i].statistic);
    }
    return HST_OK;
}

/* One method has kernels, and the other goes through the host. */
hst_status queue_estimates(job_run *run)
{
    double levels[VALUES];
    double fields[SERIES * HST_ESTIMATE_FIELDS];
    job_walk(levels, VALUES);
    HST_SCOPED(buffer) in = NULL;
    HST_SCOPED(buffer) out = NULL;
    STEP(hst_buffer_create(run->device, sizeof levels, NULL, &in, &run->error));
    STEP(hst_buffer_create(run->device, sizeof fields, NULL, &out, &run->error));
    STEP(hst_buffer_write(in, 0, levels, sizeof levels, NULL, &run->error));
    hst_array series = hst_buffer_matrix(in, HST_F64, SERIES, LENGTH);
    hst_array results = hst_buffer_matrix(out, HST_F64, SERIES, HST_ESTIMATE_FIELDS);
    for (int i = 0; i < 2; i++) {
        hst_estimate_options options = {sizeof options,
                                        .method = i ? HST_ESTIMATOR_LW : HST_ESTIMATOR_GPH};
        HST_SCOPED(estimate_plan) plan = NULL;
        STEP(hst_estimate_plan_create(run->device, &options, &plan, &run->error));
        STEP(hst_estimate_plan_queue(plan, &series, &results, NULL, &run->error));
        STEP(hst_buffer_read(out, 0, fields, sizeof fields, NULL, &run->error));
        job_keep(run, fields, sizeof fields);
    }
    return HST_OK;
}

hst_status find_least_order(job_run *run)
{
    double levels[VALUES];
    job_walk(levels, VALUES);
    hst_array series = hst_array_matrix(levels, NULL, HST_F64, 1, LENGTH);
    hst_order_options options = {.size = sizeof options};
    for (; options.criterion <= HST_CRITERION_ADF_MEMORY; options.criterion++) {
        hst_order_result result;
        STEP(hst_order_find(&options, &series, &result, NULL, &run->error));
        job_keep(run, &result.d, sizeof result.d);
        job_keep(run, &result.memory, sizeof result.memory);
        job_keep(run, &result.kpss.statistic, sizeof result.kpss.statistic);
    }
    return HST_OK;
}
