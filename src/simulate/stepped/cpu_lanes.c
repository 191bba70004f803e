/* Walking a few vectors of paths, a tile of steps at a time: draw or load the noise, let the model
 * step, and transpose its values into the paths' rows. */
#include "simulate/stepped/tile.h"

#include "base/size.h"
#include "numeric/cpu/transpose.h"

enum { CACHE_LINE = 64 };

/* Where a group's paths are. Lanes past the batch repeat its last path, and are not written. */
typedef struct group_rows {
    int count;
    real *out[LANES];
    const real *noise[LANES];
    lanes driving[HST_MAX_NORMALS];
} group_rows;

static void open_group(const hst_step_work *work, int64_t first, lanes *scratch, step_group *group,
                       group_rows *rows)
{
    const hst_step_launch *launch = &work->launch;
    const hst_step_shape *shape = &work->shape;
    const int *labels = work->integers + shape->outputs;
    *group = (step_group){.path.seed = launch->seed, .state = scratch};
    group->parameters = scratch + HST_STATE_VECTORS;
    group->normals = group->parameters + shape->parameters;
    group->noise = group->normals + (int64_t)HST_TILE_STEPS * shape->normals;
    group->out = group->noise + (int64_t)HST_TILE_STEPS * shape->embedded;
    *rows = (group_rows){.count = (int)hst_min(LANES, launch->paths - first)};
    for (int i = 0; i < shape->parameters; i++)
        group->parameters[i] = vsplat(((const real *)work->reals)[REALS_PARAMETERS + i]);
    for (int lane = 0; lane < LANES; lane++) {
        int64_t row = hst_min(first + lane, launch->paths - 1);
        uint64_t path = launch->first_path + (uint64_t)row;
        bool is_mirror = path & (uint64_t)launch->antithetic;
        path >>= launch->antithetic;
        group->path.counter.word[2][lane] = (uint32_t)path;
        group->path.counter.word[3][lane] = (uint32_t)(path >> 32);
        group->path.mirror[lane] = is_mirror ? 0xFFFFFFFFU : 0;
        group->path.sign[lane] = is_mirror ? -1 : 1;
        for (int i = 0; work->drawn && i < shape->parameters; i++)
            if (labels[i] >= 0)
                group->parameters[i][lane] =
                    ((const real *)work->drawn)[labels[i] * launch->paths + row];
        rows->out[lane] = (real *)work->out + row * launch->path_stride;
        if (work->noise)
            rows->noise[lane] =
                (const real *)work->noise + noise_row_of(launch, row) * launch->noise_stride;
    }
}

/* Several calls of Philox in lockstep hide the latency of their multiplications. */
INLINE void draw_normals_together(const draws *path, int index, words first_call, int calls,
                                  lanes *normals, int64_t stride)
{
    philox_block blocks[4];
    UNROLL
    for (int i = 0; i < calls; i++) {
        blocks[i] = step_normals_counter(path, index, i);
        blocks[i].word[1] += first_call;
    }
    UNROLL
    for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
        UNROLL
        for (int i = 0; i < calls; i++)
            blocks[i] = philox_round(blocks[i], path->seed, round);
    }
    lanes radii[8];
    UNROLL
    for (int i = 0; i < 2 * calls; i++)
        radii[i] = normal_radius(blocks[i / 2].word[2 * (size_t)(i % 2)]) * path->sign;
    UNROLL
    for (int64_t i = 0; i < 2 * (int64_t)calls; i++) {
        vcomplex pair = normal_from_polar(radii[i], blocks[i / 2].word[2 * (i % 2) + 1]);
        normals[2 * i * stride] = pair.re;
        normals[(2 * i + 1) * stride] = pair.im;
    }
}

/* A lone path fills every lane, so the lanes can draw for different steps. */
static void draw_normals_along_time(const step_tile *tile, const draws *path, int index,
                                    lanes *normals)
{
    enum { TILE_CALLS = HST_TILE_STEPS / 4, SPAN = LANES < TILE_CALLS ? LANES : TILE_CALLS };
    int64_t stride = tile->shape.normals;
    for (int call = 0; 4 * call < tile->count; call += SPAN) {
        lanes drawn[4];
        words calls = lane_indices() + (word)(tile->first / 4 + call);
        draw_normals_together(path, index, calls, 1, drawn, 1);
        UNROLL
        for (int step = 0; step < 4 * SPAN; step++)
            normals[(4 * call + step) * stride] = vsplat(drawn[step % 4][step / 4]);
    }
}

static void draw_normals(const step_tile *tile, const step_group *group, int paths)
{
    const draws path = group->path;
    int64_t stride = tile->shape.normals;
    for (int index = 0; index < stride; index++) {
        lanes *normals = group->normals + index;
        if (tile->first == 0 && tile->count <= 4)
            draw_normals_together(&path, index, vsplat_word(0), 1, normals, stride);
        else if (paths == 1)
            draw_normals_along_time(tile, &path, index, normals);
        else
            for (int step = 0; step < tile->count; step += 16)
                draw_normals_together(&path, index, vsplat_word((word)(tile->first + step) / 4), 4,
                                      normals + step * stride, stride);
    }
}

/* Loads `count` values of each embedded noise, from position `first` of its rows. */
static void load_noise(const hst_step_work *work, const step_group *group, const group_rows *rows,
                       int64_t first, int count)
{
    int64_t stride = work->shape.embedded;
    for (int index = 0; index < stride; index++) {
        int64_t from = index * work->launch.noise_rows * work->launch.noise_stride + first;
        lanes *noise = group->noise + index;
        int step = 0;
        for (; step + LANES <= count; step += LANES) {
            lanes square[LANES];
            UNROLL
            for (int lane = 0; lane < LANES; lane++)
                square[lane] = load_lanes(rows->noise[lane] + from + step);
            transpose(square);
            UNROLL
            for (int i = 0; i < LANES; i++)
                noise[(step + i) * stride] = square[i] * group->path.sign;
        }
        for (; step < count; step++) {
            lanes values = vsplat(0);
            for (int lane = 0; lane < LANES; lane++)
                values[lane] = rows->noise[lane][from + step];
            noise[step * stride] = values * group->path.sign;
        }
    }
}

static void add_driving_noise(const hst_step_work *work, const step_tile *tile,
                              const step_group *group, group_rows *rows)
{
    const hst_step_shape *shape = &work->shape;
    for (int index = 0; index < shape->outputs - shape->components; index++) {
        lanes *out = group->out + shape->components + index;
        out[0] = vsplat(0);
        for (int64_t step = 0; step < tile->count; step++) {
            step_input in = tile_input(tile, group, step);
            out[step * shape->outputs] = rows->driving[index] =
                driving_noise(&work->launch, &in, index, shape->embedded, rows->driving[index]);
        }
    }
}

INLINE void load_square(const lanes *values, int64_t stride, lanes square[LANES])
{
    UNROLL
    for (int i = 0; i < LANES; i++)
        square[i] = values[i * stride];
    transpose(square);
}

/* Stores that miss the first-level cache wait in turn, but these fetches overlap. */
INLINE void fetch_tile(const real *out)
{
    UNROLL
    for (size_t column = 0; column < HST_TILE_STEPS; column += CACHE_LINE / sizeof(real))
        __builtin_prefetch(out + column, 1, 3);
    __builtin_prefetch(out + HST_TILE_STEPS - 1, 1, 3);
}

/* Rows a power of two apart compete for the cache, so each is written in one go. */
static void write_full_tile(const lanes *values, int64_t stride, const group_rows *rows, int64_t at)
{
    enum { SQUARES = HST_TILE_STEPS / LANES, AHEAD = LANES / 2 };
    if (rows->count == 1) {
        for (int64_t step = 0; step < HST_TILE_STEPS; step++)
            rows->out[0][at + step] = values[step * stride][0];
        return;
    }
    for (int lane = 0; lane < AHEAD; lane++)
        fetch_tile(rows->out[lane] + at);
    lanes squares[SQUARES][LANES];
    for (int64_t i = 0; i < SQUARES; i++)
        load_square(values + i * LANES * stride, stride, squares[i]);
    for (int lane = 0; lane < rows->count; lane++) {
        if (lane + AHEAD < LANES)
            fetch_tile(rows->out[lane + AHEAD] + at);
        real *out = rows->out[lane] + at;
        UNROLL
        for (int64_t i = 0; i < SQUARES; i++)
            store_lanes(out + i * LANES, squares[i][lane]);
    }
}

/* Writes a tile's values to their columns, where they have any. */
static void write_values(const hst_step_work *work, const step_group *group, const group_rows *rows,
                         const int *columns, int count)
{
    int64_t stride = work->shape.outputs;
    for (int output = 0; output < stride; output++) {
        if (work->integers[output] < 0)
            continue;
        int64_t at = work->integers[output] * work->launch.component_stride;
        const lanes *values = group->out + output;
        if (count == HST_TILE_STEPS && columns[0] >= 0 &&
            columns[count - 1] == columns[0] + count - 1) {
            write_full_tile(values, stride, rows, at + columns[0]);
            continue;
        }
        for (int step = 0; step < count; step++) {
            if (columns[step] < 0)
                continue;
            if (rows->count < LANES || step + LANES > count ||
                columns[step + LANES - 1] != columns[step] + LANES - 1) {
                for (int lane = 0; lane < rows->count; lane++)
                    rows->out[lane][at + columns[step]] = values[step * stride][lane];
                continue;
            }
            lanes square[LANES];
            load_square(values + step * stride, stride, square);
            UNROLL
            for (int lane = 0; lane < LANES; lane++)
                store_lanes(rows->out[lane] + at + columns[step], square[lane]);
            step += LANES - 1;
        }
    }
}

/* The rows are too many for the processor to follow, so their next lines are asked for. */
static void prefetch_columns(const hst_step_work *work, const group_rows *rows, int first, int last)
{
    const int line = CACHE_LINE / sizeof(real);
    for (int output = 0; first >= 0 && output < work->shape.outputs; output++) {
        int64_t at = work->integers[output] * work->launch.component_stride;
        for (int lane = 0; work->integers[output] >= 0 && lane < rows->count; lane++)
            for (int column = last; column >= first; column -= line)
                __builtin_prefetch(rows->out[lane] + at + column, 1, 2);
    }
}

static void take_tile(const hst_step_work *work, const step_tile *tile, group_rows *rows)
{
    const hst_step_launch *launch = &work->launch;
    const int *marks = work->integers + work->shape.outputs + work->shape.parameters;
    int values = tile->count ? tile->count : 1;
    int columns[HST_TILE_STEPS];
    for (int i = 0; i < HST_TILE_STEPS; i++)
        columns[i] = output_column(launch, marks, tile->count ? tile->first + i + 1 : 0);
    for (int g = 0; g < tile->group_count; g++) {
        prefetch_columns(work, &rows[g], columns[0], columns[values - 1]);
        if (tile->count > 0)
            draw_normals(tile, &tile->groups[g], rows[g].count);
        if (tile->count > 0 || launch->noise_lead)
            load_noise(work, &tile->groups[g], &rows[g],
                       tile->count ? tile->first + launch->noise_lead : 0, values);
    }
    work->steps(tile);
    for (int g = 0; g < tile->group_count; g++) {
        add_driving_noise(work, tile, &tile->groups[g], &rows[g]);
        write_values(work, &tile->groups[g], &rows[g], columns, values);
    }
}

void THIS_VARIANT(hst_step_paths)(const hst_step_work *work, int64_t first, void *scratch)
{
    const hst_step_launch *launch = &work->launch;
    step_tile tile = {
        .work = work,
        .input = launch_input(launch, work->reals, work->shape.parameters, work->shape.order),
        .shape = work->shape,
        .group_count = (int)hst_min(HST_STEP_GROUPS, hst_divide_up(launch->paths - first, LANES)),
    };
    group_rows rows[HST_STEP_GROUPS];
    for (int64_t g = 0; g < tile.group_count; g++)
        open_group(work, first + g * LANES,
                   (lanes *)scratch + g * hst_step_group_vectors(&work->shape), &tile.groups[g],
                   &rows[g]);
    take_tile(work, &tile, rows);
    for (; tile.first < launch->last; tile.first += HST_TILE_STEPS) {
        tile.count = (int)hst_min(HST_TILE_STEPS, launch->last - tile.first);
        take_tile(work, &tile, rows);
    }
}
