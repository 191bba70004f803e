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

typedef struct simulate_run {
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
    bool standardize;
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
} simulate_run;

/* That of the steps and the labels. */
static hst_dtype working_type(const simulate_run *r)
{
    return r->model.options.dtype == HST_F64 ? HST_F64 : HST_F32;
}

static hst_status check_bytes(const simulate_run *r, const npy_header *layout, hst_error *error)
{
    int64_t bytes = 0;
    if (!npy_data_size(layout, &bytes))
        return HST_FAIL(error, HST_INVALID,
                        "the size of %" PRId64 " paths of %" PRId64 " steps overflows",
                        layout->shape[0], r->model.options.steps);
    return HST_OK;
}

static hst_status check_draws(const simulate_run *r, int64_t count, int64_t paths_per_draw,
                              hst_error *error)
{
    uint64_t last = r->first_path + (uint64_t)r->paths - 1;
    uint64_t last_draw = last / (uint64_t)paths_per_draw;
    if (count && last_draw >= (uint64_t)count)
        return HST_FAIL(error, HST_INVALID,
                        "path %" PRIu64 " needs element %" PRIu64
                        " of each parameter's array, but one has only %" PRId64,
                        last, last_draw, count);
    return HST_OK;
}

/* No model gives this shard a smaller result than `smallest`. */
static hst_status check_extent(const simulate_run *r, npy_header *smallest, hst_error *error)
{
    if ((uint64_t)r->paths - 1 > UINT64_MAX - r->first_path)
        return HST_FAIL(error, HST_INVALID,
                        "%" PRId64 " paths from --first-path %" PRIu64 " overflow the last index, "
                        "2^64 - 1",
                        r->paths, r->first_path);
    const hst_simulation_options *options = &r->model.options;
    int64_t length = options->events       ? options->events
                     : options->time_count ? (int64_t)options->time_count
                                           : options->steps / hst_max(1, options->every);
    *smallest = (npy_header){.dtype = options->dtype, .rank = 2, .shape = {r->paths, length}};
    uint64_t first_path = r->first_path;
    shard_narrow(&r->part, &first_path, &smallest->shape[0]);
    return check_bytes(r, smallest, error);
}

static hst_status check_precision(const simulate_run *r, hst_error *error)
{
    hst_dtype dtype = r->model.options.dtype;
    if (dtype != working_type(r) && (r->to.is_csv || r->plot_path))
        return HST_FAIL(error, HST_INVALID,
                        "--dtype %s is only for NPY, with no --plot; give -o FILE.npy, or take f32",
                        hst_dtype_name(dtype));
    return HST_OK;
}

/* Planning a long path takes seconds and gigabytes, so all other checks come first. */
static hst_status prepare(simulate_run *r, hst_error *error)
{
    hst_simulation_options *options = &r->model.options;
    options->dtype = (const hst_dtype[]){HST_F32, HST_F64, HST_F16, HST_BF16}[r->precision];
    options->standardize = r->standardize;
    npy_header smallest;
    foreseen_draws draws;
    HST_TRY(check_extent(r, &smallest, error));
    HST_TRY(model_arguments_foresee(&r->model, &draws, error));
    int64_t sharing = options->paths_per_draw ? options->paths_per_draw : 1 + options->antithetic;
    HST_TRY(check_draws(r, draws.count, sharing, error));
    HST_TRY(sink_reserve(&r->to, &r->where, &smallest, error));
    HST_TRY(check_precision(r, error));
    if (r->labels_path)
        HST_TRY(labels_reserve(&r->drawn, r->labels_path, working_type(r), draws.may_vary, error));
    return r->plot_path ? output_open(&r->plot, r->plot_path, error) : HST_OK;
}

static hst_status lay_out(simulate_run *r, hst_error *error)
{
    int64_t components = (int64_t)r->info.component_count;
    r->layout = (npy_header){.dtype = r->model.options.dtype,
                             .rank = components > 1 ? 3 : 2,
                             .shape = {r->paths, components}};
    r->layout.shape[r->layout.rank - 1] = r->info.length;
    HST_TRY(check_draws(r, r->info.draw_count, r->info.paths_per_draw, error));
    shard_narrow(&r->part, &r->first_path, &r->layout.shape[0]);
    return check_bytes(r, &r->layout, error);
}

/* Not the shard's part, so that every shard gets the same kind of device. */
static hst_job whole_job(const simulate_run *r)
{
    const hst_simulation_options *options = &r->model.options;
    hst_job job = {.kind = HST_JOB_SIMULATE,
                   .dtype = options->dtype,
                   .method = options->model,
                   .series = r->paths,
                   .length = options->steps,
                   .is_shard = r->part.text != NULL};
    job.kept = options->every ? options->steps / options->every
                              : options->events + (int64_t)options->time_count;
    for (const char *name = options->components; name; name = strchr(name + 1, ','))
        job.components++;
    return job;
}

static hst_status plan(simulate_run *r, hst_error *error)
{
    const hst_simulation_options *options = &r->model.options;
    HST_TRY(compute_open(&r->on, whole_job(r), error));
    hst_status status = hst_simulation_create(r->on.device, options, &r->simulation, error);
    HST_TRY(options->model_file ? build_blame(options->model_file, status) : status);
    r->info.size = sizeof r->info;
    return hst_simulation_describe(r->simulation, &r->info, error);
}

static hst_status draw_seed(simulate_run *r, hst_error *error)
{
    if (getentropy(&r->seed, sizeof r->seed) != 0)
        return HST_FAIL(error, HST_IO_ERROR, "cannot draw a seed: %s; give --seed",
                        strerror(errno));
    /* 53 bits survive a trip through a double, as in JSON or a spreadsheet. */
    r->seed >>= 11;
    notice("using --seed %" PRIu64, r->seed);
    return HST_OK;
}

static void put_time(const void *context, csv_writer *writer, int64_t index)
{
    const simulate_run *r = context;
    bool counts_events = r->model.options.events > 0;
    csv_put_number(writer,
                   counts_events ? (double)index + 1 : hst_simulation_time(r->simulation, index),
                   HST_F64);
}

static void put_path_name(const void *context, csv_writer *writer, int64_t series)
{
    const simulate_run *r = context;
    size_t components = r->info.component_count;
    char name[128];
    snprintf(name, sizeof name, "path_%" PRIu64 "%s%s", r->first_path + (size_t)series / components,
             components > 1 ? "_" : "",
             components > 1 ? r->info.components[(size_t)series % components] : "");
    csv_put_text(writer, name);
}

/* Queues paths into a matrix with a row for each of their components. */
static hst_status queue_paths(simulate_run *r, int64_t first, const hst_array *rows,
                              hst_error *error)
{
    hst_array block = *rows;
    block.rank = 3;
    block.shape[1] = (int64_t)r->info.component_count;
    block.shape[0] /= block.shape[1];
    block.shape[2] = block.strides[1] = r->info.length;
    block.strides[0] *= block.shape[1];
    block.strides[2] = 1;
    return hst_simulation_run(r->simulation, r->seed, r->first_path + (uint64_t)first, &block,
                              r->stream, error);
}

/* Each turn queues a batch, and writes the one before while that runs. */
static hst_status write_paths(simulate_run *r, hst_error *error)
{
    int64_t paths = r->layout.shape[0];
    int64_t components = (int64_t)r->info.component_count;
    int64_t length = r->info.length;
    int64_t path_bytes = components * length * (int64_t)hst_dtype_size(r->layout.dtype);
    /* Paths are made in pairs, so an odd batch would waste half a transform. */
    int64_t batch = hst_min(paths, hst_max(1, BATCH_BYTES / (2 * path_bytes)) * 2);
    bool overlaps = batch < paths;
    if (overlaps)
        HST_TRY(hst_stream_create(r->on.device, &r->stream, error));
    for (int i = 0; paths > 0 && i <= overlaps; i++)
        HST_TRY(hst_buffer_create_pinned(r->on.device, batch * path_bytes, &r->batches[i], error));

    progress_start("simulating");
    hst_array ready = {0};
    int64_t written = 0;
    for (int64_t queued = 0, turn = 0; written < paths; turn++) {
        hst_array next = hst_buffer_matrix(r->batches[turn % 2], r->layout.dtype,
                                           components * hst_min(batch, paths - queued), length);
        if (queued < paths)
            HST_TRY(queue_paths(r, queued, &next, error));
        queued += next.shape[0] / components;
        if (turn > 0)
            HST_TRY(sink_write(&r->to, written * components, 0, &ready, error));
        written += ready.shape[0] / components;
        if (overlaps)
            HST_TRY(hst_stream_wait(r->stream, error));
        ready = next;
        progress_update((double)written / (double)paths);
    }
    return HST_OK;
}

static hst_status check_outputs(const simulate_run *r, hst_error *error)
{
    const char *const flags[] = {"-o", "--labels", "--plot"};
    const char *paths[] = {r->where.path ? r->where.path : "-", r->labels_path, r->plot_path};
    for (int a = 0; a < 3; a++)
        HST_TRY(model_arguments_spare(&r->model, paths[a], error));
    for (int a = 0; a < 3; a++)
        for (int b = 0; paths[a] && b < a; b++)
            if (paths[b] &&
                (strcmp(paths[a], paths[b]) == 0 || output_replaces(paths[a], paths[b])))
                return HST_FAIL(error, HST_INVALID, "%s and %s would both write %s", flags[b],
                                flags[a],
                                strcmp(paths[a], "-") == 0 ? "standard output" : paths[a]);
    return HST_OK;
}

static hst_status run(simulate_run *r, const option_spec *spec, hst_error *error)
{
    compute_start(&r->on);
    HST_TRY(model_arguments_read(&r->model, &r->operands, spec, error));
    const shard_file files[] = {
        {"-o", &r->where.path}, {"--labels", &r->labels_path}, {"--plot", &r->plot_path}};
    HST_TRY(shard_resolve(&r->part, r->has_seed, files, error));
    HST_TRY(check_outputs(r, error));
    HST_TRY(prepare(r, error));
    HST_TRY(plan(r, error));
    HST_TRY(lay_out(r, error));
    const captions csv = {.context = r,
                          .label_name = r->model.options.events ? "event" : "time",
                          .put_label = put_time,
                          .put_name = put_path_name};
    HST_TRY(sink_begin(&r->to, &r->layout, &csv, error));
    if (r->labels_path)
        HST_TRY(labels_begin(&r->drawn, r->simulation, r->first_path, r->layout.shape[0], error));
    if (!r->has_seed)
        HST_TRY(draw_seed(r, error));
    if (r->labels_path)
        HST_TRY(labels_write(&r->drawn, r->seed, error));
    const plotted_paths plotted = {r->simulation, &r->model.options, r->seed, r->first_path,
                                   r->layout.shape[0]};
    if (r->plot_path)
        HST_TRY(simulate_plot_write(&r->plot, &plotted, error));
    HST_TRY(write_paths(r, error));
    HST_TRY(sink_commit(&r->to, error));
    if (r->labels_path)
        HST_TRY(sink_commit(&r->drawn.to, error));
    if (r->plot_path)
        HST_TRY(output_commit(&r->plot, error));
    compute_report(&r->on, r->info.model->name, npy_series_count(&r->layout) * r->info.length,
                   r->layout.dtype);
    return HST_OK;
}

static void release(simulate_run *r)
{
    hst_stream_free(r->stream);
    hst_buffer_free(r->batches[0]);
    hst_buffer_free(r->batches[1]);
    sink_close(&r->to);
    sink_close(&r->drawn.to);
    output_close(&r->plot);
    hst_simulation_free(r->simulation);
    model_arguments_free(&r->model);
    shard_free(&r->part);
    word_list_free(&r->operands);
}

hst_status command_simulate(char **argv, hst_error *error)
{
    simulate_run r = {
        .model.options = {.size = sizeof r.model.options, .steps = 1024, .horizon = 1},
        .paths = 1,
        .precision = 1};
    hst_simulation_options *options = &r.model.options;
    const flag flags[] = {
        {"--steps", "N", "steps in a path (default 1024)", .count = &options->steps,
         .most = HST_MAX_STEPS},
        {"--paths", "M", "paths in the whole job (default 1)", .count = &r.paths},
        {"--horizon", "T", "the time of the last step (default 1)", .positive = &options->horizon},
        {"--seed", "S", "from 0 to 2^64 - 1 (default: one is drawn and reported)",
         .given = &r.has_seed, .index = &r.seed},
        {"--first-path", "I", "the index of the job's first path (default 0)",
         .index = &r.first_path},
        {"--shard", "I/N|auto", "make only part I of N, from 0; {shard} in a file's name is I",
         .text = &r.part.text},
        {"--every", "K", "keep only every Kth step", .count = &options->every},
        {"--at", "T1,T2,...", "keep only these times of the grid", .text = &r.model.times_text},
        {"--events", "N", "give a point process's first N events, not its values",
         .count = &options->events, .most = HST_MAX_STEPS},
        {"--component", "NAME", "keep only these components", .list = &r.model.component_names,
         .takes_one = true},
        {"--noise", NULL, "add the driving noises as components", .given = &options->noise},
        {"--antithetic", NULL, "make pairs of paths with opposite noise",
         .given = &options->antithetic},
        {"--paths-per-draw", "P", "paths that share a draw of the parameters (default 1)",
         .count = &options->paths_per_draw},
        {"--labels", "FILE", "write the drawn parameters, as NPY or CSV", .text = &r.labels_path},
        {"--plot", "FILE.svg", "draw some paths over bands of quantiles", .text = &r.plot_path},
        {"--weights", "W1,W2,...", "how often each model of a mix is taken (default: equally)",
         .text = &r.model.weights_text},
        {"--standardize", NULL, "give each path the mean 0 and the standard deviation 1",
         .given = &r.standardize},
        {"--dtype", "f32|f64|f16|bf16", "the precision (default f64)", .choice = &r.precision},
        BUILD_FLAGS(&r.model.build),
        DESTINATION_FLAGS(&r.where),
        COMPUTE_FLAGS(&r.on),
    };
    const option_spec spec = {
        .command = "simulate",
        .usage = "MODEL [name=value ...] [+ MODEL [name=value ...] ...] [FLAGS]",
        .description =
            "Simulates paths of a model. 'hurstle models' lists the models, and 'hurstle "
            "models MODEL'\ntheir parameters. MODEL may also be a Stage C file with an HST_MODEL.\n"
            "With + between several, each path takes one of them. For example:\n\n"
            "  hurstle simulate fbm hurst=0.1 --steps 4096 --paths 1000 -o paths.npy\n"
            "  hurstle simulate fgn hurst=0.05..0.95 + garch --weights 3,1 --paths 1000 -o "
            "paths.npy",
        .flags = flags,
        .flag_count = HST_COUNT(flags),
        .max_operands = INT64_MAX,
        .has_parameters = true,
    };
    bool helped = false;
    hst_status status = arguments_parse(&spec, argv, &r.operands, &helped, error);
    if (status == HST_OK && !helped)
        status = run(&r, &spec, error);
    release(&r);
    return status;
}
