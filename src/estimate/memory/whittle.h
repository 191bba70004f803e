/* What the tests of a fit need of Whittle's likelihood of fGn. */
#ifndef HST_ESTIMATE_MEMORY_WHITTLE_H
#define HST_ESTIMATE_MEMORY_WHITTLE_H

#include "estimate/memory/method.h"

/* At each frequency, for the fit at `hurst`: the spectrum's geometric mean over the spectrum, and a
 * multiple of d log f / dH. `tables` are the method's. */
void hst_whittle_weights(const hst_prepared *sample, void *tables, double hurst, double *weights,
                         double *scores);

#endif
