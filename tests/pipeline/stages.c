/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void below(int n, double limit, const double in[n], double out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        HST_ASSERT(in[i] < limit);
        out[i] = in[i];
    }
}

HST_STAGE void shift(int n, double by, const double in[n], double out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        out[i] = in[i] + by;
}

HST_STAGE void split(int n, const double in[n], double thrice[n], double twice[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        thrice[i] = 3 * in[i];
        twice[i] = 2 * in[i];
    }
}

HST_STAGE void merge(int n, const double a[n], const double amounts[2], const double b[n], double out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        out[i] = a[i] - b[i] + amounts[1];
}

HST_STAGE void tally(int n, const double in[n], int32_t total[1])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        HST_ADD(total[0], in[i] >= 0);
}

HST_STAGE void evens(int n, const double in[n], double out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        if (i % 2 == 0)
            out[i] = in[i];
}

HST_STAGE void brief(int n, const double in[n], double out[n])
{
    HST_REQUIRE(n <= 5);
    HST_PARALLEL for (int i = 0; i < n; i++)
        out[i] = in[i];
}

HST_STAGE void firsts(int n, const double in[n][3], double out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        out[i] = in[i][0];
}

static double times_two(double x)
{
    return 2 * x;
}

HST_ELEMENTWISE(doubled, times_two, double, double)
