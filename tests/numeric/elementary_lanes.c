#include "elementary_probe.h"

#include "numeric/cpu/elementary.h"
#include "numeric/portable/special.h"

void THIS_VARIANT(elementary_probe)(double x, double results[FUNCTIONS])
{
    lanes v = vsplat((real)x);
    results[EXP] = vexp(v)[LANES - 1];
    results[EXPM1] = vexpm1(v)[LANES - 1];
    results[LOG] = vlog(v)[LANES - 1];
    results[LOG1P] = vlog1p(v)[LANES - 1];
    results[SINE] = vcispi(v).im[LANES - 1];
    results[FLOOR] = vfloor(v)[LANES - 1];
    results[DECAY] = mean_decay(v)[LANES - 1];
    results[REMAINDER] = log_remainder(v, 1)[LANES - 1];
    results[TAIL] = normal_tail(v)[LANES - 1];
}
