/* When a model is scanned along time, and launching the kernel that does so on a GPU. */
#include "simulate/plan.h"
#include "simulate/stepped/stepped.h"

#include "base/error.h"
#include "base/size.h"
#include "base/text.h"

enum {
    /* Shorter paths would leave much of a tile idle, or not repay each thread's start. */
    SHORTEST_LIGHT = 224,
    SHORTEST_HEAVY = 512,
    MAX_LIGHT_MEMBERS = 2,
    /* Longer ones have segments, and are scanned on the CPU too. */
    LONGEST_UNSEGMENTED = 2048,
    SHORTEST_SEGMENT = 256,
    LONGEST_RUN = 16,
    /* A thread's registers for its run's noise and values. */
    RUN_BYTES = 320,
    THREADS = 32,
    /* The warps that keep a multiprocessor busy. */
    BUSY_WARPS = 8,
};

static int run_steps(const hst_step_shape *shape, hst_dtype dtype)
{
    int step_bytes =
        (shape->normals + shape->embedded + shape->components) * (int)hst_dtype_size(dtype);
    int run = shape->is_short ? LONGEST_RUN : LONGEST_RUN / 2;
    while (run > SCAN_SHORTEST_RUN && run * step_bytes > RUN_BYTES)
        run /= 2;
    return run;
}

hst_scan_shape hst_scan_choose(const hst_step_shape *shape, int64_t steps, hst_dtype dtype,
                               bool on_cpu)
{
    int members = shape->affine.members + shape->order;
    int64_t shortest = members <= MAX_LIGHT_MEMBERS ? SHORTEST_LIGHT : SHORTEST_HEAVY;
    if (!shape->affine.is_affine || steps < (on_cpu ? LONGEST_UNSEGMENTED + 1 : shortest))
        return (hst_scan_shape){0};
    int noises = shape->outputs - shape->components;
    hst_scan_shape scan = {.run = run_steps(shape, dtype),
                           .levels = (int)hst_max(shape->affine.levels, noises > 0),
                           .members = members + noises};
    /* Taking a segment and applying the maps of those before it then cost about the same. */
    if (steps > LONGEST_UNSEGMENTED)
        scan.segment = (int)hst_max(SHORTEST_SEGMENT, hst_power_of_two(hst_log2_up(steps) / 2));
    return scan;
}

int hst_scanner_defines(const hst_scan_shape *scan, char *text, size_t size)
{
    hst_format(
        text, size,
        "-DSCANNED=1 -DTHREADS=%d -DRESIDENT=%d -DRUN=%d -DLEVELS=%d -DMEMBERS=%d -DSEGMENTED=%d",
        THREADS, BUSY_WARPS, scan->run, scan->levels, scan->members, scan->segment > 0);
    return THREADS;
}

/* Splitting takes each step once for each level and once more, on as many teams as will fit. */
static bool is_worth_splitting(const hst_stepped *self, int64_t blocks, int64_t segments)
{
    int launches = self->shape.scan.levels + 1;
    int64_t busy = BUSY_WARPS * (int64_t)hst_device_limits_of(self->plan->device)->multiprocessors;
    return segments > launches && blocks * launches < busy;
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
    int64_t teams = THREADS * scan->run / SCAN_TILE_STEPS;
    int64_t blocks = hst_divide_up(to - from, teams);
    int64_t segments = scan->segment ? hst_divide_up(launch.last, scan->segment) : 1;
    HST_SCOPED(buffer) maps = NULL;
    if (is_worth_splitting(self, blocks, segments)) {
        launch.segments = (int)segments;
        launch.level = 0;
        blocks = (to - from) * hst_divide_up(segments, teams);
        int64_t numbers = 2 * ((to - from) * scan->members * segments + 1);
        HST_TRY(hst_buffer_create(self->plan->device,
                                  numbers * (int64_t)hst_dtype_size(self->variant.dtype), stream,
                                  &maps, error));
    }
    for (; launch.level <= scan->levels; launch.level++)
        HST_TRY(hst_stepped_launch(self, batch, &launch, blocks, maps, stream, error));
    return HST_OK;
}
