/* Davies-Harte fGn in f32: vectorised Box-Muller normals, one measured FFTW plan, and a path from
 * each half of the complex result. */
#include "rival.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 256 };

struct rival_fgn {
    uint32_t state[4][LANES]; /* an xorshift128 generator a lane (Marsaglia, 2003) */
    int64_t size;
    int64_t steps;
    float *amplitudes;
    fftwf_complex *noise;
    fftwf_complex *paths;
    fftwf_plan plan;
};

static void seed_lanes(rival_fgn *fgn)
{
    uint64_t seed = 1;
    for (int word = 0; word < 4; word++) {
        for (int lane = 0; lane < LANES; lane++) {
            seed = seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
            fgn->state[word][lane] = (uint32_t)(seed >> 32);
        }
    }
}

/* Uniform on (0, 1), from the top 23 bits so that adding a half is exact. */
static void draw_uniforms(rival_fgn *fgn, float *restrict uniforms)
{
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t oldest = fgn->state[0][lane];
        uint32_t newest = fgn->state[3][lane];
        uint32_t mixed = oldest ^ (oldest << 11);
        uint32_t next = newest ^ (newest >> 19) ^ mixed ^ (mixed >> 8);
        fgn->state[0][lane] = fgn->state[1][lane];
        fgn->state[1][lane] = fgn->state[2][lane];
        fgn->state[2][lane] = newest;
        fgn->state[3][lane] = next;
        uniforms[lane] = ((float)(int32_t)(next >> 9) + 0.5F) * 0x1p-23F;
    }
}

static void draw_noise(rival_fgn *fgn, int64_t start)
{
    const float turn = 6.2831853F;
    const float *amplitudes = fgn->amplitudes + start;
    fftwf_complex *noise = fgn->noise + start;
    int64_t count = fgn->size - start < LANES ? fgn->size - start : LANES;
    float radii[LANES];
    float angles[LANES];
    float sines[LANES];

    draw_uniforms(fgn, radii);
    draw_uniforms(fgn, angles);
    /* In one loop, sinf and cosf would merge into a sincosf, which is not vectorised. */
    for (int64_t k = 0; k < count; k++)
        sines[k] = sinf(turn * angles[k]);
    for (int64_t k = 0; k < count; k++) {
        float radius = amplitudes[k] * sqrtf(-2 * logf(radii[k]));
        noise[k][0] = radius * cosf(turn * angles[k]);
        noise[k][1] = radius * sines[k];
    }
}

rival_fgn *rival_fgn_create(const float *amplitudes, int64_t size, int64_t steps)
{
    rival_fgn *fgn = calloc(1, sizeof *fgn);
    if (!fgn)
        return NULL;
    fgn->size = size;
    fgn->steps = steps;
    fgn->amplitudes = fftwf_alloc_real((size_t)size);
    fgn->noise = fftwf_alloc_complex((size_t)size);
    fgn->paths = fftwf_alloc_complex((size_t)size);
    if (fgn->amplitudes && fgn->noise && fgn->paths)
        fgn->plan = fftwf_plan_dft_1d((int)size, fgn->noise, fgn->paths, FFTW_FORWARD,
                                      FFTW_MEASURE | FFTW_DESTROY_INPUT);
    if (!fgn->plan) {
        rival_fgn_free(fgn);
        return NULL;
    }
    memcpy(fgn->amplitudes, amplitudes, (size_t)size * sizeof *amplitudes);
    seed_lanes(fgn);
    return fgn;
}

void rival_fgn_run(rival_fgn *fgn, float *out, int64_t pairs)
{
    for (int64_t pair = 0; pair < pairs; pair++) {
        float *first = out + 2 * pair * fgn->steps;
        float *second = first + fgn->steps;
        for (int64_t start = 0; start < fgn->size; start += LANES)
            draw_noise(fgn, start);
        fftwf_execute(fgn->plan);
        for (int64_t step = 0; step < fgn->steps; step++) {
            first[step] = fgn->paths[step][0];
            second[step] = fgn->paths[step][1];
        }
    }
}

void rival_fgn_free(rival_fgn *fgn)
{
    if (!fgn)
        return;
    if (fgn->plan)
        fftwf_destroy_plan(fgn->plan);
    fftwf_free(fgn->amplitudes);
    fftwf_free(fgn->noise);
    fftwf_free(fgn->paths);
    free(fgn);
}
