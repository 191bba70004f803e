/* Dates and times as files spell them. */
#ifndef HURSTLE_CLI_CSV_STAMP_H
#define HURSTLE_CLI_CSV_STAMP_H

#include <stdbool.h>

/* 01/02/03 can be read in three ways, so a stamp keeps its fields as they came. */
typedef enum field_order {
    YEAR_MONTH_DAY,
    DAY_MONTH_YEAR,
    MONTH_DAY_YEAR,
    FIELD_ORDERS
} field_order;

typedef struct stamp_field {
    int value;
    int digits; /* 0 for a month that is given by name or as a quarter */
} stamp_field;

typedef struct stamp {
    stamp_field fields[3];
    int field_count; /* 0 for a time of day alone */
    int months;      /* that it spans if it names no day: 3 for a quarter */
    double seconds;  /* since midnight, on the clock of its zone */
    double offset;   /* of that zone from UTC, in seconds */
    bool has_clock;
    bool has_zone;
} stamp;

bool stamp_parse(const char *text, stamp *parsed);

/* The day's number in the Gregorian calendar, or false if there is no such day in this order.
 * `*year` goes in as a year nearby, which settles the century of a two-digit one. */
bool stamp_day(const stamp *parsed, field_order order, int *year, long *day);

long day_number(int year, int month, int day);

/* Whether `text` is a date or a time of day in any order. 20200131 is one; other numbers are not.
 */
bool text_is_stamp(const char *text);
bool text_is_time_of_day(const char *text);

#endif
