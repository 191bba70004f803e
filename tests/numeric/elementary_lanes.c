#include "elementary_probe.h"

#include "numeric/cpu/elementary.h"
#include "numeric/portable/special.h"

void THIS_VARIANT(elementary_probe)(double x, double results[FUNCTIONS])
{
    lanes v = spread((real)x);
    results[EXP] = exponential(v)[LANES - 1];
    results[EXPM1] = exp_less_one(v)[LANES - 1];
    results[LOG] = logarithm(v)[LANES - 1];
    results[LOG1P] = log_one_plus(v)[LANES - 1];
    results[SINE] = point_at_angle(v).im[LANES - 1];
    results[FLOOR] = round_down(v)[LANES - 1];
    results[DECAY] = mean_decay(v)[LANES - 1];
    results[REMAINDER] = log_remainder(v, 1)[LANES - 1];
    results[TAIL] = normal_tail(v)[LANES - 1];
}
