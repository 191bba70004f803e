/* A series is a path if local Whittle puts d over 1/2. That misses a quarter of fBm paths with
 * H = 0.1 and 1,024 steps, whose d of 0.6 aliasing pulls down to 0.54. Where the model is fGn, the
 * finest scale settles those near the line: successive steps of such a path have a correlation of
 * 2^(2H - 1) - 1 = -0.43, and those of fGn with d over 0.38 have one above -0.30.
 *
 * Local Whittle's objective is convex, so the sign of its slope at a d tells on which side the
 * estimate lies, with no search. */
#include "estimate/memory/path_test.h"

#include "base/error.h"
#include "base/memory.h"
#include "estimate/memory/local_whittle.h"

#include <math.h>

/* In a shorter series both measures are so loose that much fGn would be warned of. */
enum { FEWEST_FOR_STEPS = 512 };
#define MIN_NEAR_D 0.38
#define ROUGH_CORRELATION (-0.38)

hst_status hst_path_test_create(int64_t length, hst_path_test *test, hst_error *error)
{
    int64_t count = (int64_t)pow((double)length, hst_method_lw.bandwidth_power);
    *test = (hst_path_test){count, hst_allocate(2 * count, sizeof(double))};
    if (!test->weights)
        return HST_FAIL_MEMORY(error, "a periodogram");
    double *at_half = test->weights;
    double *at_near = test->weights + count;
    hst_centred_logs(count, 1, at_half);
    double squares = 0;
    for (int64_t j = 0; j < count; j++)
        squares += at_half[j] * at_half[j];
    double se = 0.5 / sqrt(squares);
    double near = fmax(MIN_NEAR_D, 0.5 - 2 * se);
    for (int64_t j = 0; j < count; j++) {
        at_near[j] = at_half[j] * pow((double)(j + 1), 2 * near);
        at_half[j] *= (double)(j + 1);
    }
    return HST_OK;
}

static bool slope_falls(const hst_prepared *sample, const double *weights, int64_t count)
{
    return sample->sums->dot(sample->power, weights, count) < -sample->min_power;
}

static bool has_rough_steps(const hst_prepared *sample)
{
    const double *values = sample->values;
    double squares = 0;
    double products = 0;
    double before = 0;
    for (int64_t i = 1; i < sample->length; i++) {
        double step = values[i] - values[i - 1];
        squares += step * step;
        products += step * before;
        before = step;
    }
    return products < ROUGH_CORRELATION * squares;
}

bool hst_looks_like_path(const hst_path_test *test, const hst_prepared *sample)
{
    int64_t count = test->frequencies;
    if (slope_falls(sample, test->weights, count))
        return true;
    return sample->options.method == HST_ESTIMATOR_WHITTLE && !sample->options.increments &&
           sample->length >= FEWEST_FOR_STEPS &&
           slope_falls(sample, test->weights + count, count) && has_rough_steps(sample);
}
