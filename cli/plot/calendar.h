/* Ticks on round dates and times, for an axis whose positions are rows. The rows need not be evenly
 * spaced in time, so a tick goes on the first row of each year, month or other period. */
#ifndef HURSTLE_CLI_PLOT_CALENDAR_H
#define HURSTLE_CLI_PLOT_CALENDAR_H

#include "plot/scale.h"

enum { CALENDAR_STEPS = 32 };

/* `step` picks the period, from 0 for a second to CALENDAR_STEPS - 1 for 1,000 years. Gives how
 * many ticks there are, or 0 if the period is too short or the rows' times do not rise. */
int calendar_ticks(const chart_scale *scale, int step, chart_tick ticks[MAX_TICKS]);

#endif
