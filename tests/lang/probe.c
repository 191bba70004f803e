/* probe FILE [-DNAME ...] [-IFOLDER ...] [STAGE INPUT OUTPUT]
 *
 * Parses a file for the Python tests, and interprets a stage of it with every kind of check. INPUT
 * has the bytes of each argument in turn, and OUTPUT gets them as the stage left them. The exit
 * status is 0 if all went well, 1 for a fault of the stage, and 2 if the file is refused. */
#include "base/error.h"
#include "base/file.h"
#include "lang/interpret.h"
#include "lang/parse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 128, STEP_LIMIT = 20000000 };

typedef struct job {
    const hst_ir_function *stage;
    hst_bytes bytes;
    hst_ir_argument arguments[MAX_WORDS];
    size_t sizes[MAX_WORDS];
    hst_ir_value values[MAX_WORDS];
} job;

static size_t size_of(const job *run, const hst_ir_type *type)
{
    hst_ir_value extent = {0};
    if (type->rank == 0)
        return (size_t)hst_ir_bits(type->dtype) / 8;
    if (!hst_ir_evaluate(type->extent, run->values, &extent, NULL) || extent.i < 0)
        return 0;
    return extent.u * size_of(run, type->element);
}

/* Each argument gets memory of its own, so a sanitizer sees any access past its end. */
static hst_status unpack(job *run, hst_error *error)
{
    size_t used = 0;
    for (int i = 0; i < run->stage->parameter_count; i++) {
        const hst_ir_type *type = run->stage->variables[i]->type;
        const size_t size = run->sizes[i] = size_of(run, type);
        if (size > run->bytes.size - used)
            return HST_FAIL(error, HST_INVALID, "the input ends within argument %d", i);
        void *data = run->arguments[i].data = malloc(size ? size : 1);
        if (!data)
            return HST_FAIL_MEMORY(error, "an argument");
        memcpy(data, run->bytes.data + used, size);
        if (type->rank == 0)
            run->values[i] = run->arguments[i].scalar = hst_ir_value_read(type->dtype, data, 0);
        used += size;
    }
    return HST_OK;
}

static hst_status interpret(job *run, char **words, hst_ir_outcome *outcome, hst_error *error)
{
    const hst_ir_run_options options = {STEP_LIMIT, .find_races = true, .find_unset = true};
    HST_TRY(hst_file_read(words[1], &run->bytes, error));
    HST_TRY(unpack(run, error));
    HST_TRY(hst_ir_run(run->stage, run->arguments, &options, outcome, error));
    char *end = run->bytes.data;
    for (int i = 0; i < run->stage->parameter_count; i++)
        end = (char *)memcpy(end, run->arguments[i].data, run->sizes[i]) + run->sizes[i];
    return hst_file_write(words[2], run->bytes.data, run->bytes.size, error);
}

static int run_stage(const hst_ir_program *program, char **words)
{
    job run = {.stage = hst_ir_find_stage(program, words[0])};
    hst_error error = {.message = "there is no such stage"};
    hst_ir_outcome outcome = {0};
    int status = 3;
    if (run.stage && interpret(&run, words, &outcome, &error) == HST_OK) {
        hst_ir_outcome_describe(run.stage, &outcome, error.message, sizeof error.message);
        status = outcome.verdict != HST_IR_FINISHED;
    }
    puts(error.message);
    for (int i = 0; i < MAX_WORDS; i++)
        free(run.arguments[i].data);
    hst_bytes_free(&run.bytes);
    return status;
}

/* A node that the tree had in two places would have been numbered twice. */
static bool numbers_each_check_once(const hst_ir_program *program)
{
    for (int i = 0; i < program->check_count; i++) {
        if (program->checks[i]->id != i)
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    const char *defines[MAX_WORDS];
    const char *folders[MAX_WORDS];
    if (argc < 2 || argc > MAX_WORDS)
        return 3;
    hst_ir_source source = {argv[1], .defines = defines, .include_folders = folders};
    int at = 2;
    for (; at < argc && argv[at][0] == '-'; at++) {
        if (argv[at][1] == 'D')
            defines[source.define_count++] = argv[at] + 2;
        else
            folders[source.include_folder_count++] = argv[at] + 2;
    }
    hst_ir_program *program;
    hst_error error;
    if (hst_ir_parse(&source, &program, &error) != HST_OK) {
        puts(error.message);
        return error.status == HST_COMPILE_ERROR ? 2 : 3;
    }
    int status = numbers_each_check_once(program) ? 0 : 3;
    if (status == 0 && argc - at == 3)
        status = run_stage(program, argv + at);
    hst_ir_program_free(program);
    return status;
}
