#include "plot/marks.h"

#include <math.h>

typedef struct point {
    double x;
    double y;
} point;

typedef struct drawing {
    svg *to;
    const chart_mark *mark;
    const chart_scale *x;
    const chart_scale *y;
} drawing;

static void open_path(svg *to, const chart_mark *mark, const char *colour)
{
    if (mark->kind == CHART_BAND)
        svg_put(to, "<path fill=\"%s\" fill-opacity=\"%s\" d=\"", colour,
                mark->is_inner ? "0.3" : "0.14");
    else
        svg_put(to, "<path fill=\"none\" stroke=\"%s\" %s d=\"", colour,
                mark->kind == CHART_POINTS ? "stroke-width=\"4\" stroke-opacity=\"0.7\""
                : mark->dashed             ? "stroke-width=\"1.2\" stroke-dasharray=\"5 5\""
                                           : "stroke-width=\"1.2\"");
}

/* A stroke with round ends, too short to be more than a dot. */
static void put_dot(svg *to, point at)
{
    svg_put(to, "M%.1f %.1fh.01", at.x, at.y);
}

static bool locate(const drawing *d, const double *values, int64_t index, point *at)
{
    *at = (point){chart_scale_pixel(d->x, chart_mark_x(d->mark, index)),
                  chart_scale_pixel(d->y, values[index])};
    return !isnan(at->x) && !isnan(at->y);
}

static bool is_shown(const drawing *d, int64_t index)
{
    point at;
    return locate(d, d->mark->y, index, &at) &&
           (d->mark->kind != CHART_BAND || locate(d, d->mark->upper, index, &at));
}

/* Just past the last point of the piece that starts at `first`. A gap that opens and closes within
 * one column of pixels could not be seen, so it does not end the piece. */
static int64_t piece_end(const drawing *d, int64_t first)
{
    int64_t last = first;
    for (int64_t i = first + 1; i < d->mark->count; i++) {
        if (!is_shown(d, i))
            continue;
        if (i > last + 1 && floor(chart_scale_pixel(d->x, chart_mark_x(d->mark, i))) !=
                                floor(chart_scale_pixel(d->x, chart_mark_x(d->mark, last))))
            break;
        last = i;
    }
    return last + 1;
}

/* Goes from `from` up to `end` by `step`. Of the points in a column of pixels it keeps the first,
 * the highest, the lowest and the last. */
static void trace(const drawing *d, const double *values, int64_t from, int64_t end, int step,
                  char command)
{
    for (int64_t i = from; i != end;) {
        point kept[4];
        locate(d, values, i, &kept[0]);
        kept[1] = kept[2] = kept[3] = kept[0];
        for (i += step; i != end; i += step) {
            point at;
            if (!is_shown(d, i) || !locate(d, values, i, &at))
                continue;
            if (floor(at.x) != floor(kept[0].x))
                break;
            kept[1] = at.y < kept[1].y ? at : kept[1];
            kept[2] = at.y > kept[2].y ? at : kept[2];
            kept[3] = at;
        }
        for (int k = 0; k < 4; k++) {
            if (k == 0 || kept[k].x != kept[k - 1].x || kept[k].y != kept[k - 1].y)
                svg_put(d->to, "%c%.1f %.1f", command, kept[k].x, kept[k].y);
            command = 'L';
        }
    }
}

static void draw_pieces(const drawing *d)
{
    const chart_mark *mark = d->mark;
    for (int64_t first = 0; first < mark->count; first++) {
        if (!is_shown(d, first))
            continue;
        int64_t end = piece_end(d, first);
        trace(d, mark->y, first, end, 1, 'M');
        if (mark->kind == CHART_BAND)
            trace(d, mark->upper, end - 1, first - 1, -1, 'L');
        svg_put(d->to, "%s", mark->kind == CHART_BAND ? "Z" : end == first + 1 ? "h.01" : "");
        first = end - 1;
    }
}

static void draw_points(const drawing *d)
{
    enum { CELL = 2, ACROSS = PLOT_MAX_WIDTH / CELL + 1, DOWN = PLOT_HEIGHT / CELL + 1 };
    bool is_taken[DOWN][ACROSS] = {0};
    for (int64_t i = 0; i < d->mark->count; i++) {
        point at;
        if (!locate(d, d->mark->y, i, &at))
            continue;
        int across = (int)floor((at.x - d->x->start) / CELL);
        int down = (int)floor((at.y - d->y->end) / CELL);
        if (across < 0 || across >= ACROSS || down < 0 || down >= DOWN || is_taken[down][across])
            continue;
        is_taken[down][across] = true;
        put_dot(d->to, at);
    }
}

void chart_mark_draw(svg *to, const chart_mark *mark, const char *colour, const chart_scale *x,
                     const chart_scale *y)
{
    const drawing d = {to, mark, x, y};
    double at = chart_scale_pixel(mark->kind == CHART_VERTICAL ? x : y, mark->at);
    open_path(to, mark, colour);
    if (mark->kind == CHART_LINE || mark->kind == CHART_BAND)
        draw_pieces(&d);
    else if (mark->kind == CHART_POINTS)
        draw_points(&d);
    else if (mark->kind == CHART_HORIZONTAL && !isnan(at))
        svg_put(to, "M%.1f %.1fH%.1f", x->start, at, x->end);
    else if (!isnan(at))
        svg_put(to, "M%.1f %.1fV%.1f", at, y->start, y->end);
    svg_put(to, "\"/>\n");
}

static void put_swatch(svg *to, double x, double y)
{
    svg_put(to, "M%.1f %.1fh%dv10h-%dZ", x, y - 5, KEY_WIDTH, KEY_WIDTH);
}

void chart_mark_draw_key(svg *to, const chart_mark *mark, const char *colour, double x, double y)
{
    /* As in the plot, an inner band's shade is that of both. */
    if (mark->is_inner) {
        open_path(to, &(chart_mark){.kind = CHART_BAND}, colour);
        put_swatch(to, x, y);
        svg_put(to, "\"/>\n");
    }
    open_path(to, mark, colour);
    if (mark->kind == CHART_BAND)
        put_swatch(to, x, y);
    else if (mark->kind == CHART_POINTS)
        put_dot(to, (point){x + KEY_WIDTH / 2.0, y});
    else if (mark->kind == CHART_VERTICAL)
        svg_put(to, "M%.1f %.1fv15", x + KEY_WIDTH / 2.0, y - 7.5);
    else
        svg_put(to, "M%.1f %.1fh%d", x, y, KEY_WIDTH);
    svg_put(to, "\"/>\n");
}
