/* What every command that builds a Stage C file shares. */
#ifndef HURSTLE_CLI_SUPPORT_BUILD_H
#define HURSTLE_CLI_SUPPORT_BUILD_H

#include "support/arguments.h"

typedef struct build_flags {
    word_list defines;
    word_list folders;
    int checks;
    const char *certificates;
} build_flags;

/* Rows for a command's table of flags. */
// clang-format off
#define BUILD_FLAGS(b)                                                                    \
    {"-D", "NAME[=VALUE]", "define a macro", .list = &(b)->defines, .is_glued = true},    \
    {"-I", "FOLDER", "look for headers there", .list = &(b)->folders, .is_glued = true},  \
    {"--checks", "unproved|all|none|proved",                                              \
     "the run-time checks to keep; proved fails if any is needed", .choice = &(b)->checks}, \
    {"--certificate", "DIR", "use the proofs saved there", .text = &(b)->certificates}
// clang-format on

/* They point into the flags. */
hst_program_options build_options(const build_flags *flags);

/* Reads the file and its includes, to list the stages. No solver or compiler runs. */
hst_status build_listing(const build_flags *flags, const char *path, hst_program **listing,
                         hst_error *error);

/* Builds the text that the listing read, for `device` or NULL, and prints the warnings. */
hst_status build_program(const build_flags *flags, hst_device *device, const hst_program *listing,
                         hst_program **program, hst_error *error);

/* STATUS_BAD_SOURCE if the file at `path` is to blame for a status, and otherwise the status. */
hst_status build_blame(const char *path, hst_status status);

void build_flags_free(build_flags *flags);

#endif
