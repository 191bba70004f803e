/* D2Q9 lattice Boltzmann flow with the BGK collision, on a lattice that wraps round and is driven
 * along x by a force. Solid cells bounce back what comes in, so a wall lies half a cell outside
 * them and no mass is lost. It is stable for omega below about 1.9 and speeds below about 0.15.
 *
 * Populations are kept as their excess over the fluid at rest, which leaves all the digits of a
 * float to the flow. */
/* clang-format off */
#include <hurstle/stage.h>

static const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const float weight[9] = {4.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9,
                                1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

/* The index from which a step of `c` arrives at `i`. */
static int upstream(int i, int c, int n)
{
    return c > 0 ? (i > 0 ? i - 1 : n - 1) : c < 0 ? (i < n - 1 ? i + 1 : 0) : i;
}

static float equilibrium(int q, float excess, float ux, float uy)
{
    const float along = 3 * ((float)cx[q] * ux + (float)cy[q] * uy);
    const float shift = along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy);
    return weight[q] * (excess + (1 + excess) * shift);
}

/* Streams and collides once. The viscosity is (1 / omega - 1 / 2) / 3. */
HST_STAGE void advance(int h, int w, float omega, float force, const uint8_t solid[h][w],
                       const float in[9][h][w], float out[9][h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++) {
            float f[9] = {0};
            float excess = 0, jx = 0, jy = 0;
            for (int q = 0; q < 9; q++) {
                f[q] = in[q][upstream(y, cy[q], h)][upstream(x, cx[q], w)];
                excess += f[q];
                jx += (float)cx[q] * f[q];
                jy += (float)cy[q] * f[q];
            }
            const float volume = 1 / (1 + excess);
            for (int q = 0; q < 9; q++) {
                /* Added to f[q] alone, the small push would round the same way at every step. */
                const float change = omega * (equilibrium(q, excess, jx * volume, jy * volume) - f[q])
                                   + 3 * weight[q] * (float)cx[q] * force;
                out[q][y][x] = solid[y][x] ? f[opposite[q]] : f[q] + change;
            }
        }
}
