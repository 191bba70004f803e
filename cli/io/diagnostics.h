/* The library's diagnostics in the command's words: with files, lines and flags. */
#ifndef HURSTLE_CLI_IO_DIAGNOSTICS_H
#define HURSTLE_CLI_IO_DIAGNOSTICS_H

#include "io/source.h"

typedef struct wording {
    const source *input;
    const source *history; /* may be NULL */
    const char *too_short; /* the command's remedy for a series that is; may be NULL */
} wording;

/* Passes on the status of a call that was given `report`. After success it prints the diagnostics,
 * and after a refusal it words the error. */
hst_status diagnostics_tell(const hst_report *report, const wording *how, hst_status status,
                            hst_error *error);

#endif
