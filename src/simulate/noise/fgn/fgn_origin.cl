/* F[0] of each long transform, ahead of its last sweep: the sum of that sweep's first column. */
#include "numeric/gpu/prelude.clh"

KERNEL(THREADS, 1)
void fgn_origin(GLOBAL const vcomplex *RESTRICT work, GLOBAL vcomplex *RESTRICT origins,
                int size_bits, int span_bits)
{
    STATIC_SHARED vcomplex sums[THREADS];
    work += (int64_t)BLOCK << size_bits;
    vcomplex sum = vcomplex_of(0, 0);
    for (int row = THREAD; row < 1 << (size_bits - span_bits); row += THREADS)
        sum = vcomplex_add(sum, work[row << span_bits]);
    for (int half_width = THREADS / 2; half_width > 0; half_width /= 2) {
        if (THREAD >= half_width && THREAD < 2 * half_width)
            sums[THREAD] = sum;
        BARRIER();
        if (THREAD < half_width)
            sum = vcomplex_add(sum, sums[THREAD + half_width]);
    }
    if (THREAD == 0)
        origins[BLOCK] = sum;
}
