/* The weights of (1 - B)^d, and how many of them a set of options keeps. */
#ifndef HST_FRACDIFF_WEIGHTS_H
#define HST_FRACDIFF_WEIGHTS_H

#include <hurstle/diff.h>

/* Checks the options that shape the window, and gives its length. */
hst_status hst_weights_count(const hst_diff_options *options, int64_t *window, hst_error *error);

/* A plan's options at another order, and a window that includes any whole differences. */
hst_status hst_weights_at(const hst_diff_options *options, double d, int64_t window,
                          hst_diff_options *changed, hst_error *error);

/* The `window` weights of checked options. The caller frees them. */
hst_status hst_weights_create(const hst_diff_options *options, int64_t window, double **weights,
                              hst_error *error);

/* Their derivatives in d, with the window and any whole differences held. The caller frees them. */
hst_status hst_weights_slopes(const hst_diff_options *options, int64_t window, double **slopes,
                              hst_error *error);

/* The same filter as (1 - B)^integer_order times a remainder of order `d`, cut to `window` weights.
 */
typedef struct hst_factors {
    int64_t integer_order;
    double d;
    int64_t window;
} hst_factors;

/* Whole differences come out only where that leaves the filter as it is. */
hst_factors hst_weights_factor(const hst_diff_options *options, int64_t window);

/* The remainder's weights. The caller frees them. */
hst_status hst_weights_of_remainder(const hst_factors *factors, hst_dtype dtype, double **weights,
                                    hst_error *error);

#endif
