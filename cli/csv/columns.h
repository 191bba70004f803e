/* What each column of a CSV file is for: what the flags say, and else what the library finds. */
#ifndef HURSTLE_CLI_CSV_COLUMNS_H
#define HURSTLE_CLI_CSV_COLUMNS_H

#include "csv/header.h"

typedef struct csv_columns {
    hst_roles roles;
    hst_role *each;
    int64_t *series; /* the columns to read */
    int64_t series_count;
} csv_columns;

/* Call csv_columns_free on failure too. */
hst_status csv_columns_choose(const csv_sample *sample, const csv_header *header,
                              const reading *how, csv_columns *columns, hst_error *error);
void csv_columns_free(csv_columns *columns);

static inline bool csv_columns_are_dated(const csv_columns *columns)
{
    return columns->roles.times[HST_PART_LEAD] != NO_COLUMN && !columns->roles.is_index;
}

/* Whether a first cell marks a row of totals. */
bool text_names_totals(const char *text);

#endif
