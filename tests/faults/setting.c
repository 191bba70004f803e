#include "setting.h"

#include "base/library.h"
#include "device/cuda/driver.h"
#include "device/cuda/nvrtc.h"
#include "jobs/job.h"
#include "support/device.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[HST_PATH_SIZE];

static void leave(void)
{
    hst_folder_remove("cache");
    hst_folder_remove("temporary");
    hst_folder_remove(JOB_CERTIFICATES);
    hst_folder_remove(folder);
}

static hst_status add_folder(const char *name, const char *variable, hst_error *error)
{
    char path[2 * HST_PATH_SIZE];
    hst_format(path, sizeof path, "%s/%s", folder, name);
    setenv(variable, path, 1);
    return hst_folder_create(path, error);
}

static hst_status move_in(hst_error *error)
{
    HST_TRY(hst_folder_create_temporary(folder, error));
    if (chdir(folder) != 0)
        return HST_FAIL(error, HST_IO_ERROR, "cannot enter %s", folder);
    atexit(leave);
    HST_TRY(add_folder("cache", "HURSTLE_CACHE", error));
    return add_folder("temporary", "TMPDIR", error);
}

/* A driver and its compiler are started once a process, whether or not that works, so only the
 * command's tests fail those calls. */
static hst_status start_stand_in(hst_error *error)
{
    hst_library library;
    hst_nvrtc_target target;
    HST_TRY(hst_library_open(STAND_IN, &library, error));
    HST_TRY(hst_cuda_start(error));
    return hst_nvrtc_choose(90, 13, &target, error);
}

setting setting_enter(char *name)
{
    setting where = {name, strcmp(name, "cpu") == 0, strcmp(name, "stand_in") == 0};
    if (where.is_stand_in)
        where.device_name = "cuda";
    else if (!where.is_cpu)
        test_device_open(2, (char *[]){NULL, name});
    if (where.is_cpu || where.is_stand_in)
        setenv("HURSTLE_NVRTC", STAND_IN, 1);
    hst_error error;
    if (move_in(&error) != HST_OK || hst_cpu_set_threads(2, &error) != HST_OK ||
        (where.is_stand_in && start_stand_in(&error) != HST_OK)) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    return where;
}

const char *setting_litter(void)
{
    static char litter[HST_PATH_SIZE];
    litter[0] = '\0';
    glob_t found = {0};
    glob("*/*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *ending = strrchr(found.gl_pathv[i], '.');
        if (!ending || (strcmp(ending, ".hst") != 0 && strcmp(ending, ".smt2") != 0))
            hst_format(litter, sizeof litter, "%s", found.gl_pathv[i]);
    }
    globfree(&found);
    return litter[0] ? litter : NULL;
}
