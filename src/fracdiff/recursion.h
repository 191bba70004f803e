/* The state of the inverse's recursion on one series, which starts from zeros. */
#ifndef HST_FRACDIFF_RECURSION_H
#define HST_FRACDIFF_RECURSION_H

#include "fracdiff/cpu/solve.h"
#include "fracdiff/far_lags.h"

#include <hurstle/diff.h>

typedef struct hst_recursion {
    int64_t integer_order;
    long double *latest; /* the latest ordinary difference of each order under `integer_order` */
    int64_t lags;
    double *weights; /* the remainder's, from lag 0 */
    double *past;    /* integer differences, newest first from `newest` up to `room` */
    double *near;    /* the weights that are summed directly, as cpu/solve.h takes them */
    hst_solve_function *solve;
    int64_t newest;
    int64_t room;
    hst_far_lags *far; /* NULL if every lag is summed directly */
} hst_recursion;

/* For checked options, and series of 1 to `length` steps. Call hst_recursion_free on failure too;
 * it accepts a zeroed `recursion`. */
hst_status hst_recursion_create(const hst_diff_options *options, int64_t window, int64_t length,
                                hst_recursion *recursion, hst_error *error);
void hst_recursion_free(hst_recursion *recursion);

/* Refuses `steps` differences in a row if their rounding would grow past the bound. */
hst_status hst_recursion_check_growth(hst_recursion *recursion, const hst_diff_options *options,
                                      int64_t steps, hst_error *error);

/* Begins a series. Each step after it is a known level, or a difference, which gives its level. */
void hst_recursion_restart(hst_recursion *recursion);
void hst_recursion_take_level(hst_recursion *recursion, double level);
double hst_recursion_take_difference(hst_recursion *recursion, double difference);

/* The same for differences that are all finite, unless there is only one. They become the levels.
 */
void hst_recursion_take_differences(hst_recursion *recursion, double *values, int64_t count);

/* Takes a level, and gives the difference that would have led to it. */
double hst_recursion_imply_difference(hst_recursion *recursion, double level);

#endif
