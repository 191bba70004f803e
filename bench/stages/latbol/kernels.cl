/* A cell a work item, with aligned stores and 32-bit indices. Opposite directions share the even
 * part of their equilibrium. */
typedef struct fluid {
    float omega, force, density, rest;
    bool is_solid;
} fluid;

void relax_pair(fluid at, float weight, float cx, float along, float ahead, float behind,
                global float *to_ahead, global float *to_behind)
{
    float even = at.omega * weight * (at.rest + 4.5f * at.density * along * along);
    float odd = 3 * weight * (at.omega * at.density * along + cx * at.force);
    *to_ahead = at.is_solid ? behind : (1 - at.omega) * ahead + even + odd;
    *to_behind = at.is_solid ? ahead : (1 - at.omega) * behind + even - odd;
}

kernel void advance(int h, int w, float omega, float force, global const uchar *restrict solid,
                    global const float *restrict in, global float *restrict out)
{
    uint x = get_global_id(0), y = get_global_id(1), n = h * w;
    uint left = (x > 0 ? x : w) - 1, right = x < w - 1 ? x + 1 : 0;
    uint row = y * w, up = (y > 0 ? row : n) - w, down = y < h - 1 ? row + w : 0;
    float f0 = in[row + x], f1 = in[n + row + left], f2 = in[2 * n + up + x];
    float f3 = in[3 * n + row + right], f4 = in[4 * n + down + x], f5 = in[5 * n + up + left];
    float f6 = in[6 * n + up + right], f7 = in[7 * n + down + right], f8 = in[8 * n + down + left];
    float excess = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8, density = 1 + excess;
    float ux = (f1 - f3 + f5 - f7 + f8 - f6) / density,
          uy = (f2 - f4 + f5 - f7 + f6 - f8) / density;
    fluid at = {omega, force, density, excess - 1.5f * density * (ux * ux + uy * uy),
                solid[row + x]};
    out += row + x;
    out[0] = at.is_solid ? f0 : (1 - omega) * f0 + omega * (4.0f / 9) * at.rest;
    relax_pair(at, 1.0f / 9, 1, ux, f1, f3, out + n, out + 3 * n);
    relax_pair(at, 1.0f / 9, 0, uy, f2, f4, out + 2 * n, out + 4 * n);
    relax_pair(at, 1.0f / 36, 1, ux + uy, f5, f7, out + 5 * n, out + 7 * n);
    relax_pair(at, 1.0f / 36, 1, ux - uy, f8, f6, out + 8 * n, out + 6 * n);
}
