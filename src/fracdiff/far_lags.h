/* The part of a recursion's sum, over k of v[k] z[t - k], that has k >= HST_NEAR_LAGS. */
#ifndef HST_FRACDIFF_FAR_LAGS_H
#define HST_FRACDIFF_FAR_LAGS_H

#include <hurstle/status.h>

#include <stdint.h>

enum { HST_NEAR_LAGS = 128 };

typedef struct hst_far_lags hst_far_lags;

/* For series of `length` values, which is also the number of `weights`, from lag 0. */
hst_status hst_far_lags_create(const double *weights, int64_t length, hst_far_lags **far,
                               hst_error *error);
/* Accepts NULL. */
void hst_far_lags_free(hst_far_lags *far);

/* Begins a series. */
void hst_far_lags_restart(hst_far_lags *far);

/* Takes one more value. `past` is the series so far, from that value back to its first. */
void hst_far_lags_take(hst_far_lags *far, const double *past);

/* The sums for the values that come next. It lowers `*count` to those that are complete. */
const double *hst_far_lags_sums(const hst_far_lags *far, int64_t *count);

#endif
