/* The columns of a CSV file that date or label its rows. Several are joined into one stamp. */
#ifndef HURSTLE_CLI_CSV_LABEL_H
#define HURSTLE_CLI_CSV_LABEL_H

#include "csv/header.h"

typedef enum label_part {
    PART_LEAD, /* a date, a year or an index */
    PART_QUARTER,
    PART_MONTH,
    PART_DAY,
    PART_CLOCK, /* 09:30, or 930 */
    PART_HOUR,
    PART_MINUTE,
    PART_SECOND,
    LABEL_PARTS
} label_part;

typedef struct csv_label {
    int64_t columns[LABEL_PARTS]; /* NO_COLUMN for those that the file lacks */
    bool is_joined;
    bool is_dated;    /* it is a time, so it settles the order of the rows */
    int clock_digits; /* 2, 4 or 6 if the time of day has no colons */
} csv_label;

/* The columns that `is_taken` marks are not considered. */
hst_status csv_label_find(const csv_sample *sample, const csv_header *header, const reading *how,
                          const bool *is_taken, csv_label *label, hst_error *error);

/* Whether a first cell marks a row of totals. */
bool text_names_totals(const char *text);

bool csv_label_has(const csv_label *label, int64_t column);
/* Whether a column of numbers is one more time or index, and so no series. */
bool column_is_bookkeeping(const csv_sample *sample, const csv_header *header,
                           const csv_label *label, int64_t column);

/* For free(); NULL if memory runs out. */
char *csv_label_name(const csv_label *label, const csv_header *header);

/* The room that csv_label_write needs. It gives the size that it used, with the NUL. */
size_t csv_label_room(const csv_label *label, const csv_records *record);
size_t csv_label_write(const csv_label *label, const csv_records *record, char *text);

#endif
