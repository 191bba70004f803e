/* How changing volatility and heavy tails widen an estimate's error. */
#ifndef HST_ESTIMATE_MEMORY_VOLATILITY_H
#define HST_ESTIMATE_MEMORY_VOLATILITY_H

#include "estimate/memory/method.h"

typedef struct hst_volatility {
    int64_t length;
    int octaves;
    double products[64]; /* of squared innovations about 2^i apart, over that of independent ones */
} hst_volatility;

/* `scratch` is as long as the sample. */
void hst_volatility_measure(const hst_prepared *sample, double *scratch,
                            hst_volatility *volatility);

/* The factor on the variance of an estimate from the lowest `frequencies`, or from all for 0. It is
 * exactly 1 unless the series shows more than chance would. */
double hst_volatility_inflation(const hst_volatility *volatility, int64_t frequencies);

#endif
