/* An axis of a chart once it is laid out: its range, where values fall on it, and its ticks. */
#ifndef HURSTLE_CLI_PLOT_SCALE_H
#define HURSTLE_CLI_PLOT_SCALE_H

#include "plot/chart.h"

enum { MAX_TICKS = 24, TICK_CHARACTERS = 26 };

/* A generous mean, in pixels, for the small text of ticks and legends. */
#define CHARACTER_WIDTH 7.0

typedef struct chart_scale {
    const chart_axis *axis;
    double min; /* as logarithms to base 10 on a log axis */
    double max;
    double start; /* the pixels of `min` and `max` */
    double end;
} chart_scale;

typedef struct chart_tick {
    double pixel;
    char text[4 * TICK_CHARACTERS + 8];
    char below[32]; /* a second line, such as the year under a month */
} chart_tick;

chart_scale chart_scale_fit(const chart_panel *panel, bool is_x, double start, double end);
/* NaN for a value that cannot be shown. */
double chart_scale_pixel(const chart_scale *scale, double value);
/* In pixels, once it is cut to TICK_CHARACTERS. */
double chart_text_width(const char *text);
/* Gives how many there are. */
int chart_scale_ticks(const chart_scale *scale, chart_tick ticks[MAX_TICKS]);

static inline double chart_mark_x(const chart_mark *mark, int64_t index)
{
    return mark->x ? mark->x[index] : (double)index;
}

#endif
