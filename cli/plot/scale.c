#include "plot/scale.h"

#include "base/size.h"
#include "base/utf8.h"
#include "plot/calendar.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#define MARGIN 0.04
/* Leaves room to subtract one value from another. */
#define MAX_POSITION (DBL_MAX / 8)

static double position(const chart_axis *axis, double value)
{
    if (!isfinite(value) || (axis->log && value <= 0))
        return NAN;
    return axis->log ? log10(value) : fmax(-MAX_POSITION, fmin(value, MAX_POSITION));
}

static void include(chart_scale *scale, double value)
{
    double at = position(scale->axis, value);
    scale->min = fmin(scale->min, at);
    scale->max = fmax(scale->max, at);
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
    bool is_given = position(axis, axis->max) > position(axis, axis->min);
    if (is_given) {
        include(&scale, axis->min);
        include(&scale, axis->max);
    }
    for (int64_t i = 0; !is_given && i < panel->mark_count; i++)
        include_mark(&scale, &panel->marks[i], is_x);
    if (scale.min > scale.max)
        scale.min = scale.max = 0;
    double size = fmax(fabs(scale.min), fabs(scale.max));
    double margin = is_given ? 0 : (scale.max - scale.min) * (is_x ? MARGIN / 4 : MARGIN);
    if (scale.max - scale.min <= fmax(1e-12 * size, 1e-300))
        margin = axis->log || size < 1e-290 ? 1 : size / 10;
    scale.min -= margin;
    scale.max += margin;
    return scale;
}

static double pixel_at(const chart_scale *scale, double at)
{
    double share = (at - scale->min) / (scale->max - scale->min);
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
    double min = axis->log ? pow(10, fmax(scale->min, -307)) : scale->min;
    double max = axis->log ? pow(10, fmin(scale->max, 308)) : scale->max;
    if (!(max > min))
        return 0;
    double step = round_step((max - min) / room);
    if (axis->text) {
        min = fmax(min, 0);
        max = fmin(max, (double)axis->row_count - 1);
        step = fmax(1, step);
    }
    double first = ceil(min / step - 1e-9);
    int count = 0;
    for (; count < MAX_TICKS && (first + count) * step <= max + 1e-9 * step; count++) {
        double value = (first + count) * step;
        chart_tick *tick = &ticks[count];
        *tick = (chart_tick){.pixel = chart_scale_pixel(scale, value)};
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
    double span = scale->max - scale->min;
    int in_decade = 3 * span <= room + 1 ? 3 : 1;
    int step = (int)ceil(span / room);
    int count = 0;
    for (int decade = step * (int)floor(scale->min / step); decade <= scale->max; decade += step)
        for (int i = 0; i < in_decade && count < MAX_TICKS; i++) {
            double at = decade + log10(multiples[i]);
            if (at < scale->min || at > scale->max)
                continue;
            chart_tick *tick = &ticks[count++];
            *tick = (chart_tick){.pixel = pixel_at(scale, at)};
            if (scale->min > -5 && scale->max < 6)
                snprintf(tick->text, sizeof tick->text, "%g", multiples[i] * pow(10, decade));
            else
                snprintf(tick->text, sizeof tick->text, "%ge%d", multiples[i], decade);
        }
    return count;
}

double chart_text_width(const char *text)
{
    return CHARACTER_WIDTH * (double)hst_min(TICK_CHARACTERS, hst_utf8_length(text));
}

static bool are_crowded(const chart_tick *ticks, int count)
{
    for (int i = 1; i < count; i++) {
        double width = (chart_text_width(ticks[i - 1].text) + chart_text_width(ticks[i].text)) / 2;
        if (ticks[i].pixel - ticks[i - 1].pixel < width + 2 * CHARACTER_WIDTH)
            return true;
    }
    return false;
}

int chart_scale_ticks(const chart_scale *scale, chart_tick ticks[MAX_TICKS])
{
    for (int step = 0; scale->axis->seconds && step < CALENDAR_STEPS; step++) {
        int count = calendar_ticks(scale, step, ticks);
        if (count >= 2 && !are_crowded(ticks, count))
            return count;
    }
    bool is_x = scale->end > scale->start;
    bool has_decades = scale->axis->log && !scale->axis->text && scale->max - scale->min >= 1;
    int count = 0;
    for (int room = is_x ? 10 : 8; room > 0; room--) {
        count = (has_decades ? decade_ticks : even_ticks)(scale, room, ticks);
        if (!is_x || !are_crowded(ticks, count))
            break;
    }
    return count;
}
