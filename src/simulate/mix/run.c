/* Running a mix: find each member's range of paths and their places, make them, and move them. */
#include "simulate/mix/mix.h"

#include "base/error.h"
#include "device/array.h"
#include "device/timeline.h"
#include "numeric/cpu/job.h"
#include "numeric/rows.h"

#include <inttypes.h>

enum {
    MAX_SLICES = 256,
    MAX_MOVED_PATHS_PER_DRAW = 1 << 16,
    /* In a smaller batch, a side stream costs the host more than a scanned model takes. */
    MIN_APART_VALUES = 1 << 22,
};

typedef struct batch {
    const hst_simulation *plan;
    const hst_values *values;
    const hst_array *out;
    hst_mix_work work;
    hst_buffer *places; /* the output's row for each of the members' paths, or -1 */
    hst_buffer *starts; /* on a GPU: each member's seed and first path */
} batch;

static bool on_cpu(const hst_simulation *plan)
{
    return hst_device_limits_of(plan->device)->kind == HST_DEVICE_CPU;
}

static void open_work(const hst_simulation *plan, const hst_values *values, hst_draws draws,
                      hst_mix_work *work)
{
    int64_t sharing = (int64_t)draws.paths_per_draw;
    *work = (hst_mix_work){.variant = plan->finish.variant,
                           .ends = hst_buffer_data(plan->mix->device_ends)};
    work->launch = (hst_mix_launch){
        .seed = draws.seed,
        .first_draw = draws.first_path / draws.paths_per_draw,
        .skipped = (int64_t)(draws.first_path % draws.paths_per_draw),
        .paths = draws.paths,
        .paths_per_draw = sharing,
        .members = plan->mix->count,
        .labels = plan->mix->label_count,
        .slices = on_cpu(plan) ? 1 : (int)hst_min(hst_min(sharing, draws.paths), MAX_SLICES),
        .is_positioned = values->position != NULL};
}

/* The most blocks that `draws` touch. */
static int64_t blocks_of(const hst_mix_launch *launch, int64_t draws)
{
    int64_t before = launch->is_positioned ? MIX_BLOCK_DRAWS - 1
                                           : (int64_t)(launch->first_draw % MIX_BLOCK_DRAWS);
    return hst_divide_up(before + draws, MIX_BLOCK_DRAWS);
}

/* The most draws that the launch's paths touch. */
static int64_t draws_of(const hst_mix_launch *launch)
{
    uint64_t sharing = (uint64_t)launch->paths_per_draw;
    uint64_t before = launch->is_positioned ? sharing - 1 : (uint64_t)launch->skipped;
    return (int64_t)((before + (uint64_t)launch->paths - 1) / sharing) + 1;
}

/* Where the host cannot count a member's paths, it makes as many as any position could need. */
static void bound_ranges(const hst_mix *mix, hst_mix_work *work)
{
    const hst_mix_launch *launch = &work->launch;
    int64_t blocks = blocks_of(launch, draws_of(launch));
    int *first = work->ranges.rows.first;
    for (int i = 0; i < mix->count; i++) {
        int64_t room = blocks * (int64_t)MIX_ROOM(mix->ends, i) * launch->paths_per_draw;
        first[i + 1] =
            first[i] + (int)hst_min(room, launch->paths + (blocks - 1) * launch->paths_per_draw);
    }
}

static void block_item(const void *tables, const void *arguments, int64_t item, void *scratch)
{
    (void)tables;
    (void)scratch;
    const hst_mix_work *work = arguments;
    HST_PICK_VARIANT(hst_mix_block_function, hst_mix_block, work->variant)(work, item);
}

static hst_status queue_on_cpu(const hst_simulation *plan, const hst_mix_work *work, int64_t blocks,
                               hst_stream *stream, hst_error *error)
{
    HST_TRY(hst_cpu_job_use(plan->mix->device_ends, stream, error));
    const hst_cpu_job job = {.run = block_item,
                             .arguments = work,
                             .argument_bytes = sizeof *work,
                             .items = blocks,
                             .item_values = INT64_C(16) * MIX_BLOCK_DRAWS};
    return hst_cpu_job_queue(plan->device, &job, stream, error);
}

/* A kernel does not read a position that the run lacks, so any memory will do. */
static hst_buffer *position_of(const hst_mix *mix, const hst_values *values)
{
    return values->position ? values->position : mix->device_ends;
}

static hst_status find_places(batch *b, hst_stream *stream, hst_error *error)
{
    const hst_mix *mix = b->plan->mix;
    const hst_mix_launch *launch = &b->work.launch;
    int64_t rows = b->work.ranges.rows.first[mix->count];
    const int32_t none = -1;
    int64_t bytes = rows * (int64_t)sizeof none;
    HST_TRY(hst_buffer_create(b->plan->device, bytes, stream, &b->places, error));
    if (rows > launch->paths)
        HST_TRY(hst_buffer_fill(b->places, 0, bytes, &none, sizeof none, stream, error));
    int64_t blocks = blocks_of(launch, draws_of(launch));
    if (on_cpu(b->plan)) {
        b->work.out = hst_buffer_data(b->places);
        return queue_on_cpu(b->plan, &b->work, blocks, stream, error);
    }
    HST_TRY(hst_buffer_create(b->plan->device, 2 * (int64_t)sizeof(uint64_t) * mix->count, stream,
                              &b->starts, error));
    hst_argument arguments[] = {HST_VALUE(*launch),
                                HST_VALUE(b->work.ranges.rows),
                                HST_BUFFER(position_of(mix, b->values)),
                                HST_BUFFER(mix->device_ends),
                                HST_BUFFER(b->starts),
                                HST_BUFFER(b->places)};
    return hst_gpu_kernel_launch(&mix->place, blocks * launch->slices, arguments,
                                 HST_COUNT(arguments), stream, error);
}

/* It names no buffer, so a side stream's use is not noted: the batch's stream follows them all. */
static hst_array elements_of(hst_buffer *buffer, hst_dtype dtype, int64_t first)
{
    return (hst_array){.data = hst_buffer_data(buffer),
                       .offset = first * (int64_t)hst_dtype_size(dtype),
                       .device = hst_buffer_device(buffer),
                       .dtype = dtype};
}

static int paths_of(const batch *b, int index)
{
    return b->work.ranges.rows.first[index + 1] - b->work.ranges.rows.first[index];
}

static hst_status run_member(const batch *b, int index, hst_stream *stream, hst_error *error)
{
    const hst_mix_ranges *ranges = &b->work.ranges;
    const hst_finish *finish = &b->plan->finish;
    hst_simulation *member = b->plan->mix->members[index];
    hst_array seed = elements_of(b->starts, HST_U64, INT64_C(2) * index);
    hst_array first_path = elements_of(b->starts, HST_U64, INT64_C(2) * index + 1);
    hst_array places = elements_of(b->places, HST_I32, ranges->rows.first[index]);
    const hst_simulation_inputs inputs = {.size = sizeof inputs,
                                          .seed = ranges->seed[index],
                                          .first_path = ranges->first_path[index],
                                          .seed_offset = b->values->position ? &seed : NULL,
                                          .path_offset = b->values->position ? &first_path : NULL};
    HST_SCOPED(buffer) scratch = NULL;
    hst_array made;
    HST_TRY(hst_finish_scratch(finish, paths_of(b, index),
                               (int)(member->selection.length - finish->length), stream, &scratch,
                               &made, error));
    HST_TRY(hst_simulation_run_with(member, &inputs, &made, stream, error));
    return hst_finish_run(finish, &made, &places, b->out, stream, error);
}

/* The first `apart` members in order go on side streams, and the rest on `stream`. */
static hst_status run_members(const batch *b, int apart, hst_stream *stream, hst_error *error)
{
    const hst_mix *mix = b->plan->mix;
    bool is_used[HST_MIX_SIDES] = {false};
    uint64_t placed = hst_timeline_issue(stream);
    hst_status status = HST_OK;
    for (int i = 0; i < mix->count && status == HST_OK; i++) {
        int side = i % HST_MIX_SIDES;
        if (paths_of(b, mix->order[i]) == 0)
            continue;
        if (i < apart && !is_used[side]) {
            status = hst_timeline_queue_wait(mix->sides[side], stream, placed, error);
            is_used[side] = true;
        }
        if (status == HST_OK)
            status = run_member(b, mix->order[i], i < apart ? mix->sides[side] : stream, error);
    }
    for (int side = 0; side < HST_MIX_SIDES; side++)
        if (is_used[side])
            status = hst_timeline_join(stream, mix->sides[side], status, error);
    return status;
}

static hst_status run_batch(batch *b, hst_stream *stream, hst_error *error)
{
    const hst_mix *mix = b->plan->mix;
    hst_mix_range_function *find_ranges =
        HST_PICK_VARIANT(hst_mix_range_function, hst_mix_find_ranges, b->work.variant);
    if (b->values->position)
        bound_ranges(mix, &b->work);
    else
        find_ranges(&b->work.launch, mix->ends, &b->work.ranges);
    HST_TRY(find_places(b, stream, error));
    int apart = hst_array_count(b->out) < MIN_APART_VALUES ? mix->serial_count : mix->count;
    bool has_sides = mix->sides[0] && !hst_stream_is_captured(stream);
    return run_members(b, has_sides ? apart : 0, stream, error);
}

/* A member may make an unused draw between two blocks, so no batch spans two large ones. */
static int64_t batch_paths(const hst_simulation *plan, const hst_values *values, hst_draws rest)
{
    int64_t paths = hst_finish_batch_paths(&plan->finish, plan->mix->count);
    uint64_t sharing = rest.paths_per_draw;
    if (values->position || sharing <= (uint64_t)paths / MIX_BLOCK_DRAWS)
        return paths;
    uint64_t later_draws = MIX_BLOCK_DRAWS - 1 - rest.first_path / sharing % MIX_BLOCK_DRAWS;
    int64_t in_draw = hst_min((int64_t)(sharing - rest.first_path % sharing), paths);
    return hst_min(paths, in_draw + (int64_t)later_draws * hst_min((int64_t)sharing, paths));
}

hst_status hst_mix_run(const hst_simulation *plan, const hst_values *values, uint64_t first_path,
                       const hst_array *paths, hst_stream *stream, hst_error *error)
{
    int64_t sharing = plan->setup.paths_per_draw;
    if (values->position && sharing > MAX_MOVED_PATHS_PER_DRAW)
        return HST_FAIL(error, HST_INVALID,
                        "paths per draw is %" PRId64 "; for a mix whose seed or position is on "
                        "the device it must be at most %d",
                        sharing, MAX_MOVED_PATHS_PER_DRAW);
    for (int64_t done = 0; done < paths->shape[0];) {
        hst_draws draws = {values->seed, first_path + (uint64_t)done, (uint64_t)sharing,
                           .spacing = 1};
        hst_array part = hst_rows_slice(paths, done, batch_paths(plan, values, draws));
        batch b = {.plan = plan, .values = values, .out = &part};
        draws.paths = part.shape[0];
        open_work(plan, values, draws, &b.work);
        hst_status status = run_batch(&b, stream, error);
        hst_buffer_free(b.places);
        hst_buffer_free(b.starts);
        HST_TRY(status);
        done += part.shape[0];
    }
    return HST_OK;
}

static hst_status label_in_reach(const hst_simulation *plan, const hst_values *values,
                                 hst_draws draws, const hst_array *rows, hst_stream *stream,
                                 hst_error *error)
{
    const hst_mix *mix = plan->mix;
    hst_mix_work work;
    draws.paths = rows->shape[0];
    open_work(plan, values, draws, &work);
    work.launch.out_offset = hst_element_offset(rows);
    work.launch.draw_stride = rows->strides[0];
    int64_t blocks = blocks_of(&work.launch, draws.paths);
    HST_TRY(hst_array_use(rows, stream, error));
    if (on_cpu(plan)) {
        work.labels = hst_buffer_data(mix->labels);
        work.numbers = hst_buffer_data(mix->numbers);
        work.out = rows->data;
        HST_TRY(hst_cpu_job_use(mix->labels, stream, error));
        HST_TRY(hst_cpu_job_use(mix->numbers, stream, error));
        return queue_on_cpu(plan, &work, blocks, stream, error);
    }
    hst_argument arguments[] = {HST_VALUE(work.launch),       HST_BUFFER(position_of(mix, values)),
                                HST_BUFFER(mix->device_ends), HST_BUFFER(mix->labels),
                                HST_BUFFER(mix->numbers),     HST_MEMORY(rows)};
    return hst_gpu_kernel_launch(&mix->label, blocks, arguments, HST_COUNT(arguments), stream,
                                 error);
}

hst_status hst_mix_run_labels(const hst_simulation *plan, const hst_values *values, hst_draws draws,
                              const hst_array *rows, hst_stream *stream, hst_error *error)
{
    hst_array staged;
    hst_status status = hst_rows_stage(rows, plan->device, stream, &staged, error);
    if (status == HST_OK)
        status = label_in_reach(plan, values, draws, &staged, stream, error);
    if (status == HST_OK && !hst_rows_in_reach(rows, plan->device))
        status = hst_array_copy(rows, &staged, stream, error);
    hst_rows_release(rows, &staged);
    return status;
}
