#include "simulate/noise/fgn/spectrum.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "numeric/real_fft.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MIN_EMBEDDING = 32 };

int64_t hst_fgn_embedding_size(int64_t steps)
{
    return hst_max(MIN_EMBEDDING, 2 * hst_power_of_two(hst_log2_up(steps)));
}

void hst_fgn_series_of(double hurst, int64_t size, hst_fgn_series *series)
{
    static hst_fgn_expand_function *const levels[] = {HST_F64_VARIANTS(hst_fgn_expand)};
    levels[hst_cpu_level()](hurst, size, series);
}

static hst_status evaluate(hst_fgn_evaluation work, double hurst, int64_t size, double **values,
                           hst_error *error)
{
    static hst_range_function *const levels[] = {HST_F64_VARIANTS(hst_fgn_evaluate)};
    int64_t items = size / 2 / HST_FGN_ITEM + 1;
    work.out = *values = hst_allocate(items * HST_FGN_ITEM, sizeof(double));
    if (!*values)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a spectrum of %" PRId64 " values",
                        size);
    hst_fgn_series_of(hurst, size, &work.series);
    hst_for_ranges(items, HST_FGN_ITEM, levels[hst_cpu_level()], &work);
    return HST_OK;
}

hst_status hst_fgn_eigenvalues(double hurst, int64_t size, double **eigenvalues, hst_error *error)
{
    return evaluate((hst_fgn_evaluation){.as_roots = false}, hurst, size, eigenvalues, error);
}

hst_status hst_fgn_roots(double hurst, int64_t size, double scale, bool summed, double **roots,
                         hst_error *error)
{
    hst_fgn_evaluation work = {.summed = summed, .as_roots = true, .scale = scale};
    return evaluate(work, hurst, size, roots, error);
}

hst_status hst_circulant_eigenvalues(double *values, int64_t size, hst_error *error)
{
    double rounding = 0;
    for (int64_t lag = 0; lag <= size / 2; lag++) {
        values[lag ? size - lag : 0] = values[lag];
        rounding += 256 * DBL_EPSILON * fabs(values[lag]);
    }
    HST_TRY(hst_real_fft(values, size, error));
    for (int64_t k = 0; k <= size / 2; k++) {
        if (!(values[2 * k] >= -rounding))
            return HST_FAIL(error, HST_INVALID,
                            "the autocovariance up to lag %" PRId64 " cannot be embedded, since "
                            "eigenvalue %" PRId64
                            " of its circulant is %g; more steps may mend that",
                            size / 2, k, values[2 * k]);
        values[k] = fmax(values[2 * k], 0);
    }
    return HST_OK;
}
