/* Stages whose results would differ between devices if they were translated word for word. */
/* clang-format off */
#include <hurstle/stage.h>
#include <limits.h>

/* NOLINTBEGIN(bugprone-*,misc-*,performance-*): the doubtful is what is being tested */

HST_STAGE void integers(int n, char bias, long big, bool flip, const char a[n], const long b[n],
                        const uint32_t c[n], const int16_t d[n], int64_t out[n][16], bool odd[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        out[i][0] = a[i] + bias;
        out[i][1] = b[i] / 3 + big % 7;
        out[i][2] = b[i] >> (c[i] & 63);
        out[i][3] = c[i] << (c[i] >> 27);
        out[i][4] = d[i] % 5 * (d[i] / -7);
        out[i][5] = (uint8_t)d[i] << 20;
        out[i][6] = (int8_t)b[i] - (uint16_t)b[i];
        out[i][7] = (int64_t)((uint64_t)b[i] * c[i] - ULONG_MAX / 3);
        out[i][8] = d[i] < c[i];
        out[i][9] = ~a[i] ^ -d[i];
        out[i][10] = b[i] == LONG_MIN ? INT_MIN : - -b[i];
        out[i][11] = (int64_t)sizeof(long) + (1L << 40);
        out[i][12] = (int64_t)((uint64_t)b[i] % (c[i] | 1));
        out[i][13] = a[i] - (d[i] - (a[i] - 3)) - d[i] * (a[i] + 1) / (2 * 3);
        out[i][14] = (flip && a[i] > 0) || (!flip && c[i] != 0 && 100 / c[i] > 3);
        out[i][15] = (d[i] & 15) == 3 != (a[i] < 0);
        odd[i] = c[i] & 0x100;
    }
}

HST_STAGE void exact_floats(int n, float big, const float a[n], const float b[n], const double c[n],
                            const uint64_t u[n], float out[n][15], double wide[n][7], int64_t whole[n][5])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        const float same = big + (a[i] > 5);
        out[i][0] = a[i] * a[i] - b[i] * b[i];
        out[i][1] = a[i] / b[i];
        out[i][2] = sqrtf(a[i]);
        out[i][3] = sqrt(a[i]) * 0.1;
        out[i][4] = fmaf(a[i], b[i], 0.1f);
        out[i][5] = fminf(sqrtf(a[i]), b[i]) + fmaxf(a[i], sqrtf(b[i]));
        out[i][6] = a[i] * 1e-30f * 1e-10f;
        out[i][7] = (float)u[i];
        out[i][8] = floorf(a[i]) + ceilf(b[i]) * 8 + roundf(a[i] * 2) * 64 + truncf(b[i]) * 512;
        out[i][9] = fmodf(a[i], b[i]);
        out[i][10] = a[i] > 0 ? INFINITY : b[i] > 0 ? NAN : -0.0f;
        out[i][11] = a[i] / 3;
        out[i][12] = copysignf(ldexpf(a[i], 7), b[i]);
        out[i][13] = hst_uniformf(u[i], 3, (uint64_t)i << 30);
        out[i][14] = (float)(int)a[i];
        wide[i][6] = (double)(uint8_t)(c[i] / 5);
        wide[i][0] = c[i] * c[i] - a[i] * c[i];
        wide[i][1] = sqrt(fabs(c[i])) / c[i];
        wide[i][2] = (double)u[i] + 0.1;
        wide[i][3] = hst_uniform(u[i], 3, (uint64_t)i << 30);
        wide[i][4] = rint(c[i]) + fmin(c[i], 1e22);
        wide[i][5] = nextafter(c[i], 0.0);
        whole[i][0] = (int)(big * big - same * same);
        whole[i][1] = (int8_t)(a[i] * 30) + (uint8_t)(b[i] * b[i] * 15 - 0.9f);
        whole[i][2] = (int64_t)(c[i] * 1e18);
        whole[i][3] = (uint32_t)(fabsf(a[i]) * 1e9f);
        whole[i][4] = !!isnan(sqrtf(a[i])) + 2 * !!signbit(c[i]) + 4 * !!isnormal(a[i] * 1e-38f) +
                      8 * !!isinf(a[i] * 1e38f) + 16 * !!isfinite(c[i]);
    }
}

HST_STAGE void library(int n, const float a[n], const double c[n], float out[n][4], double wide[n][4])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        out[i][0] = expf(a[i]) + logf(fabsf(a[i]) + 1);
        out[i][1] = sinf(a[i]) * tanhf(a[i]);
        out[i][2] = powf(fabsf(a[i]), 1.5f) + atan2f(a[i], 2);
        out[i][3] = hst_normalf(7, 1, i);
        wide[i][0] = exp(c[i]) + log1p(fabs(c[i]));
        wide[i][1] = cos(c[i]) + erf(c[i]);
        wide[i][2] = hypot(c[i], a[i]) + cbrt(c[i]);
        wide[i][3] = hst_normal(7, 1, i);
    }
}

typedef struct float2 {
    float x, this;
} float2;

static const int constant[3] = {4, 5, 6};

static float2 dot(float2 half, int class)
{
    return (float2){half.this, half.x + class};
}

HST_STAGE void kernel(int local, const float global[local], float private[local])
{
    const int threadIdx = local - 1;
    HST_PARALLEL for (int new = 0; new < local; new++) {
        const int __device_ = constant[new % 3], t1 = 1, k = 2, new_ = 3, uchar = 4, M_PI_F = 5;
        const float2 template = dot((float2){global[threadIdx - new], 2}, __device_);
        private[new] = template.this * template.x + (t1 + k * new_ + uchar * M_PI_F);
    }
}

HST_STAGE void adds(int n, const uint8_t key[n], const int64_t value[n], int8_t a[7], uint8_t b[7],
                    int16_t c[7], uint16_t d[7], int32_t e[7], uint32_t f[7], int64_t g[7],
                    uint64_t h[7], float x[7], double y[7], float tiny[1])
{
    HST_PARALLEL for (int k = 0; k < 7; k++)
        x[k] = y[k] = k;
    HST_PARALLEL for (int k = 0; k < 1; k++)
        tiny[k] = 0;
    HST_PARALLEL for (int i = 0; i < n; i++) {
        const int k = key[i] % 7;
        HST_ADD(a[k], value[i]);
        HST_ADD(b[k], value[i]);
        HST_ADD(c[k], value[i]);
        HST_ADD(d[k], value[i]);
        HST_ADD(e[k], value[i]);
        HST_ADD(f[k], value[i]);
        HST_ADD(g[k], value[i]);
        HST_ADD(h[k], value[i]);
        HST_ADD(x[k], value[i] % 16);
        HST_ADD(y[k], value[i] % 4096 * 0.25);
        HST_ADD(tiny[0], 0x1p-149f);
    }
}

/* NOLINTEND(bugprone-*,misc-*,performance-*) */
