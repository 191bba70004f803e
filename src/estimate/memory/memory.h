/* Estimating one series at a time, on the calling thread. */
#ifndef HST_ESTIMATE_MEMORY_MEMORY_H
#define HST_ESTIMATE_MEMORY_MEMORY_H

#include <hurstle/estimate.h>

/* One thread's tables and scratch. They are made at the first estimate, and kept for as long as
 * the series have one length. */
typedef struct hst_memory hst_memory;

/* For checked options. */
hst_status hst_memory_create(const hst_estimate_options *options, hst_memory **memory,
                             hst_error *error);

/* Accepts NULL. */
void hst_memory_free(hst_memory *memory);

/* `rows` is a checked matrix of f32 or f64 in host memory, and `curve` may be NULL. It fails only
 * for want of memory. */
hst_status hst_memory_estimate(hst_memory *memory, const hst_array *rows, int64_t row,
                               hst_estimate_result *result, hst_estimate_curve *curve,
                               hst_error *error);

#endif
