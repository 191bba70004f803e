/* Puts the rows of a table oldest first, and splits them into series if they have several keys. */
#ifndef HURSTLE_CLI_CSV_TABLE_ORDER_H
#define HURSTLE_CLI_CSV_TABLE_ORDER_H

#include "csv/columns.h"
#include "csv/keys.h"
#include "csv/table.h"

typedef struct ordering {
    const reading *how;
    bool is_dated;
    bool has_one_column;
    const row_keys *keys;
    const char *key_name; /* NULL if no column may be a key */
    key_certainty certainty;
} ordering;

hst_status table_put_in_order(table *rows, const ordering *facts, hst_error *error);

#endif
