/* A caller's series, as every measure starts from it. */
#ifndef HST_ESTIMATE_PORTABLE_SERIES_H
#define HST_ESTIMATE_PORTABLE_SERIES_H

#include "estimate/portable/records.h"

/* Where it lies, and how to read it. */
typedef struct hst_row {
    GLOBAL const void *first;
    int64_t length;
    int64_t stride;
    bool is_f32;
    bool skips_missing;
    bool takes_log;
} hst_row;

typedef struct hst_series {
    GLOBAL double *values; /* after skipping and the log, and divided by `unit` */
    int64_t count;
    double unit;     /* a power of two, which keeps every square in range */
    double rounding; /* how far that may have moved a value or a step, in units */
    double mean;     /* of the values, to within a few roundings of them */
} hst_series;

/* As the unit-root tests take it: finite values of moderate size. */
typedef struct hst_sample {
    GLOBAL const double *values;
    int64_t count;
    double noise; /* variation with a root mean square up to this may be mere rounding */
} hst_sample;

TEAM_INLINE double row_value(hst_row row, int64_t time)
{
    return row.is_f32 ? ((GLOBAL const float *)row.first)[time * row.stride]
                      : ((GLOBAL const double *)row.first)[time * row.stride];
}

/* Gives how many of the values are not NaN, and unless that is all, closes the gaps in `room`. */
TEAM_INLINE int64_t close_gaps(hst_team team, hst_row row, GLOBAL double *room)
{
    double present;
    TEAM_TOTAL(present, team, i, row.length, isnan(room[i]) ? 0 : 1);
    int64_t kept = (int64_t)present;
    if (kept == row.length)
        return kept;
    int64_t from;
    int64_t to;
    team_share(team, row.length, 1, &from, &to);
    int64_t own = 0;
    for (int64_t i = from; i < to; i++)
        own += !isnan(room[i]);
    int64_t at = (int64_t)team_before(team, (double)own);
    for (int64_t i = from; i < to; i++)
        if (!isnan(row_value(row, i)))
            room[at++] = row_value(row, i);
    team_sync(team);
    return kept;
}

/* How far rounding may have moved a copied value of this size, or a step between two. A log has the
 * relative rounding of the caller's value as an absolute one, however small the log itself is.
 * The size and the result are multiples of `unit`. */
TEAM_INLINE double rounding_of(hst_row row, double size, double unit)
{
    double epsilon = row.is_f32 ? FLT_EPSILON : DBL_EPSILON;
    return 2 * (row.takes_log ? epsilon / unit + DBL_EPSILON * size : epsilon * size);
}

/* Reads a row into the series' values, which have room for it, and gives their sum of squares. That
 * is not finite if a value is not. With nothing but NaN the count is 0. */
TEAM_CALL double read_row(hst_team team, hst_row row, hst_series *series)
{
    GLOBAL double *values = series->values;
    team_sync(team);
    team_sums sums;
    int64_t last = row.length - 1; /* the caller's memory has no slack after it */
    if (row.is_f32)
        TEAM_FILL_AND(TEAM_MAX_ABS, sums, team, values, i, row.length,
                      ((GLOBAL const float *)row.first)[(i < last ? i : last) * row.stride]);
    else
        TEAM_FILL_AND(TEAM_MAX_ABS, sums, team, values, i, row.length,
                      ((GLOBAL const double *)row.first)[(i < last ? i : last) * row.stride]);
    int64_t count = row.length;
    if (count > 0 && (row.skips_missing || isnan(row_value(row, 0))))
        count = close_gaps(team, row, values);
    if (!row.skips_missing && count > 0 && count < row.length) {
        series->count = row.length;
        return NAN;
    }
    /* Last, so that the log of a negative value is not skipped as if it were missing. */
    if (row.takes_log)
        TEAM_FILL_AND(TEAM_MAX_ABS, sums, team, values, i, count, log(values[i]));
    double largest = sums.max_abs;
    double unit = isfinite(largest) ? ldexp(1.0, ilogb(fmax(largest, DBL_MIN))) : 1;
    double factor = 1 / unit;
    TEAM_FILL_AND(TEAM_SUM | TEAM_SQUARES, sums, team, values, i, count, values[i] * factor);
    series->mean = sums.sum / (double)count;
    series->count = count;
    series->unit = unit;
    series->rounding = rounding_of(row, 1, unit);
    return sums.squares;
}

TEAM_INLINE hst_series_status status_of_read(const hst_series *series, double squares)
{
    if (series->count == 0)
        return HST_SERIES_NO_VALUES;
    return isfinite(squares) ? HST_SERIES_OK : HST_SERIES_NOT_FINITE;
}

TEAM_INLINE hst_series_status hst_series_read(hst_team team, hst_row row, hst_series *series)
{
    double squares = read_row(team, row, series);
    return status_of_read(series, squares);
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the series
TEAM_INLINE hst_series_status hst_sample_read(hst_team team, hst_row row, GLOBAL double *room,
                                              hst_sample *sample)
{
    hst_series series = {room, 0, 1, 0, 0};
    double squares = read_row(team, row, &series);
    sample->values = room;
    sample->count = series.count;
    sample->noise =
        squares > 0 ? rounding_of(row, sqrt(squares / (double)series.count), series.unit) : 0;
    return status_of_read(&series, squares);
}

/* Writes values less their mean, and gives the sum of their squares. `centred` may be `values`. */
TEAM_CALL double hst_centre(hst_team team, GLOBAL const double *values, int64_t count,
                            GLOBAL double *centred)
{
    double mean = team_sum(team, values, count) / (double)count;
    team_sums sums;
    TEAM_FILL_AND(TEAM_SQUARES, sums, team, centred, i, count, values[i] - mean);
    return sums.squares;
}

/* The same for a series or its increments, of which there is at least one. It gives 0 if they vary
 * only by rounding. */
TEAM_CALL double hst_series_centre(hst_team team, const hst_series *series, bool increments,
                                   GLOBAL double *centred)
{
    GLOBAL const double *values = series->values;
    int64_t count = series->count - increments;
    team_sums sums;
    if (increments) {
        double mean = (values[count] - values[0]) / (double)count;
        TEAM_FILL_AND(TEAM_SQUARES, sums, team, centred, i, count,
                      values[i + 1] - values[i] - mean);
    } else {
        double mean = series->mean;
        TEAM_FILL_AND(TEAM_SUM | TEAM_SQUARES, sums, team, centred, i, count, values[i] - mean);
        /* Beside a large offset, the mean's own rounding has to come off too. */
        if (sums.sum * sums.sum > 1e-28 * (double)count * sums.squares)
            sums.squares = hst_centre(team, centred, count, centred);
    }
    double squares = sums.squares;
    /* The root mean square settles nearly every series, and is cheaper than the largest. */
    bool varies = squares > (double)count * series->rounding * series->rounding ||
                  team_max_abs(team, centred, count) > series->rounding;
    return varies ? squares : 0;
}

#endif
