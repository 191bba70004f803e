#include "features/table/gaps.h"

#include <math.h>

/* A gap this many times another is more than a step. */
#define RATIO 1.5

enum { WEEK = 7, SATURDAY = 0, SUNDAY = 1 };

typedef struct gap_summary {
    double sum;
    double longest;
    int64_t count;
} gap_summary;

static int weekday(int64_t day)
{
    return (int)(((day - hst_day_number(2000, 1, 1)) % WEEK + WEEK) % WEEK);
}

/* Without the weekend's days on which there is never a row. */
static double open_gap(hst_instant earlier, hst_instant later, const bool is_open[WEEK])
{
    int64_t between = later.day - earlier.day - 1;
    int64_t closed = 0;
    for (int day = SATURDAY; between > 0 && day <= SUNDAY; day++)
        if (!is_open[day])
            closed +=
                between / WEEK + ((day - weekday(earlier.day + 1) + WEEK) % WEEK < between % WEEK);
    return hst_instants_apart(later, earlier) - (double)closed * (double)NANOSECONDS_A_DAY;
}

hst_gap_kind hst_gap_judge(const hst_instant *times, int64_t count, hst_instant next)
{
    bool is_open[WEEK] = {false};
    for (int64_t i = 0; i < count; i++)
        is_open[weekday(times[i].day)] = true;
    /* Within a day, and overnight. */
    gap_summary kinds[2] = {0};
    double longest = 0;
    for (int64_t i = 1; i < count; i++) {
        gap_summary *kind = &kinds[times[i].day != times[i - 1].day];
        double gap = open_gap(times[i - 1], times[i], is_open);
        *kind = (gap_summary){kind->sum + gap, fmax(kind->longest, gap), kind->count + 1};
        longest = fmax(longest, hst_instants_apart(times[i], times[i - 1]));
    }
    hst_instant last = times[count - 1];
    bool is_overnight = next.day != last.day;
    gap_summary like = kinds[kinds[is_overnight].count > 0 ? is_overnight : !is_overnight];
    double gap = open_gap(last, next, is_open);
    if (like.count > 0 && gap <= RATIO * like.sum / (double)like.count)
        return GAP_USUAL;
    if (gap <= like.longest)
        return GAP_LONG;
    return hst_instants_apart(next, last) > RATIO * longest ? GAP_FAR_TOO_LONG : GAP_UNSEEN;
}
