#include "features/report.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hst_report {
    hst_diagnostic *items; /* each owns its cause, which its name follows */
    int64_t count;
    int64_t capacity;
    /* A refusal has room of its own, so that it cannot fail. */
    bool has_refusal;
    hst_diagnostic refusal;
    char refusal_name[HST_TEXT_SIZE];
    char refusal_cause[HST_MESSAGE_SIZE];
};

const char *hst_code_name(hst_code code)
{
    static const char *const names[] = {"no_times",
                                        "newest_first",
                                        "time_repeats",
                                        "time_missing",
                                        "time_unreadable",
                                        "date_order_ambiguous",
                                        "out_of_order",
                                        "falling_dates_repeat",
                                        "dates_often_repeat",
                                        "split_by_key",
                                        "key_ambiguous",
                                        "key_missing",
                                        "duplicate_row",
                                        "too_sparse",
                                        "not_positive",
                                        "value_missing",
                                        "no_values",
                                        "shorter_than_window",
                                        "gap_in_every_window",
                                        "too_short",
                                        "has_gap",
                                        "has_infinity",
                                        "degenerate",
                                        "never_stationary",
                                        "not_in_fit",
                                        "no_order_in_fit",
                                        "not_in_table",
                                        "paired_by_position",
                                        "fit_without_log",
                                        "fit_needs_times",
                                        "until_not_found",
                                        "memory_remains",
                                        "needs_history",
                                        "not_in_history",
                                        "history_too_short",
                                        "times_do_not_pair",
                                        "history_ends_early",
                                        "history_overlaps",
                                        "placed_by_position",
                                        "first_level_differs",
                                        "levels_lost",
                                        "rounding_grows",
                                        "looks_like_path",
                                        "increments_not_stationary",
                                        "may_be_noise",
                                        "at_bound",
                                        "poor_fit",
                                        "taken_for_path",
                                        "path_or_noise",
                                        "overdifferenced",
                                        "cycle_removed",
                                        "cyclic",
                                        "sentinel",
                                        "trend_removed",
                                        "short_path"};
    return (size_t)code < HST_COUNT(names) ? names[code] : NULL;
}

hst_status hst_report_create(hst_report **report, hst_error *error)
{
    if (!report)
        return HST_FAIL_NULL(error, "the place for the report");
    *report = malloc(sizeof **report);
    if (!*report)
        return HST_FAIL_MEMORY(error, "a report");
    memset(*report, 0, offsetof(hst_report, refusal));
    return HST_OK;
}

const hst_diagnostic *hst_report_get(const hst_report *report, int64_t index)
{
    if (!report || index < 0 || index >= report->count + report->has_refusal)
        return NULL;
    return index < report->count ? &report->items[index] : &report->refusal;
}

void hst_report_clear(hst_report *report)
{
    if (!report)
        return;
    while (report->count > 0)
        free((char *)report->items[--report->count].cause);
    report->has_refusal = false;
}

void hst_report_free(hst_report *report)
{
    hst_report_clear(report);
    if (report)
        free(report->items);
    free(report);
}

static hst_status append(hst_report *report, hst_diagnostic item, hst_error *error)
{
    hst_diagnostic *items = hst_grow(report->items, &report->capacity, report->count + 1,
                                     sizeof *items, "a report", error);
    if (!items)
        return HST_OUT_OF_MEMORY;
    report->items = items;
    size_t cause_size = strlen(item.cause) + 1;
    size_t name_size = item.name ? strlen(item.name) + 1 : 0;
    char *text = malloc(cause_size + name_size);
    if (!text)
        return HST_FAIL_MEMORY(error, "a report");
    item.cause = memcpy(text, item.cause, cause_size);
    item.name = item.name ? memcpy(text + cause_size, item.name, name_size) : NULL;
    items[report->count++] = item;
    return HST_OK;
}

static hst_status refuse(hst_report *report, hst_diagnostic item, hst_error *error)
{
    char row[32] = "";
    char series[HST_TEXT_SIZE + 16] = "";
    if (item.row >= 0)
        hst_format(row, sizeof row, "row %" PRId64 ": ", item.row);
    if (item.name)
        hst_format(series, sizeof series, "series '%.100s': ", item.name);
    hst_error_set(error, HST_INVALID, "%s%s%s%s", item.is_of_history ? "the history: " : "", series,
                  row, item.cause);
    if (!report)
        return HST_INVALID;
    hst_format(report->refusal_cause, sizeof report->refusal_cause, "%s", item.cause);
    hst_format(report->refusal_name, sizeof report->refusal_name, "%s", item.name ? item.name : "");
    item.cause = report->refusal_cause;
    item.name = item.name ? report->refusal_name : NULL;
    report->refusal = item;
    report->has_refusal = true;
    return HST_INVALID;
}

hst_status hst_diagnose(const hst_reporter *to, hst_severity severity, hst_diagnostic about,
                        const char *format, ...)
{
    if ((!to->report && severity != HST_REFUSAL) || (to->omits_notes && severity == HST_NOTE))
        return HST_OK;
    char cause[HST_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    char name[HST_TEXT_SIZE];
    if (!about.name && about.series >= 0 && to->panel)
        about.name = hst_panel_name(to->panel, about.series, name);
    about.severity = severity;
    about.is_of_history = to->is_of_history;
    about.cause = cause;
    return (severity == HST_REFUSAL ? refuse : append)(to->report, about, to->error);
}
