/* Running other programs, never through a shell. */
#ifndef HST_BASE_PROCESS_H
#define HST_BASE_PROCESS_H

#include "base/file.h"

/* Finds a program as the shell would: by its path if it has a slash, else in $PATH. */
bool hst_program_find(const char *name, char path[HST_PATH_SIZE]);

/* Runs the program at the path `arguments[0]`, with no input and `temporary_folder` as its $TMPDIR,
 * until it ends. What it prints on both outputs is added to `output`, up to 1 MiB. `succeeded` is
 * whether it exited with 0. It is stopped if a signal comes that the caller is holding
 * (base/signals.h). */
hst_status hst_program_run(char *const *arguments, const char *temporary_folder, hst_bytes *output,
                           bool *succeeded, hst_error *error);

#endif
