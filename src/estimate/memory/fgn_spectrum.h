/* The shape of the spectrum of fractional Gaussian noise at the Fourier frequencies. */
#ifndef HST_ESTIMATE_MEMORY_FGN_SPECTRUM_H
#define HST_ESTIMATE_MEMORY_FGN_SPECTRUM_H

#include <stdint.h>

/* The range that likelihoods of fGn are searched over. */
#define HST_MIN_HURST 0.001
#define HST_MAX_HURST 0.999

/* shape[j] is at 2 pi (j + 1) / length, for j < length / 2. Their geometric mean is 1. Gives the
 * logarithm of the spectrum's own geometric mean for unit variance, up to a constant. */
double hst_fgn_spectrum_shape(double hurst, int64_t length, double *shape);

/* The logarithm of the geometric mean of values between 1e-35 and 1e35. */
double hst_mean_log(const double *values, int64_t count);

#endif
