/* Draws a chart's marks, in a size that depends on the pixels and not on the points. */
#ifndef HURSTLE_CLI_PLOT_MARKS_H
#define HURSTLE_CLI_PLOT_MARKS_H

#include "plot/scale.h"
#include "plot/svg.h"

enum { PLOT_MAX_WIDTH = 1024, PLOT_HEIGHT = 230, KEY_WIDTH = 18 };

void chart_mark_draw(svg *to, const chart_mark *mark, const char *colour, const chart_scale *x,
                     const chart_scale *y);
/* The mark's sample for a legend, from `x` to `x` + KEY_WIDTH. */
void chart_mark_draw_key(svg *to, const chart_mark *mark, const char *colour, double x, double y);

#endif
