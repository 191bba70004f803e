#include "base/json_write.h"
#include "base/size.h"
#include "commands/commands.h"
#include "commands/verify/replay_test.h"
#include "support/arguments.h"
#include "support/build.h"
#include "support/report.h"

#include <stdio.h>
#include <string.h>

typedef struct command_args {
    word_list operands;
    word_list defines;
    word_list folders;
    hst_verify_options options;
    const char *test_path;
    bool as_json;
} command_args;

static const char *const verdict_names[] = {
    [HST_VERDICT_UNKNOWN] = "unknown",
    [HST_VERDICT_PROVED] = "proved",
    [HST_VERDICT_REFUTED] = "refuted",
};

static hst_status parse_arguments(char **argv, command_args *args, bool *helped, hst_error *error)
{
    hst_verify_options *options = &args->options;
    const flag flags[] = {
        {"--test-out", "FILE.c", "write the counterexamples as a C test", .text = &args->test_path},
        {"--certificate", "DIR", "use the proofs saved there, and save new ones",
         .text = &options->certificates},
        {"--recheck", "SOLVER", "have a second solver, such as cvc5, confirm each proof",
         .text = &options->recheck},
        {"--solver", "SOLVER", "default $HURSTLE_SOLVER, else z3", .text = &options->solver},
        {"--seconds", "S", "the time limit for each stage; default 30",
         .positive = &options->seconds},
        {"-D", "NAME[=VALUE]", "define a macro", .list = &args->defines, .is_glued = true},
        {"-I", "FOLDER", "look for headers there", .list = &args->folders, .is_glued = true},
        {"--json", NULL, "print every obligation as JSON", .given = &args->as_json},
    };
    const option_spec spec = {
        .command = "verify",
        .usage = "FILE.c [FLAGS]",
        .description = "Proves the stages of a Stage C file safe for all inputs, or finds inputs "
                       "that fail.\nExit status: 0 proved; 1 refuted; 2 bad arguments or source; "
                       "3 undecided.",
        .flags = flags,
        .flag_count = HST_COUNT(flags),
        .max_operands = 1,
    };
    HST_TRY(arguments_parse(&spec, argv, &args->operands, helped, error));
    if (!*helped && args->operands.count == 0)
        return HST_FAIL(error, HST_INVALID, "the file is missing; usage: hurstle verify %s",
                        spec.usage);
    return HST_OK;
}

static void print_json(const hst_proof *proof)
{
    hst_json out = {.file = stdout};
    hst_json_open(&out, NULL, '[');
    for (size_t i = 0; i < hst_proof_obligation_count(proof); i++) {
        const hst_obligation *item = hst_proof_obligation_at(proof, i);
        hst_json_open(&out, NULL, '{');
        hst_json_text(&out, "stage", item->stage);
        hst_json_text(&out, "kind", item->kind);
        hst_json_text(&out, "text", item->text);
        hst_json_text(&out, "file", item->file);
        hst_json_number(&out, "line", item->line);
        hst_json_number(&out, "column", item->column);
        hst_json_text(&out, "verdict", verdict_names[item->verdict]);
        hst_json_text(&out, "reason", item->verdict == HST_VERDICT_PROVED ? NULL : item->reason);
        hst_json_text(&out, "inputs", item->verdict == HST_VERDICT_REFUTED ? item->inputs : NULL);
        hst_json_close(&out, '}');
    }
    hst_json_close(&out, ']');
}

static void print_report(const hst_proof *proof)
{
    size_t counts[HST_COUNT(verdict_names)] = {0};
    for (size_t i = 0; i < hst_proof_obligation_count(proof); i++) {
        const hst_obligation *item = hst_proof_obligation_at(proof, i);
        counts[item->verdict]++;
        if (item->verdict == HST_VERDICT_REFUTED)
            printf("%s\n  inputs: %s\n", item->reason, item->inputs);
        if (item->verdict == HST_VERDICT_UNKNOWN)
            printf("%s:%d:%d: unknown: %s in '%s': %s\n", item->file, item->line, item->column,
                   item->kind, item->text, item->reason);
        const hst_obligation *next = hst_proof_obligation_at(proof, i + 1);
        if (next && strcmp(next->stage, item->stage) == 0)
            continue;
        hst_verdict verdict = counts[HST_VERDICT_REFUTED]   ? HST_VERDICT_REFUTED
                              : counts[HST_VERDICT_UNKNOWN] ? HST_VERDICT_UNKNOWN
                                                            : HST_VERDICT_PROVED;
        printf("%s: %s (obligations: %zu proved, %zu refuted, %zu unknown)\n", item->stage,
               verdict_names[verdict], counts[HST_VERDICT_PROVED], counts[HST_VERDICT_REFUTED],
               counts[HST_VERDICT_UNKNOWN]);
        memset(counts, 0, sizeof counts);
    }
}

static void print_notes(const char *notes)
{
    while (*notes) {
        size_t length = strcspn(notes, "\n");
        notice("%.*s", (int)length, notes);
        notes += length + (notes[length] == '\n');
    }
}

/* A job that fails usually exits with 1, which here would say that the source is refuted. */
static hst_status without_verdict(hst_status status)
{
    bool is_bad_input = status == HST_INVALID || status == STATUS_BAD_SOURCE;
    return status == HST_OK || is_bad_input ? status : STATUS_UNDECIDED;
}

static hst_status verify(const command_args *args, hst_error *error)
{
    const char *path = args->operands.words[0];
    HST_SCOPED(proof) proof = NULL;
    hst_status status = hst_verify(path, &args->options, &proof, error);
    if (status != HST_OK)
        return without_verdict(build_blame(path, status));
    print_notes(hst_proof_notes(proof));
    if (args->as_json)
        print_json(proof);
    else
        print_report(proof);
    hst_verdict verdict = hst_proof_verdict(proof);
    status = flush_standard_output(error);
    HST_TRY(verdict == HST_VERDICT_REFUTED ? status : without_verdict(status));
    if (args->test_path && verdict == HST_VERDICT_REFUTED)
        HST_TRY(replay_test_write(args->test_path, path, &args->options, proof, error));
    else if (args->test_path)
        notice("nothing is refuted, so %s is not written", args->test_path);
    if (verdict == HST_VERDICT_REFUTED)
        return HST_FAIL(error, HST_DEVICE_FAULT, "%s is refuted", path);
    if (verdict == HST_VERDICT_UNKNOWN)
        return HST_FAIL(error, STATUS_UNDECIDED, "%s is neither proved nor refuted", path);
    return HST_OK;
}

hst_status command_verify(char **argv, hst_error *error)
{
    command_args args = {.options.size = sizeof args.options};
    bool helped = false;
    hst_status status = without_verdict(parse_arguments(argv, &args, &helped, error));
    args.options.defines = args.defines.words;
    args.options.include_folders = args.folders.words;
    if (status == HST_OK && !helped)
        status = verify(&args, error);
    word_list_free(&args.operands);
    word_list_free(&args.defines);
    word_list_free(&args.folders);
    return status;
}
