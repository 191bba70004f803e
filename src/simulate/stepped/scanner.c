/* When a model is scanned along time, and launching the kernel that does so on a GPU. */
#include "simulate/plan.h"
#include "simulate/stepped/stepped.h"

#include "base/error.h"
#include "base/size.h"
#include "base/text.h"

enum {
    /* Shorter paths would leave much of a tile idle, or not repay each thread's start. */
    SHORTEST_LIGHT = 224,
    SHORTEST_HEAVY = 768,
    MAX_LIGHT_MEMBERS = 2,
    /* Longer ones have segments, and are scanned on the CPU too. */
    LONGEST_UNSEGMENTED = 2048,
    SHORTEST_SEGMENT = 256,
    LONGEST_RUN = 16,
    MAX_LEAN_MEMBERS = 16,
    /* A thread's registers for its run's noise and values. */
    RUN_BYTES = 320,
    WARP = 32,
    MAX_THREADS = 128,
    BLOCK_BYTES = 40 << 10,
    /* The threads that keep a multiprocessor busy. */
    BUSY_THREADS = 256,
};

static int run_steps(const hst_step_shape *shape, hst_dtype dtype)
{
    int step_bytes =
        (shape->normals + shape->embedded + shape->components) * (int)hst_dtype_size(dtype);
    /* Each pass is unrolled, and they must all fit in the cache of instructions. */
    bool is_brief = shape->is_short && shape->order <= MAX_LIGHT_MEMBERS;
    int run = is_brief ? LONGEST_RUN : LONGEST_RUN / 2;
    while (run > SCAN_SHORTEST_RUN && run * step_bytes > RUN_BYTES)
        run /= 2;
    return run;
}

hst_scan_shape hst_scan_choose(const hst_step_shape *shape, int64_t steps, hst_dtype dtype,
                               bool on_cpu)
{
    int members = shape->affine.members + shape->order;
    bool is_light = members <= MAX_LIGHT_MEMBERS;
    int64_t shortest = is_light ? SHORTEST_LIGHT : SHORTEST_HEAVY;
    if (!shape->affine.is_affine || steps < (on_cpu ? LONGEST_UNSEGMENTED + 1 : shortest))
        return (hst_scan_shape){0};
    int noises = shape->outputs - shape->components;
    hst_scan_shape scan = {.run = run_steps(shape, dtype),
                           .levels = (int)hst_max(shape->affine.levels, noises > 0),
                           .members = members + noises};
    /* Taking a segment and applying the maps of the groups before it then cost about the same. */
    if (steps > LONGEST_UNSEGMENTED)
        scan.segment = (int)hst_max(SHORTEST_SEGMENT << !is_light,
                                    hst_power_of_two(hst_log2_up(steps / LONGEST_RUN) / 2));
    return scan;
}

/* As scanner.clh lays it out. */
static int64_t shared_bytes(const hst_step_shape *shape, hst_dtype dtype, int64_t threads)
{
    const hst_scan_shape *scan = &shape->scan;
    int64_t teams = threads * scan->run / SCAN_TILE_STEPS;
    int64_t cells = hst_max(shape->outputs, shape->embedded) * threads * (scan->run + 1);
    int64_t maps = (scan->members + 1) * (2 * threads + 10 * teams);
    return (cells + maps) * (int64_t)hst_dtype_size(dtype);
}

/* A warp issues on only one cycle in three, so registers are capped at the least that do not spill.
 */
static int resident_threads(const hst_step_shape *shape, hst_dtype dtype)
{
    /* A plain sum is bound by its writes, whose partial lines leave the cache if more rows are
     * open. */
    bool is_plain =
        shape->order == 0 && shape->affine.levels > 0 && shape->affine.members <= MAX_LIGHT_MEMBERS;
    if (dtype == HST_F64 || is_plain)
        return BUSY_THREADS;
    bool is_lean =
        shape->is_short && shape->scan.run < LONGEST_RUN && shape->scan.members <= MAX_LEAN_MEMBERS;
    return BUSY_THREADS + (is_lean ? 2 : 1) * MAX_THREADS;
}

int hst_scanner_defines(const hst_step_shape *shape, hst_dtype dtype, char *text, size_t size)
{
    const hst_scan_shape *scan = &shape->scan;
    int threads = MAX_THREADS;
    while (threads > WARP && shared_bytes(shape, dtype, threads) > BLOCK_BYTES)
        threads /= 2;
    hst_format(
        text, size,
        "-DSCANNED=1 -DTHREADS=%d -DRESIDENT=%d -DRUN=%d -DLEVELS=%d -DMEMBERS=%d -DSEGMENTED=%d",
        threads, resident_threads(shape, dtype) / threads, scan->run, scan->levels, scan->members,
        scan->segment > 0);
    return threads;
}

/* Splitting takes each step once for each level and once more, on as many teams as will fit. */
static bool is_worth_splitting(const hst_stepped *self, int64_t paths, int64_t segments)
{
    int launches = self->shape.scan.levels + 1;
    int64_t busy =
        BUSY_THREADS * (int64_t)hst_device_limits_of(self->plan->device)->multiprocessors;
    return segments > launches &&
           paths * (SCAN_TILE_STEPS / self->shape.scan.run) * launches < busy;
}

hst_status hst_scanner_run(const hst_stepped *self, const hst_step_batch *batch, int64_t from,
                           int64_t to, hst_stream *stream, hst_error *error)
{
    const hst_scan_shape *scan = &self->shape.scan;
    hst_step_launch launch = batch->launch;
    launch.first_row = (int)from;
    launch.segment = scan->segment;
    launch.segments = 1;
    launch.level = scan->levels;
    int64_t teams = (int64_t)self->kernel.threads * scan->run / SCAN_TILE_STEPS;
    int64_t blocks = hst_divide_up(to - from, teams);
    int64_t segments = scan->segment ? hst_divide_up(launch.last, scan->segment) : 1;
    HST_SCOPED(buffer) maps = NULL;
    if (is_worth_splitting(self, to - from, segments)) {
        int64_t groups = hst_divide_up(segments, teams);
        launch.segments = (int)(groups * teams);
        launch.level = 0;
        blocks = (to - from) * groups;
        int64_t numbers = 2 * (blocks * (teams + 1) * scan->members + 1);
        HST_TRY(hst_buffer_create(self->plan->device,
                                  numbers * (int64_t)hst_dtype_size(self->variant.dtype), stream,
                                  &maps, error));
    }
    for (; launch.level <= scan->levels; launch.level++)
        HST_TRY(hst_stepped_launch(self, batch, &launch, blocks, maps, stream, error));
    return HST_OK;
}
