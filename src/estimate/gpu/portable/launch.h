/* What every kernel of the measures is given, and how its memory is laid out.
 *
 * A run has one buffer of doubles: a count of the series that have been taken, the tables that all
 * teams read, and a room for each team. */
#ifndef HST_ESTIMATE_GPU_PORTABLE_LAUNCH_H
#define HST_ESTIMATE_GPU_PORTABLE_LAUNCH_H

#include "numeric/portable/team.h"

/* The doubles in a line of the cache. Rooms and arrays start on one. */
enum { HST_LINE = 16 };

typedef struct hst_matrix_place {
    int64_t offset;
    int64_t row_stride;
    int64_t stride;
    int64_t is_f32;
} hst_matrix_place;

typedef struct hst_team_launch {
    hst_matrix_place in;
    hst_matrix_place out;
    int64_t series;
    int64_t length;
    int64_t skips_missing;
    int64_t takes_log;
    /* Those of the measure's other options that it has: */
    int64_t method; /* or the test, or the criterion */
    int64_t regression;
    int64_t lag_rule;
    int64_t increments;
    int64_t no_increments;
    int64_t span; /* the lags, the bandwidth or the window */
    /* In doubles: */
    int64_t common_room;
    int64_t team_room;
    int64_t padded; /* an array as long as a series, with a few to spare */
    /* For a periodogram: */
    int64_t fourier_size;  /* the largest */
    int64_t common_length; /* there are common tables for this and for one less; or 0 */
    int64_t own_slots;     /* of Whittle's rows in a team's own tables; 0 if it has no tables */
    int64_t fits_fgn;
} hst_team_launch;

#endif
