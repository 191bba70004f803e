/* A helper changes a local array from round to round. */
/* clang-format off */
#include <hurstle/stage.h>

static void bump(int count[1])
{
    count[0] = (count[0] + 1) & 7;
}

HST_STAGE void helper_in_loop(int n, const float table[3], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        int count[1] = {0};
        for (int j = 0; j < i; j++)
            bump(count);
        y[i] = table[count[0]]; /* fails: index */
    }
}
