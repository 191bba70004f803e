/* Code for a team of threads that works on one series: a GPU's block, or one thread of the CPU.
 *
 * Every thread runs all the code, with its own copy of each variable and struct, and these stay
 * equal. Only arrays are shared. EACH deals out a loop's rounds, and a team_ function joins what
 * they found, with the same answer for every thread. So all take the same branches.
 *
 * Outside EACH only the thread that leads writes to an array. Between a write and another thread's
 * use of that place, in either order, there must be a team_sync or a function that joins. Nothing
 * inside EACH may call one.
 *
 * cpu/team.h lists the functions. A kernel includes gpu/team.clh before this. */
#ifndef HST_NUMERIC_PORTABLE_TEAM_H
#define HST_NUMERIC_PORTABLE_TEAM_H

#if !defined(TEAM_THREADS)
#include <numeric/cpu/team.h>
#endif

/* What TEAM_FILL_AND can find of the values that it writes. */
enum { TEAM_SUM = 1, TEAM_SQUARES = 2, TEAM_MAX_ABS = 4 };
typedef struct team_sums {
    double sum;
    double squares;
    double max_abs;
} team_sums;

/* Sets out[index] to `value` for each index, and ends with a team_sync. */
#define TEAM_FILL(team, out, index, count, value)                 \
    do {                                                          \
        team_sums unused;                                         \
        TEAM_FILL_AND(0, unused, team, out, index, count, value); \
        (void)unused;                                             \
    } while (0)

/* Of the threads' candidates, the index that has the highest value, and the lowest of equals. */
TEAM_INLINE int64_t team_best(hst_team team, double value, int64_t index)
{
    double highest = team_max(team, value);
    return (int64_t)-team_max(team, value == highest ? -(double)index : -DBL_MAX);
}

/* The integer part of a power, also where that is an integer and pow is a little under it. */
TEAM_INLINE int64_t hst_floor_power(int64_t base, double exponent)
{
    return (int64_t)(pow((double)base, exponent) * (1 + 1e-14));
}

#endif
