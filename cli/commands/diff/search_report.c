#include "commands/diff/diff.h"

#include "base/size.h"
#include "base/utf8.h"
#include "support/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_REPORTED = 100, WIDEST_NAME = 24 };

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

static void print_table(const hst_fit_contents *fit)
{
    int64_t count = hst_min(fit->series, MAX_REPORTED);
    int64_t width = 6;
    for (int64_t series = 0; series < count; series++)
        width = hst_max(width, hst_min(WIDEST_NAME, hst_utf8_length(fit->names[series])));
    print_name("column", width);
    fputs("     d window    rows correlation     ADF     p   KPSS memory  status\n", stderr);
    for (int64_t series = 0; series < count; series++) {
        const hst_order_result *result = &fit->findings[(series + 1) * fit->searches - 1];
        print_name(fit->names[series], width);
        print_number(5, 2, result->d);
        print_number(6, 0, result->status == HST_SERIES_NO_VALUES ? NAN : (double)result->window);
        print_number(7, 0, (double)result->rows);
        print_number(11, 3, result->correlation);
        print_number(7, 2, result->adf.statistic);
        print_number(5, 3, result->adf.p_value);
        print_number(6, 2, result->kpss.statistic);
        print_number(6, 2, result->memory);
        fprintf(stderr, "  %s\n", hst_series_status_name(result->status));
    }
    if (count < fit->series)
        notice("and %" PRId64 " more series; --save-fit lists them all", fit->series - count);
}

void diff_print_search(const diff_command *diff)
{
    const hst_fit_contents *fit = hst_fit_describe(diff->fit);
    const char *criterion = CRITERION_CHOICES;
    for (hst_criterion i = 0; i < fit->criterion; i++)
        criterion += strcspn(criterion, "|") + 1;
    int64_t rows = fit->fitted_rows[fit->searches - 1];
    char last[HST_TEXT_SIZE];
    if (fit->refit_every)
        notice("%" PRId64 " searches, each %" PRId64 " rows from row %" PRId64 "; this is the last",
               fit->searches, fit->refit_every, fit->fitted_rows[0]);
    notice("least d by --criterion %.*s, from %s %" PRId64 " rows, up to %s",
           (int)strcspn(criterion, "|"), criterion,
           rows < npy_length(&diff->from.layout) ? "the first" : "all", rows,
           hst_panel_time(diff->from.panel, rows - 1, last));
    print_table(fit);
}
