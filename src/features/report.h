/* Adding to a report. */
#ifndef HST_FEATURES_REPORT_H
#define HST_FEATURES_REPORT_H

#include <hurstle/table.h>

#include <math.h>

/* Where diagnostics go, and whose series and rows they name. */
typedef struct hst_reporter {
    hst_report *report; /* may be NULL */
    const hst_panel *panel;
    bool is_of_history;
    hst_error *error;
    bool omits_notes;
} hst_reporter;

/* What a diagnostic is about. A `name` stands for a series that the panel does not have. */
static inline hst_diagnostic hst_about(hst_code code, int64_t series, int64_t row, double value)
{
    return (hst_diagnostic){.code = code, .series = series, .row = row, .value = value};
}

static inline hst_diagnostic hst_about_table(hst_code code)
{
    return hst_about(code, -1, -1, NAN);
}

/* Adds a diagnostic with the cause that `format` gives. A refusal also fills in the error, and
 * gives HST_INVALID. Any other fails only for want of memory. */
hst_status hst_diagnose(const hst_reporter *to, hst_severity severity, hst_diagnostic about,
                        const char *format, ...) __attribute__((format(printf, 4, 5)));

#define HST_NOTE_THAT(to, about, ...) hst_diagnose(to, HST_NOTE, about, __VA_ARGS__)
#define HST_WARN(to, about, ...) hst_diagnose(to, HST_WARNING, about, __VA_ARGS__)
/* A constant, so that static analysis sees that the failure is returned. */
#define HST_REFUSE(to, about, ...) (hst_diagnose(to, HST_REFUSAL, about, __VA_ARGS__), HST_INVALID)

#endif
