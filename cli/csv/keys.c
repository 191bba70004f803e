#include "csv/keys.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"

#include <stdlib.h>
#include <string.h>

static int64_t *slot_of(const row_keys *keys, const char *name)
{
    /* FNV-1a */
    uint64_t hash = UINT64_C(14695981039346656037);
    for (const char *c = name; *c; c++)
        hash = (hash ^ (unsigned char)*c) * UINT64_C(1099511628211);
    for (hash ^= hash >> 32;; hash++) {
        int64_t *slot = &keys->slots[hash & (uint64_t)(keys->slot_count - 1)];
        if (*slot == 0 || strcmp(keys->names[*slot - 1], name) == 0)
            return slot;
    }
}

static hst_status make_room(row_keys *keys, hst_error *error)
{
    int64_t *rows = hst_grow(keys->of_row, &keys->row_capacity, keys->row_count + 1, sizeof *rows,
                             "the keys", error);
    if (!rows)
        return HST_OUT_OF_MEMORY;
    keys->of_row = rows;
    char **names = hst_grow(keys->names, &keys->name_capacity, keys->count + 1, sizeof *names,
                            "the keys", error);
    if (!names)
        return HST_OUT_OF_MEMORY;
    keys->names = names;
    if (2 * keys->count < keys->slot_count)
        return HST_OK;
    free(keys->slots);
    keys->slot_count = hst_max(16, 2 * keys->slot_count);
    keys->slots = hst_zeroed(keys->slot_count, sizeof *keys->slots, "the keys", error);
    if (!keys->slots)
        return HST_OUT_OF_MEMORY;
    for (int64_t key = 0; key < keys->count; key++)
        *slot_of(keys, names[key]) = key + 1;
    return HST_OK;
}

hst_status row_keys_add(row_keys *keys, const char *name, hst_error *error)
{
    HST_TRY(make_room(keys, error));
    if (!*name && keys->row_count > 0)
        name = keys->names[keys->of_row[keys->row_count - 1]];
    int64_t *slot = slot_of(keys, name);
    if (*slot == 0) {
        keys->names[keys->count] = strdup(name);
        if (!keys->names[keys->count])
            return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for the keys");
        *slot = ++keys->count;
    }
    keys->of_row[keys->row_count++] = *slot - 1;
    return HST_OK;
}

void row_keys_free(row_keys *keys)
{
    for (int64_t key = 0; key < keys->count; key++)
        free(keys->names[key]);
    free(keys->names);
    free(keys->of_row);
    free(keys->slots);
    *keys = (row_keys){0};
}
