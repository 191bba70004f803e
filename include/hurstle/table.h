/* Tables: series with names, times and keys. hst_roles_find says what each column of a file or
 * frame is for, an hst_table points at the columns, and an hst_panel puts their rows in order and
 * splits them by key. docs/tables.md has the rules. */
#ifndef HURSTLE_TABLE_H
#define HURSTLE_TABLE_H

#include <hurstle/array.h>
#include <hurstle/report.h>

HST_BEGIN_DECLS

enum { HST_TEXT_SIZE = 128 };

/* The most rows of a table that has keys, or whose rows must be put in order. */
#define HST_MAX_ARRANGED_ROWS INT32_MAX

typedef enum hst_column_type {
    HST_COLUMN_NONE = 0,     /* there is no such column, or it has no values */
    HST_COLUMN_TEXT = 1,     /* which may spell dates, times or numbers */
    HST_COLUMN_NUMBER = 2,   /* NaN or INT64_MIN is missing */
    HST_COLUMN_TIME = 3,     /* ticks since 1970; INT64_MIN is missing */
    HST_COLUMN_DURATION = 4, /* ticks since midnight, or of any other span */
} hst_column_type;

/* A view of one column in host memory. Set one of `data`, `texts` and `text`; a column of any type
 * may be given as text, in which NULL or an empty cell is missing. */
typedef struct hst_column {
    const char *name; /* or NULL */
    hst_column_type type;
    bool is_index;    /* it labels a frame's rows, and so is never a series */
    const void *data; /* a value for each row, one after another */
    hst_dtype dtype;  /* HST_I64, HST_I32 or, for numbers, HST_F64 */
    int64_t ticks_per_day;
    const int64_t *wall_clock; /* where `data` is UTC: the ticks on the rows' own clock, or NULL */
    const char *const *texts;
    /* Gives a row's text, which need not end in a zero and must stay where it is. It is called from
     * several threads at once. */
    const char *(*text)(const void *context, int64_t row, size_t *length);
    const void *context;
    uint64_t reserved[4]; /* zero */
} hst_column;

/* A row's time may be spread over several columns. */
typedef enum hst_time_part {
    HST_PART_LEAD = 0, /* a date, a time, a year or an index */
    HST_PART_QUARTER = 1,
    HST_PART_MONTH = 2,
    HST_PART_DAY = 3,
    HST_PART_CLOCK = 4, /* 09:30, or 930 */
    HST_PART_HOUR = 5,
    HST_PART_MINUTE = 6,
    HST_PART_SECOND = 7,
    HST_TIME_PARTS = 8,
} hst_time_part;

/* How surely a column tells series apart. */
typedef enum hst_key_rule {
    HST_KEY_GIVEN = 0,    /* the rows are split by it, if there is one */
    HST_KEY_NAMED = 1,    /* such as "ticker": they are split if the keys' times overlap */
    HST_KEY_POSSIBLE = 2, /* other text: the table is refused if they do */
    HST_KEY_DECLINED = 3, /* the user says that there is none, so times may repeat */
} hst_key_rule;

typedef enum hst_role {
    HST_ROLE_AUTO = 0,
    HST_ROLE_SERIES = 1, /* though it may turn out to hold text */
    HST_ROLE_TIME = 2,   /* or a part of it, or the index */
    HST_ROLE_KEY = 3,
    HST_ROLE_OTHER = 4, /* one more time, index or key, which is no series */
    HST_ROLE_TEXT = 5,
} hst_role;

typedef struct hst_roles {
    size_t size; /* sizeof(hst_roles) */
    /* Given */
    bool has_no_time; /* no column is to be taken for one */
    bool has_no_key;
    /* Found. A column that the table lacks is -1 */
    bool is_index; /* the lead labels the rows, but does not order them */
    hst_key_rule key_rule;
    int64_t key;
    int64_t times[HST_TIME_PARTS];
} hst_roles;

/* Finds the columns that date the rows and tell series apart, from their names and first rows.
 *
 * columns  `count` columns of `rows` rows; a few hundred rows are enough
 * each     a role for each column. Those that are not HST_ROLE_AUTO are the user's choice of
 *          series, time or key; the others are filled in
 * roles    what the user declines, and what was found, for an hst_table */
HST_API hst_status hst_roles_find(const hst_column *columns, int64_t count, int64_t rows,
                                  hst_role *each, hst_roles *roles, hst_error *error);

/* Whether text is a date or a time of day, in any order of fields. 20200131 is; other numbers are
 * not. */
HST_API bool hst_text_is_timestamp(const char *text);

/* Whether a column's name says outright that it holds dates, as "Date" and "timestamp" do. */
HST_API bool hst_name_is_date(const char *name);

typedef enum hst_row_order {
    HST_ROWS_AUTO = 0, /* by the times, which must rise or fall unless there are keys */
    HST_ROWS_OLDEST_FIRST = 1,
    HST_ROWS_NEWEST_FIRST = 2,
    HST_ROWS_SORT = 3,
} hst_row_order;

/* How to read 01/02/03. */
typedef enum hst_date_order {
    HST_DATES_AUTO = 0,
    HST_DATES_YMD = 1,
    HST_DATES_DMY = 2,
    HST_DATES_MDY = 3,
} hst_date_order;

/* A view, which owns nothing. */
typedef struct hst_table {
    size_t size; /* sizeof(hst_table) */
    /* f32 or f64, with any strides, on any device. The last axis runs down the rows, and the others
     * count the columns. */
    hst_array values;
    const char *const *names; /* of the columns; NULL for series_1, series_2 and so on */
    hst_column times[HST_TIME_PARTS];
    hst_column keys;
    bool is_index; /* as in hst_roles */
    bool is_array; /* not a file or frame with holidays: by default a NaN propagates */
    bool is_wide;  /* results have a row for each series and a column for each step, oldest first;
                      otherwise they lie as `values` does */
    bool has_no_sentinels; /* the user says that numbers such as -999 are data */
    hst_key_rule key_rule;
    hst_row_order row_order;
    hst_date_order date_order;
} hst_table;

/* A table's series, one for each column and key, on one calendar of steps. Series `s` is of column
 * s / keys and key s % keys; keys are numbered as they first appear. */
typedef struct hst_panel hst_panel;

typedef struct hst_panel_info {
    int64_t series;
    int64_t steps;
    int64_t keys;  /* 1 unless it is split */
    bool is_split; /* by its keys */
    bool has_times;
} hst_panel_info;

/* Arranges a table's rows. The table's memory must outlive the panel, which the caller frees.
 * `report` may be NULL. Rows whose order or keys are ambiguous are refused. With a report, the
 * values of a file or frame in host memory are read, to warn of marks such as -999. */
HST_API hst_status hst_panel_create(const hst_table *table, hst_panel **panel, hst_report *report,
                                    hst_error *error);

/* Accepts NULL. */
HST_API void hst_panel_free(hst_panel *panel);

HST_API const hst_panel_info *hst_panel_describe(const hst_panel *panel);

/* A series' name: its column's, its key, or as close_AAPL with several columns and keys. The text
 * is in `buffer`, or the table's or the panel's. */
HST_API const char *hst_panel_name(const hst_panel *panel, int64_t series,
                                   char buffer[HST_TEXT_SIZE]);

/* A step's time as the table spells it, or "row 12", from 1, without times. It lies as a name does,
 * and is cut to fit `buffer`. */
HST_API const char *hst_panel_time(const hst_panel *panel, int64_t step,
                                   char buffer[HST_TEXT_SIZE]);

/* Each step's seconds since 1970, on the clock that it is written in, for the axis of a plot. An
 * integer under 10,000 is a year, and what is no date is NaN. */
HST_API hst_status hst_panel_seconds(const hst_panel *panel, double *seconds, hst_error *error);

/* The table's row for a series at a step, or -1 if its key has none. With a `series` of -1 it is
 * the first row at that step, and with a `step` of -1 the first row of the series' key. */
HST_API int64_t hst_panel_row(const hst_panel *panel, int64_t series, int64_t step);

/* Copies a table in host memory to a host matrix of the shape (series, steps), with NaN where a key
 * has no row. */
HST_API hst_status hst_panel_gather(const hst_panel *panel, const hst_array *out, hst_error *error);

/* For HST_SCOPED. */
static inline void hst_panel_cleanup(hst_panel **panel)
{
    hst_panel_free(*panel);
}

HST_END_DECLS

#endif
