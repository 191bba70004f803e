#include "support/build.h"

#include "base/memory.h"
#include "support/report.h"

#include <stdio.h>
#include <stdlib.h>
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

hst_status build_listing(const build_flags *flags, const char *path, hst_program **listing,
                         hst_error *error)
{
    hst_program_options options = build_options(flags);
    options.checks = HST_CHECKS_ALL;
    return build_blame(path, hst_program_build_file(NULL, path, &options, listing, error));
}

hst_status build_program(const build_flags *flags, hst_device *device, const hst_program *listing,
                         hst_program **program, hst_error *error)
{
    size_t count = 0;
    while (hst_program_file_at(listing, count))
        count++;
    const char **files = hst_zeroed(2 * (int64_t)count + 1, sizeof *files, "the source", error);
    if (!files)
        return HST_OUT_OF_MEMORY;
    for (size_t i = 0; i < count; i++) {
        files[2 * i] = hst_program_file_at(listing, i);
        files[2 * i + 1] = hst_program_text_at(listing, i);
    }
    hst_program_options options = build_options(flags);
    options.files = files;
    hst_status status = hst_program_build_file(device, files[0], &options, program, error);
    free(files);
    if (status == HST_OK)
        fputs(hst_program_warnings(*program), stderr);
    return status;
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
