/* Lays out a figure: from the top of each panel, its title, its legend, the plot and the x axis. */
#include "plot/chart.h"

#include "base/error.h"
#include "base/size.h"
#include "base/utf8.h"
#include "io/ending.h"
#include "plot/marks.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    WIDE_PANEL = 960,
    NARROW_PANEL = 560,
    FIGURE_TITLE_HEIGHT = 34,
    PANEL_TITLE_HEIGHT = 28,
    LEGEND_LINE_HEIGHT = 18,
    LEGEND_MAX_LINES = 3,
    LEGEND_CHARACTERS = 48,
    LEFT_MARGIN = 92,
    RIGHT_MARGIN = 28,
    BOTTOM_MARGIN = 50,
};

#define CENTRED "text-anchor=\"middle\""

/* Told apart with the common kinds of colour blindness too (Okabe and Ito). */
static const char *const palette[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};

static const char *colour_of(const chart_mark *mark, int64_t *used)
{
    if (mark->colour > 0)
        return palette[(size_t)(mark->colour - 1) % HST_COUNT(palette)];
    if (mark->kind == CHART_HORIZONTAL || mark->kind == CHART_VERTICAL)
        return "#555555";
    return palette[(size_t)(*used)++ % HST_COUNT(palette)];
}

static int64_t characters_in(double pixels)
{
    return (int64_t)(pixels / CHARACTER_WIDTH);
}

/* Gives its height. With no `to` it only measures. */
static int draw_legend(svg *to, const chart_panel *panel, int width)
{
    int lines = 0;
    double x = width;
    int64_t used = 0;
    for (int64_t i = 0; i < panel->mark_count; i++) {
        const chart_mark *mark = &panel->marks[i];
        const char *colour = colour_of(mark, &used);
        if (!mark->name)
            continue;
        double needed =
            KEY_WIDTH + 16 +
            CHARACTER_WIDTH * (double)hst_min(LEGEND_CHARACTERS, hst_utf8_length(mark->name));
        bool wraps = x + needed > width - RIGHT_MARGIN;
        bool overflows = wraps && lines == LEGEND_MAX_LINES;
        if (wraps && !overflows) {
            lines++;
            x = LEFT_MARGIN;
        }
        double y = PANEL_TITLE_HEIGHT + (lines - 0.6) * LEGEND_LINE_HEIGHT;
        if (to && !overflows)
            chart_mark_draw_key(to, mark, colour, x, y);
        if (to)
            svg_text(to, overflows ? x : x + KEY_WIDTH + 5, y + 4, "",
                     overflows ? "..." : mark->name, LEGEND_CHARACTERS);
        if (overflows)
            break;
        x += needed;
    }
    return lines * LEGEND_LINE_HEIGHT;
}

static void draw_axes(svg *to, const chart_scale *x, const chart_scale *y)
{
    chart_tick ticks[MAX_TICKS];
    const char *x_label = x->axis->label; /* unless the ticks need its line */
    for (int i = 0, count = chart_scale_ticks(x, ticks); i < count; i++) {
        double half = fmax(chart_text_width(ticks[i].text), chart_text_width(ticks[i].below)) / 2;
        double centre = fmin(ticks[i].pixel, x->end + RIGHT_MARGIN - half);
        svg_put(to, "<path stroke=\"#e2e2e2\" d=\"M%.1f %.1fV%.1f\"/>\n", ticks[i].pixel,
                y->start + 4, y->end);
        svg_text(to, centre, y->start + 18, "class=\"x\" " CENTRED, ticks[i].text, TICK_CHARACTERS);
        if (ticks[i].below[0]) {
            svg_text(to, centre, y->start + 33, CENTRED, ticks[i].below, TICK_CHARACTERS);
            x_label = NULL;
        }
    }
    double widest = 0;
    for (int i = 0, count = chart_scale_ticks(y, ticks); i < count; i++) {
        widest = fmax(widest, chart_text_width(ticks[i].text));
        svg_put(to, "<path stroke=\"#e2e2e2\" d=\"M%.1f %.1fH%.1f\"/>\n", x->start - 4,
                ticks[i].pixel, x->end);
        svg_text(to, x->start - 7, ticks[i].pixel + 4, "class=\"y\" text-anchor=\"end\"",
                 ticks[i].text, TICK_CHARACTERS);
    }
    svg_text(to, (x->start + x->end) / 2, y->start + 37, CENTRED, x_label,
             characters_in(x->end - x->start));
    svg_text(to, -(y->start + y->end) / 2, fmax(12, x->start - widest - 22),
             CENTRED " transform=\"rotate(-90)\"", y->axis->label,
             characters_in(PLOT_HEIGHT + BOTTOM_MARGIN));
}

static void draw_panel(svg *to, const chart_panel *panel, int64_t number, int width, int top)
{
    chart_scale x = chart_scale_fit(panel, true, LEFT_MARGIN, width - RIGHT_MARGIN);
    chart_scale y = chart_scale_fit(panel, false, top + PLOT_HEIGHT, top);
    svg_text(to, LEFT_MARGIN, 19, "font-size=\"13\" font-weight=\"bold\"", panel->title,
             characters_in(0.88 * (width - LEFT_MARGIN)));
    draw_legend(to, panel, width);
    draw_axes(to, &x, &y);
    char frame[96];
    snprintf(frame, sizeof frame, "x=\"%d\" y=\"%d\" width=\"%.0f\" height=\"%d\"", LEFT_MARGIN,
             top, x.end - x.start, PLOT_HEIGHT);
    svg_put(to, "<clipPath id=\"plot%" PRId64 "\"><rect %s/></clipPath>\n", number, frame);
    svg_put(to, "<g clip-path=\"url(#plot%" PRId64 ")\">\n", number);
    for (int64_t i = 0, used = 0; i < panel->mark_count; i++)
        chart_mark_draw(to, &panel->marks[i], colour_of(&panel->marks[i], &used), &x, &y);
    svg_put(to, "</g>\n<rect %s fill=\"none\" stroke=\"#888888\"/>\n", frame);
}

hst_status chart_write(output *out, const chart *figure, hst_error *error)
{
    const char *ending = path_other_ending(out->name, ".svg");
    if (ending)
        return HST_FAIL(error, HST_INVALID, "%s: a plot is written as .svg, not %s", out->name,
                        ending);
    int64_t columns = hst_max(1, hst_min(figure->columns, figure->panel_count));
    int64_t rows = (figure->panel_count + columns - 1) / columns;
    int panel_width = columns > 1 ? NARROW_PANEL : WIDE_PANEL;
    int64_t legend_height = 0;
    for (int64_t i = 0; i < figure->panel_count; i++)
        legend_height = hst_max(legend_height, draw_legend(NULL, &figure->panels[i], panel_width));
    int plot_top = PANEL_TITLE_HEIGHT + (int)legend_height;
    int panel_height = plot_top + PLOT_HEIGHT + BOTTOM_MARGIN;
    int top = figure->title ? FIGURE_TITLE_HEIGHT : 4;
    double width = (double)(columns * panel_width);
    double height = (double)(top + rows * panel_height);

    svg to = {.out = out, .error = error};
    svg_put(&to,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
            "viewBox=\"0 0 %.0f %.0f\" font-family=\"sans-serif\" font-size=\"12\" "
            "fill=\"#222222\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            width, height, width, height);
    svg_text(&to, width / 2, 24, CENTRED " font-size=\"16\" font-weight=\"bold\"", figure->title,
             characters_in(0.7 * width));
    for (int64_t i = 0; i < figure->panel_count; i++) {
        svg_put(&to, "<g transform=\"translate(%" PRId64 " %" PRId64 ")\">\n",
                i % columns * panel_width, top + i / columns * panel_height);
        draw_panel(&to, &figure->panels[i], i, panel_width, plot_top);
        svg_put(&to, "</g>\n");
    }
    svg_put(&to, "</svg>\n");
    return svg_flush(&to);
}

hst_status chart_save(const char *path, const chart *figure, hst_error *error)
{
    output out = {0};
    hst_status status = output_open(&out, path, error);
    if (status == HST_OK)
        status = chart_write(&out, figure, error);
    if (status == HST_OK)
        status = output_commit(&out, error);
    output_close(&out);
    return status;
}
