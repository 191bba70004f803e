/* A particle that hops between wells at -1 and 1: dX = (X - X^3) dt + sigma dW.
 *
 *     hurstle simulate double_well.c sigma=0.5 x0=1 --horizon 100 --steps 10000
 *
 * Add hurst=0.3 for rough noise. */
#include <hurstle/stage.h>

HST_MODEL void double_well(hst_real x[1], const hst_real dw[1], hst_real t, hst_real dt,
                           hst_real sigma)
{
    x[0] += (x[0] - x[0] * x[0] * x[0]) * dt + sigma * dw[0];
}
