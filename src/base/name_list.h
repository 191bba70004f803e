/* Names for a message. */
#ifndef HST_BASE_NAME_LIST_H
#define HST_BASE_NAME_LIST_H

#include <stdint.h>

enum { HST_NAMES_LISTED = 10 };

/* The first few of many names. Start from zero. */
typedef struct hst_name_list {
    int64_t count;
    char text[HST_NAMES_LISTED * 104];
} hst_name_list;

void hst_name_list_add(hst_name_list *list, const char *name);

#endif
