#include "plot/scale.h"

#include "base/size.h"
#include "base/utf8.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#define MARGIN 0.04
/* Leaves room to subtract one value from another. */
#define LARGEST (DBL_MAX / 8)

static double position(const chart_axis *axis, double value)
{
    if (!isfinite(value) || (axis->log && value <= 0))
        return NAN;
    return axis->log ? log10(value) : fmax(-LARGEST, fmin(value, LARGEST));
}

static void include(chart_scale *scale, double value)
{
    double at = position(scale->axis, value);
    scale->least = fmin(scale->least, at);
    scale->most = fmax(scale->most, at);
}

static void include_mark(chart_scale *scale, const chart_mark *mark, bool is_x)
{
    if (mark->kind == CHART_HORIZONTAL || mark->kind == CHART_VERTICAL) {
        if (is_x == (mark->kind == CHART_VERTICAL))
            include(scale, mark->at);
        return;
    }
    for (int64_t i = 0; i < mark->count; i++) {
        include(scale, is_x ? chart_mark_x(mark, i) : mark->y[i]);
        if (!is_x && mark->kind == CHART_BAND)
            include(scale, mark->upper[i]);
    }
}

chart_scale chart_scale_fit(const chart_panel *panel, bool is_x, double start, double end)
{
    const chart_axis *axis = is_x ? &panel->x : &panel->y;
    chart_scale scale = {axis, INFINITY, -INFINITY, start, end};
    bool is_given = position(axis, axis->most) > position(axis, axis->least);
    if (is_given) {
        include(&scale, axis->least);
        include(&scale, axis->most);
    }
    for (int64_t i = 0; !is_given && i < panel->mark_count; i++)
        include_mark(&scale, &panel->marks[i], is_x);
    if (scale.least > scale.most)
        scale.least = scale.most = 0;
    double size = fmax(fabs(scale.least), fabs(scale.most));
    double margin = is_given ? 0 : (scale.most - scale.least) * (is_x ? MARGIN / 4 : MARGIN);
    if (scale.most - scale.least <= fmax(1e-12 * size, 1e-300))
        margin = axis->log || size < 1e-290 ? 1 : size / 10;
    scale.least -= margin;
    scale.most += margin;
    return scale;
}

static double pixel_at(const chart_scale *scale, double at)
{
    double share = (at - scale->least) / (scale->most - scale->least);
    return scale->start + fmax(-100, fmin(share, 100)) * (scale->end - scale->start);
}

double chart_scale_pixel(const chart_scale *scale, double value)
{
    double at = position(scale->axis, value);
    return isnan(at) ? NAN : pixel_at(scale, at);
}

/* The least of 1, 2 and 5 times a power of ten that is no less than `rough`. */
static double round_step(double rough)
{
    double unit = pow(10, floor(log10(rough)));
    double ratio = rough / unit;
    return unit * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

static void write_number(chart_tick *tick, double value, double step)
{
    int last_place = (int)floor(log10(step) + 1e-9);
    if (value == 0)
        snprintf(tick->text, sizeof tick->text, "0");
    else if (fabs(value) < 1e7 && last_place >= -5)
        snprintf(tick->text, sizeof tick->text, "%.*f", last_place < 0 ? -last_place : 0, value);
    else
        snprintf(tick->text, sizeof tick->text, "%.*g",
                 (int)hst_min(15, (int)floor(log10(fabs(value)) + 1e-9) - last_place + 1), value);
}

static int even_ticks(const chart_scale *scale, int room, chart_tick *ticks)
{
    const chart_axis *axis = scale->axis;
    double least = axis->log ? pow(10, fmax(scale->least, -307)) : scale->least;
    double most = axis->log ? pow(10, fmin(scale->most, 308)) : scale->most;
    if (!(most > least))
        return 0;
    double step = round_step((most - least) / room);
    if (axis->text) {
        least = fmax(least, 0);
        most = fmin(most, (double)axis->text_count - 1);
        step = fmax(1, ceil((most - least) / room));
    }
    double first = ceil(least / step - 1e-9);
    int count = 0;
    for (; count < MAX_TICKS && (first + count) * step <= most + 1e-9 * step; count++) {
        double value = (first + count) * step;
        chart_tick *tick = &ticks[count];
        tick->pixel = chart_scale_pixel(scale, value);
        if (axis->text)
            snprintf(tick->text, sizeof tick->text, "%s",
                     axis->text(axis->context, (int64_t)value));
        else
            write_number(tick, value, step);
    }
    return count;
}

static int decade_ticks(const chart_scale *scale, int room, chart_tick *ticks)
{
    static const double multiples[] = {1, 2, 5};
    double span = scale->most - scale->least;
    int in_decade = 3 * span <= room + 1 ? 3 : 1;
    int step = (int)ceil(span / room);
    int count = 0;
    for (int decade = step * (int)floor(scale->least / step); decade <= scale->most; decade += step)
        for (int i = 0; i < in_decade && count < MAX_TICKS; i++) {
            double at = decade + log10(multiples[i]);
            if (at < scale->least || at > scale->most)
                continue;
            chart_tick *tick = &ticks[count++];
            tick->pixel = pixel_at(scale, at);
            if (decade >= -4 && decade <= 5)
                snprintf(tick->text, sizeof tick->text, "%g", multiples[i] * pow(10, decade));
            else
                snprintf(tick->text, sizeof tick->text, "%ge%d", multiples[i], decade);
        }
    return count;
}

static bool are_crowded(const chart_tick *ticks, int count)
{
    for (int i = 1; i < count; i++) {
        int64_t characters = hst_min(TICK_CHARACTERS, hst_utf8_length(ticks[i].text));
        if (ticks[i].pixel - ticks[i - 1].pixel < CHARACTER_WIDTH * (double)(characters + 3))
            return true;
    }
    return false;
}

int chart_scale_ticks(const chart_scale *scale, chart_tick ticks[MAX_TICKS])
{
    bool is_x = scale->end > scale->start;
    bool has_decades = scale->axis->log && !scale->axis->text && scale->most - scale->least >= 1;
    int count = 0;
    for (int room = is_x ? 10 : 8; room > 0; room--) {
        count = (has_decades ? decade_ticks : even_ticks)(scale, room, ticks);
        if (!is_x || !are_crowded(ticks, count))
            break;
    }
    return count;
}
