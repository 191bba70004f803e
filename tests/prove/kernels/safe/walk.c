/* A struct, a switch with a fall through, and a do loop. */
/* clang-format off */
#include <hurstle/stage.h>

typedef struct { int x; int y; } point;

static point step(point at, int move, int n)
{
    switch (move & 3) {
    case 0:
        at.x = at.x + 1 < n ? at.x + 1 : 0;
        break;
    case 1:
        at.x = 0;
        /* fall through */
    default:
        at.y = at.y > 0 ? at.y - 1 : n - 1;
    }
    return at;
}

HST_STAGE void walk(int n, const int moves[n][2], const float map[n][n], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        point at = {i, i};
        int k = 0;
        do {
            at = step(at, moves[i][k], n);
            k++;
        } while (k < 2);
        y[i] = map[at.y][at.x];
    }
}
