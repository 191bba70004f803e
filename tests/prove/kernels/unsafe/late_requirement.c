/* The overflow comes before the condition that would rule it out. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void late_requirement(int n, int scale, int y[n])
{
    const int twice = 2 * scale; /* fails: overflow */
    HST_REQUIRE(scale > 0 && scale < 100);
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = twice;
}
