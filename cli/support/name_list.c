#include "support/name_list.h"

#include <stdio.h>
#include <string.h>

void name_list_add(name_list *list, const char *name)
{
    size_t used = strlen(list->text);
    if (list->count <= NAMES_LISTED)
        snprintf(list->text + used, sizeof list->text - used, "%s%.100s", list->count ? ", " : "",
                 list->count < NAMES_LISTED ? name : "...");
    list->count++;
}
