#include "base/error.h"
#include "base/size.h"
#include "commands/commands.h"
#include "io/output.h"
#include "support/arguments.h"
#include "support/build.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct command_args {
    word_list operands;
    build_flags build;
    hst_emit_options emit;
    const char *output_path;
    const char *depfile_path;
    bool wants_report;
} command_args;

static hst_status parse_arguments(char **argv, command_args *args, bool *helped, hst_error *error)
{
    int kind = -1;
    int64_t architecture = 0;
    const flag flags[] = {
        {"--emit", "cuda|ptx|cubin|opencl|c|header", "what to write", .choice = &kind},
        {"-o", "FILE", "where to write it; default standard output", .text = &args->output_path},
        BUILD_FLAGS(&args->build),
        {"--report", NULL, "name each check that is kept, and why", .given = &args->wants_report},
        {"--arch", "N", "CUDA's architecture; default 75 for PTX, 90 for a cubin",
         .count = &architecture, .most = 999},
        {"--cpu-options", "TEXT", "more options for cc", .text = &args->emit.cpu_options},
        {"--cuda-options", "TEXT", "more options for NVRTC", .text = &args->emit.cuda_options},
        {"--opencl-options", "TEXT", "more options for the OpenCL driver",
         .text = &args->emit.opencl_options},
        {"--prefix", "NAME", "of a header's names; default the file's stem",
         .text = &args->emit.prefix},
        {"--depfile", "FILE", "list the files read, for make or ninja",
         .text = &args->depfile_path},
    };
    const option_spec spec = {
        .command = "compile",
        .usage = "FILE.c --emit cuda|ptx|cubin|opencl|c|header [FLAGS]",
        .description = "Translates the stages of a Stage C file. No GPU is needed.",
        .flags = flags,
        .flag_count = HST_COUNT(flags),
        .max_operands = 1,
    };
    HST_TRY(arguments_parse(&spec, argv, &args->operands, helped, error));
    if (*helped)
        return HST_OK;
    if (args->operands.count == 0 || kind < 0)
        return HST_FAIL(error, HST_INVALID, "%s is missing; usage: hurstle compile %s",
                        args->operands.count ? "--emit" : "the file", spec.usage);
    if (args->depfile_path && !args->output_path)
        return HST_FAIL(error, HST_INVALID, "--depfile needs -o");
    if (args->depfile_path && output_replaces(args->depfile_path, args->output_path))
        return HST_FAIL(error, HST_INVALID, "two outputs would go to %s", args->output_path);
    args->emit.kind = (hst_emit_kind)kind;
    args->emit.architecture = (int32_t)architecture;
    return HST_OK;
}

static hst_status write_make_path(output *out, const char *path, const char *after,
                                  hst_error *error)
{
    for (; *path; path++) {
        if (strchr(" #$", *path))
            HST_TRY(output_write(out, *path == '$' ? "$" : "\\", 1, error));
        HST_TRY(output_write(out, path, 1, error));
    }
    return output_write(out, after, strlen(after), error);
}

static hst_status write_depfile(output *out, const command_args *args, const hst_program *program,
                                hst_error *error)
{
    HST_TRY(output_open(out, args->depfile_path, error));
    HST_TRY(write_make_path(out, args->output_path, ": ", error));
    for (size_t i = 0; hst_program_file_at(program, i); i++)
        HST_TRY(write_make_path(out, hst_program_file_at(program, i),
                                hst_program_file_at(program, i + 1) ? " " : "\n", error));
    return output_commit(out, error);
}

static hst_status write_bytes(output *out, const command_args *args, const char *bytes, size_t size,
                              hst_error *error)
{
    HST_TRY(output_open(out, args->output_path, error));
    if (out->is_terminal && args->emit.kind == HST_EMIT_CUBIN)
        return HST_FAIL(error, HST_INVALID, "a cubin is binary; give -o FILE");
    HST_TRY(output_write(out, bytes, size, error));
    return output_commit(out, error);
}

static hst_status refuse_overwriting_source(const char *path, const hst_program *program,
                                            hst_error *error)
{
    for (size_t i = 0; path && hst_program_file_at(program, i); i++)
        if (output_replaces(path, hst_program_file_at(program, i)))
            return HST_FAIL(error, HST_INVALID, "writing %s would replace the source %s", path,
                            hst_program_file_at(program, i));
    return HST_OK;
}

static hst_status compile(command_args *args, hst_error *error)
{
    /* A source that cannot be listed is bad input, while a proof that fails is a failed job. */
    HST_SCOPED(program) listing = NULL;
    HST_TRY(build_listing(&args->build, args->operands.words[0], &listing, error));
    HST_SCOPED(program) program = NULL;
    HST_TRY(build_program(&args->build, NULL, listing, &program, error));
    HST_TRY(refuse_overwriting_source(args->output_path, program, error));
    HST_TRY(refuse_overwriting_source(args->depfile_path, program, error));
    if (args->wants_report)
        fputs(hst_program_report(program), stderr);
    char *bytes = NULL;
    size_t size = 0;
    HST_TRY(hst_program_emit(program, &args->emit, &bytes, &size, error));
    output code = {0};
    output depfile = {0};
    hst_status status = write_bytes(&code, args, bytes, size, error);
    if (status == HST_OK && args->depfile_path)
        status = write_depfile(&depfile, args, program, error);
    output_close(&code);
    output_close(&depfile);
    free(bytes);
    return status;
}

hst_status command_compile(char **argv, hst_error *error)
{
    command_args args = {.emit.size = sizeof args.emit};
    bool helped = false;
    hst_status status = parse_arguments(argv, &args, &helped, error);
    if (status == HST_OK && !helped)
        status = compile(&args, error);
    word_list_free(&args.operands);
    build_flags_free(&args.build);
    return status;
}
