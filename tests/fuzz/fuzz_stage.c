/* An input is a line of -DNAME=VALUE and of a stage's inputs, such as n=3, and then Stage C. What
 * follows a form feed is the file "h.h". Source that is accepted is emitted and interpreted. */
#include "harness.h"

#include "lang/emit/emit.h"
#include "lang/parse.h"
#include "prove/inputs.h"

#include <stdlib.h>
#include <string.h>

enum { STEP_LIMIT = 1000 };

static void check_text(hst_bytes *code)
{
    REQUIRE(code->size > 0 && strlen(code->data) == code->size);
    hst_bytes_free(code);
}

static void check_emitters(const hst_ir_program *program, hst_device_kind target, bool is_checked)
{
    hst_error error = {0};
    hst_analysis analysis = {0};
    hst_bytes code = {0};
    bool *kept = malloc(hst_kept_size(program) + 1);
    REQUIRE(kept);
    memset(kept, is_checked, hst_kept_size(program));
    REQUIRE_OK(hst_analysis_create(program, kept, &analysis, &error), &error);
    REQUIRE_OK(hst_emit_source(&analysis, target, &code, &error), &error);
    check_text(&code);
    for (int i = 0; i < program->function_count; i++) {
        const hst_ir_function *stage = program->functions[i];
        if (!stage->step)
            continue;
        REQUIRE_OK(hst_emit_step(&analysis, stage, is_checked, false, target, &code, &error),
                   &error);
        check_text(&code);
        if (target == HST_DEVICE_OPENCL || program->height > HST_MAX_TANGENT_HEIGHT)
            continue;
        REQUIRE_OK(hst_emit_step(&analysis, stage, is_checked, true, target, &code, &error),
                   &error);
        check_text(&code);
    }
    hst_analysis_free(&analysis);
    free(kept);
}

static void interpret(hst_region *region, const hst_ir_function *stage, const words *line)
{
    hst_error error = {0};
    hst_inputs inputs = hst_inputs_create(region, stage);
    for (int i = 0; i < stage->parameter_count; i++)
        hst_ir_value_convert(HST_I64, (hst_ir_value){.i = 3}, stage->variables[i]->type->dtype,
                             &inputs.parameters[i].value);
    for (char *const *word = line->items; *word; word++) {
        /* A word that is refused may leave its mark, so each is tried apart first. */
        hst_inputs trial = hst_inputs_create(region, stage);
        if (is_accepted(hst_inputs_parse(region, *word, &trial, &error), HST_INVALID, &error) &&
            trial.iteration_count + inputs.iteration_count <= 2)
            REQUIRE_OK(hst_inputs_parse(region, *word, &inputs, &error), &error);
    }
    /* Inputs are shown to the user as text, to be replayed. */
    const char *text = hst_inputs_text(region, &inputs);
    hst_inputs again = hst_inputs_create(region, stage);
    REQUIRE_OK(hst_inputs_parse(region, text, &again, &error), &error);
    REQUIRE(strcmp(hst_inputs_text(region, &again), text) == 0);

    hst_ir_outcome outcome;
    hst_inputs_replay(region, &inputs, STEP_LIMIT, &outcome, NULL);
    if (outcome.verdict == HST_IR_FINISHED)
        return;
    char message[HST_MESSAGE_SIZE] = "";
    hst_ir_outcome_describe(stage, &outcome, message, sizeof message);
    REQUIRE(message[0]);
}

static void check_stage(const hst_ir_function *stage, const words *line)
{
    static jmp_buf escape;
    hst_region region = {.escape = &escape};
    if (setjmp(escape))
        REQUIRE(!"a short run fits in memory");
    interpret(&region, stage, line);
    hst_region_free(&region);
}

static void check_program(const hst_ir_program *program, const words *line)
{
    for (int i = 0; i < program->check_count; i++)
        REQUIRE(program->checks[i]->id == i && program->checks[i]->position.line > 0);
    check_emitters(program, HST_DEVICE_CPU, true);
    check_emitters(program, HST_DEVICE_CUDA, false);
    check_emitters(program, HST_DEVICE_OPENCL, true);
    for (int i = 0; i < program->function_count; i++)
        if (program->functions[i]->kind == HST_IR_STAGE)
            check_stage(program->functions[i], line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    words line = take_words(&data, &size);
    char *text = text_of(data, size);
    char *header = strchrnul(text, '\f');
    if (*header)
        *header++ = '\0';
    const char *defines[MAX_WORDS];
    /* With files given, no #include reaches the disk. */
    hst_ir_source source = {.path = "s.c",
                            .text = text,
                            .defines = defines,
                            .files = &(hst_ir_file){"h.h", header, strlen(header), false},
                            .file_count = 1};
    for (char **word = line.items; *word; word++)
        if (strncmp(*word, "-D", 2) == 0)
            defines[source.define_count++] = *word + 2;
    hst_error error = {0};
    hst_ir_program *program = NULL;
    if (is_accepted(hst_ir_parse(&source, &program, &error), HST_COMPILE_ERROR, &error))
        check_program(program, &line);
    else
        REQUIRE(!program && strstr(error.message, ": error: "));
    hst_ir_program_free(program);
    free(text);
    free(line.text);
    return 0;
}
