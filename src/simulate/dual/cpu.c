/* The CPU's dual driver: a vector of paths at a time on each thread. */
#include "simulate/dual/cpu.h"

#include "base/error.h"
#include "numeric/cpu/job.h"
#include "simulate/own/own.h"

#include <string.h>

static const hst_dual_model *row_of(const hst_model *model)
{
    const hst_dual_model *row = hst_dual_models;
    while (row->name && strcmp(row->name, model->info.name) != 0)
        row++;
    return row;
}

bool hst_dual_has_cpu_steps(const hst_model *model)
{
    return row_of(model)->name != NULL;
}

static void take_item(const void *tables, const void *arguments, int64_t item, void *scratch)
{
    (void)tables;
    static hst_dual_paths_function *const variants[] = {HST_DUAL_VARIANTS(hst_dual_paths)};
    const hst_dual_work *work = arguments;
    hst_variant variant = work->plain.variant;
    variants[hst_variant_index(variant)](work, item * hst_variant_lanes(variant), scratch);
}

static hst_status find_steps(const hst_simulation *plan, hst_dual_work *work, hst_error *error)
{
    hst_variant variant = work->plain.variant;
    if (plan->own)
        return hst_own_build_dual_cpu(plan->own, plan->device, variant, &work->own_steps, error);
    work->plain.steps = row_of(plan->model)->steps[hst_variant_index(variant)];
    return HST_OK;
}

hst_status hst_dual_run_cpu(const hst_dual *dual, const hst_step_batch *batch,
                            const hst_dual_sink *sink, hst_stream *stream, hst_error *error)
{
    const hst_stepped *driver = dual->drivers[0];
    hst_own *own = dual->plan->own;
    hst_dual_work work = {.plain = hst_step_work_of(driver, batch),
                          .pass = *dual->pass,
                          .column_stride = sink->column_stride,
                          .sums = hst_buffer_data(sink->sums)};
    hst_variant *variant = &work.plain.variant;
    variant->level = (hst_level)hst_min(variant->level, HST_LEVEL_AVX2);
    work.plain.reals = hst_buffer_data(dual->pass->reals);
    HST_TRY(find_steps(dual->plan, &work, error));
    HST_TRY(hst_cpu_job_use(dual->pass->reals, stream, error));
    HST_TRY(hst_cpu_job_use(driver->integers, stream, error));
    int64_t width = hst_variant_lanes(*variant);
    int64_t numbers = work.pass.count * hst_dual_direction_size(&driver->shape) +
                      hst_dual_tile_size(&driver->shape);
    const hst_cpu_job job = {
        .shared = own ? &own->shared : NULL,
        .stack_bytes = own ? 2 * own->stack_bytes : 0,
        .run = take_item,
        .arguments = &work,
        .argument_bytes = sizeof work,
        .items = hst_divide_up(batch->launch.paths, width),
        .item_values = 2 * width * work.pass.count * (batch->launch.last + 8),
        .scratch_bytes = 2 * width * numbers * (int64_t)hst_dtype_size(variant->dtype),
    };
    return hst_cpu_job_queue(dual->plan->device, &job, stream, error);
}
