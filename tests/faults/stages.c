/* Stages for the jobs, with enough kinds of syntax to take the front end down its main roads. */
/* clang-format off */
#include "taps.h"

#include <hurstle/stage.h>

#define TWICE(x) (2 * (x))
#if defined(TAPS) && TAPS > 2
#error too many taps
#endif

static number blend(const number pair[2])
{
    number sum = 0;
    for (int k = FIRST; k <= SECOND; k++)
        sum += taps[k] * pair[k];
    return sum > 100 ? sqrt(sum) : sum;
}

HST_STAGE void smooth(int n, double by, const double in[n], double out[n])
{
    HST_REQUIRE(n > 1);
    HST_PARALLEL for (int i = 0; i < n; i++) {
        HST_ASSERT(in[i] < 1e6);
        number pair[2] = {in[i], in[(i + 1) % n]};
        out[i] = blend(pair) + TWICE(by);
    }
}

HST_STAGE void tally(int n, const double in[n], int32_t counts[4])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        if (in[i] > 0)
            HST_ADD(counts[i % 4], 1);
}
