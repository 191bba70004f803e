/* Local Whittle (Robinson 1995) minimises log(mean of I[j] w[j]^2d) - 2d mean(log w[j]) over the
 * first m Fourier frequencies, which is convex in d. It is consistent for -1/2 < d <= 1, and for
 * d < 3/4 it is normal with a variance that tends to 1 / 4m. */
#include "estimate/memory/local_whittle.h"

#include "base/error.h"
#include "estimate/memory/curve.h"
#include "estimate/memory/line.h"
#include "numeric/minimise.h"

#include <math.h>

typedef struct band {
    const double *power;
    const double *logs;
    int64_t count;
} band;

void hst_centred_logs(int64_t count, double first, double *logs)
{
    for (int64_t j = 0; j < count; j++)
        logs[j] = log((double)j + first);
    double mean = hst_mean_of(logs, count);
    for (int64_t j = 0; j < count; j++)
        logs[j] -= mean;
}

static double objective(void *context, double d)
{
    const band *low = context;
    double sum = 0;
    for (int64_t j = 0; j < low->count; j++)
        sum += low->power[j] * exp(2 * d * low->logs[j]);
    return log(sum);
}

double hst_local_whittle(const double *power, const double *logs, int64_t count, double lower,
                         double upper)
{
    band low = {power, logs, count};
    hst_search search = {objective, &low, lower, upper, .tolerance = 1e-7};
    return hst_minimise_from(&search, 0.25, 0.25).x;
}

/* The logarithms of the frequencies, then room for a curve. */
static hst_status create(const hst_prepared *sample, void **tables, hst_error *error)
{
    HST_TRY(hst_tables_allocate(0, 2 * sample->frequencies, tables, error));
    hst_centred_logs(sample->frequencies, 1, *tables);
    return HST_OK;
}

static hst_series_status estimate(const hst_prepared *sample, void *tables,
                                  hst_estimate_result *result, hst_estimate_curve *curve)
{
    int64_t count = sample->frequencies;
    double *logs = tables;
    result->d = hst_local_whittle(sample->power, logs, count, HST_LOCAL_MIN_D, HST_LOCAL_MAX_D);
    result->at_bound = result->d == HST_LOCAL_MIN_D || result->d == HST_LOCAL_MAX_D;
    /* The sum of squares tends to m so slowly that m itself would understate the error. */
    result->se = 0.5 / sqrt(sample->sums->dot(logs, logs, count));
    if (curve) {
        double *shape = logs + count;
        for (int64_t j = 0; j < count; j++)
            shape[j] = exp(-2 * result->d * logs[j]);
        hst_curve_of_shape(sample, shape, curve);
    }
    return HST_SERIES_OK;
}

const hst_method hst_method_lw = {"lw", 0.65, .create = create, .estimate = estimate};
