/* A table with a row for each year and a column for each month or quarter, read as one series. */
#ifndef HURSTLE_CLI_CSV_STACK_H
#define HURSTLE_CLI_CSV_STACK_H

#include "csv/header.h"
#include "csv/table.h"

/* Whether it has a column for every month, or for every quarter. */
bool table_may_stack(const table *grid);

/* Gives each month or quarter a row. Other columns, such as a yearly mean, are left out. */
hst_status table_stack(table *grid, const csv_header *header, hst_error *error);

#endif
