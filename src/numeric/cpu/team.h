/* The CPU's side of portable/team.h: a team is one thread, with the sums of its vector level. */
#ifndef HST_NUMERIC_CPU_TEAM_H
#define HST_NUMERIC_CPU_TEAM_H

#include "base/size.h"
#include "numeric/cpu/sums.h"
#include "numeric/fourier.h"

#include <float.h>
#include <math.h>

typedef const hst_sums *hst_team;

#define ON_HOST 1
#define TEAM_THREADS 1
#define GLOBAL
#define TEAM_INLINE static inline
#define TEAM_CALL static inline /* a GPU keeps one copy of it */
#define TEAM_HOOK extern        /* the host and the kernels each define it */
#define TEAM_UNROLL
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the index
#define EACH(index, count) \
    for (int64_t index = 0, index##_end = (count); index < index##_end; index++)
// NOLINTEND(bugprone-macro-parentheses)

/* EACH in two parts, for a loop that a GPU should take several rounds of at once:
 *
 *     EACH_BATCH(count) {
 *         double loaded[TEAM_BATCH];
 *         EACH_ROUND(i) loaded[ROUND] = x[i];
 *         EACH_ROUND(i) if (ROUND_COUNTS) y[i] = loaded[ROUND];
 *     }
 *
 * A round that does not count is past the end. It may read, but not write or add. */
#define TEAM_BATCH 1
#define EACH_BATCH(count) EACH(batch, count)
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the index
#define EACH_ROUND(index) for (int64_t ROUND = 0, index = batch; ROUND < 1; ROUND++, (void)(index))
// NOLINTEND(bugprone-macro-parentheses)
#define ROUND_COUNTS true

/* Sets `total` to the sum of `value` over each index, and joins. */
#define TEAM_TOTAL(total, team, index, count, value) \
    do {                                             \
        (void)(team);                                \
        (total) = 0;                                 \
        EACH(index, count)                           \
            (total) += (value);                      \
    } while (0)

/* TEAM_FILL, which also sets those members of `sums` that are `wanted`. A GPU does it in one pass,
 * with several loads in flight, so of `out` the value may read only its own place. In both macros
 * it may be worked out, and dropped, for indices past the end. */
#define TEAM_FILL_AND(wanted, sums, team, out, index, count, value)                       \
    do {                                                                                  \
        EACH(index, count)                                                                \
            (out)[index] = (value);                                                       \
        (sums) = (team_sums){(wanted)&TEAM_SUM ? team_sum(team, out, count) : 0,          \
                             (wanted)&TEAM_SQUARES ? team_dot(team, out, out, count) : 0, \
                             (wanted)&TEAM_MAX_ABS ? team_max_abs(team, out, count) : 0}; \
    } while (0)

/* Quicker memory for `count` values if there is any, or else `room`. There is one such place, and a
 * transform overwrites it. */
TEAM_INLINE double *team_fast_room(hst_team team, double *room, int64_t count)
{
    (void)team;
    (void)count;
    return room;
}

/* The values themselves, or a copy of them in that place from `at` on. */
TEAM_INLINE const double *team_fast_copy(hst_team team, const double *values, int64_t count,
                                         int64_t at)
{
    (void)team;
    (void)count;
    (void)at;
    return values;
}

TEAM_INLINE void team_sync(hst_team team)
{
    (void)team;
}

TEAM_INLINE bool team_leads(hst_team team)
{
    (void)team;
    return true;
}

/* For work that must go in order: this thread's run of `count` rounds. Runs follow each other, and
 * all but the last have at least `least` rounds. */
TEAM_INLINE void team_share(hst_team team, int64_t count, int64_t least, int64_t *from, int64_t *to)
{
    (void)team;
    (void)least;
    *from = 0;
    *to = count;
}

/* These join the threads' own values. Each of up to 10 becomes its sum: */
TEAM_INLINE void team_totals(hst_team team, const double *values, int count)
{
    (void)team;
    (void)values;
    (void)count;
}

TEAM_INLINE double team_total(hst_team team, double value)
{
    (void)team;
    return value;
}

TEAM_INLINE double team_max(hst_team team, double value)
{
    (void)team;
    return value;
}

/* The sum over the threads whose shares come before this one's. */
TEAM_INLINE double team_before(hst_team team, double value)
{
    (void)team;
    (void)value;
    return 0;
}

/* These join too, over arrays. */
TEAM_INLINE double team_sum(hst_team team, const double *x, int64_t count)
{
    return team->sum(x, count);
}

TEAM_INLINE double team_dot(hst_team team, const double *x, const double *y, int64_t count)
{
    return team->dot(x, y, count);
}

/* The sums of x, x x, x y and x z. */
TEAM_INLINE void team_products(hst_team team, const double *x, const double *y, const double *z,
                               int64_t count, double sums[4])
{
    sums[0] = team->sum(x, count);
    sums[1] = team->dot(x, x, count);
    sums[2] = team->dot(x, y, count);
    sums[3] = z == y ? sums[2] : team->dot(x, z, count);
}

/* sums[j] is that of x[i] x[i + j] over all the pairs, for j under `lags`, which is at most 10. */
TEAM_INLINE void team_autocovariances(hst_team team, const double *x, int64_t count, int lags,
                                      double *sums)
{
    for (int lag = 0; lag < lags; lag++)
        sums[lag] = team->dot(x, x + lag, count - lag);
}

/* It passes over NaN. */
TEAM_INLINE double team_max_abs(hst_team team, const double *x, int64_t count)
{
    (void)team;
    double largest[4] = {0};
    int64_t at = 0;
    for (; at + 4 <= count; at += 4)
        for (int i = 0; i < 4; i++)
            largest[i] = fabs(x[at + i]) > largest[i] ? fabs(x[at + i]) : largest[i];
    for (; at < count; at++)
        largest[0] = fmax(largest[0], fabs(x[at]));
    return fmax(fmax(largest[0], largest[1]), fmax(largest[2], largest[3]));
}

/* These write, as in sums.h, and end with a team_sync. */
TEAM_INLINE void team_lagged_products(hst_team team, const double *x, int64_t count, int64_t lags,
                                      double *products)
{
    team->lagged_products(x, count, lags, products);
}

TEAM_INLINE void team_add_multiple(hst_team team, double *y, double factor, const double *x,
                                   int64_t count)
{
    team->add_multiple(y, factor, x, count);
}

/* In the upper triangle of a square matrix, takes from each row j after `pivot` the pivot's row
 * times its j-th value times `inverse`. */
TEAM_INLINE void team_eliminate(hst_team team, double *matrix, int64_t columns, int64_t pivot,
                                double inverse)
{
    const double *row = matrix + pivot * columns;
    for (int64_t j = pivot + 1; j < columns; j++)
        team->add_multiple(matrix + j * columns + j, -row[j] * inverse, row + j, columns - j);
}

#endif
