/* Rows across the threads, and the ends of a row apart, so that its inside is vectorised. Opposite
 * directions share the even part of their equilibrium. */
#include "version.h"

#include <stdlib.h>
#include <string.h>

static job task;
static size_t cells;
static float *lattices[2];
static int now;

typedef struct fluid {
    float omega, force, excess, rest;
    int is_solid;
} fluid;

static inline void relax_pair(fluid at, float weight, float cx, float along, float ahead,
                              float behind, float *to_ahead, float *to_behind)
{
    float density = 1 + at.excess;
    float even = at.omega * weight * (at.rest + 4.5f * density * along * along);
    float odd = 3 * weight * (at.omega * density * along + cx * at.force);
    *to_ahead = at.is_solid ? behind : (1 - at.omega) * ahead + even + odd;
    *to_behind = at.is_solid ? ahead : (1 - at.omega) * behind + even - odd;
}

/* The rows are those of the first direction; each further one lies `n` floats on. */
static inline __attribute__((always_inline)) void update(fluid at, size_t n, const float *up,
                                                         const float *row, const float *down,
                                                         int left, int x, int right, float *out)
{
    float f0 = row[x], f1 = row[n + left], f2 = up[2 * n + x], f3 = row[3 * n + right];
    float f4 = down[4 * n + x], f5 = up[5 * n + left], f6 = up[6 * n + right];
    float f7 = down[7 * n + right], f8 = down[8 * n + left];
    at.excess = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8;
    float volume = 1 / (1 + at.excess);
    float ux = (f1 - f3 + f5 - f7 + f8 - f6) * volume, uy = (f2 - f4 + f5 - f7 + f6 - f8) * volume;
    at.rest = at.excess - 1.5f * (1 + at.excess) * (ux * ux + uy * uy);
    out += x;
    out[0] = at.is_solid ? f0 : (1 - at.omega) * f0 + at.omega * (4.0f / 9) * at.rest;
    relax_pair(at, 1.0f / 9, 1, ux, f1, f3, out + n, out + 3 * n);
    relax_pair(at, 1.0f / 9, 0, uy, f2, f4, out + 2 * n, out + 4 * n);
    relax_pair(at, 1.0f / 36, 1, ux + uy, f5, f7, out + 5 * n, out + 7 * n);
    relax_pair(at, 1.0f / 36, 1, ux - uy, f8, f6, out + 8 * n, out + 6 * n);
}

static void advance(int h, int w, float omega, float force, const uint8_t *solid, const float *in,
                    float *out)
{
#pragma omp parallel for schedule(static)
    for (int y = 0; y < h; y++) {
        size_t n = (size_t)h * w;
        const float *row = in + (size_t)y * w;
        const float *up = in + (size_t)(y > 0 ? y - 1 : h - 1) * w;
        const float *down = in + (size_t)(y < h - 1 ? y + 1 : 0) * w;
        const uint8_t *walls = solid + (size_t)y * w;
        float *line = out + (size_t)y * w;
        update((fluid){omega, force, 0, 0, walls[0]}, n, up, row, down, w - 1, 0, 1, line);
#pragma GCC ivdep
        for (int x = 1; x < w - 1; x++)
            update((fluid){omega, force, 0, 0, walls[x]}, n, up, row, down, x - 1, x, x + 1, line);
        update((fluid){omega, force, 0, 0, walls[w - 1]}, n, up, row, down, w - 2, w - 1, 0, line);
    }
}

static void open_version(const job *given)
{
    task = *given;
    cells = (size_t)task.height * task.width;
    lattices[now] = memcpy(allocate(36 * cells), task.input, 36 * cells);
    lattices[!now] = allocate(36 * cells);
}

static void run(int times)
{
    for (int i = 0; i < times; i++, now = !now)
        advance(task.height, task.width, task.omega, task.force, task.solid, lattices[now],
                lattices[!now]);
}

static void close_version(void *result)
{
    memcpy(result, lattices[now], 36 * cells);
    free(lattices[0]);
    free(lattices[1]);
}

const version latbol_openmp = {open_version, run, close_version};
