/* One pass of a sorting network. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void butterfly(int n, int gap, int x[n])
{
    HST_REQUIRE(gap > 0);
    HST_PARALLEL for (int i = 0; i < n; i++) {
        const int other = i ^ gap;
        if (other > i && other < n && x[i] > x[other]) {
            const int held = x[i];
            x[i] = x[other];
            x[other] = held;
        }
    }
}
