/* What each column of a table is for, judged by its name and its first rows. */
#include <hurstle/table.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/size.h"
#include "base/words.h"
#include "features/table/column.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { NO_COLUMN = -1, CELLS_TO_CLASSIFY = 64 };

static const char *const date_names[] = {"date",      "dates", "datetime", "date_time", "date time",
                                         "timestamp", "datum", "fecha",    NULL};
static const char *const part_names[HST_TIME_PARTS][6] = {
    [HST_PART_LEAD] = {"year", "yr", "yyyy", "jahr", NULL},
    [HST_PART_QUARTER] = {"quarter", "qtr", "quartal", NULL},
    [HST_PART_MONTH] = {"month", "mon", "mo", "monat", NULL},
    [HST_PART_DAY] = {"day", "tag", NULL},
    [HST_PART_CLOCK] = {"time", "hhmm", "uhrzeit", "zeit", NULL},
    [HST_PART_HOUR] = {"hour", "hr", "he", "stunde", NULL},
    [HST_PART_MINUTE] = {"minute", NULL},
    [HST_PART_SECOND] = {"second", "sec", NULL},
};
/* These two lists count only in the first column. */
static const char *const time_names[] = {"t",      "time",  "ts",   "ds",   "month", "week", "day",
                                         "period", "epoch", "unix", "step", "hour",  NULL};
static const char *const index_names[] = {"",    "index",    "id",         "row",
                                          "obs", "rownames", "Unnamed: 0", NULL};
static const char *const key_names[] = {
    "ticker",      "symbol",    "permno",        "gvkey",         "cusip",
    "unique_id",   "series_id", "item_id",       "stock_id",      "asset_id",
    "security_id", "symbol_id", "instrument_id", "investment_id", NULL};
/* A column of numbers under one of these is a series. */
static const char *const text_key_names[] = {
    "tic",    "isin",     "sedol", "instrument", "asset", "security", "stock", "company",
    "series", "variable", "pair",  "coin",       "code",  "name",     NULL};

typedef struct sample {
    const hst_column *columns;
    hst_column_type *types; /* by what the cells hold: text may be dates or numbers */
    int64_t count;
    int64_t rows;
    int64_t first; /* the columns before this one are indices */
    hst_role *each;
    hst_roles *roles;
} sample;

/* Of a column's numbers. */
typedef struct summary {
    int64_t count;
    double min;
    double max;
    bool are_integers;
    bool are_compact_dates;
    bool rises;
    bool falls;
    bool counts; /* each is one more than the last */
} summary;

bool hst_name_is_date(const char *name)
{
    return hst_word_is_among(name, date_names);
}

static const char *name_of(const sample *s, int64_t column)
{
    return s->columns[column].name ? s->columns[column].name : "";
}

static hst_column_type classify(const hst_column *column, int64_t rows)
{
    int64_t counts[HST_COLUMN_DURATION + 1] = {0};
    hst_column_type commonest = HST_COLUMN_NONE;
    char text[HST_TEXT_SIZE];
    if (column->data || column->type == HST_COLUMN_NONE || column->type == HST_COLUMN_NUMBER)
        return column->type;
    for (int64_t row = 0, seen = 0; row < rows && seen < CELLS_TO_CLASSIFY; row++) {
        double number = 0;
        if (!*hst_column_text(column, row, text))
            continue;
        hst_column_type type = hst_number_parse(text, &number) ? HST_COLUMN_NUMBER
                               : !hst_text_is_timestamp(text)  ? HST_COLUMN_TEXT
                               : hst_text_is_time_of_day(text) ? HST_COLUMN_DURATION
                                                               : HST_COLUMN_TIME;
        commonest = ++counts[type] > counts[commonest] ? type : commonest;
        seen++;
    }
    return commonest;
}

/* As 20200131 and 202001 are. */
static bool is_compact_date(const char *text, double value)
{
    bool is_month = value > 170000 && value < 210000 && value == floor(value) &&
                    fmod(value, 100) >= 1 && fmod(value, 100) <= 12;
    return is_month || hst_text_is_timestamp(text);
}

static summary summarise(const sample *s, int64_t column)
{
    summary all = {0, INFINITY, -INFINITY, true, true, false, false, true};
    double last = NAN;
    for (int64_t row = 0; s->types[column] == HST_COLUMN_NUMBER && row < s->rows; row++) {
        char text[HST_TEXT_SIZE];
        double value = 0;
        if (!*hst_column_text(&s->columns[column], row, text))
            continue;
        if (!hst_number_parse(text, &value))
            return (summary){0};
        all.min = fmin(all.min, value);
        all.max = fmax(all.max, value);
        all.are_integers &= value == floor(value);
        all.are_compact_dates = all.are_compact_dates && is_compact_date(text, value);
        all.rises |= value > last;
        all.falls |= value < last;
        all.counts &= all.count++ == 0 || value == last + 1;
        last = value;
        /* It is a series like any other, as most columns are. */
        if (all.rises && all.falls && !all.are_integers && fabs(value) < 1e4)
            break;
    }
    return all.count ? all : (summary){0};
}

/* Seconds from 1973 to 2100, or thousandths, millionths or billionths of them. */
static bool are_epoch_times(const summary *numbers)
{
    static const double units[] = {1, 1e3, 1e6, 1e9};
    for (size_t i = 0; i < HST_COUNT(units); i++)
        if (numbers->min >= 1e8 * units[i] && numbers->max < 4.1e9 * units[i])
            return true;
    return false;
}

static const char *first_text(const sample *s, int64_t column, char text[HST_TEXT_SIZE])
{
    text[0] = '\0';
    for (int64_t row = 0; s->types[column] != HST_COLUMN_NONE && row < s->rows && !*text; row++)
        hst_column_text(&s->columns[column], row, text);
    return text;
}

static const char *after_time_word(const char *name)
{
    static const char *const words[] = {"timestamp", "datetime", "date", "time", "unix", "epoch"};
    for (size_t i = 0; i < HST_COUNT(words); i++)
        if (hst_word_within(name, words[i]))
            return hst_word_within(name, words[i]);
    return NULL;
}

/* A name such as time_to_expiry is not enough: the numbers must look like times too. */
static bool has_numeric_times(const sample *s, int64_t column)
{
    const char *name = name_of(s, column);
    if (column > s->first && !after_time_word(name))
        return false;
    summary numbers = summarise(s, column);
    if (!after_time_word(name))
        return numbers.rises != numbers.falls &&
               (numbers.are_compact_dates || (!name[0] && are_epoch_times(&numbers)));
    bool are_serial_days = hst_word_within(name, "date") && numbers.min >= 1e4;
    return numbers.are_compact_dates || are_epoch_times(&numbers) || are_serial_days ||
           (numbers.count > 0 && hst_word_within(name, "timestamp"));
}

/* DAY, MO and HE are also tickers, so the numbers must fit the part too. */
static bool is_part(const sample *s, int64_t column, hst_time_part part)
{
    static const double limits[HST_TIME_PARTS] = {9999, 4, 12, 31, 240000, 25, 59, 60};
    const char *name = name_of(s, column);
    if (!hst_word_is_among(name, part_names[part]) &&
        !(part == HST_PART_HOUR && hst_word_after(name, "hour") && hst_word_within(name, "hour")))
        return false;
    if (s->types[column] == HST_COLUMN_TEXT)
        return part == HST_PART_QUARTER || part == HST_PART_MONTH;
    summary numbers = summarise(s, column);
    return numbers.are_integers && numbers.min >= 0 && numbers.max <= limits[part];
}

static int64_t find_part(const sample *s, hst_time_part part)
{
    for (int64_t column = 0; column < s->count; column++)
        if (s->each[column] == HST_ROLE_AUTO && is_part(s, column, part))
            return column;
    return NO_COLUMN;
}

/* How surely a column has the rows' times; 0 if it does not. */
static int rank_as_time(const sample *s, int64_t column)
{
    const char *name = name_of(s, column);
    if (s->types[column] == HST_COLUMN_TIME)
        return s->columns[column].is_index ? 8 : hst_name_is_date(name) ? 7 : 5;
    if (hst_name_is_date(name))
        return 6;
    if (has_numeric_times(s, column))
        return 4;
    if (hst_word_is_among(name, part_names[HST_PART_LEAD]) &&
        (column <= s->first ||
         (is_part(s, column, HST_PART_LEAD) &&
          (summarise(s, column).min >= 1000 || find_part(s, HST_PART_MONTH) != NO_COLUMN ||
           find_part(s, HST_PART_QUARTER) != NO_COLUMN))))
        return 3;
    if (s->types[column] == HST_COLUMN_DURATION)
        return 2;
    return column <= s->first && hst_word_is_among(name, time_names);
}

static bool starts_with_index(const sample *s)
{
    const char *name = s->columns[0].name;
    char first[HST_TEXT_SIZE];
    first_text(s, 0, first);
    summary numbers = summarise(s, 0);
    const char *after = name ? after_time_word(name) : NULL;
    /* Text that starts with a digit may be a number in a notation that we do not know. */
    return s->first > 0 ||
           (s->types[0] != HST_COLUMN_NUMBER &&
            isalpha((unsigned char)first[strspn(first, "=@+-'\"(")])) ||
           (!name && numbers.counts && numbers.count >= 4) ||
           (after && !hst_word_within(after, "to") && numbers.rises && !numbers.falls);
}

static void find_clock(const sample *s, int64_t times[HST_TIME_PARTS])
{
    for (int64_t column = s->count - 1; column >= 0; column--) {
        char first[HST_TEXT_SIZE];
        /* A frame's spans of time, such as a time to expiry, are a clock only by name. */
        bool is_clock = s->types[column] == HST_COLUMN_DURATION &&
                        (!s->columns[column].data ||
                         hst_word_is_among(name_of(s, column), part_names[HST_PART_CLOCK]));
        if (s->each[column] == HST_ROLE_AUTO && is_clock &&
            hst_text_is_time_of_day(first_text(s, column, first)))
            times[HST_PART_CLOCK] = column;
    }
    if (times[HST_PART_CLOCK] == NO_COLUMN)
        times[HST_PART_CLOCK] = find_part(s, HST_PART_CLOCK);
    for (int part = HST_PART_HOUR; times[HST_PART_CLOCK] == NO_COLUMN && part < HST_TIME_PARTS;
         part++)
        if ((times[part] = find_part(s, part)) == NO_COLUMN)
            return;
}

static bool has_clock(const sample *s, int64_t column)
{
    char text[HST_TEXT_SIZE];
    hst_timestamp parsed;
    for (int64_t row = 0; row < hst_min(s->rows, CELLS_TO_CLASSIFY); row++)
        if (hst_timestamp_parse(hst_column_text(&s->columns[column], row, text), &parsed) &&
            parsed.has_clock)
            return true;
    return false;
}

static void find_other_parts(const sample *s, int64_t times[HST_TIME_PARTS])
{
    char first[HST_TEXT_SIZE];
    hst_timestamp parsed;
    int64_t lead = times[HST_PART_LEAD];
    bool names_day =
        hst_timestamp_parse(first_text(s, lead, first), &parsed) && parsed.field_count == 3;
    if (!names_day && hst_word_is_among(name_of(s, lead), part_names[HST_PART_LEAD])) {
        times[HST_PART_MONTH] = find_part(s, HST_PART_MONTH);
        hst_time_part next = times[HST_PART_MONTH] == NO_COLUMN ? HST_PART_QUARTER : HST_PART_DAY;
        times[next] = find_part(s, next);
    }
    if (names_day ? !has_clock(s, lead) : times[HST_PART_DAY] != NO_COLUMN)
        find_clock(s, times);
}

static void find_times(const sample *s)
{
    int64_t *times = s->roles->times;
    bool is_given = times[HST_PART_LEAD] != NO_COLUMN;
    int best = 0;
    for (int64_t column = 0; !is_given && s->count > 1 && column < s->count; column++) {
        int rank = s->each[column] == HST_ROLE_AUTO ? rank_as_time(s, column) : 0;
        times[HST_PART_LEAD] = rank > best ? column : times[HST_PART_LEAD];
        best = rank > best ? rank : best;
    }
    if (times[HST_PART_LEAD] != NO_COLUMN) {
        s->each[times[HST_PART_LEAD]] = HST_ROLE_TIME;
        find_other_parts(s, times);
    } else if (s->count > 1 && s->each[0] == HST_ROLE_AUTO && starts_with_index(s)) {
        times[HST_PART_LEAD] = 0;
        s->roles->is_index = true;
    }
    for (int part = 0; part < HST_TIME_PARTS; part++)
        if (times[part] != NO_COLUMN)
            s->each[times[part]] = HST_ROLE_TIME;
}

static bool varies(const sample *s, int64_t column)
{
    char first[HST_TEXT_SIZE];
    char text[HST_TEXT_SIZE];
    first_text(s, column, first);
    for (int64_t row = 0; *first && row < s->rows; row++)
        if (*hst_column_text(&s->columns[column], row, text) && strcmp(text, first) != 0)
            return true;
    return false;
}

static void find_key(const sample *s, bool is_dated)
{
    int best = 0;
    for (int64_t column = 0; s->count > 1 && column < s->count; column++) {
        const char *name = name_of(s, column);
        bool is_text = s->types[column] == HST_COLUMN_TEXT;
        /* An index that is one of several, as in a MultiIndex, is there to tell rows apart. */
        bool is_level = s->columns[column].is_index && s->first > 1 && is_dated;
        if (s->each[column] != HST_ROLE_AUTO && (is_dated || s->each[column] != HST_ROLE_TIME))
            continue;
        int rank = hst_word_is_among(name, key_names)                                 ? 3
                   : is_level || (is_text && hst_word_is_among(name, text_key_names)) ? 2
                   : is_dated && (is_text || hst_word_within(name, "id"))             ? 1
                                                                                      : 0;
        /* In a long table that is sorted by its key, the first rows have only one. */
        int score = rank ? 2 * rank + varies(s, column) : 0;
        if (score > best) {
            best = score;
            s->roles->key = column;
            s->roles->key_rule = rank > 1 ? HST_KEY_NAMED : HST_KEY_POSSIBLE;
        }
    }
    if (s->roles->key_rule == HST_KEY_NAMED && s->each[s->roles->key] == HST_ROLE_AUTO)
        s->each[s->roles->key] = HST_ROLE_KEY;
}

static hst_role role_of_the_rest(const sample *s, int64_t column, bool is_dated)
{
    const char *name = name_of(s, column);
    hst_column_type type = s->types[column];
    if (s->columns[column].is_index)
        return HST_ROLE_OTHER;
    if (type != HST_COLUMN_NUMBER)
        return type == HST_COLUMN_NONE ? HST_ROLE_SERIES : HST_ROLE_TEXT;
    bool is_other = s->count > 1 && !s->roles->has_no_key && hst_word_is_among(name, key_names);
    if (is_dated) {
        is_other |= column < s->first || hst_name_is_date(name) || has_numeric_times(s, column);
        for (int part = 0; part < HST_PART_SECOND; part++)
            is_other |= hst_word_is_among(name, part_names[part]) && is_part(s, column, part);
    }
    return is_other ? HST_ROLE_OTHER : HST_ROLE_SERIES;
}

static hst_status assign(sample *s, hst_error *error)
{
    hst_roles *roles = s->roles;
    for (int64_t column = 0; column < s->count; column++) {
        const hst_column *its = &s->columns[column];
        HST_TRY(hst_column_check(its, error));
        s->types[column] = classify(its, s->rows);
        if (column == s->first && (its->is_index || (column == 0 && its->name &&
                                                     hst_word_is_among(its->name, index_names))))
            s->first++;
        if (s->each[column] == HST_ROLE_KEY)
            roles->key = column;
        if (s->each[column] == HST_ROLE_TIME)
            roles->times[HST_PART_LEAD] = column;
    }
    if (!roles->has_no_time)
        find_times(s);
    bool is_dated = roles->times[HST_PART_LEAD] != NO_COLUMN && !roles->is_index;
    if (roles->has_no_key)
        roles->key_rule = HST_KEY_DECLINED;
    else if (roles->key == NO_COLUMN)
        find_key(s, is_dated);
    for (int64_t column = 0; column < s->count; column++)
        if (s->each[column] == HST_ROLE_AUTO)
            s->each[column] = role_of_the_rest(s, column, is_dated);
    return HST_OK;
}

hst_status hst_roles_find(const hst_column *columns, int64_t count, int64_t rows, hst_role *each,
                          hst_roles *roles, hst_error *error)
{
    hst_roles given;
    HST_TRY(hst_options_read(roles, &given, sizeof given, "hst_roles", error));
    if (count < 0 || rows < 0 || (count > 0 && (!columns || !each)))
        return HST_FAIL(error, HST_INVALID,
                        "the columns or their roles are NULL, or a count is negative");
    hst_roles found = {sizeof found, given.has_no_time, given.has_no_key, .key = NO_COLUMN};
    for (int part = 0; part < HST_TIME_PARTS; part++)
        found.times[part] = NO_COLUMN;
    sample s = {.columns = columns, .count = count, .rows = rows, .roles = &found};
    s.types = hst_zeroed(count, sizeof *s.types, "the columns", error);
    s.each = each;
    hst_status status = s.types ? assign(&s, error) : HST_OUT_OF_MEMORY;
    free(s.types);
    return status == HST_OK ? hst_info_write(roles, &found, sizeof found, "hst_roles", error)
                            : status;
}
