#include "commands/estimate/estimate.h"

#include "base/size.h"
#include "support/report.h"

#include <math.h>
#include <stdio.h>

enum { MAX_PANELS = 12, TITLE_SIZE = SOURCE_TEXT_SIZE + 128 };

/* What a chart_panel points to. */
typedef struct drawing {
    char title[TITLE_SIZE];
    chart_mark marks[2];
} drawing;

static void write_title(const estimates *found, int64_t series, bool shows_hurst,
                        char title[TITLE_SIZE])
{
    char text[SOURCE_TEXT_SIZE];
    char se[32] = "";
    const char *name = source_series_name(&found->data.from, series, text);
    const hst_estimate_result *result = &found->results[series];
    if (result->se > 0)
        snprintf(se, sizeof se, ", se %.2g", result->se);
    char how[64] = "";
    if (result->method != found->options.method)
        snprintf(how, sizeof how, ", by %s", hst_estimator_name(result->method));
    snprintf(title, TITLE_SIZE, "%s: %s = %.3f%s%s%s", name, shows_hurst ? "H" : "d",
             shows_hurst ? result->hurst : result->d, se, how,
             result->increments && !found->options.increments ? ", as a path" : "");
}

static void draw(const estimates *found, int64_t series, drawing *parts, chart_panel *panel)
{
    const hst_estimate_curve *curve = &found->curves[series];
    parts->marks[0] = (chart_mark){CHART_POINTS, "observed", .count = curve->points, .x = curve->x,
                                   .y = curve->observed};
    parts->marks[1] = (chart_mark){CHART_LINE, "fitted", .count = curve->points, .x = curve->x,
                                   .y = curve->fitted};
    *panel = (chart_panel){
        .title = parts->title,
        .x = {curve->x_name, .log = true},
        .y = {curve->y_name, .log = true},
        .marks = parts->marks,
        .mark_count = HST_COUNT(parts->marks),
    };
}

hst_status estimates_plot(const estimates *found, const char *path, hst_error *error)
{
    drawing parts[MAX_PANELS];
    chart_panel panels[MAX_PANELS];
    int64_t shown[MAX_PANELS];
    int64_t count = 0;
    bool all_have_hurst = true;
    for (int64_t series = 0; series < found->data.series_count; series++) {
        if (isnan(found->results[series].d))
            continue;
        if (count == MAX_PANELS || series >= MAX_CURVES) {
            notice("the plot shows the first %d estimates; --column picks others", (int)count);
            break;
        }
        draw(found, series, &parts[count], &panels[count]);
        all_have_hurst &= !isnan(found->results[series].hurst);
        shown[count++] = series;
    }
    for (int64_t i = 0; i < count; i++)
        write_title(found, shown[i], all_have_hurst, parts[i].title);
    char title[TITLE_SIZE];
    snprintf(title, sizeof title, "The fit of %s%s", hst_estimator_name(found->options.method),
             found->options.increments ? " to the increments" : "");
    return chart_save(path, &(chart){title, panels, count, .columns = count > 1 ? 2 : 1}, error);
}
