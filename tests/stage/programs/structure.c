/* Stages with each kind of statement, helper and nest. */
/* clang-format off */
#include <hurstle/stage.h>

typedef struct cell {
    int8_t tag;
    int history[2][2];
    struct {
        bool is_set;
        float weight;
    } inner;
} cell;

static const cell cells[2] = {{1, {{2, 3}, {4, 5}}, {true, 0.5F}}, {-1, {{6}, {7}}, {false, 2}}};
static const uint8_t weights[2][3] = {{1, 2, 3}, {40, 50, 60}};

static int total(int n, const uint8_t values[n])
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += values[i];
    return sum;
}

static void bump(int n, int values[n], int where)
{
    HST_ADD(values[where % n], 3);
}

static cell changed(cell old, int by)
{
    if (by % 3 == 0)
        return cells[by & 1];
    old.history[by & 1][1] += by;
    return old;
}

HST_STAGE void helpers(int h, int w, const uint8_t in[h][w], int out[h][4], int counts[5])
{
    HST_PARALLEL for (int y = 0; y < h; y++) {
        const uint8_t own[4] = {in[y][0], 2};
        int tally[3] = {0};
        bump(3, tally, in[y][0]);
        bump(5, counts, in[y][w - 1]);
        const cell next = changed(cells[y & 1], in[y][0]);
        out[y][0] = total(w, in[y]) + total(4, own) + total(3, weights[y & 1]);
        out[y][1] = tally[0] + 2 * tally[1];
        out[y][2] = next.history[0][1] * next.tag + next.history[1][1];
        out[y][3] += next.inner.is_set && out[y][3] < 0 ? (int)(next.inner.weight * 8) : 0;
    }
}

HST_STAGE void control(int n, const uint16_t in[n], uint32_t out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        uint32_t sum = 0;
        int left = in[i] % 23;
        if (left == 22)
            continue;
        while (left-- > 0) {
            switch (in[(i + left) % n] & 7) {
            case 0:
                continue;
            case 1:
                sum += 5;
                /* falls through */
            default:
                sum *= 3;
                break;
            case 6:
                left /= 2;
            }
            sum ^= (uint32_t)left;
        }
        do {
            if (++left % 2)
                continue;
            sum += (uint32_t)left;
        } while (left < 5);
        for (int j = n - 1; j >= 0 && in[j] > 9000; j -= 2) {
            if (j == i)
                break;
            sum += j > i ? in[j - 1] : in[j + 1];
        }
        out[i] = sum;
    }
}

static int clamp(int i, int n)
{
    return i < 0 ? 0 : i >= n ? n - 1 : i;
}

HST_STAGE void stencil(int h, int w, const uint8_t in[h][w], uint8_t out[h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++) {
            int sum = in[y][x > 0 ? x - 1 : x] + in[y][x < w - 1 ? x + 1 : x];
            for (int k = -1; k <= 1; k++)
                sum += in[clamp(y + k, h)][clamp(x + k, w)];
            out[y][x] = (uint8_t)(sum / 5);
        }
}

HST_STAGE void strided(int d, int h, int w, int step, const float in[d][h][w], float out[w][h][d])
{
    HST_REQUIRE(step > 0 && step < 100);
    HST_PARALLEL for (int64_t z = 1; z < d; z++)
        HST_PARALLEL for (int y = -2; y < h - 2; y += step)
            HST_PARALLEL for (unsigned x = 0; x < (unsigned)w; x += 3)
                out[x][y + 2][z] = in[z - 1][y + 2][x];
}

HST_STAGE void in_turn(int n, const uint8_t in[n], uint16_t doubled[n], uint16_t out[n][n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        doubled[i] = (uint16_t)(2 * in[i]);
    HST_PARALLEL for (int i = 0; i < n; i++)
        HST_PARALLEL for (int j = 0; j <= i; j++)
            out[i][j] = (uint16_t)(doubled[n - 1 - i] + doubled[j]);
}

HST_STAGE void narrow(int d, int h, int w, const int8_t a[d][h][w][3], const uint16_t b[w],
                      const int16_t c[h][w], const bool pick[h][w], int16_t wide[d][h][w],
                      uint8_t root[d][h][w])
{
    HST_PARALLEL for (int z = 0; z < d; z++)
        HST_PARALLEL for (int y = 0; y < h; y++)
            HST_PARALLEL for (int x = 0; x < w; x++) {
                const int left = 2 > x ? w - 1 : x - 2;
                const int right = x + 1 != w ? x + 1 : 0;
                const int below = h - 1 <= y ? 0 : y + 1;
                if (pick[y][x])
                    wide[z][y][x] = (int16_t)(a[z][below][left][2] * a[z][y][x][0]);
                else
                    wide[z][y][x] = (int16_t)(c[y >= 1 ? y - 1 : y][right] / 2);
                root[z][y][x] = (uint8_t)sqrtf((float)b[x == 0 ? x : x - 1]);
            }
}

HST_STAGE void weighted(int h, int w, const uint8_t in[h][w], int16_t out[h][w], int8_t low[h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++) {
            const int up = y > 0 ? y - 1 : y;
            const int left = x > 0 ? x - 1 : x;
            const int right = x < w - 1 ? x + 1 : 0;
            const int far = x >= 5 ? x - 5 : w - 1;
            const int a = in[up][right] - 3 * (in[y][left] - in[y][right] * 2) + -in[up][x];
            const int b = 127 * in[y][far] - in[y][x] + in[y][right] - 126 * in[y][far];
            const int c = 100 * in[y][x] + 100 * in[y][x] + in[y][left] + in[y][right];
            out[y][x] = (int16_t)(a + 5 * b - c / 8);
            low[y][x] = (int8_t)((float)b / -8);
        }
}

/* Every whole number that a float holds, and some that it rounds. */
HST_STAGE void roots(int n, int64_t first, int64_t step, float out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        out[i] = sqrtf((float)(first + i * step));
}

static float mix(float a, uint8_t b)
{
    return a * (float)b;
}

HST_ELEMENTWISE(mixed, mix, float, float, uint8_t)
