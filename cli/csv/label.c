#include "csv/label.h"

#include "base/error.h"
#include "base/number.h"
#include "base/size.h"
#include "base/words.h"
#include "csv/stamp.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const part_names[LABEL_PARTS][6] = {
    [PART_LEAD] = {"year", "yr", "yyyy", "jahr", NULL},
    [PART_QUARTER] = {"quarter", "qtr", "quartal", NULL},
    [PART_MONTH] = {"month", "mon", "mo", "monat", NULL},
    [PART_DAY] = {"day", "tag", NULL},
    [PART_CLOCK] = {"time", "hhmm", "uhrzeit", "zeit", NULL},
    [PART_HOUR] = {"hour", "hr", "he", "stunde", NULL},
    [PART_MINUTE] = {"minute", NULL},
    [PART_SECOND] = {"second", "sec", NULL},
};
/* These count only in the first column. */
static const char *const time_names[] = {"t",      "time",  "ts",   "ds",   "month", "week", "day",
                                         "period", "epoch", "unix", "step", "hour",  NULL};
static const char *const index_names[] = {"",    "index",    "id",         "row",
                                          "obs", "rownames", "Unnamed: 0", NULL};

/* The sample's rows of data. */
typedef struct survey {
    const csv_sample *sample;
    const csv_header *header;
    const bool *is_taken;
} survey;

typedef struct column_facts {
    int64_t count; /* of numbers */
    double least;
    double most;
    bool are_whole;
    bool are_compact_dates;
    bool rises;
    bool falls;
    bool counts; /* each is one more than the last */
} column_facts;

bool text_names_totals(const char *text)
{
    static const char *const totals[] = {"total", "totals", "grand total", "sum",    "average",
                                         "mean",  "summe",  "gesamt",      "totale", NULL};
    return hst_word_is_among(text, totals);
}

static column_facts facts_of(const survey *s, int64_t column)
{
    column_facts facts = {0, INFINITY, -INFINITY, true, true, false, false, true};
    double last = NAN;
    for (int64_t row = s->header->first_row; row < s->sample->row_count; row++) {
        sample_cell cell = csv_sample_cell(s->sample, row, column);
        double value = 0;
        if (cell.kind != CELL_NUMBER || text_names_totals(csv_sample_cell(s->sample, row, 0).text))
            continue;
        if (!hst_number_parse(cell.text, &value))
            return (column_facts){0};
        facts.least = fmin(facts.least, value);
        facts.most = fmax(facts.most, value);
        facts.are_whole &= value == floor(value);
        facts.are_compact_dates = facts.are_compact_dates && text_is_stamp(cell.text);
        facts.rises |= value > last;
        facts.falls |= value < last;
        facts.counts &= facts.count++ == 0 || value == last + 1;
        last = value;
    }
    return facts.count ? facts : (column_facts){0};
}

/* Seconds from 1973 to 2100, or thousandths, millionths or billionths of them. */
static bool are_epoch_times(const column_facts *facts)
{
    static const double units[] = {1, 1e3, 1e6, 1e9};
    for (size_t i = 0; i < HST_COUNT(units); i++)
        if (facts->least >= 1e8 * units[i] && facts->most < 4.1e9 * units[i])
            return true;
    return false;
}

static const char *first_text(const survey *s, int64_t column)
{
    for (int64_t row = s->header->first_row; row < s->sample->row_count; row++)
        if (csv_sample_cell(s->sample, row, column).kind != CELL_MISSING)
            return csv_sample_cell(s->sample, row, column).text;
    return "";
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
static bool has_numeric_times(const survey *s, int64_t column)
{
    const char *name = s->header->names[column];
    bool is_unnamed = column == 0 && (!s->header->line || !name[0]);
    if (column > 0 && !after_time_word(name))
        return false;
    column_facts facts = facts_of(s, column);
    bool is_steady = facts.rises != facts.falls;
    if (!after_time_word(name))
        return is_steady && (facts.are_compact_dates || (is_unnamed && are_epoch_times(&facts)));
    bool are_serial_days = hst_word_within(name, "date") && facts.least >= 1e4;
    return facts.are_compact_dates || are_epoch_times(&facts) || are_serial_days ||
           (facts.count > 0 && hst_word_within(name, "timestamp"));
}

/* DAY, MO and HE are also tickers. */
static bool may_be_part(const column_facts *facts, label_part part)
{
    static const double limits[LABEL_PARTS] = {9999, 4, 12, 31, 240000, 25, 59, 60};
    return facts->are_whole && facts->least >= 0 && facts->most <= limits[part];
}

static int64_t find_part(const survey *s, label_part part)
{
    for (int64_t column = 0; column < s->header->count; column++) {
        const char *name = s->header->names[column];
        bool is_named =
            hst_word_is_among(name, part_names[part]) ||
            (part == PART_HOUR && hst_word_after(name, "hour") && hst_word_within(name, "hour"));
        if (s->is_taken[column] || !is_named)
            continue;
        column_facts facts = facts_of(s, column);
        bool may_be_text = part == PART_QUARTER || part == PART_MONTH;
        if (may_be_part(&facts, part) ||
            (may_be_text && csv_sample_kind(s->sample, column) == CELL_TEXT))
            return column;
    }
    return NO_COLUMN;
}

/* How surely a column has the rows' times; 0 if it does not. */
static int rank_as_time(const survey *s, int64_t column)
{
    const char *name = s->header->names[column];
    if (csv_sample_kind(s->sample, column) == CELL_STAMP &&
        !text_is_time_of_day(first_text(s, column)))
        return name_is_date(name) ? 7 : 5;
    if (name_is_date(name))
        return 6;
    if (has_numeric_times(s, column))
        return 4;
    if (hst_word_is_among(name, part_names[PART_LEAD]) &&
        (column == 0 || find_part(s, PART_MONTH) != NO_COLUMN ||
         find_part(s, PART_QUARTER) != NO_COLUMN))
        return 3;
    if (csv_sample_kind(s->sample, column) == CELL_STAMP)
        return 2;
    return column == 0 && hst_word_is_among(name, time_names);
}

static bool is_index(const survey *s)
{
    const char *name = s->header->names[0];
    const char *first = first_text(s, 0);
    column_facts facts = facts_of(s, 0);
    const char *after = after_time_word(name);
    /* Text that starts with a digit may be a number in a notation that we do not know. */
    return hst_word_is_among(name, index_names) ||
           (csv_sample_kind(s->sample, 0) != CELL_NUMBER &&
            isalpha((unsigned char)first[strspn(first, "=@+-'\"(")])) ||
           (!s->header->line && facts.counts && facts.count >= 4) ||
           (after && !hst_word_within(after, "to") && facts.rises && !facts.falls);
}

static void find_clock(const survey *s, csv_label *label)
{
    int64_t *columns = label->columns;
    for (int64_t column = 0; column < s->header->count; column++)
        if (!s->is_taken[column] && csv_sample_kind(s->sample, column) == CELL_STAMP &&
            text_is_time_of_day(first_text(s, column))) {
            columns[PART_CLOCK] = column;
            return;
        }
    columns[PART_CLOCK] = find_part(s, PART_CLOCK);
    if (columns[PART_CLOCK] != NO_COLUMN) {
        double most = facts_of(s, columns[PART_CLOCK]).most;
        bool is_padded = strlen(first_text(s, columns[PART_CLOCK])) == 6;
        label->clock_digits = most > 2400 || is_padded ? 6 : most > 25 ? 4 : 2;
        return;
    }
    for (label_part part = PART_HOUR; part < LABEL_PARTS; part++) {
        columns[part] = find_part(s, part);
        if (columns[part] == NO_COLUMN)
            return;
    }
}

static void find_other_parts(const survey *s, csv_label *label)
{
    int64_t *columns = label->columns;
    stamp lead;
    bool names_day = stamp_parse(first_text(s, columns[PART_LEAD]), &lead) && lead.field_count == 3;
    if (!names_day &&
        hst_word_is_among(s->header->names[columns[PART_LEAD]], part_names[PART_LEAD])) {
        columns[PART_MONTH] = find_part(s, PART_MONTH);
        label_part next = columns[PART_MONTH] == NO_COLUMN ? PART_QUARTER : PART_DAY;
        columns[next] = find_part(s, next);
    }
    if (names_day ? !lead.has_clock : columns[PART_DAY] != NO_COLUMN)
        find_clock(s, label);
    for (label_part part = PART_QUARTER; part < LABEL_PARTS; part++)
        label->is_joined |= columns[part] != NO_COLUMN;
}

hst_status csv_label_find(const csv_sample *sample, const csv_header *header, const reading *how,
                          const bool *is_taken, csv_label *label, hst_error *error)
{
    const survey s = {sample, header, is_taken};
    *label = (csv_label){0};
    for (label_part part = 0; part < LABEL_PARTS; part++)
        label->columns[part] = NO_COLUMN;
    int64_t *lead = &label->columns[PART_LEAD];
    if (how->date_column && strcmp(how->date_column, "none") == 0)
        return HST_OK;
    if (how->date_column)
        HST_TRY(
            csv_header_look_up(header, sample->text.from->in->name, how->date_column, lead, error));
    int best = 0;
    for (int64_t column = 0; !how->date_column && header->count > 1 && column < header->count;
         column++) {
        int rank = is_taken[column] ? 0 : rank_as_time(&s, column);
        *lead = rank > best ? column : *lead;
        best = rank > best ? rank : best;
    }
    label->is_dated = *lead != NO_COLUMN;
    if (label->is_dated)
        find_other_parts(&s, label);
    else if (header->count > 1 && !is_taken[0] && is_index(&s))
        *lead = 0;
    return HST_OK;
}

bool csv_label_has(const csv_label *label, int64_t column)
{
    for (label_part part = 0; part < LABEL_PARTS; part++)
        if (label->columns[part] == column)
            return true;
    return false;
}

bool column_is_bookkeeping(const csv_sample *sample, const csv_header *header,
                           const csv_label *label, int64_t column)
{
    const survey s = {sample, header, NULL};
    const char *name = header->names[column];
    if (!label->is_dated || csv_sample_kind(sample, column) != CELL_NUMBER)
        return false;
    if ((column == 0 && hst_word_is_among(name, index_names)) || name_is_date(name))
        return true;
    for (label_part part = 0; part < LABEL_PARTS; part++)
        if (part != PART_SECOND && hst_word_is_among(name, part_names[part])) {
            column_facts facts = facts_of(&s, column);
            if (may_be_part(&facts, part))
                return true;
        }
    return has_numeric_times(&s, column);
}

char *csv_label_name(const csv_label *label, const csv_header *header)
{
    size_t size = LABEL_PARTS;
    for (label_part part = 0; part < LABEL_PARTS; part++)
        size += label->columns[part] == NO_COLUMN ? 0 : strlen(header->names[label->columns[part]]);
    char *name = calloc(size, 1);
    char *end = name;
    for (label_part part = 0; name && part < LABEL_PARTS; part++) {
        const char *word =
            label->columns[part] == NO_COLUMN ? "" : header->names[label->columns[part]];
        end = stpcpy(stpcpy(end, end > name && *word ? " " : ""), word);
    }
    return name;
}

size_t csv_label_room(const csv_label *label, const csv_records *record)
{
    enum { MAX_ADDED = 16 };
    size_t room = record->cells[label->columns[PART_LEAD]].length + 1;
    for (label_part part = PART_QUARTER; label->is_joined && part < LABEL_PARTS; part++)
        if (label->columns[part] != NO_COLUMN)
            room += record->cells[label->columns[part]].length + MAX_ADDED;
    return room;
}

/* Whether text is empty, or a point and zeros, as follow a whole number that was kept as a real. */
static bool adds_nothing(const char *rest)
{
    return !rest[*rest == '.' ? 1 + strspn(rest + 1, "0") : 0];
}

/* A whole number is padded with zeros to `digits`, with a colon between pairs. */
static char *put_padded(char *end, const char *text, int digits)
{
    int length = (int)hst_min((int64_t)strspn(text, "0123456789"), digits + 1);
    if (length == 0 || length > digits || !adds_nothing(text + length))
        return stpcpy(end, text);
    for (int i = 0; i < digits; i++) {
        if (i > 0 && i % 2 == 0)
            *end++ = ':';
        *end++ = (char)(i < digits - length ? '0' : *text++);
    }
    return end;
}

size_t csv_label_write(const csv_label *label, const csv_records *record, char *text)
{
    static const char *const before[LABEL_PARTS] = {"", "Q", "-", "-", " ", " ", ":", ":"};
    const csv_cell *lead = &record->cells[label->columns[PART_LEAD]];
    size_t whole = label->is_joined ? strspn(lead->text, "0123456789") : 0;
    bool is_whole = whole > 0 && adds_nothing(lead->text + whole);
    char *end = mempcpy(text, lead->text, is_whole ? whole : lead->length);
    for (label_part part = PART_QUARTER; label->is_joined && part < LABEL_PARTS; part++) {
        if (label->columns[part] == NO_COLUMN)
            continue;
        const char *cell = record->cells[label->columns[part]].text;
        cell += part == PART_QUARTER && (*cell | ' ') == 'q';
        int digits = part == PART_QUARTER ? 1 : part == PART_CLOCK ? label->clock_digits : 2;
        end = put_padded(stpcpy(end, before[part]), cell, digits);
        if (part == PART_HOUR ? label->columns[PART_MINUTE] == NO_COLUMN
                              : part == PART_CLOCK && digits == 2)
            end = stpcpy(end, ":00");
    }
    *end = '\0';
    return (size_t)(end - text) + 1;
}
