/* Rows across the threads, and the border apart, so that the inside of a row is vectorised. */
#include "version.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static job task;
static uint8_t *luma, *out;

static void grey(size_t pixels, const uint8_t *restrict rgb, uint8_t *restrict to)
{
#pragma omp parallel for simd schedule(static)
    for (size_t i = 0; i < pixels; i++)
        to[i] = (uint16_t)(77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8;
}

static inline uint8_t gradient(const uint8_t *up, const uint8_t *row, const uint8_t *down, int left,
                               int x, int right)
{
    int16_t gx =
        (int16_t)(up[right] - up[left] + 2 * (row[right] - row[left]) + down[right] - down[left]);
    int16_t gy = (int16_t)(down[left] - up[left] + 2 * (down[x] - up[x]) + down[right] - up[right]);
    int square = gx * gx + gy * gy;
    /* With the half, an approximate root falls on the right side of every whole number. */
    return (uint8_t)(int)sqrtf((float)(square < 255 * 255 ? square : 255 * 255) + 0.5f);
}

static void edges(int h, int w, const uint8_t *restrict in, uint8_t *restrict to)
{
#pragma omp parallel for schedule(static)
    for (int y = 0; y < h; y++) {
        const uint8_t *row = in + (size_t)y * w;
        const uint8_t *up = y > 0 ? row - w : row;
        const uint8_t *down = y < h - 1 ? row + w : row;
        uint8_t *line = to + (size_t)y * w;
        line[0] = gradient(up, row, down, 0, 0, 1);
#pragma omp simd
        for (int x = 1; x < w - 1; x++)
            line[x] = gradient(up, row, down, x - 1, x, x + 1);
        line[w - 1] = gradient(up, row, down, w - 2, w - 1, w - 1);
    }
}

static void open_version(const job *given)
{
    task = *given;
    luma = allocate((size_t)task.height * task.width);
    out = allocate((size_t)task.height * task.width);
}

static void run(int times)
{
    for (int i = 0; i < times; i++) {
        grey((size_t)task.height * task.width, task.input, luma);
        edges(task.height, task.width, luma, out);
    }
}

static void close_version(void *result)
{
    memcpy(result, out, (size_t)task.height * task.width);
    free(luma);
    free(out);
}

const version sobel_openmp = {open_version, run, close_version};
