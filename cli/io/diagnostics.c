#include "io/diagnostics.h"

#include "base/name_list.h"
#include "base/size.h"
#include "base/text.h"
#include "support/report.h"

#include <inttypes.h>
#include <string.h>

/* Series with the same cause share a line, and each code gets so many lines. */
enum { MAX_LINES_A_CODE = 10, REMEDY_SIZE = 256 };

static const char *const remedies[] = {
    [HST_CODE_TIME_REPEATS] = "--by names a column that tells series apart",
    [HST_CODE_TIME_UNREADABLE] =
        "--row-order oldest-first or newest-first takes the rows without reading them",
    [HST_CODE_DATE_ORDER_AMBIGUOUS] = "give --date-order dmy, mdy or ymd",
    [HST_CODE_OUT_OF_ORDER] = ("give --row-order sort, or oldest-first to keep the rows as they "
                               "are, or --by COLUMN if the file has several series"),
    [HST_CODE_FALLING_DATES_REPEAT] =
        ("give --row-order newest-first to reverse every row, sort to keep the order within a "
         "date, or --by COLUMN if the file has several series"),
    [HST_CODE_DATES_OFTEN_REPEAT] =
        "give --by COLUMN if the file has several series, or else --by none",
    [HST_CODE_TOO_SPARSE] = "give --date-column none with --by to set each key's rows side by side",
    [HST_CODE_VALUE_MISSING] = "--missing is error",
    [HST_CODE_GAP_IN_EVERY_WINDOW] = "--missing skip passes over gaps",
    [HST_CODE_HAS_GAP] = "--missing skip passes over such values",
    [HST_CODE_NEVER_STATIONARY] = "try --log, or another --criterion",
    [HST_CODE_FIT_WITHOUT_LOG] = "leave out --log",
    [HST_CODE_MEMORY_REMAINS] = "--criterion adf-memory asks for both",
    [HST_CODE_NEEDS_HISTORY] = ("give the original levels with --history FILE, or --warmup partial "
                                "if these are partial sums"),
    [HST_CODE_HISTORY_TOO_SHORT] = "give more, or --warmup partial if these are partial sums",
    [HST_CODE_LEVELS_LOST] = "--missing skip passes over gaps, and --history fills them",
    [HST_CODE_ROUNDING_GROWS] = "the flag is --whole-first",
    [HST_CODE_LOOKS_LIKE_PATH] = "if it is one, pass --increments",
    [HST_CODE_PATH_OR_NOISE] = "pass --increments if it is a path, or --no-increments if not",
    [HST_CODE_TAKEN_FOR_PATH] = "--no-increments takes it as it is",
    [HST_CODE_POOR_FIT] = "--method auto allows for that",
    [HST_CODE_OVERDIFFERENCED] = "for noise on a path, pass --method whittle-noise",
    [HST_CODE_CYCLIC] = "take off its seasonal means first",
    [HST_CODE_INCREMENTS_NOT_STATIONARY] = "--method elw holds there too",
    [HST_CODE_MAY_BE_NOISE] = "compare --method whittle-noise",
};

static const char *remedy_for(const hst_diagnostic *item, const wording *how, const source *from,
                              char text[REMEDY_SIZE])
{
    switch (item->code) {
    case HST_CODE_KEY_AMBIGUOUS:
        hst_format(text, REMEDY_SIZE, "give --by '%.60s' if they are, or else --by none",
                   item->name);
        return text;
    case HST_CODE_DUPLICATE_ROW:
        hst_format(text, REMEDY_SIZE,
                   "remove this or line %" PRId64 ", or give --by another column or none",
                   from->csv.lines[(int64_t)item->value]);
        return text;
    case HST_CODE_NO_TIMES:
        return item->severity == HST_REFUSAL ? "give --date-column" : NULL;
    case HST_CODE_NOT_IN_HISTORY:
        return item->severity == HST_REFUSAL ? "name the columns alike, or choose with --column"
                                             : NULL;
    case HST_CODE_NOT_POSITIVE:
        return from->is_csv && from->csv.series_count > 1 ? "--column picks the columns to use"
                                                          : NULL;
    case HST_CODE_SHORTER_THAN_WINDOW:
    case HST_CODE_TOO_SHORT:
        return how->too_short;
    default:
        return (size_t)item->code < HST_COUNT(remedies) ? remedies[item->code] : NULL;
    }
}

static const char *name_of(const hst_diagnostic *item, const source *from,
                           char text[SOURCE_TEXT_SIZE])
{
    return item->series >= 0 ? source_series_name(from, item->series, text) : item->name;
}

/* `names` has the series that share the diagnostic. */
static void word(const hst_diagnostic *item, const hst_name_list *names, const wording *how,
                 hst_error *message)
{
    const source *from = item->is_of_history ? how->history : how->input;
    char place[sizeof names->text + SOURCE_TEXT_SIZE] = "";
    char text[REMEDY_SIZE];
    if (item->code == HST_CODE_UNTIL_NOT_FOUND)
        hst_format(place, sizeof place, ", --fit-until");
    else if (item->row >= 0 && item->series >= 0)
        hst_format(place, sizeof place, ", %s", source_place(from, item->series, item->row, text));
    else if (item->row >= 0)
        hst_format(place, sizeof place, ", line %" PRId64 "%s%.60s%s", from->csv.lines[item->row],
                   item->name ? ", column '" : "", item->name ? item->name : "",
                   item->name ? "'" : "");
    else if (names->count == 1)
        hst_format(place, sizeof place, ", column '%s'", names->text);
    else if (names->count > 1)
        hst_format(place, sizeof place, ", %" PRId64 " series (%s)", names->count, names->text);
    const char *remedy = remedy_for(item, how, from, text);
    hst_error_set(message, HST_INVALID, "%s%s%s: %s%s%s",
                  item->severity == HST_WARNING ? "warning: " : "", from->in.name, place,
                  item->cause, remedy ? "; " : "", remedy ? remedy : "");
}

static void add_name(hst_name_list *names, const hst_diagnostic *item, const wording *how)
{
    char text[SOURCE_TEXT_SIZE];
    const char *name = name_of(item, item->is_of_history ? how->history : how->input, text);
    if (name)
        hst_name_list_add(names, name);
}

/* Prints the diagnostics that have the code of the one at `first`. */
static void print_code(const hst_report *report, int64_t first, const wording *how)
{
    const hst_diagnostic *lines[MAX_LINES_A_CODE];
    hst_name_list names[MAX_LINES_A_CODE] = {0};
    const hst_diagnostic *item = hst_report_get(report, first);
    hst_code code = item->code;
    int count = 0;
    int64_t others = 0;
    for (; item; item = hst_report_get(report, ++first)) {
        int line = 0;
        if (item->code != code)
            continue;
        while (line < count && strcmp(lines[line]->cause, item->cause) != 0)
            line++;
        if (line == count && count < MAX_LINES_A_CODE)
            lines[count++] = item;
        if (line < count)
            add_name(&names[line], item, how);
        others += line == count;
    }
    for (int line = 0; line < count; line++) {
        hst_error message;
        word(lines[line], &names[line], how, &message);
        notice("%s", message.message);
    }
    if (others > 0)
        notice("and likewise %" PRId64 " more series", others);
}

hst_status diagnostics_tell(const hst_report *report, const wording *how, hst_status status,
                            hst_error *error)
{
    bool is_printed[256] = {false};
    const hst_diagnostic *item = NULL;
    for (int64_t i = 0; (item = hst_report_get(report, i)); i++) {
        if (status == HST_OK && !is_printed[item->code])
            print_code(report, i, how);
        is_printed[item->code] = true;
        if (status == HST_INVALID && item->severity == HST_REFUSAL) {
            hst_name_list names = {0};
            add_name(&names, item, how);
            word(item, &names, how, error);
        }
    }
    return status;
}
