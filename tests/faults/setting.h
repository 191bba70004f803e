/* Where the jobs run: a folder of their own, with its own cache and TMPDIR, and a device. */
#ifndef HST_TESTS_SETTING_H
#define HST_TESTS_SETTING_H

#include <stdbool.h>

typedef struct setting {
    const char *device_name;
    bool is_cpu;
    bool is_stand_in; /* it runs no kernel, so results mean nothing */
} setting;

/* Moves into a new folder, which is removed at exit. `name` is "cpu", "cuda", "opencl" or
 * "stand_in". A real GPU is opened, or the test exits as skipped; the other two are left closed. */
setting setting_enter(char *name);

/* The path of a file that work has left unfinished in the folder, or NULL. */
const char *setting_litter(void);

#endif
