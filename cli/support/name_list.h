/* Names for a message. */
#ifndef HURSTLE_CLI_SUPPORT_NAME_LIST_H
#define HURSTLE_CLI_SUPPORT_NAME_LIST_H

#include <stdint.h>

enum { NAMES_LISTED = 10 };

/* The first few of many names. Start from zero. */
typedef struct name_list {
    int64_t count;
    char text[NAMES_LISTED * 104];
} name_list;

void name_list_add(name_list *list, const char *name);

#endif
