/* The Ornstein-Uhlenbeck process dX = kappa (theta - X) dt + sigma dW, by its exact step, for a
 * kappa above 0. The two constants are worked out once a path. */
#include <hurstle/stage.h>
#include <tgmath.h>

HST_MODEL void own_ou(hst_real x[1], const hst_real dw[1], hst_real t, hst_real dt, hst_real kappa,
                      hst_real theta, hst_real sigma)
{
    const hst_real pull = -expm1(-kappa * dt);
    const hst_real weight = sigma * sqrt(-expm1(-2 * kappa * dt) / (2 * kappa * dt));
    x[0] += pull * (theta - x[0]) + weight * dw[0];
}
