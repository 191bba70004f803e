/* hurstle run: a pipeline of one item, whose files are bound to the stages by name. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "commands/commands.h"
#include "commands/run/array_file.h"
#include "commands/run/chain.h"
#include "support/arguments.h"
#include "support/build.h"
#include "support/compute.h"

#include <stdio.h>
#include <stdlib.h>

/* What a place of the chain has in this run. */
typedef struct holding {
    hst_array host;
    bool is_picture;
    hst_array kept; /* an output with first contents, on the device */
    output file;
} holding;

typedef struct job {
    word_list operands;
    word_list outputs;
    build_flags build;
    compute on;
    hst_program *listed;
    hst_program *program;
    chain line;
    holding *held;
    hst_parameter *bindings;
    hst_pipeline *pipeline;
} job;

static int64_t count_of(const hst_array *array)
{
    int64_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

static hst_status open_outputs(job *j, hst_error *error)
{
    for (size_t i = 0; i < j->line.place_count; i++) {
        const place *at = &j->line.places[i];
        if (at->to)
            HST_TRY(array_file_open(&j->held[i].file, at->to->value, at->parameter, error));
    }
    return HST_OK;
}

/* Reads the files, and opens the device that suits their size. */
static hst_status read_inputs(job *j, hst_error *error)
{
    int64_t values = 0;
    hst_dtype widest = HST_F32;
    for (size_t i = 0; i < j->line.place_count; i++) {
        const place *at = &j->line.places[i];
        holding *held = &j->held[i];
        if (at->parameter->dtype == HST_F64)
            widest = HST_F64;
        if (!at->from || !at->from->is_file)
            continue;
        HST_TRY(array_file_read(at->from->value, &held->host, &held->is_picture, error));
        if (held->is_picture)
            HST_TRY(array_file_adapt(at->from->value, at->parameter, &held->host, error));
        values += count_of(&held->host);
    }
    return compute_open(&j->on, 1, values, widest, error);
}

/* Gives the view the strides of C's order. */
static void pack(hst_array *view)
{
    int64_t stride = 1;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        view->strides[axis] = stride;
        stride *= view->shape[axis];
    }
}

static hst_status keep_on_device(const job *j, holding *held, hst_error *error)
{
    hst_array *kept = &held->kept;
    *kept = held->host;
    pack(kept);
    int64_t bytes = count_of(kept) * (int64_t)hst_dtype_size(kept->dtype);
    HST_TRY(hst_buffer_create(j->on.device, bytes, NULL, &kept->buffer, error));
    kept->data = hst_buffer_data(kept->buffer);
    kept->device = j->on.device;
    return hst_array_copy(kept, &held->host, NULL, error);
}

static hst_status add_stage(job *j, size_t index, hst_error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < j->line.place_count; i++) {
        const place *at = &j->line.places[i];
        if (at->stage != index || !at->from)
            continue;
        hst_parameter *binding = &j->bindings[count++];
        *binding = (hst_parameter){at->parameter->name, .text = at->from->value};
        if (at->parameter->role == HST_ROLE_INPUT) {
            binding->array = &j->held[i].host;
        } else if (at->parameter->role == HST_ROLE_OUTPUT) {
            HST_TRY(keep_on_device(j, &j->held[i], error));
            binding->array = &j->held[i].kept;
        }
    }
    const hst_stage *stage = NULL;
    HST_TRY(hst_program_stage(j->program, hst_stage_name(j->line.stages[index]), &stage, error));
    return hst_pipeline_add_stage(j->pipeline, stage, j->bindings, count, error);
}

static hst_status one_item(void *context, int64_t index, hst_item *item, hst_error *error)
{
    (void)context, (void)error;
    if (index > 0)
        hst_item_end(item);
    return HST_OK;
}

static hst_status write_results(void *context, int64_t index, const hst_array *arrays, size_t count,
                                hst_error *error)
{
    (void)index, (void)count;
    job *j = context;
    for (size_t i = 0; i < j->line.place_count; i++) {
        const place *at = &j->line.places[i];
        holding *held = &j->held[i];
        if (at->parameter->role != HST_ROLE_OUTPUT)
            continue;
        const hst_array *result = &held->host;
        if (at->from) {
            pack(&held->host);
            HST_TRY(hst_array_copy(&held->host, &held->kept, NULL, error));
        } else if (at->stage + 1 == j->line.stage_count) {
            result = arrays++;
        }
        if (at->to)
            HST_TRY(array_file_write(&held->file, result, error));
    }
    return HST_OK;
}

static hst_status run_pipeline(job *j, hst_error *error)
{
    HST_TRY(hst_pipeline_create(j->on.device, NULL, &j->pipeline, error));
    HST_TRY(hst_pipeline_add_source(j->pipeline, one_item, NULL, NULL, 0, error));
    for (size_t stage = 0; stage < j->line.stage_count; stage++)
        HST_TRY(add_stage(j, stage, error));
    for (size_t i = 0; i < j->line.place_count; i++) {
        if (j->line.places[i].parameter->role == HST_ROLE_INPUT) {
            free(j->held[i].host.data);
            j->held[i].host.data = NULL;
        }
    }
    HST_TRY(hst_pipeline_run(j->pipeline, write_results, j, error));
    for (size_t i = 0; i < j->line.place_count; i++)
        if (j->line.places[i].to)
            HST_TRY(output_commit(&j->held[i].file, error));
    if (j->on.verbose)
        fprintf(stderr, "hurstle: ran on %s\n%s", hst_device_name(j->on.device),
                hst_pipeline_report(j->pipeline));
    return HST_OK;
}

/* The source is first only listed, so that a bad argument is refused before a GPU is started. */
static hst_status run(job *j, hst_error *error)
{
    const char *path = j->operands.words[0];
    const word_list arguments = {j->operands.words + 2, j->operands.count - 2, 0};
    HST_TRY(build_listing(&j->build, path, &j->listed, error));
    HST_TRY(
        chain_resolve(&j->line, j->listed, j->operands.words[1], &arguments, &j->outputs, error));
    int64_t places = (int64_t)j->line.place_count;
    j->held = hst_zeroed(places, sizeof *j->held, "the arrays", error);
    j->bindings = hst_zeroed(places, sizeof *j->bindings, "the arguments", error);
    if (!j->held || !j->bindings)
        return HST_OUT_OF_MEMORY;
    HST_TRY(open_outputs(j, error));
    HST_TRY(read_inputs(j, error));
    HST_TRY(build_program(&j->build, j->on.device, path, &j->program, error));
    return run_pipeline(j, error);
}

static void job_free(job *j)
{
    hst_pipeline_free(j->pipeline);
    for (size_t i = 0; j->held && i < j->line.place_count; i++) {
        free(j->held[i].host.data);
        hst_buffer_free(j->held[i].kept.buffer);
        output_close(&j->held[i].file);
    }
    free(j->held);
    free(j->bindings);
    chain_free(&j->line);
    hst_program_free(j->program);
    hst_program_free(j->listed);
    build_flags_free(&j->build);
    word_list_free(&j->operands);
    word_list_free(&j->outputs);
}

hst_status command_run(char **argv, hst_error *error)
{
    job j = {.held = NULL};
    const flag flags[] = {
        {"--out", "name=FILE ...", "write an output as .npy or .png; - is NPY on standard output",
         .list = &j.outputs},
        BUILD_FLAGS(&j.build),
        COMPUTE_FLAGS(&j.on),
    };
    const option_spec spec = {
        .command = "run",
        .usage = "FILE.c STAGE[,STAGE...] [name=value | name=@FILE ...] --out name=FILE ...",
        .description = "Runs stages of a Stage C file, one into the next, on NPY and PNG files. "
                       "For example:\n\n"
                       "  hurstle run sobel.c grey,edges rgb=@photo.png --out out=edges.png",
        .flags = flags,
        .flag_count = HST_COUNT(flags),
        .max_operands = INT64_MAX,
        .has_parameters = true,
    };
    bool helped = false;
    hst_status status = arguments_parse(&spec, argv, &j.operands, &helped, error);
    if (status == HST_OK && !helped)
        status = j.operands.count >= 2
                     ? run(&j, error)
                     : HST_FAIL(error, HST_INVALID, "the %s is missing; usage: hurstle run %s",
                                j.operands.count ? "stage" : "file", spec.usage);
    job_free(&j);
    return status;
}
