/* The CPU's stepped driver: a few vectors of paths at a time on each thread. */
#include "simulate/stepped/cpu.h"

#include "base/error.h"
#include "base/size.h"
#include "numeric/cpu/job.h"
#include "simulate/own/own.h"
#include "simulate/plan.h"

static int64_t lanes_per_item(hst_variant variant)
{
    return (int64_t)HST_STEP_GROUPS * hst_variant_lanes(variant);
}

static int64_t paths_per_item(const hst_step_work *work)
{
    return work->shape.scan.run ? 1 : lanes_per_item(work->variant);
}

static void step_item(const void *tables, const void *arguments, int64_t item, void *scratch)
{
    (void)tables;
    const hst_step_work *work = arguments;
    HST_PICK_VARIANT(hst_step_paths_function, hst_step_paths, work->variant)
    (work, item * paths_per_item(work), scratch);
}

hst_step_work hst_step_work_of(const hst_stepped *self, const hst_step_batch *batch)
{
    const int *integers = hst_buffer_data(self->integers);
    return (hst_step_work){
        .launch = batch->launch,
        .shape = self->shape,
        .variant = self->variant,
        .steps = self->plan->model->cpu_steps[hst_variant_index(self->variant)],
        .reals = hst_buffer_data(batch->values->reals),
        .indices = STEP_INDICES(integers, self->shape.outputs),
        .drawn = hst_buffer_data(batch->drawn),
        .noise = hst_buffer_data(batch->noise),
        .out = (char *)batch->rows->data + batch->rows->offset,
        .own = self->plan->own,
        .fault = hst_buffer_data(batch->fault),
    };
}

hst_status hst_stepped_run_cpu(const hst_stepped *self, const hst_step_batch *batch,
                               hst_stream *stream, hst_error *error)
{
    const hst_step_work arguments = hst_step_work_of(self, batch);
    HST_TRY(hst_cpu_job_use(batch->values->reals, stream, error));
    HST_TRY(hst_cpu_job_use(self->integers, stream, error));
    int64_t width = paths_per_item(&arguments);
    const hst_cpu_job job = {
        .shared = self->plan->own ? &self->plan->own->shared : NULL,
        .stack_bytes = self->plan->own ? self->plan->own->stack_bytes : 0,
        .run = step_item,
        .arguments = &arguments,
        .argument_bytes = sizeof arguments,
        .items = hst_divide_up(batch->launch.paths, width),
        .item_values = width * (batch->launch.last + 8),
        .scratch_bytes = lanes_per_item(self->variant) * hst_step_group_vectors(&self->shape) *
                         (int64_t)hst_dtype_size(self->variant.dtype),
    };
    return hst_cpu_job_queue(self->plan->device, &job, stream, error);
}
