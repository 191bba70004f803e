/* The stages on either side of the flow's loop: its start, and what is seen of it. */
/* clang-format off */
#include "latbol.c" /* NOLINT(bugprone-suspicious-include): a program is one source */

/* Fluid of unit density that moves along x. */
HST_STAGE void start(int h, int w, const float speed[h][w], float out[9][h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++)
            for (int q = 0; q < 9; q++)
                out[q][y][x] = equilibrium(q, 0, speed[y][x], 0);
}

static uint8_t shade(float darkness)
{
    return (uint8_t)fminf(fmaxf(255 * (1 - darkness), 0), 255);
}

/* The fields are the density's excess over 1, and the velocity. The picture is of the vorticity:
 * red one way and blue the other, at full strength from 1 / gain. */
HST_STAGE void observe(int h, int w, float gain, const uint8_t solid[h][w], const float in[9][h][w],
                       float fields[3][h][w], uint8_t picture[h][w][3])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++) {
            float excess = 0, jx = 0, jy = 0;
            for (int q = 0; q < 9; q++) {
                excess += in[q][y][x];
                jx += (float)cx[q] * in[q][y][x];
                jy += (float)cy[q] * in[q][y][x];
            }
            fields[0][y][x] = excess;
            fields[1][y][x] = solid[y][x] ? 0 : jx / (1 + excess);
            fields[2][y][x] = solid[y][x] ? 0 : jy / (1 + excess);
        }
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++) {
            const float curl = fields[2][y][upstream(x, -1, w)] - fields[2][y][upstream(x, 1, w)]
                             - fields[1][upstream(y, -1, h)][x] + fields[1][upstream(y, 1, h)][x];
            const float turn = gain * curl / 2;
            picture[y][x][0] = solid[y][x] ? 40 : shade(-turn);
            picture[y][x][1] = solid[y][x] ? 40 : shade(0.8f * fabsf(turn));
            picture[y][x][2] = solid[y][x] ? 40 : shade(turn);
        }
}
