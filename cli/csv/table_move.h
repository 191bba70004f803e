/* Moves a table's rows. `places` has each row's position in time, from 0 to `place_count` - 1. */
#ifndef HURSTLE_CLI_CSV_TABLE_MOVE_H
#define HURSTLE_CLI_CSV_TABLE_MOVE_H

#include "csv/keys.h"
#include "csv/table.h"

void table_reverse(table *t);

/* Rows that share a place keep their order. */
hst_status table_sort(table *t, const int64_t *places, int64_t place_count, hst_error *error);

/* Leaves a row a place, and a series for each column and key. */
hst_status table_split(table *t, const row_keys *keys, const int64_t *places, int64_t place_count,
                       hst_error *error);

#endif
