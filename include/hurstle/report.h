/* Diagnostics: what a call on a table guessed, warns of, or refuses, and where. A front end adds
 * its own words for the place and the remedy. docs/diagnostics.md lists the codes. */
#ifndef HURSTLE_REPORT_H
#define HURSTLE_REPORT_H

#include <hurstle/status.h>

HST_BEGIN_DECLS

typedef enum hst_severity {
    HST_NOTE = 0,    /* a guess that is usually right */
    HST_WARNING = 1, /* a result is missing, or may not be what was meant */
    HST_REFUSAL = 2, /* the call gave HST_INVALID */
} hst_severity;

typedef enum hst_code {
    /* Times and keys */
    HST_CODE_NO_TIMES = 0,
    HST_CODE_NEWEST_FIRST = 1,
    HST_CODE_TIME_REPEATS = 2,
    HST_CODE_TIME_MISSING = 3,
    HST_CODE_TIME_UNREADABLE = 4,
    HST_CODE_DATE_ORDER_AMBIGUOUS = 5,
    HST_CODE_OUT_OF_ORDER = 6,
    HST_CODE_FALLING_DATES_REPEAT = 7,
    HST_CODE_DATES_OFTEN_REPEAT = 8,
    HST_CODE_SPLIT_BY_KEY = 9,
    HST_CODE_KEY_AMBIGUOUS = 10,
    HST_CODE_KEY_MISSING = 11,
    HST_CODE_DUPLICATE_ROW = 12, /* `value` is the earlier row */
    HST_CODE_TOO_SPARSE = 13,
    /* Values */
    HST_CODE_NOT_POSITIVE = 14,
    HST_CODE_VALUE_MISSING = 15,
    /* A series without a result. For the two that are short, `value` is its count of values */
    HST_CODE_NO_VALUES = 16,
    HST_CODE_SHORTER_THAN_WINDOW = 17,
    HST_CODE_GAP_IN_EVERY_WINDOW = 18,
    HST_CODE_TOO_SHORT = 19,
    HST_CODE_HAS_GAP = 20,
    HST_CODE_HAS_INFINITY = 21,
    HST_CODE_DEGENERATE = 22,
    HST_CODE_NEVER_STATIONARY = 23,
    /* Fits */
    HST_CODE_NOT_IN_FIT = 24,
    HST_CODE_NO_ORDER_IN_FIT = 25,
    HST_CODE_NOT_IN_TABLE = 26,
    HST_CODE_PAIRED_BY_POSITION = 27,
    HST_CODE_FIT_WITHOUT_LOG = 28,
    HST_CODE_FIT_NEEDS_TIMES = 29,
    HST_CODE_UNTIL_NOT_FOUND = 30,
    HST_CODE_MEMORY_REMAINS = 31, /* `value` is the memory */
    /* Histories and the inverse */
    HST_CODE_NEEDS_HISTORY = 32,
    HST_CODE_NOT_IN_HISTORY = 33,
    HST_CODE_HISTORY_TOO_SHORT = 34,
    HST_CODE_TIMES_DO_NOT_PAIR = 35,
    HST_CODE_HISTORY_ENDS_EARLY = 36,
    HST_CODE_HISTORY_OVERLAPS = 37,
    HST_CODE_PLACED_BY_POSITION = 38, /* `value` is the history's step where the table starts */
    HST_CODE_FIRST_LEVEL_DIFFERS = 39,
    HST_CODE_LEVELS_LOST = 40,
    HST_CODE_ROUNDING_GROWS = 41,
    /* Estimates; `value` is d */
    HST_CODE_LOOKS_LIKE_PATH = 42,
    HST_CODE_INCREMENTS_NOT_STATIONARY = 43,
    HST_CODE_MAY_BE_NOISE = 44,
    HST_CODE_AT_BOUND = 45,
    HST_CODE_POOR_FIT = 46,
    HST_CODE_TAKEN_FOR_PATH = 47,
    HST_CODE_PATH_OR_NOISE = 48,   /* a series without a result */
    HST_CODE_OVERDIFFERENCED = 49, /* a series without a result */
    /* Cycles; `value` is the period */
    HST_CODE_CYCLE_REMOVED = 50,
    HST_CODE_CYCLIC = 51, /* a series without a result */
    /* A number that seems to stand for a missing one; it is in `value` */
    HST_CODE_SENTINEL = 52,
    /* More of estimates */
    HST_CODE_TREND_REMOVED = 53, /* `value` is the period of its arc */
    HST_CODE_SHORT_PATH = 54,    /* `value` is d */
} hst_code;

typedef struct hst_diagnostic {
    hst_code code;
    hst_severity severity;
    bool is_of_history; /* `series` and `row` are the history's */
    int64_t series;     /* from 0, or -1 */
    int64_t row;        /* of the table as it was given, from 0, or -1 */
    double value;       /* or NaN */
    const char *name;   /* of the series, or NULL */
    const char *cause;  /* a clause that names no flag or keyword */
} hst_diagnostic;

/* Static text such as "too_short"; NULL for no such code. Thread-safe. */
HST_API const char *hst_code_name(hst_code code);

/* Collects diagnostics in the order in which they arise. One call at a time may use a report. */
typedef struct hst_report hst_report;

/* Makes an empty report, which the caller frees. */
HST_API hst_status hst_report_create(hst_report **report, hst_error *error);

/* The diagnostic at `index`, from 0, or NULL past the last. A refusal comes last. It is valid until
 * the report is next given to a call, cleared or freed. */
HST_API const hst_diagnostic *hst_report_get(const hst_report *report, int64_t index);

/* Both accept NULL. */
HST_API void hst_report_clear(hst_report *report);
HST_API void hst_report_free(hst_report *report);

/* For HST_SCOPED. */
static inline void hst_report_cleanup(hst_report **report)
{
    hst_report_free(*report);
}

HST_END_DECLS

#endif
