/* What spectrum.c makes on the host, for orders that come with a run: a block for each order
 * and each of its `filters` sets of weights, which lie side by side. */
#include "fracdiff/gpu/convolve.clh"
#include "fracdiff/gpu/orders.clh"

FFT_KERNEL void diff_spectrum(GLOBAL const vcomplex *RESTRICT twiddles, hst_order_layout layout,
                              GLOBAL const double *orders, GLOBAL const int64_t *windows,
                              GLOBAL const real *RESTRICT weights,
                              GLOBAL const real *RESTRICT gains, int count, uint32_t filters,
                              GLOBAL vcomplex *spectrum)
{
    FFT_SHARED(cells);
    diff_order order = order_of(layout, orders, windows, BLOCK / filters);
    /* The gains are the weights without their factor 1 - B. */
    bool is_factored = order.whole > 0 && filters == 1;
    GLOBAL const real *terms = (is_factored ? gains : weights) +
                               (int64_t)(BLOCK - BLOCK % filters) * count + BLOCK % filters;
    int kept = min(order.window, count);
    vcomplex v[FFT_POINTS];
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++) {
        int k = THREAD + i * FFT_THREADS;
        v[i] = vcomplex_of(k < kept ? terms[k * filters] / FFT_SIZE : 0,
                           k + FFT_SIZE < kept ? terms[(k + FFT_SIZE) * filters] / FFT_SIZE : 0);
    }
    spectrum += (int64_t)BLOCK * SPECTRUM_ENTRIES(FFT_SIZE);
    double half_turns = (double)THREAD / (2 * FFT_SIZE);
    spectrum[FFT_SIZE + THREAD] = vcomplex_of((real)cospi(half_turns), (real)sinpi(half_turns));
    twist(v, spectrum + FFT_SIZE);
    fft(v, cells, twiddles);
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++)
        spectrum[THREAD + i * FFT_THREADS] = v[i];
    for (int k = THREAD; is_factored && k < FFT_SIZE; k += FFT_THREADS) {
        vcomplex turn = vcispi(((k <= FFT_SIZE / 2 ? k : k - FFT_SIZE) - REAL(0.25)) / FFT_SIZE);
        spectrum[k] =
            vcomplex_mul(spectrum[k], vcomplex_of(2 * turn.im * turn.im, 2 * turn.im * turn.re));
    }
}
