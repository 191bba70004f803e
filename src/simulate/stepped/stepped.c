/* What the devices share: the plan's tables, and making a batch's parameters and embedded noise. */
#include "simulate/stepped/stepped.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/cpu/pool.h"
#include "numeric/rows.h"
#include "simulate/noise/fgn/fgn.h"
#include "simulate/own/own.h"
#include "simulate/plan.h"
#include "simulate/stepped/overlap.h"

#include <stdlib.h>

enum {
    /* A GPU needs many paths at once to be busy. A core wants its noise to stay in cache. */
    GPU_NOISE_BYTES = 1 << 30,
    CORE_NOISE_BYTES = 1 << 20,
    CORE_PATHS = 32,
    PATHS_PER_BATCH = 1 << 22,
    /* Plain f32 sums over so many steps lose at most 1.2e-4 of their value. */
    MAX_UNCOMPENSATED_STEPS = 2048,
};

static const double SHORTEST_STEP = 1e-15;
static const double LONGEST_HORIZON = 1e12;

static bool on_cpu(const hst_stepped *self)
{
    return hst_device_limits_of(self->plan->device)->kind == HST_DEVICE_CPU;
}

int64_t hst_stepped_noise_bytes(const hst_stepped *self)
{
    return self->shape.embedded * self->launch.noise_stride *
           (int64_t)hst_dtype_size(self->variant.dtype);
}

int64_t hst_stepped_paths_at_once(const hst_stepped *self)
{
    int64_t path_bytes = hst_stepped_noise_bytes(self);
    if (path_bytes == 0)
        return PATHS_PER_BATCH;
    /* Half the largest buffer leaves room for the extra row of a batch that starts mid-pair. */
    int64_t most = hst_device_limits_of(self->plan->device)->max_buffer_bytes / 2;
    int64_t paths = hst_min(GPU_NOISE_BYTES, most) / path_bytes;
    if (on_cpu(self))
        paths = hst_min(paths, hst_pool_threads() *
                                   hst_round_up(1 + CORE_NOISE_BYTES / path_bytes, CORE_PATHS));
    return hst_max(1, hst_min(paths, PATHS_PER_BATCH));
}

/* The rows of noise that a batch's first `paths` use. An antithetic pair shares one, and a
 * position on the device may start in the middle of a pair. */
static int64_t noise_rows_for(const hst_step_batch *batch, int64_t paths)
{
    const hst_step_launch *launch = &batch->launch;
    uint64_t first_path = batch->values->position ? 1 : launch->first_path;
    int64_t skipped = (int64_t)(first_path & (uint64_t)launch->antithetic);
    return paths > 0 ? ((skipped + paths - 1) >> launch->antithetic) + 1 : 0;
}

hst_status hst_stepped_fill_noise(const hst_stepped *self, const hst_step_batch *batch,
                                  int64_t from, int64_t to, hst_stream *stream, hst_error *error)
{
    const hst_step_launch *launch = &batch->launch;
    int64_t done = noise_rows_for(batch, from);
    int64_t count = noise_rows_for(batch, to) - done;
    for (int i = 0; i < self->shape.embedded && count > 0; i++) {
        int64_t first = (batch->noise_copy * self->shape.embedded + i) * launch->noise_rows + done;
        hst_array all = hst_buffer_matrix(batch->noise, self->variant.dtype, first + count,
                                          launch->noise_stride);
        hst_paths paths = {.seed = launch->seed,
                           .first_path =
                               launch->first_path + ((uint64_t)done << launch->antithetic),
                           .rows = hst_rows_slice(&all, first, count),
                           .values = batch->values,
                           .pair_shift = launch->antithetic};
        HST_TRY(self->embedded[i]->run(self->embedded[i], &paths, stream, error));
    }
    return HST_OK;
}

static hst_status take_steps(const hst_stepped *self, const hst_step_batch *batch,
                             hst_stream *stream, hst_error *error)
{
    if (hst_overlap_suits(self, batch) && !hst_stream_is_captured(stream))
        return hst_overlap_run(self, batch, stream, error);
    HST_TRY(hst_stepped_fill_noise(self, batch, 0, batch->launch.paths, stream, error));
    return on_cpu(self) ? hst_stepped_run_cpu(self, batch, stream, error)
                        : hst_stepped_run_gpu(self, batch, 0, batch->launch.paths, stream, error);
}

_Static_assert(LAUNCH_PARAMETERS == HST_MAX_PARAMETERS, "a launch holds every parameter");

static void set_parameters(const hst_values *values, hst_step_launch *launch)
{
    const hst_setup *setup = values->setup;
    launch->table_size = values->needs.table_size / (setup->inner_count + 1);
    for (size_t i = 0; i < setup->model->parameter_count; i++) {
        launch->labels[i] = hst_setup_label_of(setup, (int64_t)i);
        launch->values[i] = hst_real_bits(setup->lows[i], setup->grid.dtype);
    }
}

hst_status hst_stepped_open_batch(const hst_stepped *self, const hst_paths *paths, int noise_copies,
                                  hst_step_batch *batch, hst_stream *stream, hst_error *error)
{
    const hst_setup *setup = paths->values->setup;
    *batch =
        (hst_step_batch){.launch = self->launch, .values = paths->values, .rows = &paths->rows};
    hst_step_launch *launch = &batch->launch;
    set_parameters(paths->values, launch);
    launch->seed = paths->seed;
    launch->first_path = paths->first_path;
    launch->paths = paths->rows.shape[0];
    launch->out_offset = hst_element_offset(&paths->rows);
    launch->path_stride = paths->rows.strides[0];
    launch->component_stride = paths->component_stride;
    launch->noise_rows = noise_rows_for(batch, launch->paths);
    hst_draws draws = {launch->seed, launch->first_path, (uint64_t)setup->paths_per_draw,
                       launch->paths, .spacing = 1};
    if (setup->label_count > 0 && !paths->values->is_noise_alone)
        HST_TRY(hst_drawn_make(batch->values, 0, setup->label_count, draws, stream, &batch->drawn,
                               error));
    if (self->shape.embedded > 0)
        HST_TRY(hst_buffer_create(self->plan->device,
                                  noise_copies * launch->noise_rows * hst_stepped_noise_bytes(self),
                                  stream, &batch->noise, error));
    const hst_own *own = self->plan->own;
    return own && own->is_checked
               ? hst_own_clear_fault(self->plan->device, stream, &batch->fault, error)
               : HST_OK;
}

hst_status hst_stepped_close_batch(const hst_stepped *self, hst_step_batch *batch,
                                   hst_status status, hst_stream *stream, hst_error *error)
{
    if (status == HST_OK && batch->fault)
        status = hst_own_await_fault(self->plan->own, batch->fault, stream, error);
    hst_buffer_free(batch->drawn);
    hst_buffer_free(batch->noise);
    hst_buffer_free(batch->fault);
    return status;
}

static hst_status run(hst_driver *driver, const hst_paths *paths, hst_stream *stream,
                      hst_error *error)
{
    const hst_stepped *self = (const hst_stepped *)driver;
    int64_t at_once = hst_stepped_paths_at_once(self);
    for (int64_t done = 0; done < paths->rows.shape[0]; done += at_once) {
        hst_paths part = *paths;
        part.first_path += (uint64_t)done;
        part.rows = hst_rows_slice(&paths->rows, done, at_once);
        hst_step_batch batch;
        hst_status status = hst_stepped_open_batch(self, &part, 1, &batch, stream, error);
        if (status == HST_OK)
            status = take_steps(self, &batch, stream, error);
        HST_TRY(hst_stepped_close_batch(self, &batch, status, stream, error));
    }
    return HST_OK;
}

static void destroy(hst_driver *driver)
{
    hst_stepped *self = (hst_stepped *)driver;
    for (int i = 0; i < self->shape.embedded; i++)
        if (self->embedded[i])
            self->embedded[i]->free(self->embedded[i]);
    for (int i = 0; i < HST_STEP_SIDES; i++)
        hst_stream_free(self->sides[i]);
    hst_buffer_free(self->integers);
    free(self);
}

static hst_status upload_integers(hst_stepped *self, hst_error *error)
{
    const hst_selection *kept = &self->plan->selection;
    int64_t count = self->shape.outputs + self->launch.mark_count;
    int32_t *integers = hst_allocate(count, sizeof *integers);
    if (!integers)
        return HST_FAIL_MEMORY(error, "a model's table");
    int32_t *next = integers;
    for (int i = 0; i < self->shape.outputs; i++)
        *next++ = kept->places[i];
    for (int i = 0; i < self->launch.mark_count; i++)
        *next++ = kept->marks[i];
    hst_status status = hst_gpu_upload(self->plan->device, integers,
                                       count * (int64_t)sizeof *integers, &self->integers, error);
    free(integers);
    return status;
}

static hst_status build(hst_stepped *self, const hst_values *values, hst_error *error)
{
    const hst_model_needs *needs = &values->needs;
    for (int i = 0; i < self->shape.embedded; i++)
        HST_TRY(hst_fgn_plan(self->plan->device, values, i, false, self->variant.dtype,
                             &self->embedded[i], error));
    HST_TRY(upload_integers(self, error));
    if (values->is_dual)
        return HST_OK;
    HST_TRY(hst_overlap_create(self, needs->is_short, error));
    if (on_cpu(self) && self->plan->own)
        return hst_own_build_cpu(self->plan->own, self->plan->device, self->variant, error);
    return on_cpu(self) ? HST_OK : hst_stepped_build_gpu(self, error);
}

static hst_step_shape shape_of(const hst_simulation *plan, const hst_values *values)
{
    const hst_model_needs *needs = &values->needs;
    const hst_grid *grid = &plan->setup.grid;
    const hst_device_limits *limits = hst_device_limits_of(plan->device);
    hst_step_shape shape = {.parameters = (int)plan->setup.model->parameter_count,
                            .inner = plan->setup.inner_count,
                            .components = (int)needs->component_count,
                            .outputs = plan->selection.output_count,
                            .normals = needs->normals,
                            .embedded = needs->embedded.count,
                            .order = needs->order,
                            .is_short = needs->is_short && limits->is_gpu,
                            .has_draws = needs->has_draws,
                            .affine = needs->affine,
                            .positioned = values->position != NULL};
    bool is_cpu = limits->kind == HST_DEVICE_CPU;
    if (!values->is_dual && (!is_cpu || plan->model->scans_on_cpu))
        shape.scan = hst_scan_choose(&shape, needs->burn_in + grid->steps, grid->dtype, is_cpu);
    shape.compensated = grid->dtype == HST_F32 && grid->steps > MAX_UNCOMPENSATED_STEPS &&
                        (is_cpu || !shape.scan.run);
    return shape;
}

hst_status hst_stepped_plan(const hst_simulation *plan, const hst_values *values,
                            hst_driver **driver, hst_error *error)
{
    const hst_model_needs *needs = &values->needs;
    const hst_setup *setup = &plan->setup;
    const hst_selection *kept = &plan->selection;
    if (setup->dt < SHORTEST_STEP || setup->grid.horizon > LONGEST_HORIZON)
        return HST_FAIL(error, HST_INVALID,
                        "horizon is %g; it must be at most %g, and a step at least %g",
                        setup->grid.horizon, LONGEST_HORIZON, SHORTEST_STEP);
    hst_stepped *self = malloc(sizeof *self);
    if (!self)
        return HST_FAIL_MEMORY(error, "a simulation");
    int lead = needs->embedded.summed || needs->embedded.at_start;
    *self = (hst_stepped){
        .driver = {run, destroy},
        .plan = plan,
        .shape = shape_of(plan, values),
        .launch = {.noise_stride = needs->burn_in + setup->grid.steps + lead,
                   .steps = (int)setup->grid.steps,
                   .last = (int)(needs->burn_in + kept->steps),
                   .burn_in = (int)needs->burn_in,
                   .every = (int)kept->every,
                   .mark_count = kept->marks ? (int)kept->length : 0,
                   .is_noise = kept->is_noise,
                   .antithetic = plan->antithetic,
                   .noise_lead = lead,
                   .noise_is_summed = needs->embedded.summed,
                   .lists_events = setup->events > 0},
        .variant = {hst_cpu_level(), setup->grid.dtype},
    };
    hst_status status = build(self, values, error);
    if (status == HST_OK)
        *driver = &self->driver;
    else
        destroy(&self->driver);
    return status;
}
