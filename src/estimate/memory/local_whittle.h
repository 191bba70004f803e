/* The parts of local Whittle that other estimators use. */
#ifndef HST_ESTIMATE_MEMORY_LOCAL_WHITTLE_H
#define HST_ESTIMATE_MEMORY_LOCAL_WHITTLE_H

#include <stdint.h>

#define HST_LOCAL_MIN_D (-1.0)
#define HST_LOCAL_MAX_D 2.2

/* log(j + first) for j < count, less their mean. */
void hst_centred_logs(int64_t count, double first, double *logs);

/* The standard error, given those. */
double hst_local_whittle_error(const double *logs, int64_t count);

/* The d from `lower` to `upper` at which the sum of power[j] exp(2 d logs[j]) is least. The search
 * starts at `start`, which lies between them. */
double hst_local_whittle(const double *power, const double *logs, int64_t count, double start,
                         double lower, double upper);

/* How far the log spectrum bends from a line over the first `count` frequencies: a standard normal
 * number if it does not. `logs` is scratch for as many. */
double hst_local_whittle_bend(const double *power, int64_t count, double *logs);

#endif
