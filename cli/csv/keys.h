/* The key of each row, such as its ticker, numbered in the order in which they first appear. */
#ifndef HURSTLE_CLI_CSV_KEYS_H
#define HURSTLE_CLI_CSV_KEYS_H

#include <hurstle.h>

/* Start from zero. */
typedef struct row_keys {
    char **names;
    int64_t count;
    int64_t *of_row;
    int64_t row_count;

    int64_t name_capacity;
    int64_t row_capacity;
    int64_t *slots; /* a hash table of 1 more than each key's number */
    int64_t slot_count;
} row_keys;

/* An empty key is the one above it, as under a merged cell. */
hst_status row_keys_add(row_keys *keys, const char *name, hst_error *error);
void row_keys_free(row_keys *keys);

#endif
