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

/* The arrays and the file of one parameter of the chain. */
typedef struct holding {
    hst_array host;
    bool is_picture;
    hst_array kept; /* an output with first contents, on the device */
    output file;
} holding;

typedef struct stage_run {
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
} stage_run;

static int64_t count_of(const hst_array *array)
{
    int64_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

static hst_status open_outputs(stage_run *state, hst_error *error)
{
    for (size_t i = 0; i < state->line.place_count; i++) {
        const place *at = &state->line.places[i];
        if (at->to)
            HST_TRY(array_file_open(&state->held[i].file, at->to->value, at->parameter, error));
    }
    return HST_OK;
}

/* Reads the files, and opens the device that suits their size. */
static hst_status read_inputs(stage_run *state, hst_error *error)
{
    int64_t values = 0;
    hst_dtype widest = HST_F32;
    for (size_t i = 0; i < state->line.place_count; i++) {
        const place *at = &state->line.places[i];
        holding *held = &state->held[i];
        if (at->parameter->dtype == HST_F64)
            widest = HST_F64;
        if (!at->from || !at->from->is_file)
            continue;
        HST_TRY(array_file_read(at->from->value, &held->host, &held->is_picture, error));
        if (held->is_picture)
            HST_TRY(array_file_adapt(at->from->value, at->parameter, &held->host, error));
        values += count_of(&held->host);
    }
    return compute_open(
        &state->on,
        (hst_job){.kind = HST_JOB_STAGE, .dtype = widest, .series = 1, .length = values}, error);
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

static hst_status keep_on_device(const stage_run *state, holding *held, hst_error *error)
{
    hst_array *kept = &held->kept;
    *kept = held->host;
    pack(kept);
    int64_t bytes = count_of(kept) * (int64_t)hst_dtype_size(kept->dtype);
    HST_TRY(hst_buffer_create(state->on.device, bytes, NULL, &kept->buffer, error));
    kept->data = hst_buffer_data(kept->buffer);
    kept->device = state->on.device;
    return hst_array_copy(kept, &held->host, NULL, error);
}

static hst_status add_stage(stage_run *state, size_t index, hst_error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < state->line.place_count; i++) {
        const place *at = &state->line.places[i];
        if (at->stage != index || !at->from)
            continue;
        hst_parameter *binding = &state->bindings[count++];
        *binding = (hst_parameter){at->parameter->name, .text = at->from->value};
        if (at->parameter->role == HST_ROLE_INPUT) {
            binding->array = &state->held[i].host;
        } else if (at->parameter->role == HST_ROLE_OUTPUT) {
            HST_TRY(keep_on_device(state, &state->held[i], error));
            binding->array = &state->held[i].kept;
        }
    }
    const hst_stage *stage = NULL;
    HST_TRY(hst_program_stage(state->program, hst_stage_name(state->line.stages[index]), &stage,
                              error));
    return hst_pipeline_add_stage(state->pipeline, stage, state->bindings, count, error);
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
    stage_run *state = context;
    for (size_t i = 0; i < state->line.place_count; i++) {
        const place *at = &state->line.places[i];
        holding *held = &state->held[i];
        if (at->parameter->role != HST_ROLE_OUTPUT)
            continue;
        const hst_array *result = &held->host;
        if (at->from) {
            pack(&held->host);
            HST_TRY(hst_array_copy(&held->host, &held->kept, NULL, error));
        } else if (at->stage + 1 == state->line.stage_count) {
            result = arrays++;
        }
        if (at->to)
            HST_TRY(array_file_write(&held->file, result, error));
    }
    return HST_OK;
}

static hst_status run_pipeline(stage_run *state, hst_error *error)
{
    HST_TRY(hst_pipeline_create(state->on.device, NULL, &state->pipeline, error));
    HST_TRY(hst_pipeline_add_source(state->pipeline, one_item, NULL, NULL, 0, error));
    for (size_t stage = 0; stage < state->line.stage_count; stage++)
        HST_TRY(add_stage(state, stage, error));
    for (size_t i = 0; i < state->line.place_count; i++) {
        if (state->line.places[i].parameter->role == HST_ROLE_INPUT) {
            free(state->held[i].host.data);
            state->held[i].host.data = NULL;
        }
    }
    HST_TRY(hst_pipeline_run(state->pipeline, write_results, state, error));
    for (size_t i = 0; i < state->line.place_count; i++)
        if (state->line.places[i].to)
            HST_TRY(output_commit(&state->held[i].file, error));
    if (state->on.verbose)
        fprintf(stderr, "hurstle: ran on %s\n%s", hst_device_name(state->on.device),
                hst_pipeline_report(state->pipeline));
    return HST_OK;
}

/* The source is first only listed, so that a bad argument is refused before a GPU is started. */
static hst_status run(stage_run *state, hst_error *error)
{
    const char *path = state->operands.words[0];
    const word_list arguments = {state->operands.words + 2, state->operands.count - 2, 0};
    HST_TRY(build_listing(&state->build, path, &state->listed, error));
    HST_TRY(chain_resolve(&state->line, state->listed, state->operands.words[1], &arguments,
                          &state->outputs, error));
    int64_t places = (int64_t)state->line.place_count;
    state->held = hst_zeroed(places, sizeof *state->held, "the arrays", error);
    state->bindings = hst_zeroed(places, sizeof *state->bindings, "the arguments", error);
    if (!state->held || !state->bindings)
        return HST_OUT_OF_MEMORY;
    HST_TRY(open_outputs(state, error));
    HST_TRY(read_inputs(state, error));
    HST_TRY(build_program(&state->build, state->on.device, state->listed, &state->program, error));
    return run_pipeline(state, error);
}

static void stage_run_free(stage_run *state)
{
    hst_pipeline_free(state->pipeline);
    for (size_t i = 0; state->held && i < state->line.place_count; i++) {
        free(state->held[i].host.data);
        hst_buffer_free(state->held[i].kept.buffer);
        output_close(&state->held[i].file);
    }
    free(state->held);
    free(state->bindings);
    chain_free(&state->line);
    hst_program_free(state->program);
    hst_program_free(state->listed);
    build_flags_free(&state->build);
    word_list_free(&state->operands);
    word_list_free(&state->outputs);
}

hst_status command_run(char **argv, hst_error *error)
{
    stage_run state = {.held = NULL};
    const flag flags[] = {
        {"--out", "name=FILE ...", "write an output as .npy or .png; - is NPY on standard output",
         .list = &state.outputs},
        BUILD_FLAGS(&state.build),
        COMPUTE_FLAGS(&state.on),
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
    hst_status status = arguments_parse(&spec, argv, &state.operands, &helped, error);
    if (status == HST_OK && !helped)
        status = state.operands.count >= 2
                     ? run(&state, error)
                     : HST_FAIL(error, HST_INVALID, "the %s is missing; usage: hurstle run %s",
                                state.operands.count ? "stage" : "file", spec.usage);
    stage_run_free(&state);
    return status;
}
