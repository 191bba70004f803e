/* Geometric Brownian motion dS = mu S dt + sigma S dW, by its exact step. */
#include <hurstle/stage.h>
#include <tgmath.h>

HST_MODEL void own_gbm(hst_real x[1], const hst_real dw[1], hst_real t, hst_real dt, hst_real mu,
                       hst_real sigma)
{
    x[0] *= exp((mu - sigma * sigma / 2) * dt + sigma * dw[0]);
}
