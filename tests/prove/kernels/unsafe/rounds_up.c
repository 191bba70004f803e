/* The greatest float below 1, plus 1, is 2. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void rounds_up(int n, const float x[n], const float table[2], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        if (x[i] >= 0 && x[i] < 1)
            y[i] = table[(int)(x[i] + 1)]; /* fails: index */
}
