/* A local array, sorted by a helper, with a specification. */
/* clang-format off */
#include <hurstle/stage.h>

static void order(int v[3], int a, int b)
{
    if (v[a] > v[b]) {
        const int held = v[a];
        v[a] = v[b];
        v[b] = held;
    }
}

HST_STAGE void median(int n, const int x[n + 2], int y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        int v[3];
        for (int j = 0; j < 3; j++)
            v[j] = x[i + j];
        order(v, 0, 1);
        order(v, 1, 2);
        order(v, 0, 1);
        HST_ASSERT(v[0] <= v[1] && v[1] <= v[2]);
        y[i] = v[1];
    }
}
