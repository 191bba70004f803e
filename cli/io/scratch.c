#include "io/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    if (folder && folder[0])
        return folder;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

int scratch_open(int *descriptor)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/hurstle-XXXXXX", scratch_folder()) >= (int)sizeof path)
        return ENAMETOOLONG;
    *descriptor = mkostemp(path, O_CLOEXEC);
    if (*descriptor < 0)
        return errno;
    unlink(path);
    return 0;
}
