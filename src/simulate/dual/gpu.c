/* The dual driver for CUDA. A kernel is compiled for the directions of its pass. */
#include "simulate/dual/dual.h"

#include "base/error.h"
#include "base/text.h"
#include "simulate/own/own.h"

#include <inttypes.h>
#include <string.h>

extern const char hst_source_dual_models[];

enum {
    WARP = 32,
    SCANNER_THREADS = 128,
    SCANNER_RUN = 8,
    /* The scanner does about twice the stepper's work, so is for paths that are long and few. */
    SHORTEST_SCANNED = 192,
    MOST_SCANNED_PER_MULTIPROCESSOR = 96,
    /* A thread's share of the stepper's tiles. */
    TILE_BYTES = 192,
    LONGEST_TILE = 32,
    SHORTEST_TILE = 4,
};

_Static_assert(SCANNER_RUN >= SCAN_SHORTEST_RUN, "a model's scan may count on such a run");

static void stepper_defines(const hst_dual *dual, char *text, size_t size)
{
    const hst_simulation *plan = dual->plan;
    int noise_planes = dual->drivers[0]->shape.embedded * dual->pass->noise_copies;
    int planes = noise_planes + (int)plan->selection.component_count;
    int real_bytes = (int)hst_dtype_size(plan->setup.grid.dtype);
    int tile = LONGEST_TILE;
    while (tile > SHORTEST_TILE && tile * planes * real_bytes > TILE_BYTES)
        tile /= 2;
    hst_format(text, size, "-DTILE=%d -DNOISE_PLANES=%d -DPLANES=%d -DUNROLLED=%d", tile,
               noise_planes, planes,
               dual->values->needs.is_short && !(plan->own && plan->own->is_checked));
}

static void scanner_defines(const hst_dual *dual, char *text, size_t size)
{
    const hst_step_shape *shape = &dual->drivers[0]->shape;
    const hst_affine *affine = &dual->values->needs.affine;
    int noises = shape->outputs - shape->components;
    hst_format(text, size, "-DRUN=%d -DLEVELS=%d -DMEMBERS=%d", SCANNER_RUN,
               (int)hst_max(affine->levels, noises > 0), affine->members + shape->order + noises);
}

int hst_dual_defines(const hst_dual *dual, bool scans, char *text, size_t size)
{
    const hst_dual_pass *pass = dual->pass;
    const hst_step_shape *shape = &dual->drivers[0]->shape;
    uint64_t seeds = 0;
    unsigned noise_seeds = 0;
    for (int i = 0; i < pass->count; i++) {
        hst_direction direction = pass->directions[i];
        seeds |= (uint64_t)(direction.number < 0 ? direction.place : 0xFF) << 8 * i;
        noise_seeds |= (unsigned)(pass->noise_tangents[i] != 0) << i;
    }
    unsigned kept = 0;
    for (int i = 0; i < shape->outputs; i++)
        kept |= (unsigned)(dual->plan->selection.places[i] >= 0) << i;
    int threads = scans ? SCANNER_THREADS : WARP;
    hst_format(text, size,
               "-DMODEL=%s -DPARAMETERS=%d -DCOMPONENTS=%d -DOUTPUTS=%d -DNORMALS=%d -DEMBEDDED=%d "
               "-DORDER=%d -DCOMPENSATED=%d -DPOSITIONED=%d -DTHREADS=%d -DTANGENTS=%d "
               "-DTABLE_TANGENTS=%d -DSEEDS=%#" PRIx64
               " -DNOISE_SEEDS=%u -DNOISE_VALUES=%d -DKEPT=%uU ",
               dual->plan->own ? "own" : dual->plan->model->info.name, shape->parameters,
               shape->components, shape->outputs, shape->normals, shape->embedded, shape->order,
               shape->compensated && !scans, shape->positioned, threads, pass->count,
               pass->table_count, seeds, noise_seeds, pass->has_noise_values, kept);
    size_t used = strlen(text);
    (scans ? scanner_defines : stepper_defines)(dual, text + used, size - used);
    return threads;
}

static bool suits_scanner(const hst_dual *dual, const hst_step_launch *launch)
{
    int64_t multiprocessors = hst_device_limits_of(dual->plan->device)->multiprocessors;
    int64_t tile = (int64_t)SCANNER_THREADS * SCANNER_RUN;
    /* A short path leaves most of a block idle. */
    int64_t most = multiprocessors * MOST_SCANNED_PER_MULTIPROCESSOR * launch->last /
                   hst_round_up(launch->last, tile);
    return dual->values->needs.affine.is_affine && launch->last >= SHORTEST_SCANNED &&
           launch->paths <= most;
}

static hst_status find_kernel(const hst_dual *dual, bool scans, hst_gpu_kernel *kernel,
                              hst_error *error)
{
    const hst_simulation *plan = dual->plan;
    char defines[480];
    kernel->threads = hst_dual_defines(dual, scans, defines, sizeof defines);
    if (plan->own)
        return hst_own_build_dual_gpu(plan->own, plan->device, defines, &kernel->kernel, error);
    return hst_gpu_kernel_build(plan->device, hst_source_dual_models,
                                scans ? "dual_scanner" : "dual_stepper", plan->setup.grid.dtype,
                                &kernel->kernel, error, "%s", defines);
}

hst_status hst_dual_run_gpu(const hst_dual *dual, const hst_step_batch *batch,
                            const hst_dual_sink *sink, hst_stream *stream, hst_error *error)
{
    const hst_step_launch *launch = &batch->launch;
    bool scans = suits_scanner(dual, launch);
    hst_gpu_kernel kernel = {0};
    HST_TRY(find_kernel(dual, scans, &kernel, error));
    /* The kernel does not read a buffer that its model lacks, so any will do. */
    hst_buffer *integers = dual->drivers[0]->integers;
    hst_buffer *position = dual->values->position;
    hst_argument arguments[] = {
        HST_VALUE(*launch),
        HST_BUFFER(dual->pass->reals),
        HST_BUFFER(integers),
        HST_BUFFER(batch->drawn ? batch->drawn : integers),
        HST_BUFFER(batch->noise ? batch->noise : integers),
        HST_BUFFER(position ? position : integers),
        HST_MEMORY(batch->rows),
        HST_VALUE(sink->column_stride),
        HST_BUFFER(sink->sums),
        HST_BUFFER(batch->fault),
    };
    return hst_gpu_kernel_launch(&kernel,
                                 scans ? launch->paths : hst_divide_up(launch->paths, WARP),
                                 arguments, HST_COUNT(arguments) - !batch->fault, stream, error);
}
