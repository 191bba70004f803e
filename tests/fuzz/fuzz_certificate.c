/* An input is a line "ANSWERS AT COUNT TEXT", a line that is the reply to get-value, and Stage C.
 *
 * The first stage is proved by a stand-in solver, which gives the ANSWERS in turn: 's' for sat, '?'
 * for unknown, and else unsat. A certificate that this saves must then be accepted with no solver.
 * After that COUNT bytes of it, from AT, are replaced by TEXT, and it must be refused. */
#include "harness.h"

#include "base/file.h"
#include "lang/parse.h"
#include "prove/prove.h"
#include "prove/solver.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_QUERIES = 60 };

static const char *answers; /* NULL where there is no solver */
static const char *values;

void hst_solver_start(hst_solver *solver, const char *name, double seconds)
{
    *solver = (hst_solver){.name = name, .seconds = seconds};
}

hst_answer hst_solver_ask(hst_solver *solver, const char *query, bool is_hard)
{
    (void)is_hard;
    int open = 0;
    for (; *query && open >= 0; query++)
        open += (*query == '(') - (*query == ')');
    REQUIRE(open == 0);
    solver->has_stopped = !answers || solver->queries == MAX_QUERIES;
    if (!answers || solver->has_stopped)
        return HST_ANSWER_NONE;
    char answer = answers[(size_t)solver->queries++ % strlen(answers)];
    return answer == 's' ? HST_ANSWER_SAT : answer == '?' ? HST_ANSWER_NONE : HST_ANSWER_UNSAT;
}

const char *hst_solver_values(hst_solver *solver, const char *expressions)
{
    (void)solver;
    (void)expressions;
    return values;
}

void hst_solver_finish(hst_solver *solver)
{
    (void)solver;
}

static const char folder[] = "proofs";

/* Whether the notes have `note`, which they may only if all is proved. */
static bool is_noted(const hst_ir_program *program, const hst_ir_function *stage, const char *note)
{
    const hst_prove_options options = {"z3", 1, folder, .save_certificate = true};
    hst_findings findings;
    hst_error error = {0};
    hst_status status = hst_prove(program, stage, &options, &findings, &error);
    /* The stand-in may call the launch impossible, or be caught proving what fails. */
    if (!is_accepted(status, status == HST_UNSUPPORTED ? status : HST_COMPILE_ERROR, &error))
        return false;
    for (int i = 0; i < findings.check_count; i++)
        REQUIRE(findings.checks[i].verdict == HST_VERDICT_PROVED || findings.checks[i].reason);
    bool has_note = findings.notes.data && strstr(findings.notes.data, note);
    REQUIRE(!has_note || hst_findings_verdict(&findings) == HST_VERDICT_PROVED);
    hst_findings_free(&findings);
    return has_note;
}

static size_t count_queries(const char *text)
{
    size_t count = 0;
    for (; (text = strstr(text, "(check-sat)")); text++)
        count++;
    return count;
}

static hst_bytes edit(const hst_bytes *text, char *const *how)
{
    size_t at = strtoul(how[0], NULL, 10) % (text->size + 1);
    size_t end = at + strtoul(how[1], NULL, 10) % (text->size - at + 1);
    hst_bytes edited = {0};
    REQUIRE(hst_bytes_append(&edited, text->data, at));
    /* The words are joined by zero bytes, at which a reader might stop early. */
    for (char *const *word = how + 2; *word; word++)
        REQUIRE(hst_bytes_append(&edited, *word, strlen(*word) + (word[1] != NULL)));
    REQUIRE(hst_bytes_append(&edited, text->data + end, text->size - end));
    return edited;
}

static void check_saved(const hst_ir_program *program, const hst_ir_function *stage,
                        const char *path, char *const *how)
{
    hst_error error = {0};
    hst_bytes saved;
    answers = NULL;
    REQUIRE_OK(hst_file_read(path, &saved, &error), &error);
    REQUIRE(is_noted(program, stage, ": used the"));
    hst_bytes edited = edit(&saved, how);
    REQUIRE_OK(hst_file_write(path, edited.data, edited.size, &error), &error);
    /* A proof may stand without a query that showed an invariant. */
    if (is_noted(program, stage, ": used the"))
        REQUIRE(strlen(edited.data) == edited.size &&
                (strcmp(edited.data, saved.data) == 0 ||
                 count_queries(edited.data) < count_queries(saved.data)));
    hst_bytes_free(&edited);
    hst_bytes_free(&saved);
}

static void check_program(const hst_ir_program *program, const words *line)
{
    int first = 0;
    while (first < program->function_count && program->functions[first]->kind != HST_IR_STAGE)
        first++;
    /* A longer name fits no file. */
    if (first == program->function_count || strlen(program->functions[first]->name) > 200)
        return;
    const hst_ir_function *stage = program->functions[first];
    char path[HST_PATH_SIZE];
    hst_format(path, sizeof path, "%s/%s.smt2", folder, stage->name);
    hst_folder_remove(folder);
    answers = line->items[0];
    if (is_noted(program, stage, ": saved the"))
        check_saved(program, stage, path, line->items + 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    words line = take_words(&data, &size);
    char *reply = take_line(&data, &size);
    char *text = text_of(data, size);
    const hst_ir_source source = {.text = text, .files = &(hst_ir_file){0}};
    hst_ir_program *program = NULL;
    values = reply;
    if (line.items[2] && hst_ir_parse(&source, &program, NULL) == HST_OK)
        check_program(program, &line);
    hst_ir_program_free(program);
    free(text);
    free(reply);
    free(line.text);
    return 0;
}
