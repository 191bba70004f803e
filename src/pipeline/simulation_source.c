/* A source that simulates batches of paths on the device, and may cut each batch in time. */
#include "base/error.h"
#include "base/size.h"
#include "base/text.h"
#include "pipeline/pipeline.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct simulation_source {
    hst_source base;
    hst_simulation *plan;
    hst_path_options paths;
    int64_t length;
    hst_batch batch; /* the one that is being cut */
} simulation_source;

static hst_status simulate(simulation_source *source, const hst_pipeline *pipeline, int64_t done,
                           hst_error *error)
{
    const hst_path_options *paths = &source->paths;
    hst_port port = source->base.gives.at[0];
    port.shape[0] = hst_min(paths->batch, paths->paths - done);
    port.shape[port.rank - 1] = source->length;
    hst_batch_release(&source->batch);
    HST_TRY(hst_batch_add(&source->batch, &port, pipeline->device, pipeline->upload, error));
    return hst_simulation_run(source->plan, paths->seed, paths->first_path + (uint64_t)done,
                              &source->batch.arrays[0], pipeline->upload, error);
}

static hst_status cut(const simulation_source *source, const hst_pipeline *pipeline, int64_t time,
                      hst_batch *piece, hst_error *error)
{
    hst_array part = source->batch.arrays[0];
    part.offset = time * (int64_t)hst_dtype_size(part.dtype);
    part.shape[part.rank - 1] = hst_min(source->paths.piece, source->length - time);
    hst_port port = hst_port_of(&part);
    HST_TRY(hst_batch_add(piece, &port, pipeline->device, pipeline->upload, error));
    return hst_array_copy(&piece->arrays[0], &part, pipeline->upload, error);
}

static hst_status produce(hst_source *base, hst_pipeline *pipeline, hst_slot *slot, bool *ended,
                          hst_error *error)
{
    simulation_source *source = (simulation_source *)base;
    const hst_path_options *paths = &source->paths;
    int64_t pieces = hst_divide_up(source->length, paths->piece);
    int64_t batch = slot->at.item / pieces;
    int64_t time = slot->at.item % pieces * paths->piece;
    *ended = batch >= hst_divide_up(paths->paths, paths->batch);
    if (*ended) {
        hst_batch_release(&source->batch);
        return HST_OK;
    }
    HST_TRY(hst_event_record(slot->start, pipeline->upload, error));
    if (time == 0)
        HST_TRY(simulate(source, pipeline, batch * paths->batch, error));
    if (pieces == 1)
        slot->batch = hst_batch_take(&source->batch);
    else
        HST_TRY(cut(source, pipeline, time, &slot->batch, error));
    slot->batch.restarts = time == 0;
    slot->is_timed = true;
    return hst_event_record(slot->end, pipeline->upload, error);
}

static void free_source(hst_source *base)
{
    simulation_source *source = (simulation_source *)base;
    hst_batch_release(&source->batch);
    hst_simulation_free(source->plan);
    free(source);
}

static hst_status read_paths(const hst_path_options *given, hst_path_options *own, hst_error *error)
{
    HST_TRY(hst_options_read(given, own, sizeof *own, "hst_path_options", error));
    if (own->paths < 0 || own->batch < 0 || own->piece < 0)
        return HST_FAIL(error, HST_INVALID,
                        "paths, batch and piece are %" PRId64 ", %" PRId64 " and %" PRId64
                        "; none may be negative",
                        own->paths, own->batch, own->piece);
    if (own->paths > 0 && (uint64_t)own->paths - 1 > UINT64_MAX - own->first_path)
        return HST_FAIL(error, HST_INVALID, "%" PRId64 " paths from %" PRIu64 " pass 2^64 - 1",
                        own->paths, own->first_path);
    own->batch = hst_max(own->batch, 1);
    if (own->paths == 0)
        own->paths = INT64_MAX / own->batch * own->batch;
    own->batch = hst_min(own->batch, own->paths);
    return HST_OK;
}

hst_status hst_pipeline_add_simulation(hst_pipeline *pipeline,
                                       const hst_simulation_options *simulation,
                                       const hst_path_options *paths, hst_error *error)
{
    hst_simulation_options model;
    hst_path_options own;
    HST_TRY(hst_pipeline_check(pipeline, false, error));
    HST_TRY(read_paths(paths, &own, error));
    HST_TRY(hst_options_read(simulation, &model, sizeof model, "hst_simulation_options", error));
    hst_simulation *plan = NULL;
    HST_TRY(hst_simulation_create(pipeline->device, simulation, &plan, error));
    simulation_source *source = malloc(sizeof *source);
    if (!source) {
        hst_simulation_free(plan);
        return HST_FAIL_MEMORY(error, "a source");
    }
    hst_simulation_info info = {.size = sizeof info};
    hst_simulation_describe(plan, &info, NULL);
    int64_t length = info.length;
    own.piece = own.piece ? hst_min(own.piece, length) : length;
    *source = (simulation_source){.base = {.produce = produce, .free = free_source},
                                  .plan = plan,
                                  .paths = own,
                                  .length = length};
    hst_format(source->base.name, sizeof source->base.name, "simulation '%s'", info.model->name);
    source->base.gives.count = 1;
    hst_port *port = &source->base.gives.at[0];
    *port = (hst_port){model.dtype,
                       info.component_count > 1 ? 3 : 2,
                       {own.paths % own.batch ? 0 : own.batch, (int64_t)info.component_count}};
    port->shape[port->rank - 1] = length % own.piece ? 0 : own.piece;
    pipeline->source = &source->base;
    return HST_OK;
}
