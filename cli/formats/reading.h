/* The flags that say how to read a file of series. Start from zero, which leaves all to the file.
 */
#ifndef HURSTLE_CLI_FORMATS_READING_H
#define HURSTLE_CLI_FORMATS_READING_H

#include "arguments.h"

typedef struct reading {
    word_list columns;
} reading;

/* Rows for a command's table of flags. */
// clang-format off
#define READING_FLAGS(r)                                                                      \
    {"--column", "NAME ...", "names, or positions from 1 (default: all but the date and text)", \
     .list = &(r)->columns}
// clang-format on

static inline void reading_free(reading *how)
{
    word_list_free(&how->columns);
}

#endif
