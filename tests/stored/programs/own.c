#include <hurstle/stage.h>

HST_MODEL void own(hst_real x[2], const hst_real dw[3], hst_real t, hst_real dt, hst_real sigma)
{
    x[0] += (t - x[0]) * dt + sigma * dw[0];
    x[1] += x[0] * dw[1] + dw[2] / 2;
}
