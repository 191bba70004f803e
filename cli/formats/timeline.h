/* Which way time runs down a column of dates or numbers. Every way of reading the dates is followed
 * at once, and dropped at the first row that it cannot read or that turns its direction. */
#ifndef HURSTLE_CLI_FORMATS_TIMELINE_H
#define HURSTLE_CLI_FORMATS_TIMELINE_H

#include "formats/stamp.h"

#include <stdint.h>

typedef struct timeline_reading {
    bool dropped;
    int direction; /* 1 rising, -1 falling, 0 not known yet */
    int year;
    long day;
    double rest; /* the seconds of that day, or a plain number */
} timeline_reading;

/* Start from zero. */
typedef struct timeline {
    timeline_reading readings[FIELD_ORDERS + 1]; /* the last takes the column as plain numbers */
    int64_t rows;
} timeline;

typedef enum timeline_step {
    TIMELINE_MOVES,
    TIMELINE_REPEATS,
    TIMELINE_TURNS, /* this and the next end the timeline */
    TIMELINE_UNREADABLE,
} timeline_step;

typedef enum timeline_order { OLDEST_FIRST, NEWEST_FIRST, ORDER_AMBIGUOUS } timeline_order;

timeline_step timeline_add(timeline *times, const char *text);
timeline_order timeline_result(const timeline *times);

#endif
