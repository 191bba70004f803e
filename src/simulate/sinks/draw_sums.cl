/* Sums a batch's contractions by draw, on CUDA. A team of threads, whose size is a power of two,
 * has one element of one tangent's result. */
#include "numeric/gpu/prelude.clh"
#include "simulate/sinks/portable/draw_sums.h"

KERNEL(THREADS, 1)
void draw_sums(hst_draw_sums given, const real *RESTRICT contractions, const uint64_t *position,
               int is_positioned, int draw_team)
{
    STATIC_SHARED double cells[THREADS];
    const hst_draw_result *result = &given.results[blockIdx.y];
    hst_draw_sums sums = {given.first_path + (is_positioned ? position[1] : 0),
                          given.paths_per_draw, given.done, given.paths};
    int team = result->is_total ? THREADS : draw_team;
    int member = THREAD & (team - 1);
    int64_t element = result->first + (int64_t)BLOCK * (THREADS / team) + THREAD / team;
    int64_t end = draw_sums_row(&sums, result, element + 1);
    contractions += blockIdx.y * sums.paths;
    double sum = 0;
#pragma unroll 8
    for (int64_t row = draw_sums_row(&sums, result, element) + member; row < end; row += team)
        sum += contractions[row];
    for (int half = team / 2; half > 0; half /= 2) {
        cells[THREAD] = sum;
        BARRIER();
        sum += member < half ? cells[THREAD + half] : 0;
        BARRIER();
    }
    if (member == 0 && element < result->end)
        draw_sums_store(&sums, result, element, sum);
}
