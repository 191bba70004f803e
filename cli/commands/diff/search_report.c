#include "commands/diff/search.h"

#include "base/size.h"
#include "base/utf8.h"
#include "commands/diff/faults.h"
#include "support/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { MAX_REPORTED = 100, WIDEST_NAME = 24 };

const char *search_status(const diff_job *job, int64_t series)
{
    return hst_series_status_name(job->found.results[series].status);
}

/* One line for each way of failing, as a notice or, if no series has an order, as the error. */
static hst_status report_failures(const diff_job *job, bool is_fatal, hst_error *error)
{
    bool has_gaps = job->options.missing == HST_MISSING_PROPAGATE;
    const char *const advice[] = {
        [HST_SERIES_TOO_SHORT] = "; under 50 rows are left after the --window",
        [HST_SERIES_NOT_FINITE] = has_gaps ? "; --missing skip passes over those that are missing"
                                           : "; a value is infinite",
        [HST_SERIES_DEGENERATE] =
            "; there is no noise to test, as in a constant or a straight line",
        [HST_SERIES_NEVER_STATIONARY] = ", at any d up to 2; try --log, or another --criterion",
        [HST_SERIES_NO_VALUES] = "",
    };
    if (is_fatal)
        hst_error_set(error, HST_INVALID, "%s: no order was found", job->from.in.name);
    for (hst_series_status outcome = HST_SERIES_TOO_SHORT; outcome <= HST_SERIES_NO_VALUES;
         outcome++) {
        hst_name_list names = {0};
        char name[SOURCE_TEXT_SIZE];
        for (int64_t series = 0; series < job->count; series++)
            if (job->found.results[series].status == outcome)
                hst_name_list_add(&names, job_name(job, series, name));
        if (names.count > 0 && is_fatal)
            hst_error_set(error, HST_INVALID, "%s. %s: %s%s", error->message, names.text,
                          hst_series_status_name(outcome), advice[outcome]);
        else if (names.count > 0)
            notice("%" PRId64 " series left empty (%s): %s%s", names.count, names.text,
                   hst_series_status_name(outcome), advice[outcome]);
    }
    return is_fatal ? HST_INVALID : HST_OK;
}

hst_status search_refuse(const diff_job *job, hst_error *error)
{
    return report_failures(job, true, error);
}

/* Control characters, which may come from a file, are shown as '?'. */
static void print_name(const char *name, int64_t width)
{
    int64_t shown = 0;
    for (int size = 0; *name && shown < width; name += size, shown++) {
        int32_t code = hst_utf8_decode(name, &size);
        bool is_plain = code >= ' ' && (code < 0x7f || code >= 0xa0);
        fprintf(stderr, "%.*s", size, is_plain ? name : "?");
    }
    fprintf(stderr, "%*s", (int)(width - shown), "");
}

static void print_number(int width, int decimals, double number)
{
    if (isnan(number))
        fprintf(stderr, " %*s", width, "-");
    else
        fprintf(stderr, " %*.*f", width, decimals, number);
}

static void print_table(const diff_job *job)
{
    char name[SOURCE_TEXT_SIZE];
    int64_t count = hst_min(job->count, MAX_REPORTED);
    int64_t width = 6;
    for (int64_t series = 0; series < count; series++)
        width = hst_max(width, hst_min(WIDEST_NAME, hst_utf8_length(job_name(job, series, name))));
    print_name("column", width);
    fputs("     d window    rows correlation     ADF     p   KPSS memory  status\n", stderr);
    for (int64_t series = 0; series < count; series++) {
        const hst_order_result *result = &job->found.results[series];
        print_name(job_name(job, series, name), width);
        print_number(5, 2, result->d);
        print_number(6, 0, result->status == HST_SERIES_NO_VALUES ? NAN : (double)result->window);
        print_number(7, 0, (double)result->rows);
        print_number(11, 3, result->correlation);
        print_number(7, 2, result->adf.statistic);
        print_number(5, 3, result->adf.p_value);
        print_number(6, 2, result->kpss.statistic);
        print_number(6, 2, result->memory);
        fprintf(stderr, "  %s\n", search_status(job, series));
    }
    if (count < job->count)
        notice("and %" PRId64 " more series; --save-fit lists them all", job->count - count);
}

void search_report(const diff_job *job)
{
    char text[SOURCE_TEXT_SIZE];
    char last[SOURCE_TEXT_SIZE];
    notice("least d by --criterion %s, from %s %" PRId64 " rows, up to %s",
           choice_text(CRITERION_CHOICES, job->criterion, text),
           job->found.rows < npy_length(&job->from.layout) ? "the first" : "all", job->found.rows,
           row_text(&job->from, job->found.rows - 1, last));
    print_table(job);
    report_failures(job, false, NULL);
    hst_name_list warned = {0};
    for (int64_t series = 0; series < job->count; series++)
        if (job->found.results[series].memory_warning)
            hst_name_list_add(&warned, job_name(job, series, text));
    if (warned.count > 0)
        notice("warning: ADF passes, but the estimated memory is still 1/2 or more (%s), so the "
               "result may not be stationary. That is usual for prices; --criterion memory is "
               "stricter",
               warned.text);
}
