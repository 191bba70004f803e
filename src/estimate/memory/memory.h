/* Estimating one series at a time, on the calling thread. */
#ifndef HST_ESTIMATE_MEMORY_MEMORY_H
#define HST_ESTIMATE_MEMORY_MEMORY_H

#include "estimate/portable/series.h"

/* One thread's tables and scratch. They are made at the first estimate, and kept for as long as
 * the series have one length. */
typedef struct hst_host_memory hst_host_memory;

/* For checked options. */
hst_status hst_host_memory_create(const hst_estimate_options *options, hst_host_memory **host,
                                  hst_error *error);

/* Accepts NULL. */
void hst_host_memory_free(hst_host_memory *host);

/* `curve` may be NULL. It fails only for want of memory. */
hst_status hst_host_memory_estimate(hst_host_memory *host, hst_row row, hst_estimate_result *result,
                                    hst_estimate_curve *curve, hst_error *error);

#endif
