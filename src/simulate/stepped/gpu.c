/* The stepped driver for CUDA and OpenCL. */
#include "simulate/stepped/stepped.h"

#include "base/size.h"
#include "base/text.h"
#include "simulate/own/own.h"

enum {
    LONGEST_TILE = 32,
    SHORTEST_TILE = 4,
    /* A thread's share of the tile. It leaves room for some 800 threads on a multiprocessor. */
    TILE_BYTES = 256,
    WARP = 32,
};

int hst_stepped_defines(const char *model, const hst_step_shape *shape, hst_dtype dtype,
                        bool unrolled, char *text, size_t size)
{
    int64_t planes = hst_max(shape->outputs, shape->embedded);
    int64_t step_bytes = planes * (int64_t)hst_dtype_size(dtype);
    int tile = LONGEST_TILE;
    while (tile > SHORTEST_TILE && tile * step_bytes > TILE_BYTES)
        tile /= 2;
    int threads = tile * step_bytes > TILE_BYTES ? WARP : 2 * WARP;
    hst_format(text, size,
               "-DMODEL=%s -DTHREADS=%d -DTILE=%d -DPLANES=%d -DPARAMETERS=%d -DCOMPONENTS=%d "
               "-DOUTPUTS=%d -DNORMALS=%d -DEMBEDDED=%d -DORDER=%d -DUNROLLED=%d",
               model, threads, tile, (int)planes, shape->parameters, shape->components,
               shape->outputs, shape->normals, shape->embedded, shape->order, unrolled);
    return threads;
}

hst_status hst_stepped_build_gpu(hst_stepped *self, bool is_short, hst_error *error)
{
    const hst_simulation *plan = self->plan;
    char defines[384];
    bool unrolled = is_short && hst_device_limits_of(plan->device)->is_gpu;
    self->kernel.threads =
        hst_stepped_defines(plan->own ? "own" : plan->model->info.name, &self->shape,
                            self->variant.dtype, unrolled, defines, sizeof defines);
    if (plan->own)
        return hst_own_build_gpu(plan->own, plan->device, defines, &self->kernel.kernel, error);
    return hst_gpu_kernel_build(plan->device, plan->model->gpu_source, "stepper",
                                self->variant.dtype, &self->kernel.kernel, error, "%s", defines);
}

hst_status hst_stepped_run_gpu(const hst_stepped *self, const hst_step_batch *batch,
                               hst_stream *stream, hst_error *error)
{
    /* The kernel does not read a buffer that its model lacks, so any will do. */
    hst_argument arguments[] = {
        HST_VALUE(batch->walk),
        HST_BUFFER(self->reals),
        HST_BUFFER(self->integers),
        HST_BUFFER(batch->drawn ? batch->drawn : self->reals),
        HST_BUFFER(batch->noise ? batch->noise : self->reals),
        HST_MEMORY(batch->rows),
        HST_BUFFER(batch->fault),
    };
    return hst_gpu_kernel_launch(&self->kernel,
                                 hst_divide_up(batch->walk.paths, self->kernel.threads), arguments,
                                 HST_COUNT(arguments) - !batch->fault, stream, error);
}
