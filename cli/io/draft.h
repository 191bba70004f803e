/* A file that takes its place only once it is whole. Until then it has no name, so that even a
 * killed process leaves nothing behind. On a file system that cannot do that it has a hidden name,
 * which is removed on failure and on the signals that can be caught.
 *
 * The calls that give an int give 0 or an errno value. */
#ifndef HURSTLE_CLI_IO_DRAFT_H
#define HURSTLE_CLI_IO_DRAFT_H

#include <limits.h>
#include <sys/stat.h>

typedef struct draft {
    int descriptor;
    char target[PATH_MAX];
    char hidden[PATH_MAX]; /* empty while the file has no name */
    struct draft *next_named;
} draft;

/* `file` must not move until it is published or discarded. It takes the permissions and, if it may,
 * the owner of `replaced`, which is NULL for a new file. */
int draft_open(draft *file, const char *target, const struct stat *replaced);
/* What draft_open falls back to. */
int draft_open_named(draft *file, const char *target, const struct stat *replaced);

/* Call draft_discard in the end, whatever the other calls gave. */
int draft_publish(draft *file);
void draft_discard(draft *file);

#endif
