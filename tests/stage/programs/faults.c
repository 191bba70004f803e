/* Stages that fail when they are told to. */
/* clang-format off */
#include <hurstle/stage.h>

static int at(int n, const int values[n], int i)
{
    return values[i];
}

static int sign(int64_t a)
{
    if (a != 0)
        return a > 0 ? 1 : -1;
} /* NOLINT(clang-diagnostic-return-type) */

HST_STAGE void operate(int op, const int64_t in[2], const double real[1], int64_t out[1])
{
    HST_PARALLEL for (int i = 0; i < 1; i++) {
        const int64_t a = in[0];
        const int64_t b = in[1];
        const int x = (int)a;
        const int y = (int)b;
        const int few[3] = {1, 2, 3};
        switch (op) {
        case 0: out[i] = x + y; break;
        case 1: out[i] = x - y; break;
        case 2: out[i] = ~(x * y); break;
        case 3: out[i] = x / y; break;
        case 4: out[i] = x % y; break;
        case 5: out[i] = x << b; break;
        case 6: out[i] = -x; break;
        case 7: out[i] = a + b; break;
        case 8: out[i] = a - b; break;
        case 9: out[i] = a * b; break;
        case 10: out[i] = a / b; break;
        case 11: out[i] = a << y; break;
        case 12: out[i] = (uint32_t)a >> y; break;
        case 13: out[i] = few[a]; break;
        case 14: out[i] = few[(uint32_t)a]; break;
        case 15: out[i] = at(y, few, x); break;
        case 16: out[i] = sign(a); break;
        case 17: HST_ASSERT(a < b); break;
        case 18: out[i] = y != 0 && x >= 0 ? x / y : 7; break;
        case 19: out[i] = (int)real[0]; break;
        case 20: out[i] = (int)(float)real[0]; break;
        case 21: out[i] = (uint8_t)(float)real[0]; break;
        case 22: out[i] = (int64_t)real[0]; break;
        case 23: out[i] = (int64_t)(uint64_t)real[0]; break;
        default: out[i] = (int16_t)real[0];
        }
    }
}

HST_STAGE void gather(int h, int w, const int where[h][w], const int table[4], int out[h][w],
                      int after[1])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++) {
            out[y][x] = -1;
            out[y][x] = at(4, table, where[y][x]);
        }
    HST_PARALLEL for (int i = 0; i < 1; i++)
        HST_ADD(after[0], 1);
}

HST_STAGE void shifted(int n, int by, const int in[n], int out[n])
{
    HST_PARALLEL for (int i = 0; i < n - 2; i++)
        out[i] = in[i + by];
}
