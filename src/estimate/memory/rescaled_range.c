/* Hurst's rescaled range: in blocks of s values, the range of the summed deviations from the mean
 * over the standard deviation. Its mean over the blocks is divided by what white noise gives (Anis
 * and Lloyd 1976, with Peters's factor), and then grows as s^(H - 1/2). There are up to 15 sizes,
 * from n^(3/8) towards n^(5/8). It is for 0 < H < 1, and is strongly biased towards 1/2. */
#include "estimate/memory/curve.h"
#include "estimate/memory/line.h"

#include <math.h>

enum { SIZES = 15 };

static double white_noise_range(int64_t size)
{
    /* The ratio is Gamma((k - 1) / 2) / Gamma(k / 2), from k = 2 up to the size. */
    double ratio = sqrt(M_PI);
    double sum = 0;
    for (int64_t k = 1; k < size; k++) {
        sum += sqrt((double)(size - k) / (double)k);
        if (k > 1)
            ratio = 2 / ((double)(k - 1) * ratio);
    }
    return (1 - 0.5 / (double)size) * ratio / sqrt(M_PI) * sum;
}

/* 0 for a block that does not vary. */
static double block_range(const double *values, int64_t size, double least_variance)
{
    double mean = hst_mean_of(values, size);
    double path = 0;
    double highest = 0;
    double lowest = 0;
    double squares = 0;
    for (int64_t t = 0; t < size; t++) {
        path += values[t] - mean;
        squares += (values[t] - mean) * (values[t] - mean);
        highest = path > highest ? path : highest;
        lowest = path < lowest ? path : lowest;
    }
    double variance = squares / (double)(size - 1);
    return variance > least_variance ? (highest - lowest) / sqrt(variance) : 0;
}

static void add_size(const hst_prepared *sample, int64_t size, hst_scaling *scaling)
{
    double sum = 0;
    int64_t blocks = 0;
    for (int64_t start = 0; start + size <= sample->length; start += size) {
        double range = block_range(sample->values + start, size, sample->min_power);
        sum += range;
        blocks += range > 0;
    }
    if (blocks > 0) {
        scaling->log_scale[scaling->count] = log((double)size);
        scaling->log_value[scaling->count++] = log(sum / (double)blocks / white_noise_range(size));
    }
}

static hst_series_status estimate(const hst_prepared *sample, void *tables,
                                  hst_estimate_result *result, hst_estimate_curve *curve)
{
    (void)tables;
    hst_scaling scaling = {0};
    int64_t previous = 0;
    for (int i = 0; i < SIZES; i++) {
        int64_t size = llround(pow((double)sample->length, 0.375 + 0.25 * i / SIZES));
        if (size > previous)
            add_size(sample, size, &scaling);
        previous = size;
    }
    result->d = hst_line_through(scaling.log_scale, scaling.log_value, scaling.count).slope;
    if (curve)
        hst_curve_of_scaling(&scaling, 1, "block", "R/S over that of white noise", curve);
    return HST_SERIES_OK;
}

const hst_method hst_method_rs = {"rs", 0, .estimate = estimate, .assumes_noise = true};
