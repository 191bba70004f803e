#include "build.h"

#include "report.h"

#include <stdio.h>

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
    TRY(hst_program_build_file(device, path, &options, program, error));
    fputs(hst_program_warnings(*program), stderr);
    return HST_OK;
}

hst_status build_listing(const build_flags *flags, const char *path, hst_program **program,
                         hst_error *error)
{
    const build_flags unproved = {flags->defines, flags->folders, HST_CHECKS_ALL, NULL};
    hst_status status = build_program(&unproved, NULL, path, program, error);
    return status == HST_COMPILE_ERROR || status == HST_IO_ERROR ? STATUS_BAD_SOURCE : status;
}

void build_flags_free(build_flags *flags)
{
    word_list_free(&flags->defines);
    word_list_free(&flags->folders);
}
