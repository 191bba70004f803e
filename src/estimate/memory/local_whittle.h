/* The parts of local Whittle that other estimators use. */
#ifndef HST_ESTIMATE_MEMORY_LOCAL_WHITTLE_H
#define HST_ESTIMATE_MEMORY_LOCAL_WHITTLE_H

#include <stdint.h>

#define HST_LOCAL_MIN_D (-1.0)
#define HST_LOCAL_MAX_D 2.2

/* log(j + first) for j < count, less their mean. */
void hst_centred_logs(int64_t count, double first, double *logs);

/* The d from `lower` to `upper` at which the sum of power[j] exp(2 d logs[j]) is least. */
double hst_local_whittle(const double *power, const double *logs, int64_t count, double lower,
                         double upper);

#endif
