#include "simulate/stepped/overlap.h"

#include "base/error.h"
#include "base/size.h"
#include "device/timeline.h"
#include "simulate/plan.h"

enum {
    /* A slice's paths per multiprocessor: few enough to leave most of it free for making noise. */
    SHARE_PATHS = 240,
    /* The least noise in a slice, which makes the cost of a launch negligible. */
    SHARE_BYTES = 768 << 10,
    /* The scanner fills the card by itself, so it gains by reading a slice from the cache. */
    CACHED_BYTES = 186 << 10,
};

hst_status hst_overlap_create(hst_stepped *self, bool is_short, hst_error *error)
{
    hst_device *device = self->plan->device;
    if (!is_short || self->shape.positioned || self->shape.embedded == 0 ||
        hst_device_limits_of(device)->kind != HST_DEVICE_CUDA)
        return HST_OK;
    for (int i = 0; i < HST_STEP_SIDES; i++)
        HST_TRY(hst_stream_create_urgent(device, &self->sides[i], error));
    return HST_OK;
}

static int64_t slice_paths(const hst_stepped *self)
{
    int64_t bytes = hst_stepped_noise_bytes(self);
    int64_t share = self->shape.scan.run ? hst_max(1, CACHED_BYTES / bytes)
                                         : hst_max(SHARE_PATHS, SHARE_BYTES / bytes);
    return hst_round_up(share * hst_device_limits_of(self->plan->device)->multiprocessors,
                        HST_STEP_SLICE_PATHS);
}

bool hst_overlap_suits(const hst_stepped *self, const hst_step_batch *batch)
{
    return self->sides[0] && batch->launch.paths >= 2 * slice_paths(self);
}

static hst_status run_slices(const hst_stepped *self, const hst_step_batch *batch,
                             hst_stream *stream, hst_error *error)
{
    int64_t length = slice_paths(self);
    for (int64_t from = 0; from < batch->launch.paths; from += length) {
        int64_t to = hst_min(from + length, batch->launch.paths);
        hst_stream *side = self->sides[from / length % HST_STEP_SIDES];
        HST_TRY(hst_stepped_fill_noise(self, batch, from, to, stream, error));
        HST_TRY(hst_timeline_follow(side, stream, hst_timeline_issue(stream), error));
        HST_TRY(hst_stepped_run_gpu(self, batch, from, to, side, error));
    }
    return HST_OK;
}

hst_status hst_overlap_run(const hst_stepped *self, const hst_step_batch *batch, hst_stream *stream,
                           hst_error *error)
{
    hst_status status = run_slices(self, batch, stream, error);
    for (int i = 0; i < HST_STEP_SIDES; i++)
        status = hst_timeline_join(stream, self->sides[i], status, error);
    return status;
}
