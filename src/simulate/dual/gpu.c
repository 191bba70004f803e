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
    RUN_BYTES = 256, /* of a thread's noise */
    /* The scanner takes each step several times, so is for paths that are long and few. */
    SHORTEST_SCANNED = 192,
    MOST_BLOCKS_PER_MULTIPROCESSOR = 100,
    /* A thread's share of the stepper's tiles. */
    TILE_BYTES = 192,
    LONGEST_TILE = 16,
    SHORTEST_TILE = 4,
    RESIDENT_WARPS = 16,
    /* A model of a higher order has a long step, and a large state. */
    LIGHT_ORDER = 2,
    LIGHT_TANGENTS = 4,
};

_Static_assert(SCANNER_RUN / 2 >= SCAN_SHORTEST_RUN, "a model's scan may count on such a run");

static void stepper_defines(const hst_dual *dual, char *text, size_t size)
{
    const hst_simulation *plan = dual->plan;
    const hst_step_shape *shape = &dual->drivers[0]->shape;
    int planes = shape->embedded * dual->pass->noise_copies + (int)plan->selection.component_count;
    int real_bytes = (int)hst_dtype_size(plan->setup.grid.dtype);
    int tile = LONGEST_TILE;
    while (tile > SHORTEST_TILE && tile * planes * real_bytes > TILE_BYTES)
        tile /= 2;
    bool is_unrolled = shape->is_short && shape->order <= LIGHT_ORDER && !plan->own;
    hst_format(text, size, "-DTHREADS=%d -DRESIDENT=%d -DTILE=%d -DPLANES=%d -DUNROLLED=%d", WARP,
               real_bytes == 4 ? RESIDENT_WARPS : RESIDENT_WARPS / 2, tile, planes, is_unrolled);
}

static void scanner_defines(const hst_dual *dual, char *text, size_t size)
{
    const hst_step_shape *shape = &dual->drivers[0]->shape;
    const hst_affine *affine = &dual->values->needs.affine;
    int noises = shape->outputs - shape->components;
    int step_bytes = (shape->normals + shape->embedded * dual->pass->noise_copies) *
                     (int)hst_dtype_size(dual->plan->setup.grid.dtype);
    hst_format(text, size, "-DTHREADS=%d -DRUN=%d -DLEVELS=%d -DMEMBERS=%d", SCANNER_THREADS,
               step_bytes * SCANNER_RUN <= RUN_BYTES ? SCANNER_RUN : SCANNER_RUN / 2,
               (int)hst_max(affine->levels, noises > 0), affine->members + shape->order + noises);
}

/* A large scan has no registers for every direction, and would take minutes to compile. So each has
 * a block. */
static int blocks_per_path(const hst_dual *dual, bool scans)
{
    bool is_light = dual->drivers[0]->shape.order <= LIGHT_ORDER &&
                    dual->values->needs.affine.levels <= 1 && dual->pass->count <= LIGHT_TANGENTS;
    return scans && !is_light ? dual->pass->count : 1;
}

void hst_dual_defines(const hst_dual *dual, bool scans, char *text, size_t size)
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
    hst_format(text, size,
               "-DMODEL=%s -DINNER=0 -DPARAMETERS=%d -DCOMPONENTS=%d -DOUTPUTS=%d -DNORMALS=%d "
               "-DEMBEDDED=%d "
               "-DORDER=%d -DCOMPENSATED=%d -DPOSITIONED=%d -DDIRECTIONS=%d -DTANGENTS=%d "
               "-DTABLE_TANGENTS=%d -DSEEDS=%#" PRIx64 " -DNOISE_SEEDS=%uU -DNOISE_VALUES=%d "
               "-DNOISE_PLANES=%d -DKEPT=%uU ",
               dual->plan->own ? "own" : dual->plan->model->info.name, shape->parameters,
               shape->components, shape->outputs, shape->normals, shape->embedded, shape->order,
               shape->compensated && !scans, shape->positioned, pass->count,
               pass->count / blocks_per_path(dual, scans), pass->table_count, seeds, noise_seeds,
               pass->has_noise_values, shape->embedded * pass->noise_copies, kept);
    size_t used = strlen(text);
    (scans ? scanner_defines : stepper_defines)(dual, text + used, size - used);
}

static bool suits_scanner(const hst_dual *dual, const hst_step_launch *launch)
{
    const hst_affine *affine = &dual->values->needs.affine;
    int64_t multiprocessors = hst_device_limits_of(dual->plan->device)->multiprocessors;
    /* A short path leaves most of a block idle. */
    int64_t tiled = hst_round_up(launch->last, (int64_t)SCANNER_THREADS * SCANNER_RUN);
    int64_t most = multiprocessors * MOST_BLOCKS_PER_MULTIPROCESSOR * launch->last / tiled;
    /* With no state there is only one pass, so it is no more work. */
    bool is_one_pass = affine->levels == 0 && 4 * (int64_t)launch->last >= 3 * tiled;
    return affine->is_affine && launch->last >= SHORTEST_SCANNED &&
           (is_one_pass || launch->paths * blocks_per_path(dual, true) <= most);
}

static hst_status find_kernel(const hst_dual *dual, bool scans, hst_kernel **kernel,
                              hst_error *error)
{
    const hst_simulation *plan = dual->plan;
    char defines[480];
    hst_dual_defines(dual, scans, defines, sizeof defines);
    if (plan->own)
        return hst_own_build_dual_gpu(plan->own, plan->device, defines, kernel, error);
    return hst_gpu_kernel_build(plan->device, hst_source_dual_models,
                                scans ? "dual_scanner" : "dual_stepper", plan->setup.grid.dtype,
                                kernel, error, "%s", defines);
}

hst_status hst_dual_run_gpu(const hst_dual *dual, const hst_step_batch *batch,
                            const hst_dual_sink *sink, hst_stream *stream, hst_error *error)
{
    const hst_step_launch *launch = &batch->launch;
    bool scans = suits_scanner(dual, launch);
    hst_kernel *kernel = NULL;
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
    const hst_launch blocks = {.grid = {scans ? launch->paths : hst_divide_up(launch->paths, WARP),
                                        blocks_per_path(dual, scans)},
                               .block = {scans ? SCANNER_THREADS : WARP}};
    return hst_kernel_launch(kernel, &blocks, arguments, HST_COUNT(arguments) - !batch->fault,
                             stream, error);
}
