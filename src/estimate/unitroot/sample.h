/* A caller's series, as the tests take them. */
#ifndef HST_ESTIMATE_UNITROOT_SAMPLE_H
#define HST_ESTIMATE_UNITROOT_SAMPLE_H

#include <hurstle/array.h>

/* Finite values of moderate size, one after another. */
typedef struct hst_sample {
    const double *values;
    int64_t count;
    double noise; /* variation with a root mean square up to this may be mere rounding */
} hst_sample;

/* Copies a row's values, or their logs, into `room`, and gives how many there are. */
int64_t hst_sample_copy(const hst_array *rows, int64_t row, bool skip_missing, bool take_log,
                        double *room);

/* Whether a row has nothing but NaN, or nothing at all. */
bool hst_sample_is_empty(const hst_array *rows, int64_t row);

/* How far rounding may have moved a copied value of this size, or a step between two. A log has the
 * relative rounding of the caller's value as an absolute one, however small the log itself is.
 * The size and the result are multiples of `unit`. */
double hst_sample_rounding(hst_dtype dtype, bool take_log, double size, double unit);

/* Copies a row into `room`, scaled by a power of two so that its squares stay in range. */
hst_series_status hst_sample_read(const hst_array *rows, int64_t row, bool skip_missing,
                                  bool take_log, double *room, hst_sample *sample);

#endif
