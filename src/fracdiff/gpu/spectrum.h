/* The table that a GPU's FFT methods multiply by. convolve.clh has the method. */
#ifndef HST_FRACDIFF_GPU_SPECTRUM_H
#define HST_FRACDIFF_GPU_SPECTRUM_H

#include "fracdiff/filter.h"

/* For a transform that is done in `count` sweeps of 2^bits[i] points, the last over rows: the
 * weights' twisted spectrum in the order of those rows, then a twist for the first's threads. */
hst_status hst_diff_spectrum_upload(hst_device *device, const hst_filter *filter, const int *bits,
                                    int count, hst_buffer **table, hst_error *error);

#endif
