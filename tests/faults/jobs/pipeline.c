/* Jobs for pipelines, with each kind of source and step. */
#include "base/error.h"
#include "job.h"

enum { ITEMS = 3, LENGTH = 32 };

static const hst_diff_options differencing = {
    .size = sizeof differencing, .d = 0.4, .window = 20, .method = HST_DIFF_DIRECT};

static hst_status make_item(void *context, int64_t index, hst_item *item, hst_error *error)
{
    (void)context;
    void *values = NULL;
    if (index == ITEMS) {
        hst_item_end(item);
        return HST_OK;
    }
    HST_TRY(hst_item_array(item, 0, NULL, &values, error));
    job_walk(values, LENGTH);
    return HST_OK;
}

static hst_status hash_result(void *context, int64_t index, const hst_array *arrays, size_t count,
                              hst_error *error)
{
    (void)error;
    hst_hash_add(context, &index, sizeof index);
    for (size_t i = 0; i < count; i++)
        hst_hash_add(context, arrays[i].data,
                     (size_t)(arrays[i].shape[0] * arrays[i].strides[0]) * sizeof(double));
    return HST_OK;
}

static hst_status run_afresh(hst_pipeline *pipeline, hst_hash *results, hst_error *error)
{
    *results = hst_hash_start();
    return hst_pipeline_run(pipeline, hash_result, results, error);
}

static hst_status run_to_end(job_run *run, hst_pipeline *pipeline)
{
    hst_hash results;
    STEP(run_afresh(pipeline, &results, &run->error));
    hst_digest digest = hst_hash_finish(&results);
    job_keep(run, &digest, sizeof digest);
    job_keep(run, &(bool){*hst_pipeline_report(pipeline) != '\0'}, sizeof(bool));
    return HST_OK;
}

hst_status pipe_from_host(job_run *run)
{
    hst_error *error = &run->error;
    const hst_stage *stage = NULL;
    HST_SCOPED(program) program = NULL;
    HST_SCOPED(pipeline) pipeline = NULL;
    HST_TRY(job_build_stages(run, run->device, &program));
    STEP(hst_program_stage(program, "smooth", &stage, error));
    STEP(hst_pipeline_create(run->device, NULL, &pipeline, error));
    STEP(hst_pipeline_add_source(pipeline, make_item, NULL, &(hst_port){HST_F64, 1, {LENGTH}}, 1,
                                 error));
    STEP(hst_pipeline_add_stage(pipeline, stage, &(hst_parameter){"by", .text = "0.5"}, 1, error));
    STEP(hst_pipeline_feed_back(pipeline, 1, 2, 1, error));
    return run_to_end(run, pipeline);
}

hst_status pipe_from_simulation(job_run *run)
{
    hst_error *error = &run->error;
    const hst_simulation_options model = {.size = sizeof model, .model = "fgn", .steps = 64};
    const hst_path_options paths = {.size = sizeof paths, .paths = 3, .batch = 2, .piece = LENGTH};
    hst_diff_options through_host = differencing;
    through_host.missing = HST_MISSING_SKIP;
    HST_SCOPED(pipeline) pipeline = NULL;
    STEP(hst_pipeline_create(run->device, NULL, &pipeline, error));
    STEP(hst_pipeline_add_simulation(pipeline, &model, &paths, error));
    STEP(hst_pipeline_add_diff(pipeline, &differencing, HST_SPAN_PIECE, error));
    STEP(hst_pipeline_add_diff(pipeline, &through_host, HST_SPAN_PIECE, error));
    return run_to_end(run, pipeline);
}
