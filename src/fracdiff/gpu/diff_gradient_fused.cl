/* The gradients by overlap-save: a block for each piece and each of the weights and their slopes.
 * It has no guard, so a cotangent that is not finite spoils its whole piece. */
#include "fracdiff/gpu/convolve.clh"
#include "fracdiff/gpu/gradient.clh"

#define LAST (2 * FFT_SIZE - 1)

/* It uses `filters` of each series' two spectra, from `first_filter`. */
FFT_KERNEL void diff_gradient_fused(GLOBAL const vcomplex *RESTRICT twiddles,
                                    GLOBAL const vcomplex *RESTRICT spectrum,
                                    GLOBAL const real *RESTRICT in, GLOBAL real *RESTRICT out,
                                    hst_diff_layout layout, GLOBAL const int64_t *RESTRICT windows,
                                    GLOBAL const int *RESTRICT map,
                                    GLOBAL const real *RESTRICT cotangent, hst_view cotangent_view,
                                    int missing, int first_filter, GLOBAL double *RESTRICT shares,
                                    int64_t first_share, uint32_t filters)
{
    FFT_SHARED(cells);
    STATIC_SHARED piece kept;
    STATIC_SHARED double parts[8];
    int filter = first_filter + (int)(BLOCK % filters);
    piece own = piece_locate(layout, windows, map, BLOCK / filters);
    source from = source_of(cotangent, cotangent_view, layout, map, own, LAST, missing);
    vcomplex v[FFT_POINTS];
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++) {
        int low = THREAD + i * FFT_THREADS;
        int high = low + FFT_SIZE;
        v[i].re = is_between(low, from.low, from.high) ? source_read(from, low) : 0;
        v[i].im = is_between(high, from.low, from.high) ? source_read(from, high) : 0;
    }
    if (THREAD == 0)
        kept = own;
    int zero = (int)layout.span & 1; /* the span is even */
    spectrum +=
        ((layout.table_stride ? 2 * (int64_t)own.series : 0) + filter) * SPECTRUM_ENTRIES(FFT_SIZE);
    twist(v, spectrum + FFT_SIZE);
    convolve(v, cells, twiddles, spectrum, zero);
    twist(v, spectrum + FFT_SIZE + zero);
    BARRIER();

    own = kept;
    real poison = isnan(spectrum[0].re) ? NAN : 0;
    real total = poison;
    UNROLL
    for (int part = 0; part < 2; part++) {
        real values[FFT_POINTS];
        int first = LAST - part * FFT_SIZE - THREAD;
        if (LAST - (part + 1) * FFT_SIZE + 1 >= own.high)
            continue;
        UNROLL
        for (int i = 0; i < FFT_POINTS; i++)
            values[i] = piece_read(in, map, own, min(first - i * FFT_THREADS, own.high - 1));
        UNROLL
        for (int i = 0; i < FFT_POINTS; i++) {
            int index = first - i * FFT_THREADS;
            real sum = part ? v[i].re : v[i].im;
            if (index < own.high && filter == 0)
                (out + own.out)[piece_place(map, own, index)] =
                    value_gradient(sum, values[i], poison);
            else if (index < own.high)
                total = add_share(total, sum, values[i]);
        }
    }
    double sum = sum_block((SHARED real *)cells, parts, total, FFT_THREADS);
    if (THREAD == 0 && filter == 1)
        shares[first_share + BLOCK / filters] = sum;
}
