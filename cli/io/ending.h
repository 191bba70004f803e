/* What the ending of a file's name promises about its format. */
#ifndef HURSTLE_CLI_IO_ENDING_H
#define HURSTLE_CLI_IO_ENDING_H

#include <stdbool.h>

/* In any letter case. `ending` has its dot, and `path` may be NULL. */
bool path_has_ending(const char *path, const char *ending);

/* The ending of `path` if it is that of a well-known format other than `own`, or else NULL. */
const char *path_other_ending(const char *path, const char *own);

#endif
