/* Local Whittle (Robinson 1995) minimises log(mean of I[j] w[j]^2d) - 2d mean(log w[j]) over the
 * first m Fourier frequencies, which is convex in d. It is consistent for -1/2 < d <= 1, and for
 * d < 3/4 it is normal with a variance that tends to 1 / 4m. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_LOCAL_WHITTLE_H
#define HST_ESTIMATE_MEMORY_PORTABLE_LOCAL_WHITTLE_H

#include "numeric/portable/team.h"

#define HST_LOCAL_MIN_D (-1.0)
#define HST_LOCAL_MAX_D 2.2
/* The usual band has this power of the length. */
#define HST_LOCAL_BANDWIDTH_POWER 0.65

enum { LOCAL_MAX_STEPS = 60 };
#define LOCAL_TOLERANCE 1e-9

/* log(j + first) for j < count, less their mean. */
TEAM_CALL void hst_centred_logs(hst_team team, int64_t count, double first, GLOBAL double *logs)
{
    EACH(j, count)
        logs[j] = log((double)j + first);
    double mean = team_sum(team, logs, count) / (double)count;
    EACH(j, count)
        logs[j] -= mean;
    team_sync(team);
}

/* The standard error, given those. Their sum of squares tends to m so slowly that m itself would
 * understate it. */
TEAM_INLINE double hst_local_whittle_error(hst_team team, GLOBAL const double *logs, int64_t count)
{
    return 0.5 / sqrt(team_dot(team, logs, logs, count));
}

/* The sum of power[j] exp(2 d logs[j]). */
TEAM_CALL double hst_tilted_sum(hst_team team, GLOBAL const double *power,
                                GLOBAL const double *logs, int64_t count, double d)
{
    double sum;
    TEAM_TOTAL(sum, team, j, count, power[j] * exp(2 * d * logs[j]));
    return sum;
}

/* The d from `lower` to `upper` at which that is least. It is Newton's method from `start`, which
 * lies between them, kept inside the interval that the slopes so far have left. */
TEAM_CALL double hst_local_whittle(hst_team team, GLOBAL const double *power,
                                   GLOBAL const double *logs, int64_t count, double start,
                                   double lower, double upper)
{
    double below = -INFINITY;
    double above = INFINITY;
    double d = start;
    for (int i = 0; i < LOCAL_MAX_STEPS; i++) {
        double moments[3] = {0};
        EACH_BATCH(count) {
            double powers[TEAM_BATCH];
            double centred[TEAM_BATCH];
            EACH_ROUND(j) {
                powers[ROUND] = power[j];
                centred[ROUND] = logs[j];
            }
            EACH_ROUND(j)
                if (ROUND_COUNTS) {
                    double term = powers[ROUND] * exp(2 * d * centred[ROUND]);
                    moments[0] += term;
                    moments[1] += term * centred[ROUND];
                    moments[2] += term * centred[ROUND] * centred[ROUND];
                }
        }
        team_totals(team, moments, 3);
        double mean = moments[1] / moments[0];
        double step = -mean / (2 * fmax(moments[2] / moments[0] - mean * mean, fabs(mean)));
        double next = fmin(fmax(d + step, lower), upper);
        /* The error after a step is of the order of its square. */
        if (!(step * step > LOCAL_TOLERANCE))
            return next;
        below = step > 0 ? d : below;
        above = step > 0 ? above : d;
        if (next == d)
            break;
        d = next > below && next < above ? next : (below + above) / 2;
    }
    return d;
}

/* How far the log spectrum bends from a line over the first `count` frequencies: a standard normal
 * number if it does not. It is Lagrange's multiplier, for a term in w^2 that has been cleared of a
 * constant and of log w. `logs` is scratch for as many. */
TEAM_INLINE double hst_local_whittle_bend(hst_team team, GLOBAL const double *power, int64_t count,
                                          GLOBAL double *logs)
{
    hst_centred_logs(team, count, 1, logs);
    double d = hst_local_whittle(team, power, logs, count, 0.25, HST_LOCAL_MIN_D, HST_LOCAL_MAX_D);
    double m = (double)count;
    double mean_square = (m + 1) * (2 * m + 1) / 6;
    double cross = 0;
    EACH(j, count)
        cross += logs[j] * (double)(j + 1) * (double)(j + 1);
    double slope = team_total(team, cross) / team_dot(team, logs, logs, count);
    double sums[3] = {0};
    EACH(j, count) {
        double term = (double)(j + 1) * (double)(j + 1) - mean_square - logs[j] * slope;
        double ratio = power[j] * exp(2 * d * logs[j]);
        sums[0] += ratio;
        sums[1] += ratio * term;
        sums[2] += term * term;
    }
    team_totals(team, sums, 3);
    return sums[1] * m / sums[0] / sqrt(sums[2]);
}

#endif
