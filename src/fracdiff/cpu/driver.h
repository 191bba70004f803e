/* The CPU's driver on the calling thread, for code that shares out the work itself. */
#ifndef HST_FRACDIFF_CPU_DRIVER_H
#define HST_FRACDIFF_CPU_DRIVER_H

#include "fracdiff/cpu/piece.h"
#include "fracdiff/filter.h"

const hst_diff_tables *hst_filter_cpu_tables(const hst_filter_driver *driver);

/* For rows of up to `length` values. */
int64_t hst_filter_cpu_scratch_bytes(const hst_diff_tables *tables, int64_t length);

/* `scratch` is aligned as hst_allocate aligns it. */
void hst_filter_cpu_run(const hst_diff_tables *tables, const hst_filter_rows *rows, void *scratch);

#endif
