#include "base/name_list.h"

#include <stdio.h>
#include <string.h>

void hst_name_list_add(hst_name_list *list, const char *name)
{
    size_t used = strlen(list->text);
    if (list->count <= HST_NAMES_LISTED)
        snprintf(list->text + used, sizeof list->text - used, "%s%.100s", list->count ? ", " : "",
                 list->count < HST_NAMES_LISTED ? name : "...");
    list->count++;
}
