/* Charts as SVG: a figure of panels, each with two axes and any number of marks. Nothing is copied,
 * and any text may be NULL. */
#ifndef HURSTLE_CLI_PLOT_CHART_H
#define HURSTLE_CLI_PLOT_CHART_H

#include "io/output.h"

typedef enum chart_kind {
    CHART_LINE,
    CHART_POINTS,
    CHART_BAND,       /* filled between `y` and `upper` */
    CHART_HORIZONTAL, /* a reference line at y = `at` */
    CHART_VERTICAL,   /* and at x = `at` */
} chart_kind;

/* A point that is not finite, or not positive on a log axis, is left out and breaks a line or band.
 * Points that share a pixel are thinned, and the extremes kept. */
typedef struct chart_mark {
    chart_kind kind;
    const char *name; /* for the legend; NULL to stay out of it */
    int64_t count;
    const double *x; /* NULL for 0, 1, 2, ... */
    const double *y;
    const double *upper;
    double at;
    int colour; /* from 1, so that marks can share one; 0 for the next, or grey for a reference */
    bool dashed;
    bool is_inner; /* a band that lies on another of its colour, and so is darker */
} chart_mark;

typedef struct chart_axis {
    const char *label;
    bool log;
    double min; /* with `max` above it, the range; otherwise that of the marks */
    double max;
    /* If `text` is set, the positions are rows from 0 to `row_count` - 1, and ticks show a row's
     * text. If `seconds` also gives rising times since 1970, and no NaN, they show round dates. */
    const char *(*text)(const void *context, int64_t row);
    double (*seconds)(const void *context, int64_t row);
    const void *context;
    int64_t row_count;
} chart_axis;

typedef struct chart_panel {
    const char *title;
    chart_axis x;
    chart_axis y;
    const chart_mark *marks; /* drawn in order */
    int64_t mark_count;
} chart_panel;

typedef struct chart {
    const char *title;
    const chart_panel *panels;
    int64_t panel_count;
    int columns; /* panels side by side in a row; 0 or 1 stacks them */
} chart;

/* For an output that is open, and that the caller commits. */
hst_status chart_write(output *out, const chart *figure, hst_error *error);
/* The file is replaced atomically. "-" is standard output. */
hst_status chart_save(const char *path, const chart *figure, hst_error *error);

#endif
