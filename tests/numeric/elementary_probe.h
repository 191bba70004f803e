/* One value of each function of cpu/elementary.h and portable/special.h. */
#ifndef HST_TESTS_ELEMENTARY_PROBE_H
#define HST_TESTS_ELEMENTARY_PROBE_H

#include "numeric/cpu/variant.h"

enum { EXP, EXPM1, LOG, LOG1P, SINE, FLOOR, DECAY, REMAINDER, TAIL, FUNCTIONS };

typedef void elementary_probe_function(double x, double results[FUNCTIONS]);
HST_DECLARE_VARIANTS(elementary_probe_function, elementary_probe);

#endif
