#include "allocate.h"
#include "arguments.h"
#include "commands.h"
#include "compute.h"
#include "formats/number.h"
#include "progress.h"
#include "report.h"
#include "sink.h"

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
    int64_t steps;
    int64_t paths;
    double horizon;
    bool has_seed;
    uint64_t seed;
    uint64_t first_path;
    const char *shard;
    int precision;
    compute on;
    destination where;

    const hst_model_info *model;
    hst_parameter *parameters;
    int64_t parameter_count;
    npy_header layout; /* of this shard */
    hst_simulation *simulation;
    sink to;
    hst_stream *stream;
    hst_buffer *batches[2];
} job;

static hst_status read_parameter(job *j, const char *word, hst_error *error)
{
    const char *equals = strchr(word, '=');
    if (!equals || equals == word)
        return FAIL(error, HST_INVALID, "expected a parameter as name=value, not '%s'", word);
    hst_parameter *parameter = &j->parameters[j->parameter_count++];
    parameter->name = strndup(word, (size_t)(equals - word));
    if (!parameter->name)
        return FAIL(error, HST_OUT_OF_MEMORY, "out of memory for the parameters");
    if (!number_parse(equals + 1, &parameter->value))
        return FAIL(error, HST_INVALID, "%s must be a number, not '%s'", parameter->name,
                    equals + 1);
    return HST_OK;
}

static hst_status read_model(job *j, hst_error *error)
{
    if (j->operands.count == 0)
        return FAIL(error, HST_INVALID, "simulate needs a model; 'hurstle models' lists them");
    TRY(hst_model_find(j->operands.words[0], &j->model, error));
    j->parameters = memory_new(j->operands.count, sizeof *j->parameters, "the parameters", error);
    if (!j->parameters)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 1; i < j->operands.count; i++)
        TRY(read_parameter(j, j->operands.words[i], error));
    return HST_OK;
}

/* Shard I of N has the paths from floor(I paths / N) up to floor((I + 1) paths / N). */
static hst_status take_shard(job *j, hst_error *error)
{
    char index_text[32];
    size_t slash = strcspn(j->shard, "/");
    snprintf(index_text, sizeof index_text, "%.*s", (int)slash, j->shard);
    uint64_t index = 0;
    uint64_t count = 0;
    if (!j->shard[slash] || slash >= sizeof index_text || !whole_number_parse(index_text, &index) ||
        !whole_number_parse(j->shard + slash + 1, &count) || index >= count)
        return FAIL(error, HST_INVALID, "--shard must be I/N, with I from 0 to N - 1, not '%s'",
                    j->shard);
    uint64_t begin = (uint64_t)((unsigned __int128)j->paths * index / count);
    uint64_t end = (uint64_t)((unsigned __int128)j->paths * (index + 1) / count);
    j->first_path += begin;
    j->layout.shape[0] = (int64_t)(end - begin);
    return HST_OK;
}

static hst_status lay_out(job *j, hst_error *error)
{
    if ((uint64_t)j->paths - 1 > UINT64_MAX - j->first_path)
        return FAIL(error, HST_INVALID,
                    "%" PRId64 " paths from --first-path %" PRIu64 " overflow the last index, "
                    "2^64 - 1",
                    j->paths, j->first_path);
    j->layout = (npy_header){.dtype = j->precision == 0 ? HST_F32 : HST_F64,
                             .rank = 2,
                             .shape = {j->paths, j->steps + !j->model->is_noise}};
    if (j->shard)
        TRY(take_shard(j, error));
    int64_t bytes = 0;
    if (!npy_data_size(&j->layout, &bytes))
        return FAIL(error, HST_INVALID,
                    "the size of %" PRId64 " paths of %" PRId64 " steps overflows",
                    j->layout.shape[0], j->steps);
    return HST_OK;
}

static hst_status plan(job *j, hst_error *error)
{
    /* The whole job's size, so that every shard gets the same kind of device. */
    TRY(compute_open(&j->on, j->paths, npy_length(&j->layout), j->layout.dtype, error));
    const hst_simulation_options options = {
        .size = sizeof options,
        .model = j->model->name,
        .parameters = j->parameters,
        .parameter_count = (size_t)j->parameter_count,
        .steps = j->steps,
        .horizon = j->horizon,
        .dtype = j->layout.dtype,
    };
    return hst_simulation_create(j->on.device, &options, &j->simulation, error);
}

static hst_status draw_seed(job *j, hst_error *error)
{
    if (getentropy(&j->seed, sizeof j->seed) != 0)
        return FAIL(error, HST_IO_ERROR, "cannot draw a seed: %s; give --seed", strerror(errno));
    /* 53 bits survive a trip through a double, as in JSON or a spreadsheet. */
    j->seed >>= 11;
    notice("using --seed %" PRIu64, j->seed);
    return HST_OK;
}

/* A noise's value is dated by the end of its step. */
static void put_time(const void *context, csv_writer *writer, int64_t time)
{
    const job *j = context;
    long double step = (long double)(time + j->model->is_noise);
    csv_put_number(writer, (double)(j->horizon * step / (long double)j->steps), HST_F64);
}

static void put_path_name(const void *context, csv_writer *writer, int64_t path)
{
    const job *j = context;
    char name[32];
    snprintf(name, sizeof name, "path_%" PRIu64, j->first_path + (uint64_t)path);
    csv_put_text(writer, name);
}

/* Each turn queues a batch, and writes the one before while that runs. */
static hst_status write_paths(job *j, hst_error *error)
{
    int64_t paths = j->layout.shape[0];
    int64_t length = j->layout.shape[1];
    int64_t path_bytes = length * (int64_t)hst_dtype_size(j->layout.dtype);
    /* Paths are made in pairs, so an odd batch would waste half a transform. */
    int64_t batch = lesser(paths, greater(1, BATCH_BYTES / (2 * path_bytes)) * 2);
    bool overlaps = batch < paths;
    if (overlaps)
        TRY(hst_stream_create(j->on.device, &j->stream, error));
    for (int i = 0; paths > 0 && i <= overlaps; i++)
        TRY(hst_buffer_create_pinned(j->on.device, batch * path_bytes, &j->batches[i], error));

    progress_start("simulating");
    hst_array ready = {0};
    int64_t written = 0;
    for (int64_t queued = 0, turn = 0; written < paths; turn++) {
        hst_array next = hst_buffer_matrix(j->batches[turn % 2], j->layout.dtype,
                                           lesser(batch, paths - queued), length);
        if (queued < paths)
            TRY(hst_simulation_run(j->simulation, j->seed, j->first_path + (uint64_t)queued, &next,
                                   j->stream, error));
        queued += next.shape[0];
        if (turn > 0)
            TRY(sink_write(&j->to, written, 0, &ready, error));
        written += ready.shape[0];
        if (overlaps)
            TRY(hst_stream_wait(j->stream, error));
        ready = next;
        progress_update((double)written / (double)paths);
    }
    return HST_OK;
}

static hst_status run(job *j, hst_error *error)
{
    compute_start(&j->on);
    TRY(read_model(j, error));
    TRY(lay_out(j, error));
    TRY(plan(j, error));
    const captions csv = {
        .context = j, .label_name = "time", .put_label = put_time, .put_name = put_path_name};
    TRY(sink_open(&j->to, &j->where, &j->layout, &csv, error));
    if (!j->has_seed)
        TRY(draw_seed(j, error));
    TRY(write_paths(j, error));
    TRY(sink_commit(&j->to, error));
    compute_report(&j->on, j->model->name, j->layout.shape[0] * j->layout.shape[1],
                   j->layout.dtype);
    return HST_OK;
}

static void release(job *j)
{
    hst_stream_free(j->stream);
    hst_buffer_free(j->batches[0]);
    hst_buffer_free(j->batches[1]);
    sink_close(&j->to);
    hst_simulation_free(j->simulation);
    for (int64_t i = 0; i < j->parameter_count; i++)
        free((char *)j->parameters[i].name);
    free(j->parameters);
    word_list_free(&j->operands);
}

hst_status command_simulate(char **words, hst_error *error)
{
    job j = {.steps = 1024, .paths = 1, .horizon = 1, .precision = 1};
    const flag flags[] = {
        {"--steps", "N", "steps in a path (default 1024)", .count = &j.steps,
         .most = HST_MAX_STEPS},
        {"--paths", "M", "paths in the whole job (default 1)", .count = &j.paths},
        {"--horizon", "T", "the time of the last step (default 1)", .positive = &j.horizon},
        {"--seed", "S", "from 0 to 2^64 - 1 (default: one is drawn and reported)",
         .given = &j.has_seed, .index = &j.seed},
        {"--first-path", "I", "the index of the job's first path (default 0)",
         .index = &j.first_path},
        {"--shard", "I/N", "make only part I of N, counted from 0", .text = &j.shard},
        {"--dtype", "f32|f64", "the precision (default f64)", .choice = &j.precision},
        DESTINATION_FLAGS(&j.where),
        COMPUTE_FLAGS(&j.on),
    };
    const syntax rules = {
        .command = "simulate",
        .usage = "MODEL [name=value ...] [FLAGS]",
        .description =
            "Simulates paths of a model. 'hurstle models' lists the models, and 'hurstle "
            "models MODEL'\ntheir parameters. For example:\n\n"
            "  hurstle simulate fbm hurst=0.1 --steps 4096 --paths 1000 -o paths.npy",
        .flags = flags,
        .flag_count = COUNT_OF(flags),
        .most_operands = INT64_MAX,
    };
    bool helped = false;
    hst_status status = arguments_parse(&rules, words, &j.operands, &helped, error);
    if (status == HST_OK && !helped)
        status = run(&j, error);
    release(&j);
    return status;
}
