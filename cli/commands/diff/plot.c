#include "commands/diff/diff.h"

#include "base/memory.h"
#include "base/size.h"
#include "support/matrix.h"
#include "support/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PANELS = 4 * MAX_PLOTTED, MAX_MARKS = 3, TITLE_SIZE = 160 };

/* A chart copies nothing, so this holds all that it points to. */
typedef struct drawing {
    const diff_command *diff;
    const hst_fit_contents *fit;
    time_axis times;
    chart_panel panels[MAX_PANELS];
    chart_mark marks[MAX_PANELS][MAX_MARKS];
    char titles[MAX_PANELS][TITLE_SIZE];
    int64_t count;
    char chosen[MAX_PLOTTED][TITLE_SIZE];
    double orders[HST_ORDER_CURVE_POINTS];
    double *unused; /* of the room for the lines' points */
} drawing;

/* Where a series' latest order is among the fit's. */
static int64_t latest(const drawing *d, int64_t series)
{
    return (series + 1) * hst_max(1, d->fit->searches) - 1;
}

static chart_panel *add_panel(drawing *d, const char *name, const char *subject)
{
    int64_t index = d->count++;
    snprintf(d->titles[index], TITLE_SIZE, "%.60s%.90s", name, subject);
    d->panels[index] = (chart_panel){.title = d->titles[index], .marks = d->marks[index]};
    return &d->panels[index];
}

static void add_mark(drawing *d, chart_mark mark)
{
    d->marks[d->count - 1][d->panels[d->count - 1].mark_count++] = mark;
}

/* The line runs on across a gap that is skipped, since that is not a step. */
static void add_series(drawing *d, const hst_array *matrix, int64_t series, int colour)
{
    int64_t length = matrix->shape[1];
    double *x = d->unused;
    double *y = x + length;
    d->unused = y + length;
    int64_t count = 0;
    for (int64_t time = 0; time < length; time++) {
        x[count] = (double)time;
        y[count] = value_at(matrix, series, time);
        count += d->fit->missing == HST_MISSING_PROPAGATE || !isnan(y[count]);
    }
    chart_panel *panel = &d->panels[d->count - 1];
    panel->x = d->times.axis;
    panel->x.max = (double)(length - 1);
    add_mark(d, (chart_mark){CHART_LINE, NULL, count, x, y, .colour = colour});
    if (d->diff->is_auto && d->fit->fitted_rows[0] < length)
        add_mark(d, (chart_mark){CHART_VERTICAL,
                                 d->fit->refit_every ? "end of the first fit" : "end of the fit",
                                 .at = (double)(d->fit->fitted_rows[0] - 1), .dashed = true});
}

static void add_search(drawing *d, int64_t series, const char *name)
{
    static const char *const statistics[] = {"ADF statistic", "KPSS statistic", "estimated memory",
                                             "memory or 10 p of ADF"};
    static const char *const limits[] = {"5% level", "5% level", "1/2", "1/2"};
    const hst_order_curve *curve = &d->diff->search.curves[series];
    double order = d->fit->orders[latest(d, series)].d;
    snprintf(d->chosen[series], TITLE_SIZE, "d = %g", order);
    for (int side = 0; side < 2 && curve->points > 0; side++) {
        char subject[TITLE_SIZE];
        const char *label = side == 0 ? statistics[d->fit->criterion] : "correlation";
        snprintf(subject, sizeof subject, ": %s%s", label,
                 side == 0 ? " against d" : " with the original");
        chart_panel *panel = add_panel(d, name, subject);
        panel->x = (chart_axis){"d", .max = d->orders[curve->points - 1]};
        panel->y.label = label;
        add_mark(d, (chart_mark){CHART_LINE, NULL, curve->points, d->orders,
                                 side == 0 ? curve->statistic : curve->correlation, .colour = 3});
        if (side == 0)
            add_mark(d, (chart_mark){CHART_HORIZONTAL, limits[d->fit->criterion],
                                     .at = curve->critical, .dashed = true});
        if (!isnan(order))
            add_mark(d, (chart_mark){CHART_VERTICAL, d->chosen[series], .at = order, .colour = 2});
    }
}

static void add_panels(drawing *d, const hst_array *levels, const hst_array *differences,
                       int64_t series)
{
    char text[SOURCE_TEXT_SIZE];
    char subject[TITLE_SIZE] = ": no results";
    int64_t length = levels->shape[1];
    const char *name = source_series_name(&d->diff->from, series, text);
    const char *origin = d->diff->is_inverse ? ", from its differences" : "";
    chart_panel *panel =
        add_panel(d, name, first_present(levels, series) < length ? origin : ": no values");
    panel->y = (chart_axis){d->fit->log ? "level, on a log scale" : "level", .log = d->fit->log};
    add_series(d, levels, series, 1);

    double order = d->fit->orders[latest(d, series)].d;
    if (!isnan(order) && first_present(differences, series) < length)
        snprintf(subject, sizeof subject, ", differenced by %sd = %g",
                 d->fit->refit_every ? "refits up to " : "", order);
    else if (isnan(order) && d->diff->is_auto)
        snprintf(subject, sizeof subject, ": %s",
                 hst_series_status_name(d->fit->findings[latest(d, series)].status));
    add_panel(d, name, subject)->y.label = d->fit->log ? "difference of the log" : "difference";
    add_series(d, differences, series, 2);
    if (d->diff->is_auto)
        add_search(d, series, name);
}

hst_status diff_plot(const diff_command *diff, const hst_fit *fit, const hst_array *levels,
                     const hst_array *differences, output *out, hst_error *error)
{
    int64_t count = hst_min(diff->count, MAX_PLOTTED);
    double *points =
        hst_zeroed(levels->shape[1], (size_t)count * 4 * sizeof *points, "the plot", error);
    if (!points)
        return HST_OUT_OF_MEMORY;
    drawing d = {diff, hst_fit_describe(fit), .unused = points};
    hst_status status = time_axis_open(&d.times, &diff->from, error);
    for (int i = 0; i < HST_ORDER_CURVE_POINTS; i++)
        d.orders[i] = i / 100.0;
    for (int64_t i = 0; i < count; i++)
        add_panels(&d, levels, differences, diff_kept_series(diff, i));
    if (count < diff->count)
        notice("the plot shows the first %d of %" PRId64 " series; --column chooses others",
               MAX_PLOTTED, diff->count);
    const char *slash = strrchr(diff->from.in.name, '/');
    const chart figure = {slash ? slash + 1 : diff->from.in.name, d.panels, d.count, .columns = 2};
    if (status == HST_OK)
        status = chart_write(out, &figure, error);
    free(d.times.seconds);
    free(points);
    return status;
}
