/* Wide loads and stores, and a window that slides down the rows. */
#define ROWS 8

uint one(uint pixel)
{
    return (77 * (pixel & 255) + 150 * (pixel >> 8 & 255) + 29 * (pixel >> 16 & 255) + 128) >> 8;
}

uint four(uint p, uint q, uint r)
{
    return one(p) | one(p >> 24 | q << 8) << 8 | one(q >> 16 | r << 16) << 16 | one(r >> 8) << 24;
}

/* Sixteen pixels a work item. */
kernel void grey(global const uint4 *restrict rgb, global uint4 *restrict luma)
{
    size_t i = get_global_id(0);
    uint4 a = rgb[3 * i], b = rgb[3 * i + 1], c = rgb[3 * i + 2];
    luma[i] =
        (uint4)(four(a.x, a.y, a.z), four(a.w, b.x, b.y), four(b.z, b.w, c.x), four(c.y, c.z, c.w));
}

/* A byte in the last digits of 2^23 is a float, with no conversion. */
float8 as_floats(uint2 bytes)
{
    uint8 shifted = bytes.xxxxyyyy >> (uint8)(0, 8, 16, 24, 0, 8, 16, 24);
    return as_float8((shifted & 255) | 0x4b000000) - 0x1p23f;
}

/* Eight columns and ROWS rows a work item. */
kernel void edges(int h, int w, global const uchar *restrict in, global uint2 *restrict out)
{
    int x = 8 * get_global_id(0), top = ROWS * get_global_id(1);
    float8 slope[ROWS + 2], sum[ROWS + 2];
#pragma unroll
    for (int r = 0; r < ROWS + 2; r++) {
        global const uchar *row = in + (size_t)clamp(top + r - 1, 0, h - 1) * w;
        float8 middle = as_floats(*(global const uint2 *)(row + x));
        float8 left = (float8)((float)row[max(x - 1, 0)], middle.lo, middle.s456);
        float8 right = (float8)(middle.s123, middle.hi, (float)row[min(x + 8, w - 1)]);
        slope[r] = right - left;
        sum[r] = 2 * middle + left + right;
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        float8 gx = 2 * slope[r + 1] + slope[r] + slope[r + 2], gy = sum[r + 2] - sum[r];
        /* With the half, the approximate root falls on the right side of every whole number. */
        float8 root = native_sqrt(fmin(gx * gx + (gy * gy + 0.5f), 255 * 255 + 1));
        uint8 whole = as_uint8(root - 0.5f + 0x1.8p23f);
        out[((size_t)(top + r) * w + x) / 8] = as_uint2(convert_uchar8(whole));
    }
}
