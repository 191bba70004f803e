#include "support/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };
static const double first_delay = 0.5;
static const double redraw_delay = 0.1;

/* There is one terminal, so there is one bar. */
static struct {
    const char *phase;
    bool on_terminal;
    bool drawn;
    double started;
    double next_draw;
} bar;

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void progress_start(const char *phase)
{
    progress_clear();
    bar.phase = phase;
    bar.on_terminal = isatty(STDERR_FILENO);
    bar.started = clock_seconds();
    bar.next_draw = bar.started + first_delay;
}

void progress_update(double fraction)
{
    double now = clock_seconds();
    if (!bar.on_terminal || now < bar.next_draw || !(fraction > 0))
        return;
    char cells[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        cells[i] = i + 1 <= fraction * BAR_WIDTH ? '#' : '.';
    double seconds_left = (now - bar.started) * (1 - fraction) / fraction;
    fprintf(stderr, "\r%s [%s] %3.0f%%, %.0f s left\033[K", bar.phase, cells, 100 * fraction,
            seconds_left);
    bar.drawn = true;
    bar.next_draw = now + redraw_delay;
}

void progress_clear(void)
{
    if (bar.drawn)
        fputs("\r\033[K", stderr);
    bar.drawn = false;
}

bool progress_callback(void *unused, double fraction)
{
    (void)unused;
    progress_update(fraction);
    return true;
}
