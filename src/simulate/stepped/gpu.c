/* The stepped driver for CUDA and OpenCL. */
#include "simulate/stepped/stepped.h"

#include "base/size.h"
#include "base/text.h"
#include "simulate/own/own.h"
#include "simulate/plan.h"
#include "simulate/sinks/element.h"

enum {
    LONGEST_TILE = 32,
    SHORTEST_TILE = 4,
    /* A thread's share of the tiles. Steps in f64 are slower, and gain more from many threads. */
    NARROW_TILE_BYTES = 512,
    WIDE_TILE_BYTES = 256,
    /* The shortest contiguous write that is efficient. A tile keeps it even past that share. */
    RUN_BYTES = 64,
    WARP = 32,
    MAX_THREADS = 64,
    /* Two warps for each scheduler of a multiprocessor. */
    SPREAD_THREADS = 256,
    BLOCK_BYTES = 31 << 10,
    /* Shorter rows need no interleaving: the cache merges their partial writes. */
    SHORTEST_INTERLEAVED = 64,
};

_Static_assert(HST_STEP_SLICE_PATHS % (LONGEST_TILE * MAX_THREADS) == 0,
               "slices must not split blocks that are interleaved");

static bool fits_block(const hst_step_shape *shape, hst_dtype dtype, int64_t tile, int threads)
{
    int64_t cells = shape->outputs * (tile + 3) + shape->embedded * (tile + 1);
    return threads * cells * (int64_t)hst_dtype_size(dtype) <= BLOCK_BYTES;
}

static int64_t tile_steps(const hst_step_shape *shape, hst_dtype dtype)
{
    int64_t size = (int64_t)hst_dtype_size(dtype);
    int64_t tile = LONGEST_TILE;
    int64_t share = dtype == HST_F32 ? NARROW_TILE_BYTES : WIDE_TILE_BYTES;
    while (tile * size > RUN_BYTES && tile * size * (shape->outputs + shape->embedded) > share)
        tile /= 2;
    while (tile > SHORTEST_TILE && !fits_block(shape, dtype, tile, WARP))
        tile /= 2;
    return tile;
}

static int stepper_defines(const hst_step_shape *shape, hst_dtype dtype, char *text, size_t size)
{
    int64_t tile = tile_steps(shape, dtype);
    int threads = MAX_THREADS;
    while (!fits_block(shape, dtype, tile, threads))
        threads /= 2;
    hst_format(text, size, "-DTHREADS=%d -DTILE=%d -DUNROLLED=%d -DDRAWS_AHEAD=%d", threads,
               (int)tile, shape->is_short, shape->has_draws);
    return threads;
}

int hst_stepped_defines(const char *model, const hst_step_shape *shape, hst_dtype dtype, char *text,
                        size_t size)
{
    char own[128];
    int threads = shape->scan.run ? hst_scanner_defines(shape, dtype, own, sizeof own)
                                  : stepper_defines(shape, dtype, own, sizeof own);
    hst_format(text, size,
               "-DMODEL=%s -DPARAMETERS=%d -DINNER=%d -DCOMPONENTS=%d -DOUTPUTS=%d "
               "-DNORMALS=%d -DEMBEDDED=%d -DORDER=%d -DCOMPENSATED=%d -DPOSITIONED=%d %s",
               model, shape->parameters, shape->inner, shape->components, shape->outputs,
               shape->normals, shape->embedded, shape->order, shape->compensated, shape->positioned,
               own);
    return threads;
}

hst_status hst_stepped_build_gpu(hst_stepped *self, hst_error *error)
{
    const hst_simulation *plan = self->plan;
    const hst_device_limits *limits = hst_device_limits_of(plan->device);
    char defines[384];
    self->kernel.threads =
        hst_stepped_defines(plan->own ? "own" : plan->model->info.name, &self->shape,
                            self->variant.dtype, defines, sizeof defines);
    if (plan->own)
        return hst_own_build_gpu(plan->own, plan->device, defines, &self->kernel.kernel, error);
    /* As in OpenCL, an f32 quotient or root may be two units out, and a subnormal is 0. Being exact
     * takes a branch, across which a step's other work cannot be scheduled. */
    const char *rounding =
        limits->kind == HST_DEVICE_CUDA ? "--prec-div=false --prec-sqrt=false --ftz=true" : "";
    return hst_gpu_kernel_build(plan->device, plan->model->gpu_source,
                                self->shape.scan.run ? "scanner" : "stepper", self->variant.dtype,
                                &self->kernel.kernel, error, "%s %s%s", defines, rounding,
                                hst_element_define(hst_element_type(plan)));
}

/* A path gets as many threads as leave the card's schedulers time to spare. */
static int spread_of(const hst_stepped *self, int64_t paths)
{
    const hst_device_limits *limits = hst_device_limits_of(self->plan->device);
    if (limits->kind != HST_DEVICE_CUDA || self->kernel.threads < WARP)
        return 0;
    int spread = 0;
    while (2 << spread <= WARP &&
           paths << (spread + 1) <= (int64_t)SPREAD_THREADS * limits->multiprocessors)
        spread++;
    return spread;
}

/* The fewest rows that span an integer of tiles, or 1 where that would gain nothing. */
static int interleave_of(const hst_stepped *self, const hst_step_batch *batch)
{
    int64_t tile = tile_steps(&self->shape, self->variant.dtype);
    int rows = 1;
    while (rows * (batch->launch.path_stride % tile) % tile != 0)
        rows *= 2;
    bool is_worthwhile = batch->launch.every == 1 && batch->launch.mark_count == 0 &&
                         batch->rows->shape[1] >= SHORTEST_INTERLEAVED &&
                         batch->launch.paths >= (int64_t)rows * self->kernel.threads;
    return is_worthwhile ? rows : 1;
}

/* The kernel does not read a buffer that its model lacks, so any will do. */
static hst_array view_of(const hst_stepped *self, hst_buffer *buffer)
{
    return hst_buffer_matrix(buffer ? buffer : self->integers, self->variant.dtype, 1, 1);
}

hst_status hst_stepped_launch(const hst_stepped *self, const hst_step_batch *batch,
                              const hst_step_launch *launch, int64_t blocks, hst_buffer *last,
                              hst_stream *stream, hst_error *error)
{
    hst_array drawn = view_of(self, batch->drawn);
    hst_array noise = view_of(self, batch->noise);
    hst_array position = view_of(self, batch->values->position);
    hst_array extra = view_of(self, last);
    hst_argument arguments[] = {
        HST_VALUE(*launch),         HST_BUFFER(batch->values->reals),
        HST_BUFFER(self->integers), HST_MEMORY(&drawn),
        HST_MEMORY(&noise),         HST_MEMORY(&position),
        HST_MEMORY(batch->rows),    HST_MEMORY(&extra),
    };
    return hst_gpu_kernel_launch(&self->kernel, blocks, arguments,
                                 HST_COUNT(arguments) - !(last || self->shape.scan.run), stream,
                                 error);
}

hst_status hst_stepped_run_gpu(const hst_stepped *self, const hst_step_batch *batch, int64_t from,
                               int64_t to, hst_stream *stream, hst_error *error)
{
    if (self->shape.scan.run)
        return hst_scanner_run(self, batch, from, to, stream, error);
    hst_step_launch launch = batch->launch;
    launch.first_row = (int)from;
    launch.spread = spread_of(self, launch.paths);
    launch.interleave = launch.spread ? 1 : interleave_of(self, batch);
    int64_t group = (int64_t)launch.interleave * self->kernel.threads >> launch.spread;
    int64_t blocks =
        (to - from) / group * launch.interleave + hst_min((to - from) % group, launch.interleave);
    return hst_stepped_launch(self, batch, &launch, blocks, batch->fault, stream, error);
}
