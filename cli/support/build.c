#include "support/build.h"

#include "support/report.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

hst_program_options build_options(const build_flags *flags)
{
    return (hst_program_options){.size = sizeof(hst_program_options),
                                 .defines = flags->defines.words,
                                 .include_folders = flags->folders.words,
                                 .checks = (hst_checks)flags->checks,
                                 .certificates = flags->certificates};
}

hst_status build_program(const build_flags *flags, hst_device *device, const char *path,
                         hst_program **program, hst_error *error)
{
    const hst_program_options options = build_options(flags);
    HST_TRY(hst_program_build_file(device, path, &options, program, error));
    fputs(hst_program_warnings(*program), stderr);
    return HST_OK;
}

hst_status build_listing(const build_flags *flags, const char *path, hst_program **program,
                         hst_error *error)
{
    const build_flags unproved = {flags->defines, flags->folders, HST_CHECKS_ALL, NULL};
    return build_blame(path, build_program(&unproved, NULL, path, program, error));
}

hst_status build_blame(const char *path, hst_status status)
{
    struct stat file;
    bool is_readable = stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, R_OK) == 0;
    bool is_to_blame = status == HST_COMPILE_ERROR || (status == HST_IO_ERROR && !is_readable);
    return is_to_blame ? STATUS_BAD_SOURCE : status;
}

void build_flags_free(build_flags *flags)
{
    word_list_free(&flags->defines);
    word_list_free(&flags->folders);
}
