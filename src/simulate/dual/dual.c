#include "simulate/dual/dual.h"

#include "base/error.h"

enum {
    PATHS_PER_BATCH = 1 << 18,
    /* The most noise in a batch on a GPU. */
    NOISE_BYTES = 1 << 28,
};

static hst_device_kind kind_of(const hst_simulation *plan)
{
    return hst_device_limits_of(plan->device)->kind;
}

hst_status hst_dual_check(const hst_simulation *plan, hst_error *error)
{
    if (kind_of(plan) == HST_DEVICE_OPENCL)
        return HST_FAIL(error, HST_UNSUPPORTED,
                        "OpenCL gives no gradients of a simulation; use the CPU or CUDA");
    const char *refused = plan->mix                  ? "a mix"
                          : plan->finish.standardize ? "standardized paths"
                          : plan->inner              ? "ranges inside lists and curves"
                                                     : NULL;
    if (refused)
        return HST_FAIL(error, HST_INVALID, "there are no gradients of %s", refused);
    return HST_OK;
}

hst_status hst_dual_open(hst_simulation *plan, hst_values *values, const hst_dual_pass *pass,
                         hst_dual *dual, hst_error *error)
{
    *dual = (hst_dual){.plan = plan, .values = values, .pass = pass};
    values->is_noise_alone = !pass->has_noise_values && values->setup->label_count == 1 &&
                             hst_values_exponent_label(values) == 0;
    for (int i = 0, copy = pass->has_noise_values; i < pass->count; i++)
        if (pass->noise_tangents[i])
            dual->noise_tangents[copy++] = pass->noise_tangents[i];
    for (int copy = 0; copy < pass->noise_copies; copy++) {
        hst_driver *driver = NULL;
        values->noise_tangent = dual->noise_tangents[copy];
        HST_TRY(hst_simulation_driver(plan, values, &driver, &dual->is_kept[copy], error));
        dual->drivers[copy] = (hst_stepped *)driver;
    }
    return HST_OK;
}

void hst_dual_close(hst_dual *dual)
{
    for (size_t copy = 0; copy < HST_COUNT(dual->drivers); copy++)
        if (dual->drivers[copy] && !dual->is_kept[copy])
            dual->drivers[copy]->driver.free(&dual->drivers[copy]->driver);
}

int64_t hst_dual_paths_at_once(const hst_dual *dual)
{
    int64_t bytes = hst_stepped_noise_bytes(dual->drivers[0]) * dual->pass->noise_copies;
    int64_t paths = hst_min(PATHS_PER_BATCH, hst_stepped_paths_at_once(dual->drivers[0]));
    return hst_max(1, hst_min(paths, NOISE_BYTES / hst_max(1, bytes)));
}

static hst_status run_batch(const hst_dual *dual, hst_step_batch *batch, const hst_dual_sink *sink,
                            hst_stream *stream, hst_error *error)
{
    for (int copy = 0; copy < dual->pass->noise_copies; copy++) {
        dual->values->noise_tangent = dual->noise_tangents[copy];
        batch->noise_copy = copy;
        HST_TRY(hst_stepped_fill_noise(dual->drivers[copy], batch, 0, batch->launch.paths, stream,
                                       error));
    }
    return (kind_of(dual->plan) == HST_DEVICE_CPU ? hst_dual_run_cpu : hst_dual_run_gpu)(
        dual, batch, sink, stream, error);
}

hst_status hst_dual_run(const hst_dual *dual, const hst_paths *paths, const hst_dual_sink *sink,
                        hst_stream *stream, hst_error *error)
{
    hst_step_batch batch;
    hst_status status = hst_stepped_open_batch(dual->drivers[0], paths, dual->pass->noise_copies,
                                               &batch, stream, error);
    if (status == HST_OK)
        status = run_batch(dual, &batch, sink, stream, error);
    return hst_stepped_close_batch(dual->drivers[0], &batch, status, stream, error);
}
