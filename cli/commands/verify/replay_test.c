#include "commands/verify/replay_test.h"

#include "base/error.h"
#include "io/output.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char opening[] =
    "/* Inputs that `hurstle verify` found to fail. Each is run with every check and a race\n"
    " * detector, on the source as it is now, or on the file that the first argument names. A "
    "case\n"
    " * passes once the stage runs it cleanly or a launch would refuse it.\n"
    " *\n"
    " *     cc THIS_FILE.c -lhurstle -lm && ./a.out\n"
    " */\n"
    "#include <hurstle/verify.h>\n\n"
    "#include <stdio.h>\n\n";

static const char closing[] =
    "};\n\n"
    "int main(int count, char **words)\n"
    "{\n"
    "    const hst_verify_options options = {\n"
    "        .size = sizeof options, .defines = defines, .include_folders = folders};\n"
    "    int failures = 0;\n"
    "    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {\n"
    "        hst_error error;\n"
    "        hst_status status = hst_verify_replay(count > 1 ? words[1] : source, &options,\n"
    "                                              cases[i].stage, cases[i].inputs, &error);\n"
    "        printf(\"%s: %s with %s\\n\", status == HST_OK ? \"ok\" : \"FAILED\", "
    "cases[i].stage,\n"
    "               cases[i].inputs);\n"
    "        if (status != HST_OK) {\n"
    "            puts(error.message);\n"
    "            failures++;\n"
    "        }\n"
    "    }\n"
    "    return failures > 0;\n"
    "}\n";

/* A question mark could begin a trigraph. */
static void put_literal(FILE *text, const char *string)
{
    fputc('"', text);
    for (; *string; string++) {
        unsigned char next = (unsigned char)*string;
        if (next < ' ' || next > '~' || strchr("\"\\?", next))
            fprintf(text, "\\%03o", next);
        else
            fputc(next, text);
    }
    fputc('"', text);
}

/* So that the test runs from any folder. */
static void put_path(FILE *text, const char *path)
{
    char absolute[PATH_MAX];
    put_literal(text, realpath(path, absolute) ? absolute : path);
}

static void put_list(FILE *text, const char *name, const char *const *items,
                     void (*put)(FILE *, const char *))
{
    fprintf(text, "static const char *const %s[] = {", name);
    for (; items && *items; items++) {
        put(text, *items);
        fputs(", ", text);
    }
    fputs("NULL};\n", text);
}

static void put_test(FILE *text, const char *source_path, const hst_verify_options *options,
                     const hst_proof *proof)
{
    fprintf(text, "%sstatic const char source[] = ", opening);
    put_path(text, source_path);
    fputs(";\n", text);
    put_list(text, "defines", options->defines, put_literal);
    put_list(text, "folders", options->include_folders, put_path);
    fputs(
        "\nstatic const struct {\n    const char *stage;\n    const char *inputs;\n} cases[] = {\n",
        text);
    for (size_t i = 0; i < hst_proof_obligation_count(proof); i++) {
        const hst_obligation *item = hst_proof_obligation_at(proof, i);
        if (item->verdict != HST_VERDICT_REFUTED)
            continue;
        fputs("    {", text);
        put_literal(text, item->stage);
        fputs(", ", text);
        put_literal(text, item->inputs);
        fprintf(text, "}, /* %s, line %d */\n", item->kind, item->line);
    }
    fputs(closing, text);
}

hst_status replay_test_write(const char *path, const char *source_path,
                             const hst_verify_options *options, const hst_proof *proof,
                             hst_error *error)
{
    if (output_replaces(path, source_path))
        return HST_FAIL(error, HST_INVALID, "the test would replace the source, %s", source_path);
    char *bytes = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&bytes, &size);
    if (text)
        put_test(text, source_path, options, proof);
    output out = {0};
    hst_status status = text && fclose(text) == 0
                            ? output_open(&out, path, error)
                            : HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for the test");
    if (status == HST_OK)
        status = output_write(&out, bytes, size, error);
    if (status == HST_OK)
        status = output_commit(&out, error);
    output_close(&out);
    free(bytes);
    return status;
}
