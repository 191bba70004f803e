/* The cells of a column, however it stores them, as text or as instants. */
#ifndef HST_FEATURES_TABLE_COLUMN_H
#define HST_FEATURES_TABLE_COLUMN_H

#include "features/table/timestamp.h"

#include <string.h>

#define NANOSECONDS_A_DAY INT64_C(86400000000000)

/* A point in time, or a plain number. Split in two, an epoch time in nanoseconds stays exact. */
typedef struct hst_instant {
    int64_t day; /* as hst_day_number counts; 0 for a time of day */
    double rest; /* the nanoseconds from its midnight in UTC, or what is left of a number */
} hst_instant;

/* In nanoseconds, or in the units of plain numbers. */
static inline double hst_instants_apart(hst_instant later, hst_instant earlier)
{
    return (double)(later.day - earlier.day) * (double)NANOSECONDS_A_DAY +
           (later.rest - earlier.rest);
}

static inline int hst_instant_compare(hst_instant a, hst_instant b)
{
    double elapsed = hst_instants_apart(a, b);
    return (elapsed > 0) - (elapsed < 0);
}

/* The ways to read a column of times: each hst_field_order, and numbers with either decimal mark.
 */
enum {
    AS_NUMBER = FIELD_ORDERS,
    AS_COMMA_NUMBER,
    READINGS,
    DATE_READINGS = (1 << FIELD_ORDERS) - 1
};

/* Two-digit years are taken to lie within 50 years of the row before, and at first of this one. */
enum { FIRST_NEARBY_YEAR = 2000 };

/* `*year` is as for hst_timestamp_day. A date that begins with its year in full is alike in every
 * order. */
bool hst_instant_of_timestamp(const hst_timestamp *parsed, int reading, int *year,
                              hst_instant *instant);
bool hst_instant_of_text(const char *text, int reading, int *year, hst_instant *instant);

/* As 2020-01-31, 2020-01-31 09:30:00.5 or 09:30:00. */
const char *hst_instant_format(hst_instant instant, char buffer[HST_TEXT_SIZE]);

hst_status hst_column_check(const hst_column *column, hst_error *error);

/* The bytes of a row's text, or of its number. A missing cell has none. */
static inline const char *hst_column_bytes(const hst_column *column, int64_t row, size_t *length)
{
    const char *bytes = NULL;
    if (column->text) {
        bytes = column->text(column->context, row, length);
    } else if (column->texts) {
        bytes = column->texts[row];
        *length = bytes ? strlen(bytes) : 0;
    } else if (!column->data) {
        *length = 0;
    } else if (column->dtype == HST_I32) {
        bytes = (const char *)((const int32_t *)column->data + row);
        *length = sizeof(int32_t);
    } else if (column->dtype == HST_I64 ? ((const int64_t *)column->data)[row] != INT64_MIN
                                        : !__builtin_isnan(((const double *)column->data)[row])) {
        bytes = (const char *)((const int64_t *)column->data + row);
        *length = sizeof(int64_t);
    }
    *length = bytes ? *length : 0;
    return bytes;
}

static inline bool hst_column_is_missing(const hst_column *column, int64_t row)
{
    size_t length = 0;
    hst_column_bytes(column, row, &length);
    return length == 0;
}

/* Whether the cells are integers or times that rise, with none missing or repeated. They are those
 * of `rows`, or with NULL the first `count`. Most tables are so, and then need no instants. */
bool hst_column_rises(const hst_column *column, const int32_t *rows, int64_t count);

/* A row's text without spaces round it, cut to fit; empty if it is missing. */
const char *hst_column_text(const hst_column *column, int64_t row, char buffer[HST_TEXT_SIZE]);

/* False if the cell is missing, or cannot be read in this way. */
bool hst_column_instant(const hst_column *column, int64_t row, int reading, int *year,
                        hst_instant *instant);

#endif
