/* Making a pipeline, and joining its steps into a line and into loops. */
#include "pipeline/pipeline.h"

#include "base/error.h"
#include "device/device.h"

#include <inttypes.h>
#include <stdlib.h>

/* One each for the source, the upload, the stages, the download and the sink. */
enum { DEFAULT_DEPTH = 5 };

static hst_status create_streams(hst_pipeline *pipeline, hst_error *error)
{
    HST_TRY(hst_stream_create(pipeline->device, &pipeline->upload, error));
    HST_TRY(hst_stream_create(pipeline->device, &pipeline->compute, error));
    HST_TRY(hst_stream_create(pipeline->device, &pipeline->download, error));
    pipeline->on_host = hst_device_limits_of(pipeline->device)->kind == HST_DEVICE_CPU;
    return HST_OK;
}

hst_status hst_pipeline_create(hst_device *device, const hst_pipeline_options *options,
                               hst_pipeline **pipeline, hst_error *error)
{
    if (!pipeline)
        return HST_FAIL_NULL(error, "the place for the pipeline");
    *pipeline = NULL;
    hst_pipeline_options own = {0};
    if (options)
        HST_TRY(hst_options_read(options, &own, sizeof own, "hst_pipeline_options", error));
    if (own.depth < 0 || own.depth > HST_MAX_DEPTH)
        return HST_FAIL(error, HST_INVALID, "the depth is %" PRId64 "; it must be from 0 to %d",
                        own.depth, HST_MAX_DEPTH);
    hst_pipeline *made = calloc(1, sizeof *made);
    if (!made)
        return HST_FAIL_MEMORY(error, "a pipeline");
    made->device = device;
    made->depth = own.depth ? (int)own.depth : DEFAULT_DEPTH;
    hst_status status = create_streams(made, error);
    if (status == HST_OK)
        *pipeline = made;
    else
        hst_pipeline_free(made);
    return status;
}

void hst_pipeline_free(hst_pipeline *pipeline)
{
    if (!pipeline)
        return;
    for (size_t i = 0; i < pipeline->step_count; i++)
        pipeline->steps[i]->free(pipeline->steps[i]);
    if (pipeline->source)
        pipeline->source->free(pipeline->source);
    hst_stream_free(pipeline->upload);
    hst_stream_free(pipeline->compute);
    hst_stream_free(pipeline->download);
    free(pipeline->steps);
    free(pipeline->parts);
    free(pipeline->report);
    free(pipeline);
}

hst_status hst_pipeline_check(const hst_pipeline *pipeline, bool needs_source, hst_error *error)
{
    if (!pipeline)
        return HST_FAIL_NULL(error, "the pipeline");
    if (atomic_load(&pipeline->is_running))
        return HST_FAIL(error, HST_INVALID, "the pipeline is running");
    if (needs_source && !pipeline->source)
        return HST_FAIL(error, HST_INVALID, "the pipeline has no source; add that first");
    if (!needs_source && pipeline->source)
        return HST_FAIL(error, HST_INVALID, "the pipeline already has a source");
    return HST_OK;
}

const hst_ports *hst_pipeline_ports(const hst_pipeline *pipeline, size_t steps)
{
    return steps ? &pipeline->steps[steps - 1]->gives : &pipeline->source->gives;
}

const char *hst_pipeline_producer(const hst_pipeline *pipeline, size_t steps)
{
    return steps ? pipeline->steps[steps - 1]->name : pipeline->source->name;
}

hst_status hst_pipeline_append(hst_pipeline *pipeline, hst_step *step, hst_status status,
                               hst_error *error)
{
    hst_step **steps = NULL;
    if (status == HST_OK)
        steps = realloc(pipeline->steps, (pipeline->step_count + 1) * sizeof(hst_step *));
    if (!steps) {
        step->free(step);
        return status == HST_OK ? HST_FAIL_MEMORY(error, "a stage") : status;
    }
    pipeline->steps = steps;
    steps[pipeline->step_count++] = step;
    return HST_OK;
}

static hst_status check_loop(const hst_pipeline *pipeline, size_t first, hst_error *error)
{
    for (size_t i = first; i < pipeline->step_count; i++) {
        const hst_step *step = pipeline->steps[i];
        if (step->is_in_loop || step->has_history)
            return HST_FAIL(error, HST_INVALID, "a loop cannot hold %s, which %s", step->name,
                            step->is_in_loop ? "is already in one" : "carries history");
    }
    const hst_ports *takes = hst_pipeline_ports(pipeline, first);
    const hst_ports *gives = hst_pipeline_ports(pipeline, pipeline->step_count);
    const char *head = pipeline->steps[first]->name;
    const char *tail = hst_pipeline_producer(pipeline, pipeline->step_count);
    if (gives->count != takes->count)
        return HST_FAIL(error, HST_INVALID, "%s gives %zu array%s, but %s takes %zu", tail,
                        gives->count, gives->count == 1 ? "" : "s", head, takes->count);
    for (size_t i = 0; i < takes->count; i++) {
        char given[HST_PORT_TEXT_SIZE];
        char taken[HST_PORT_TEXT_SIZE];
        if (!hst_ports_agree(&gives->at[i], &takes->at[i]))
            return HST_FAIL(error, HST_INVALID, "%s gives %s, which cannot go back to %s as %s",
                            tail, hst_port_text(&gives->at[i], given), head,
                            hst_port_text(&takes->at[i], taken));
    }
    return HST_OK;
}

hst_status hst_pipeline_feed_back(hst_pipeline *pipeline, size_t stages, int64_t rounds,
                                  int64_t every, hst_error *error)
{
    HST_TRY(hst_pipeline_check(pipeline, true, error));
    if (stages < 1 || stages > pipeline->step_count)
        return HST_FAIL(error, HST_INVALID, "a loop cannot have %zu of the pipeline's %zu stages",
                        stages, pipeline->step_count);
    if (rounds < 1)
        return HST_FAIL(error, HST_INVALID, "rounds is %" PRId64 "; it must be at least 1", rounds);
    if (every < 0)
        return HST_FAIL(error, HST_INVALID, "every is %" PRId64 "; it must not be negative", every);
    size_t first = pipeline->step_count - stages;
    HST_TRY(check_loop(pipeline, first, error));
    for (size_t i = first; i < pipeline->step_count; i++)
        pipeline->steps[i]->is_in_loop = true;
    hst_step *head = pipeline->steps[first];
    head->loop_steps = stages;
    head->rounds = rounds;
    head->every = every ? every : rounds;
    return HST_OK;
}
