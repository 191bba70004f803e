/* Dates and times as files spell them. */
#ifndef HST_FEATURES_TABLE_TIMESTAMP_H
#define HST_FEATURES_TABLE_TIMESTAMP_H

#include <hurstle/table.h>

/* 01/02/03 can be read in three ways, so a timestamp keeps its fields as they came. */
typedef enum hst_field_order {
    YEAR_MONTH_DAY,
    DAY_MONTH_YEAR,
    MONTH_DAY_YEAR,
    FIELD_ORDERS
} hst_field_order;

typedef struct hst_timestamp_field {
    int value;
    int digits; /* 0 for a month that is given by name or as a quarter */
} hst_timestamp_field;

typedef struct hst_timestamp {
    hst_timestamp_field fields[3];
    int field_count; /* 0 for a time of day alone */
    int months;      /* that it spans if it names no day: 3 for a quarter */
    double seconds;  /* since midnight, on the clock of its zone */
    double offset;   /* of that zone from UTC, in seconds */
    bool has_clock;
    bool has_zone;
} hst_timestamp;

bool hst_timestamp_parse(const char *text, hst_timestamp *parsed);

/* The day's number in the Gregorian calendar, or false if there is no such day in this order.
 * `*year` goes in as a year nearby, which settles the century of a two-digit one. */
bool hst_timestamp_day(const hst_timestamp *parsed, hst_field_order order, int *year, int64_t *day);

int64_t hst_day_number(int year, int month, int day);

/* The reverse, for a day from the year -400 on. */
void hst_day_date(int64_t day, int *year, int *month, int *day_of_month);

bool hst_text_is_time_of_day(const char *text);

#endif
