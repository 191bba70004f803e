/* Talking with another program through its standard input and output, never past a deadline. */
#ifndef HST_BASE_COPROCESS_H
#define HST_BASE_COPROCESS_H

#include "base/text.h"

/* Zeroed while no program runs. */
typedef struct hst_coprocess {
    int process;
    int descriptor;
} hst_coprocess;

typedef enum hst_reply {
    HST_REPLY_OK,
    HST_REPLY_LATE,
    HST_REPLY_BROKEN, /* the program ended, or said more than 16 MiB */
    HST_REPLY_NO_MEMORY,
} hst_reply;

/* Starts the program at the path `arguments[0]`. */
hst_status hst_coprocess_open(hst_coprocess *coprocess, char *const *arguments, hst_error *error);

/* Sends `question`, and adds both the program's outputs to `reply` until they hold a whole line
 * with `mark` in it. `deadline` is on hst_clock_seconds. */
hst_reply hst_coprocess_ask(hst_coprocess *coprocess, const char *question, const char *mark,
                            double deadline, hst_bytes *reply);

/* Ends the program, if one runs, and any that it started. */
void hst_coprocess_close(hst_coprocess *coprocess);

#endif
