#include "commands/simulate/plot.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "plot/chart.h"
#include "support/matrix.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SHOWN_PATHS = 4,
    BAND_PATHS = 4000,
    MIN_BAND_PATHS = 20,
    BAND_POINTS = 200,
    /* The bands take no more steps than this, so a long path has fewer behind it. */
    BAND_STEPS = 1 << 26,
    BATCH_VALUES = 1 << 22,
    QUANTILES = 5,
    MARKS = 3 + SHOWN_PATHS,
};

static const double LEVELS[QUANTILES] = {0.05, 0.25, 0.5, 0.75, 0.95};

typedef struct sample {
    hst_simulation_info info;
    int64_t components;
    int64_t shown;
    int64_t paths;
    int64_t points;
    char title[256];
    double *times;      /* (length) */
    double *lines;      /* (components, shown, length) */
    double *band_times; /* (points) */
    double *values;     /* (components, points, paths) */
    double *quantiles;  /* (components, QUANTILES, points) */
    void *batch;
    chart_mark *marks;
    chart_panel *panels;
} sample;

static int64_t index_of_point(const sample *s, int64_t point)
{
    return point * (s->info.length - 1) / hst_max(1, s->points - 1);
}

static void count_paths(sample *s, const plotted_paths *run)
{
    int64_t steps = run->options->events ? run->options->events : run->options->steps;
    uint64_t last = UINT64_MAX;
    if (s->info.draw_count > 0 &&
        !__builtin_mul_overflow((uint64_t)s->info.draw_count, s->info.paths_per_draw, &last))
        last--;
    else
        last = UINT64_MAX;
    s->shown = hst_min(run->paths, SHOWN_PATHS);
    s->paths = hst_max(s->shown, hst_min(BAND_PATHS, BAND_STEPS / steps));
    if (last - run->first_path < (uint64_t)s->paths)
        s->paths = (int64_t)(last - run->first_path) + 1;
}

static void take_path(sample *s, int64_t path, const void *values, hst_dtype dtype, int64_t first)
{
    int64_t length = s->info.length;
    for (int64_t c = 0; c < s->components; c++, first += length) {
        for (int64_t i = 0; path < s->shown && i < length; i++)
            s->lines[(c * s->shown + path) * length + i] = value_get(values, dtype, first + i);
        for (int64_t point = 0; point < s->points; point++)
            s->values[(c * s->points + point) * s->paths + path] =
                value_get(values, dtype, first + index_of_point(s, point));
    }
}

static hst_status gather(sample *s, const plotted_paths *run, hst_error *error)
{
    hst_dtype dtype = run->options->dtype;
    int64_t path_values = s->components * s->info.length;
    int64_t at_once = hst_max(1, BATCH_VALUES / path_values);
    s->batch = hst_zeroed(at_once * path_values, hst_dtype_size(dtype), "the plot", error);
    if (!s->batch)
        return HST_OUT_OF_MEMORY;
    for (int64_t done = 0; done < s->paths; done += at_once) {
        const hst_array block = {
            .data = s->batch,
            .dtype = dtype,
            .rank = 3,
            .shape = {hst_min(at_once, s->paths - done), s->components, s->info.length},
            .strides = {path_values, s->info.length, 1}};
        HST_TRY(hst_simulation_run(run->simulation, run->seed, run->first_path + (uint64_t)done,
                                   &block, NULL, error));
        for (int64_t i = 0; i < block.shape[0]; i++)
            take_path(s, done + i, s->batch, dtype, i * path_values);
    }
    return HST_OK;
}

/* A NaN, which is an event past the horizon, comes last. */
static int compare(const void *a, const void *b)
{
    double x = *(const double *)a;
    double y = *(const double *)b;
    return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
}

static void fill_panel(sample *s, int64_t c, const char *x_label)
{
    double *levels = s->quantiles + c * QUANTILES * s->points;
    for (int64_t point = 0; point < s->points; point++) {
        double *values = s->values + (c * s->points + point) * s->paths;
        qsort(values, (size_t)s->paths, sizeof *values, compare);
        for (int q = 0; q < QUANTILES; q++)
            levels[q * s->points + point] = values[(int64_t)(LEVELS[q] * (double)s->paths)];
    }
    chart_mark *first = s->marks + c * MARKS;
    chart_mark *mark = first;
    static const char *const names[] = {"5% to 95%", "25% to 75%", "median"};
    for (int q = 0; q < 3 && s->paths >= MIN_BAND_PATHS; q++)
        *mark++ = (chart_mark){.kind = q < 2 ? CHART_BAND : CHART_LINE,
                               .name = c == 0 ? names[q] : NULL,
                               .count = s->points,
                               .x = s->band_times,
                               .y = levels + q * s->points,
                               .upper = levels + (QUANTILES - 1 - q) * s->points,
                               .colour = 1,
                               .dashed = q == 2,
                               .is_inner = q == 1};
    for (int path = 0; path < s->shown; path++)
        *mark++ = (chart_mark){.kind = s->info.length > 1 ? CHART_LINE : CHART_POINTS,
                               .count = s->info.length,
                               .x = s->times,
                               .y = s->lines + (c * s->shown + path) * s->info.length,
                               .colour = 2 + path};
    s->panels[c] = (chart_panel){.x.label = x_label,
                                 .y.label = s->info.components[c],
                                 .marks = first,
                                 .mark_count = mark - first};
}

static hst_status draw(sample *s, output *out, const plotted_paths *run, hst_error *error)
{
    HST_TRY(hst_simulation_describe(run->simulation, &s->info, error));
    int64_t length = s->info.length;
    s->components = (int64_t)s->info.component_count;
    s->points = hst_min(length, BAND_POINTS);
    count_paths(s, run);
    const char *what = "the plot";
    if (!(s->times = hst_zeroed(length, sizeof(double), what, error)) ||
        !(s->lines = hst_zeroed(s->components * s->shown * length, sizeof(double), what, error)) ||
        !(s->band_times = hst_zeroed(s->points, sizeof(double), what, error)) ||
        !(s->values =
              hst_zeroed(s->components * s->points * s->paths, sizeof(double), what, error)) ||
        !(s->quantiles =
              hst_zeroed(s->components * QUANTILES * s->points, sizeof(double), what, error)) ||
        !(s->marks = hst_zeroed(s->components * MARKS, sizeof(chart_mark), what, error)) ||
        !(s->panels = hst_zeroed(s->components, sizeof(chart_panel), what, error)))
        return HST_OUT_OF_MEMORY;
    HST_TRY(gather(s, run, error));

    bool counts_events = run->options->events > 0;
    for (int64_t i = 0; i < length; i++)
        s->times[i] = counts_events ? (double)i + 1 : hst_simulation_time(run->simulation, i);
    for (int64_t point = 0; point < s->points; point++)
        s->band_times[point] = s->times[index_of_point(s, point)];
    for (int64_t c = 0; c < s->components; c++)
        fill_panel(s, c, counts_events ? "event" : "time");
    int used = snprintf(s->title, sizeof s->title, "%.64s: %" PRId64 " path%s", s->info.model->name,
                        s->shown, s->shown == 1 ? "" : "s");
    if (s->paths >= MIN_BAND_PATHS)
        snprintf(s->title + used, sizeof s->title - (size_t)used, " over the quantiles of %" PRId64,
                 s->paths);
    return chart_write(out, &(chart){s->title, s->panels, s->components, 1}, error);
}

hst_status simulate_plot_write(output *out, const plotted_paths *run, hst_error *error)
{
    sample s = {.info.size = sizeof s.info};
    hst_status status = draw(&s, out, run, error);
    void *owned[] = {s.times,     s.lines, s.band_times, s.values,
                     s.quantiles, s.batch, s.marks,      s.panels};
    for (size_t i = 0; i < sizeof owned / sizeof owned[0]; i++)
        free(owned[i]);
    return status;
}
