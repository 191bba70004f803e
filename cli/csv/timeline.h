/* Which way time runs down a column of dates or numbers. Every way of reading them is followed at
 * once: each field_order, and as numbers with either decimal mark. */
#ifndef HURSTLE_CLI_CSV_TIMELINE_H
#define HURSTLE_CLI_CSV_TIMELINE_H

#include "csv/stamp.h"

#include <stdint.h>

enum { AS_NUMBER = FIELD_ORDERS, AS_COMMA_NUMBER, WAYS, SECONDS_A_DAY = 86400 };

typedef struct moment {
    long day;
    double rest; /* the seconds from its midnight in UTC, or what is left of a plain number */
} moment;

/* `*year` is as for stamp_day. A date that begins with its year in full is alike in every order. */
bool moment_of_stamp(const stamp *parsed, int way, int *year, moment *result);
bool moment_read(const char *text, int way, int *year, moment *result);
int moment_compare(moment a, moment b);

typedef struct timeline_reading {
    bool is_unreadable;
    bool has_turned;
    bool is_not_by_day; /* the days do not fall while the times within each rise */
    int direction;      /* 1 rising, -1 falling, 0 not known yet */
    int year;
    moment last;
} timeline_reading;

/* Start from zero, or with the ways that are ruled out marked as unreadable. */
typedef struct timeline {
    timeline_reading readings[WAYS];
    int64_t rows;
} timeline;

/* The best that any way makes of a row. The last two hold for all the rows after it. */
typedef enum timeline_step {
    TIMELINE_MOVES,
    TIMELINE_REPEATS,
    TIMELINE_TURNS,
    TIMELINE_UNREADABLE,
} timeline_step;

typedef enum timeline_order {
    OLDEST_FIRST,
    NEWEST_FIRST,
    ORDER_AMBIGUOUS,
    NEWEST_DAY_FIRST, /* but within a day, oldest first */
    UNSORTED,
} timeline_order;

timeline_step timeline_add(timeline *times, const char *text);
/* `*ways` gets a bit for each way that gives this order. */
timeline_order timeline_result(const timeline *times, unsigned *ways);

#endif
