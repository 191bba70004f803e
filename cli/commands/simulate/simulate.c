#include "base/size.h"
#include "commands/commands.h"
#include "commands/simulate/labels.h"
#include "commands/simulate/model_arguments.h"
#include "commands/simulate/plot.h"
#include "commands/simulate/shard.h"
#include "io/sink.h"
#include "support/arguments.h"
#include "support/build.h"
#include "support/compute.h"
#include "support/progress.h"
#include "support/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

/* The size of each of the two buffers, unless a pair of paths is larger. */
enum { BATCH_BYTES = 16 << 20 };

typedef struct job {
    word_list operands;
    model_arguments model;
    int64_t paths;
    bool has_seed;
    uint64_t seed;
    uint64_t first_path;
    shard part;
    const char *labels_path;
    const char *plot_path;
    int precision;
    compute on;
    destination where;

    hst_simulation *simulation;
    hst_simulation_info info;
    npy_header layout; /* of this shard */
    sink to;
    labels drawn;
    output plot;
    hst_stream *stream;
    hst_buffer *batches[2];
} job;

static hst_status check_bytes(const job *j, const npy_header *layout, hst_error *error)
{
    int64_t bytes = 0;
    if (!npy_data_size(layout, &bytes))
        return HST_FAIL(error, HST_INVALID,
                        "the size of %" PRId64 " paths of %" PRId64 " steps overflows",
                        layout->shape[0], j->model.options.steps);
    return HST_OK;
}

static hst_status check_draws(const job *j, int64_t count, int64_t paths_per_draw, hst_error *error)
{
    uint64_t last = j->first_path + (uint64_t)j->paths - 1;
    uint64_t last_draw = last / (uint64_t)paths_per_draw;
    if (count && last_draw >= (uint64_t)count)
        return HST_FAIL(error, HST_INVALID,
                        "path %" PRIu64 " needs element %" PRIu64
                        " of each parameter's array, but one has only %" PRId64,
                        last, last_draw, count);
    return HST_OK;
}

/* No model gives this shard a smaller result than `least`. */
static hst_status check_extent(const job *j, npy_header *least, hst_error *error)
{
    if ((uint64_t)j->paths - 1 > UINT64_MAX - j->first_path)
        return HST_FAIL(error, HST_INVALID,
                        "%" PRId64 " paths from --first-path %" PRIu64 " overflow the last index, "
                        "2^64 - 1",
                        j->paths, j->first_path);
    const hst_simulation_options *options = &j->model.options;
    int64_t length = options->events       ? options->events
                     : options->time_count ? (int64_t)options->time_count
                                           : options->steps / hst_max(1, options->every);
    *least = (npy_header){.dtype = options->dtype, .rank = 2, .shape = {j->paths, length}};
    uint64_t first_path = j->first_path;
    shard_narrow(&j->part, &first_path, &least->shape[0]);
    return check_bytes(j, least, error);
}

/* Planning a long path takes seconds and gigabytes, so what can be refused without it is first. */
static hst_status prepare(job *j, hst_error *error)
{
    hst_simulation_options *options = &j->model.options;
    options->dtype = j->precision == 0 ? HST_F32 : HST_F64;
    npy_header least;
    foreseen_draws draws;
    HST_TRY(check_extent(j, &least, error));
    HST_TRY(model_arguments_foresee(&j->model, &draws, error));
    int64_t sharing = options->paths_per_draw ? options->paths_per_draw : 1 + options->antithetic;
    HST_TRY(check_draws(j, draws.count, sharing, error));
    HST_TRY(sink_reserve(&j->to, &j->where, &least, error));
    if (j->labels_path)
        HST_TRY(labels_reserve(&j->drawn, j->labels_path, options->dtype, draws.may_vary, error));
    return j->plot_path ? output_open(&j->plot, j->plot_path, error) : HST_OK;
}

static hst_status lay_out(job *j, hst_error *error)
{
    int64_t components = (int64_t)j->info.component_count;
    j->layout = (npy_header){.dtype = j->model.options.dtype,
                             .rank = components > 1 ? 3 : 2,
                             .shape = {j->paths, components}};
    j->layout.shape[j->layout.rank - 1] = j->info.length;
    HST_TRY(check_draws(j, j->info.draw_count, j->info.paths_per_draw, error));
    shard_narrow(&j->part, &j->first_path, &j->layout.shape[0]);
    return check_bytes(j, &j->layout, error);
}

static hst_status plan(job *j, hst_error *error)
{
    const hst_simulation_options *options = &j->model.options;
    /* The whole job's size, so that every shard gets the same kind of device. */
    HST_TRY(compute_open(&j->on, j->paths, options->steps, options->dtype, error));
    hst_status status = hst_simulation_create(j->on.device, options, &j->simulation, error);
    HST_TRY(options->model_file ? build_blame(options->model_file, status) : status);
    j->info.size = sizeof j->info;
    return hst_simulation_describe(j->simulation, &j->info, error);
}

static hst_status draw_seed(job *j, hst_error *error)
{
    if (getentropy(&j->seed, sizeof j->seed) != 0)
        return HST_FAIL(error, HST_IO_ERROR, "cannot draw a seed: %s; give --seed",
                        strerror(errno));
    /* 53 bits survive a trip through a double, as in JSON or a spreadsheet. */
    j->seed >>= 11;
    notice("using --seed %" PRIu64, j->seed);
    return HST_OK;
}

static void put_time(const void *context, csv_writer *writer, int64_t index)
{
    const job *j = context;
    bool counts_events = j->model.options.events > 0;
    csv_put_number(writer,
                   counts_events ? (double)index + 1 : hst_simulation_time(j->simulation, index),
                   HST_F64);
}

static void put_path_name(const void *context, csv_writer *writer, int64_t series)
{
    const job *j = context;
    size_t components = j->info.component_count;
    char name[128];
    snprintf(name, sizeof name, "path_%" PRIu64 "%s%s", j->first_path + (size_t)series / components,
             components > 1 ? "_" : "",
             components > 1 ? j->info.components[(size_t)series % components] : "");
    csv_put_text(writer, name);
}

/* Queues paths into a matrix with a row for each of their components. */
static hst_status queue_paths(job *j, int64_t first, const hst_array *rows, hst_error *error)
{
    hst_array block = *rows;
    block.rank = 3;
    block.shape[1] = (int64_t)j->info.component_count;
    block.shape[0] /= block.shape[1];
    block.shape[2] = block.strides[1] = j->info.length;
    block.strides[0] *= block.shape[1];
    block.strides[2] = 1;
    return hst_simulation_run(j->simulation, j->seed, j->first_path + (uint64_t)first, &block,
                              j->stream, error);
}

/* Each turn queues a batch, and writes the one before while that runs. */
static hst_status write_paths(job *j, hst_error *error)
{
    int64_t paths = j->layout.shape[0];
    int64_t components = (int64_t)j->info.component_count;
    int64_t length = j->info.length;
    int64_t path_bytes = components * length * (int64_t)hst_dtype_size(j->layout.dtype);
    /* Paths are made in pairs, so an odd batch would waste half a transform. */
    int64_t batch = hst_min(paths, hst_max(1, BATCH_BYTES / (2 * path_bytes)) * 2);
    bool overlaps = batch < paths;
    if (overlaps)
        HST_TRY(hst_stream_create(j->on.device, &j->stream, error));
    for (int i = 0; paths > 0 && i <= overlaps; i++)
        HST_TRY(hst_buffer_create_pinned(j->on.device, batch * path_bytes, &j->batches[i], error));

    progress_start("simulating");
    hst_array ready = {0};
    int64_t written = 0;
    for (int64_t queued = 0, turn = 0; written < paths; turn++) {
        hst_array next = hst_buffer_matrix(j->batches[turn % 2], j->layout.dtype,
                                           components * hst_min(batch, paths - queued), length);
        if (queued < paths)
            HST_TRY(queue_paths(j, queued, &next, error));
        queued += next.shape[0] / components;
        if (turn > 0)
            HST_TRY(sink_write(&j->to, written * components, 0, &ready, error));
        written += ready.shape[0] / components;
        if (overlaps)
            HST_TRY(hst_stream_wait(j->stream, error));
        ready = next;
        progress_update((double)written / (double)paths);
    }
    return HST_OK;
}

static hst_status check_outputs(const job *j, hst_error *error)
{
    const char *const flags[] = {"-o", "--labels", "--plot"};
    const char *paths[] = {j->where.path ? j->where.path : "-", j->labels_path, j->plot_path};
    for (int a = 0; a < 3; a++)
        HST_TRY(model_arguments_spare(&j->model, paths[a], error));
    for (int a = 0; a < 3; a++)
        for (int b = 0; paths[a] && b < a; b++)
            if (paths[b] &&
                (strcmp(paths[a], paths[b]) == 0 || output_replaces(paths[a], paths[b])))
                return HST_FAIL(error, HST_INVALID, "%s and %s would both write %s", flags[b],
                                flags[a],
                                strcmp(paths[a], "-") == 0 ? "standard output" : paths[a]);
    return HST_OK;
}

static hst_status run(job *j, const option_spec *spec, hst_error *error)
{
    compute_start(&j->on);
    HST_TRY(model_arguments_read(&j->model, &j->operands, spec, error));
    const shard_file files[] = {
        {"-o", &j->where.path}, {"--labels", &j->labels_path}, {"--plot", &j->plot_path}};
    HST_TRY(shard_settle(&j->part, j->has_seed, files, error));
    HST_TRY(check_outputs(j, error));
    HST_TRY(prepare(j, error));
    HST_TRY(plan(j, error));
    HST_TRY(lay_out(j, error));
    const captions csv = {.context = j,
                          .label_name = j->model.options.events ? "event" : "time",
                          .put_label = put_time,
                          .put_name = put_path_name};
    HST_TRY(sink_begin(&j->to, &j->layout, &csv, error));
    if (j->labels_path)
        HST_TRY(labels_begin(&j->drawn, j->simulation, j->first_path, j->layout.shape[0], error));
    if (!j->has_seed)
        HST_TRY(draw_seed(j, error));
    if (j->labels_path)
        HST_TRY(labels_write(&j->drawn, j->seed, error));
    const plotted_paths plotted = {j->simulation, &j->model.options, j->seed, j->first_path,
                                   j->layout.shape[0]};
    if (j->plot_path)
        HST_TRY(simulate_plot_write(&j->plot, &plotted, error));
    HST_TRY(write_paths(j, error));
    HST_TRY(sink_commit(&j->to, error));
    if (j->labels_path)
        HST_TRY(sink_commit(&j->drawn.to, error));
    if (j->plot_path)
        HST_TRY(output_commit(&j->plot, error));
    compute_report(&j->on, j->info.model->name, npy_series_count(&j->layout) * j->info.length,
                   j->layout.dtype);
    return HST_OK;
}

static void release(job *j)
{
    hst_stream_free(j->stream);
    hst_buffer_free(j->batches[0]);
    hst_buffer_free(j->batches[1]);
    sink_close(&j->to);
    sink_close(&j->drawn.to);
    output_close(&j->plot);
    hst_simulation_free(j->simulation);
    model_arguments_free(&j->model);
    shard_free(&j->part);
    word_list_free(&j->operands);
}

hst_status command_simulate(char **argv, hst_error *error)
{
    job j = {.model.options = {.size = sizeof j.model.options, .steps = 1024, .horizon = 1},
             .paths = 1,
             .precision = 1};
    hst_simulation_options *options = &j.model.options;
    const flag flags[] = {
        {"--steps", "N", "steps in a path (default 1024)", .count = &options->steps,
         .most = HST_MAX_STEPS},
        {"--paths", "M", "paths in the whole job (default 1)", .count = &j.paths},
        {"--horizon", "T", "the time of the last step (default 1)", .positive = &options->horizon},
        {"--seed", "S", "from 0 to 2^64 - 1 (default: one is drawn and reported)",
         .given = &j.has_seed, .index = &j.seed},
        {"--first-path", "I", "the index of the job's first path (default 0)",
         .index = &j.first_path},
        {"--shard", "I/N|auto", "make only part I of N, from 0; {shard} in a file's name is I",
         .text = &j.part.text},
        {"--every", "K", "keep only every Kth step", .count = &options->every},
        {"--at", "T1,T2,...", "keep only these times of the grid", .text = &j.model.times_text},
        {"--events", "N", "give a point process's first N events, not its values",
         .count = &options->events, .most = HST_MAX_STEPS},
        {"--component", "NAME", "keep only these components", .list = &j.model.component_names,
         .takes_one = true},
        {"--noise", NULL, "add the driving noises as components", .given = &options->noise},
        {"--antithetic", NULL, "make pairs of paths with opposite noise",
         .given = &options->antithetic},
        {"--paths-per-draw", "P", "paths that share a draw of the parameters (default 1)",
         .count = &options->paths_per_draw},
        {"--labels", "FILE", "write the drawn parameters, as NPY or CSV", .text = &j.labels_path},
        {"--plot", "FILE.svg", "draw some paths over bands of quantiles", .text = &j.plot_path},
        {"--dtype", "f32|f64", "the precision (default f64)", .choice = &j.precision},
        BUILD_FLAGS(&j.model.build),
        DESTINATION_FLAGS(&j.where),
        COMPUTE_FLAGS(&j.on),
    };
    const option_spec spec = {
        .command = "simulate",
        .usage = "MODEL [name=value ...] [FLAGS]",
        .description =
            "Simulates paths of a model. 'hurstle models' lists the models, and 'hurstle "
            "models MODEL'\ntheir parameters. MODEL may also be a Stage C file with an HST_MODEL. "
            "For example:\n\n"
            "  hurstle simulate fbm hurst=0.1 --steps 4096 --paths 1000 -o paths.npy",
        .flags = flags,
        .flag_count = HST_COUNT(flags),
        .max_operands = INT64_MAX,
        .has_parameters = true,
    };
    bool helped = false;
    hst_status status = arguments_parse(&spec, argv, &j.operands, &helped, error);
    if (status == HST_OK && !helped)
        status = run(&j, &spec, error);
    release(&j);
    return status;
}
